package release

import (
	"path"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/schemas"
)

// Source is what a release says of its chart.
type Source struct {
	// Name is the chart's, or empty. Unnamed then says why, if the release looks like one of ours.
	Name    string
	Unnamed *finding.Obstacle
	// Product is set where there is no chart to identify.
	Product *catalog.Product
	// Version is as typed: exact, a range, a variable, or empty for the newest.
	Version string
	// Unversioned says why the source takes no version, if it takes none.
	Unversioned string
	// Fetched is the version that the source is known to hold now.
	Fetched    string
	Repository Repository
	// Hints are names and addresses that may tell whose chart it is.
	Hints []string
	// Chart is the very one that will be installed, if the installer has it.
	Chart Chart
	At    finding.Place
}

// Repository is where a chart can be pulled from.
type Repository struct {
	// URL is that of a Helm repository, or of an OCI one with the chart's name. It is empty if there is none.
	URL string
	// Digest, if set, names the chart in an OCI repository.
	Digest string
	// Insecure has an OCI repository spoken to in plain HTTP.
	Insecure bool
}

// AtPath sets the name and version of a chart that is kept at a path, such as
// charts/rancher-2.13.3.tgz or charts/fleet/106.0.0+up0.12.0.
func (s *Source) AtPath(location string) {
	folder, base := path.Split(strings.TrimSuffix(path.Clean(location), ".tgz"))
	s.Name, s.Version, s.Unversioned = base, "", "the chart comes from a path that names no version"
	if _, exact := catalog.ParseVersion(base); exact {
		s.Name, s.Version, s.Unversioned = path.Base(folder), base, ""
		return
	}
	for i := range base {
		if _, exact := catalog.ParseVersion(base[i+1:]); exact && base[i] == '-' {
			s.Name, s.Version, s.Unversioned = base[:i], base[i+1:], ""
			return
		}
	}
}

// Chart is what the core needs of a chart. Package chart loads one.
type Chart interface {
	// Identity is from Chart.yaml. Links are its home page and sources.
	Identity() (name, version, appVersion string, links []string)
	// Defaults are its own values. In Flux's artifact they include the valuesFiles.
	Defaults() map[string]any
	// Validate checks values, over the defaults, against values.schema.json.
	Validate(values map[string]any) ([]schemas.Fault, error)
	// Render gives the objects of an install and of an upgrade, hooks included.
	Render(Rendering) ([]Object, error)
}

// Rendering is what a chart is rendered with.
type Rendering struct {
	Name, Namespace string
	KubeVersion     string
	Values          map[string]any
}
