// Package patchers is Farrier's pure core. Run passes a release once through the
// stages, each of them a package under internal:
//
//	installer -> resolve -> rules -> write -> installer
//	                             \-> render -> judge
package patchers

import (
	"fmt"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
)

// The stages' types that front ends fill in or implement.
type (
	// Object is a parsed Kubernetes object, as in unstructured.Unstructured.
	Object = release.Object
	// Options are the choices of whoever runs Farrier.
	Options = resolve.Options
	// Check describes the cluster that a release is judged against.
	Check = resolve.Check
	// Site is what is known of a release's surroundings.
	Site = resolve.Site
	// Flux describes helm-controller.
	Flux = resolve.Flux
	// Admission describes pod admission.
	Admission = resolve.Admission
	// LocalCluster is Rancher's Cluster object for its own cluster.
	LocalCluster = resolve.LocalCluster
	// Chart is what the core needs of a chart.
	Chart = release.Chart
	// ChartFinder finds the chart for a ChartQuery.
	ChartFinder = resolve.ChartFinder
	// ChartQuery describes a release's chart.
	ChartQuery = resolve.ChartQuery
	// Rendering is what a chart is rendered with.
	Rendering = release.Rendering
	// Reference is the content behind one entry of valuesFrom.
	Reference = installer.Reference
)

// The states of a Reference.
const (
	Unread  = installer.Unread
	Missing = installer.Missing
	Read    = installer.Read
)

// The readers of a report, for Options.Reader.
const (
	ForTerminal = finding.Terminal
	ForHTTP     = finding.HTTP
	ForCluster  = finding.Cluster
	ForPage     = finding.Page
)

// DefaultReleaseNamespaces are those whose releases the service reads, unless told otherwise.
func DefaultReleaseNamespaces() []string {
	return resolve.DefaultReleaseNamespaces()
}

// Charts names the charts that Farrier patches.
func Charts() []string {
	return catalog.Names()
}

// Supported describes each chart and its known versions, as in "fleet 0.10.0 to 0.16.1".
func Supported() []string {
	var spans []string
	for _, product := range catalog.Products() {
		spans = append(spans, fmt.Sprintf("%s %s to %s", product.Name, product.Oldest(), product.Newest()))
	}
	return spans
}

// ShellWords quotes for a POSIX shell, as the commands in remedies are.
func ShellWords(words ...string) string {
	return finding.ShellWords(words...)
}
