// Package resolve works out which rules apply to a release: its product, its
// versions, their workloads, and the profile.
package resolve

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

// Target is all that the rules know of a release, beside its values. They change none of it.
type Target struct {
	Release *release.Release
	Identity
	Versions
	Choice
	Workloads []catalog.Workload
	// Admission is nil unless pod admission is known to run where the chart is installed.
	Admission *Admission
	Site      Site
	// kubeVersion is the one that a check was given, if any.
	kubeVersion string
	values      map[catalog.Field][]catalog.Value
}

// NewTarget joins what the other functions of this package have found.
func NewTarget(r *release.Release, identity Identity, versions Versions, choice Choice, site Site, o Options) *Target {
	t := &Target{Release: r, Identity: identity, Versions: versions, Choice: choice, Site: site}
	t.Workloads = identity.Product.Workloads(versions.Chart, versions.Binary)
	if len(r.Workloads) > 0 {
		t.Workloads = slices.Concat(r.Workloads, t.Workloads)
	}
	if o.Check != nil {
		t.kubeVersion = o.Check.KubeVersion
	}
	t.values = map[catalog.Field][]catalog.Value{}
	for _, value := range t.Product.Values {
		if value.Own || t.Feeds(value) {
			t.values[value.Field] = append(t.values[value.Field], value)
		}
	}
	declared := o.Check != nil && o.Check.Admission
	switch {
	case site.Admission != nil && !r.Routes.Remote:
		t.Admission = site.Admission
	case declared:
		t.Admission = &Admission{Namespaces: DefaultReleaseNamespaces()}
	}
	return t
}

// InProfile is the place of a field of the profile's spec. For a profile that has no file, it is the pin.
func (t *Target) InProfile(steps ...string) finding.Place {
	origin, path := t.Profile.Origin, schemas.Path{"spec"}.Child(steps...)
	if origin.File == "" {
		return t.Release.Marks.Pin.At
	}
	return finding.Place{File: origin.File, Line: origin.Line(path), Path: path}
}

// Namespace is the chart's. It falls back on the product's usual one, since Helm or kustomize may set it.
func (t *Target) Namespace() string {
	if t.Release.HelmNamespace == "" || variables.Unknown(t.Release.HelmNamespace) {
		return t.Product.Namespace
	}
	return t.Release.HelmNamespace
}

// HelmName is the Helm release's name, or else the chart's.
func (t *Target) HelmName() string {
	if t.Release.HelmName == "" || variables.Unknown(t.Release.HelmName) {
		return t.Product.Name
	}
	return t.Release.HelmName
}

// ObjectName is the name under which the chart renders a workload.
func (t *Target) ObjectName(w catalog.Workload, filled values.Tree) string {
	if w.Suffix == nil {
		return w.Name
	}
	override := schemas.Path{t.Product.NameOverride}.Text(filled)
	return t.Product.FullName(t.HelmName(), override) + *w.Suffix
}

// Values lists the values of a field that reach a workload in this version, and the release's own.
func (t *Target) Values(field catalog.Field) []catalog.Value {
	return slices.Clip(t.values[field])
}

// Feeds says whether the value reaches a workload in this version.
func (t *Target) Feeds(value catalog.Value) bool {
	for i := range t.Workloads {
		if t.Workloads[i].Takes(&value) {
			return true
		}
	}
	return false
}

// FedBy lists the workloads that a value reaches in this version.
func (t *Target) FedBy(value catalog.Value) []catalog.Workload {
	var fed []catalog.Workload
	for i := range t.Workloads {
		if t.Workloads[i].Takes(&value) {
			fed = append(fed, t.Workloads[i])
		}
	}
	return fed
}

// Read says whether what is put in the value gets to its pods. Rancher reads
// rancher-config only in its usual namespace.
func (t *Target) Read(value catalog.Value) bool {
	return value.ConfigKey == "" || t.Namespace() == t.Product.Namespace
}

