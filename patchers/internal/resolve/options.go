package resolve

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/redact"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// Options are the choices of whoever runs Farrier.
type Options struct {
	// Profile overrides the release's pin, and is pinned in its place.
	Profile *schemas.PatchProfile
	// ChartVersion overrides the release's version.
	ChartVersion string
	// Charts finds a release's chart. It may be nil.
	Charts ChartFinder
	// FluxVersion is that of Flux or of its helm-controller. It overrides the Site's, as do FluxGates.
	FluxVersion string
	FluxGates   []string
	// IgnoreValuesFrom writes even where a Secret or an unread layer might be masked.
	IgnoreValuesFrom bool
	// Allow has the judgements that the operator overrules.
	Allow schemas.Consent
	// Reader decides how remedies are worded.
	Reader finding.Reader
	// Remove takes back what an earlier plan did in Git mode.
	Remove bool
	// Check, if set, also judges the release as it stands.
	Check *Check
}

// Check describes the cluster that a release is judged against.
type Check struct {
	// Nodes are the cluster's. With none, one Linux node with no role stands in.
	Nodes []*corev1.Node
	// Taints, as KEY[=VALUE]:EFFECT, are on every node. With neither taints nor
	// nodes there are no verdicts.
	Taints []string
	// Admission says that pod admission runs.
	Admission bool
	// KubeVersion is the one to render for. When empty, the chart picks.
	KubeVersion string
}

// Site is what is known of a release's surroundings, from its repository or its cluster.
type Site struct {
	// Profiles are those that a pin may name, strongest first. The built-in ones follow them.
	Profiles []*schemas.PatchProfile
	// OnlyProfile, if set, is the one profile among the inputs. A release with no pin takes it.
	OnlyProfile *schemas.PatchProfile
	Flux        Flux
	// Admission is nil unless pod admission is known to run in the installer's own cluster.
	Admission *Admission
	// PriorityClasses names those that are known to exist in the installer's own cluster.
	PriorityClasses []string
	// LocalCluster is nil unless the management Cluster of the installer's own cluster is known.
	LocalCluster *LocalCluster
	// UpgradeUsers name what needs system-upgrade-controller: Plans, and the user's own release of it.
	UpgradeUsers []string
	// Remembered lists the keys that the service's plans have written. Git mode has its own record.
	Remembered []string
	// Copies are the values to which an alias in the release's files has copied a password.
	Copies redact.Copies
}

// LocalCluster is the Cluster object through which Rancher places its own cluster's fleet-agent.
type LocalCluster struct {
	Spec map[string]any
	// Patched says that Farrier gives it a profile.
	Patched bool
}

// Flux describes helm-controller.
type Flux struct {
	// Version is that of Flux or of helm-controller, or empty.
	Version string
	// Gates are the feature gates that are on.
	Gates []string
}

// Given is the same, with what the options say of it.
func (f Flux) Given(o Options) Flux {
	if f.Version = cmp.Or(o.FluxVersion, f.Version); o.FluxGates != nil {
		f.Gates = o.FluxGates
	}
	return f
}

// Admission describes pod admission.
type Admission struct {
	// Profile is the one that it gives. When nil, it is taken to be the release's.
	Profile *schemas.PatchProfile
	// Namespaces are those whose releases it reads for their own tolerations.
	Namespaces []string
}

// DefaultReleaseNamespaces are those whose releases the service reads, unless told otherwise.
func DefaultReleaseNamespaces() []string {
	return []string{"cattle-system"}
}

// ChartFinder finds charts.
type ChartFinder interface {
	// Find gives nil if it has no chart for the query, and was not meant to have one.
	Find(ChartQuery) (release.Chart, error)
}

// ChartQuery describes a release's chart.
type ChartQuery struct {
	// Name is one by which rancher, fleet or fleet-agent is published. It is empty if the release gives none such.
	Name string
	// Version is exact, a range, a tag, or empty for the newest.
	Version string
	// Unversioned says that the version cannot be told, so that a chart cannot be looked up by it.
	Unversioned bool
	Repository  release.Repository
}

// Validate refuses a version or a taint that could not be read, and would be skipped.
func (o Options) Validate() error {
	if _, exact := catalog.ParseVersion(o.ChartVersion); !exact && o.ChartVersion != "" {
		const problem = "the chart version %.80q is not an exact one, such as 2.13.3 or 106.0.0+up0.12.0"
		return fmt.Errorf(problem, o.ChartVersion)
	}
	if _, exact := catalog.ParseFluxVersion(o.FluxVersion); !exact && o.FluxVersion != "" {
		return fmt.Errorf("the Flux version %.80q is not one such as 2.9 or 2.8.5", o.FluxVersion)
	}
	if o.Check == nil {
		return nil
	}
	_, err := scheduling.GiveNodes(o.Check.Nodes, o.Check.Taints)
	return err
}

// Reporter words the run's findings that belong to no release.
func (o Options) Reporter() finding.Reporter {
	return finding.Reporter{Reader: o.Reader, Consent: o.Allow, Checking: o.Check != nil}
}
