// Package patchers is Farrier's pure core. Decide turns a release, a chart
// version and a profile into a plan, with no I/O. Each rule has a file.
package patchers

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/schemas"
)

// Input is all that a decision depends on. Decide changes none of it.
type Input struct {
	// Release is the HelmRelease.
	Release Object
	// Source is what the release's sourceRef or chartRef points to, if known.
	Source Object
	// References holds what each entry of valuesFrom points to, in order.
	// Entries beyond its end are unread.
	References []Reference
	// Profiles are those that a pin may name, strongest first. The built-in
	// ones follow them.
	Profiles []*schemas.PatchProfile
	// Line finds a field of the release in its file. It may be nil.
	Line func(schemas.Path) int

	// ValuesFile says that the release stands for a plain values file, which
	// has nowhere to keep post-render patches.
	ValuesFile bool
	// Service says that the caller carries out cluster mode, so the plan holds
	// the edits of an opted-in release. Otherwise such a release gets only its pin.
	Service bool
	// PodAdmission says that the pod webhook runs in the release's own cluster.
	PodAdmission bool
	// Remembered lists the keys that the service's last plan wrote. Those that
	// Rancher would keep are emptied, not dropped. Git mode has its own record.
	Remembered []string

	Options
}

// Options are the choices of whoever runs Farrier.
type Options struct {
	// Profile overrides the release's pin, and is pinned in its place.
	Profile *schemas.PatchProfile
	// ChartVersion overrides the release's version.
	ChartVersion string
	// Chart is the chart itself, when it is at hand.
	Chart Chart
	// FluxVersion is that of Flux or of its helm-controller.
	FluxVersion string
	// IgnoreValuesFrom writes inline even where a Secret or an unread
	// reference might be masked.
	IgnoreValuesFrom bool
	// Remove takes back what an earlier plan did in Git mode.
	Remove bool
	// Check, if set, also judges the release as it stands.
	Check *Check
}

// Check describes the cluster that a release is judged against.
type Check struct {
	// Nodes are the cluster's. With none, Linux nodes with no role stand in.
	Nodes []*corev1.Node
	// Taints, as KEY[=VALUE]:EFFECT, are on every node. With neither taints nor
	// nodes there are no verdicts.
	Taints []string
	// Admission says that the pod webhook runs.
	Admission bool
	// KubeVersion is the one to render for. When empty, the chart picks.
	KubeVersion string
}

// Chart is what the rules need of a chart. Package chart loads one.
type Chart interface {
	// Identity is from Chart.yaml. Links are its home page and sources.
	Identity() (name, version, appVersion string, links []string)
	// Defaults are its own values. In Flux's artifact they include the valuesFiles.
	Defaults() map[string]any
	// Validate holds values, over the defaults, against values.schema.json.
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

// ReferenceState says how much is known of a valuesFrom entry.
type ReferenceState int

// The states.
const (
	// Unread: it may hold anything.
	Unread ReferenceState = iota
	// Missing: the object or its key is known not to exist.
	Missing
	// Read: Data holds it.
	Read
)

// Reference is the content behind one entry of valuesFrom.
type Reference struct {
	State ReferenceState
	Data  []byte
	// Obstacle, if known, is why it is unread, and the remedy.
	Obstacle string
	// File holds the data, from line FirstLine on. They serve findings only.
	File      string
	FirstLine int
}

// Plan is the decision. With an error finding, other than a check's, it holds no edit.
type Plan struct {
	// Ours is false for another chart's release, which needs no report.
	Ours   bool
	Report schemas.ReleaseReport

	// Release is the HelmRelease as it should be. It shares what is unchanged
	// with the input.
	Release Object
	// References has the new data of the valuesFrom entries to change, by index.
	References map[int][]byte
	// Overlay has the values that the service supplies in a last valuesFrom
	// entry. They may come from a Secret.
	Overlay map[string]any
	// Written lists the keys that the plan writes, such as fleet.tolerations.
	Written []string
}