// Route is the way by which this release gets a field to the workload.
func (t *Target) Route(w catalog.Workload, field catalog.Field) schemas.Route {
	route := w.Route(field)
	switch {
	case t.Site.LocalCluster != nil && t.Site.LocalCluster.Patched && t.localClusterFeeds(w, field):
		return schemas.RouteCluster
	case route == schemas.RoutePostRender && t.Release.Routes.PostRender == release.NoPostRender:
		return schemas.RouteAdmission
		// Rancher learns the values of the charts that it installs from rancher-config.
	case route == schemas.RouteValues && w.Origin == catalog.Runtime &&
		t.Product.Bundle != nil && t.Namespace() != t.Product.Namespace:
		return schemas.RouteAdmission
	// A hook can run before the chart's own class is made, or after it is deleted.
	case field == catalog.FieldPriorityClass && w.Hook && t.Profile != nil && t.Product.PriorityClass != "" &&
		t.Profile.Spec.PriorityClassName == t.Product.PriorityClass:
		return schemas.RouteAdmission
	}
	return route
}

func (t *Target) localClusterFeeds(w catalog.Workload, field catalog.Field) bool {
	agent, placed := t.InLocalCluster(w)
	return placed && agent.Route(field) == schemas.RouteValues
}

// LocalAgent gives a workload of Rancher's as its local Cluster has it, if no value reaches it and that object does.
func (t *Target) LocalAgent(w catalog.Workload) (catalog.Workload, bool) {
	if t.Product.Bundle == nil || w.Role != catalog.RoleFleetAgent {
		return catalog.Workload{}, false
	}
	return catalog.Main(catalog.Clusters().Local.Workloads(t.Binary, t.Binary)), true
}

// InLocalCluster is LocalAgent, where the local Cluster is known.
func (t *Target) InLocalCluster(w catalog.Workload) (catalog.Workload, bool) {
	if t.Site.LocalCluster == nil || t.Release.Routes.Remote {
		return catalog.Workload{}, false
	}
	return t.LocalAgent(w)
}

// Admits says whether pod admission runs, and would recognise the workload's pods.
func (t *Target) Admits(w catalog.Workload) bool {
	if t.Admission == nil || !w.Admissible() {
		return false
	}
	// It trusts the chart's pods, and what they ask for, only in the chart's usual namespace.
	return t.InTrustedNamespace() || !slices.ContainsFunc(t.Workloads, func(own catalog.Workload) bool {
		return own.Origin == catalog.Chart && (own.Name == w.Name || slices.Contains(w.Match.Requesters, own.Name))
	})
}

// InTrustedNamespace says whether pod admission looks for the chart's pods where they are.
func (t *Target) InTrustedNamespace() bool {
	return slices.Contains(catalog.Main(t.Workloads).Match.Namespaces, t.Namespace())
}

// AdmissionRemedy is what it takes for pod admission to reach a workload that it does not.
func (t *Target) AdmissionRemedy() finding.Remedy {
	if t.Admission != nil {
		return finding.Do("install the chart in %s, where pod admission trusts it", t.Product.Namespace)
	}
	return t.RunAdmission()
}

// RunAdmission is the remedy that starts pod admission with the release's profile.
func (t *Target) RunAdmission() finding.Remedy {
	return t.RunAdmissionWith(t.Profile)
}

// RunAdmissionWith is that for another profile, or with nil for one that is still to be written.
func (t *Target) RunAdmissionWith(profile *schemas.PatchProfile) finding.Remedy {
	return finding.To(finding.RunAdmission, finding.ExportFlags(profile, t.kubeVersion))
}

// Disabled says whether the values leave the workload out.
func Disabled(w catalog.Workload, tree values.Tree) bool {
	return slices.ContainsFunc(w.DisabledBy, func(key string) bool {
		value, _ := values.Get(tree, values.Key(key))
		return value == false
	})
}

// FlagsOff lists the feature flags that Rancher takes as false from a string. It takes none from a faulty one.
func (t *Target) FlagsOff(features string) []string {
	if t.Product.Features == nil {
		return nil
	}
	off, fault := t.Product.FlagsOff(features, t.Running)
	if fault != "" {
		return nil
	}
	return off
}
