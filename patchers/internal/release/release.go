// Package release is the neutral form of one install of a chart. Installers read
// their own objects into it, and no later stage knows which installer that was.
package release

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

// Object is a parsed Kubernetes object, as in unstructured.Unstructured.
type Object = map[string]any

// Mode says who writes the patch.
type Mode int

// The modes.
const (
	// InGit is for a release whose files take the patch.
	InGit Mode = iota
	// OptedIn is for the files of a release that the service patches. They take only the pin.
	OptedIn
	// Served is for the service itself.
	Served
)

// Release is one install of a chart. No stage changes it.
type Release struct {
	// Name and Namespace are those of the installer's object.
	Name, Namespace string
	// HelmName and HelmNamespace are Helm's, with variables filled in. Either is empty if nothing says it.
	HelmName, HelmNamespace string

	Source Source
	Mode   Mode
	Marks  Marks
	Routes Routes

	// Layers hold the values, weakest first. Assignments beat the last layer only as Flux has them do.
	Layers []Layer
	// Home is the layer that takes a key which none sets.
	Home int
	// Supplement is the layer that only the service fills. It counts unless the mode is InGit.
	Supplement int
	// Variables are substituted in all but the layers, which have their own.
	Variables variables.Set

	// PostRenderers are as the release has them, Farrier's patches among them.
	PostRenderers []schemas.PostRenderer
	// LocatePatch finds one patch of one post-renderer.
	LocatePatch func(renderer, patch int) finding.Place
	// Rendered, if not nil, are the chart's objects, after all post-rendering.
	Rendered []Object
	// Workloads are those that the installer itself runs for the release.
	Workloads []catalog.Workload

	// Cluster is nil unless this is no install of a chart, but a Cluster object.
	Cluster *Cluster

	// Refusal says why nothing of the release may be read, if its chart may be ours.
	Refusal []finding.Finding
	// Unreadable are the faults that keep its values from being known.
	Unreadable []finding.Finding
	// Doubts are what may change its pods, and cannot be followed. With any, no verdict is known.
	Doubts []finding.Finding
	// OnStuckHook, if set, says what the installer does beyond failing when a hook stays Pending.
	OnStuckHook *finding.Finding
	// Findings are the installer's others.
	Findings []finding.Finding
	// Lacks are the remedies that the installer's users cannot take.
	Lacks []finding.Action
}

// At is where a finding about the values as a whole belongs.
func (r *Release) At() finding.Place {
	return r.Layers[r.Home].Locate(nil)
}

// RunPatch is the remedy that brings the release up to date.
func (r *Release) RunPatch() finding.Remedy {
	if r.Cluster != nil && !r.Marks.Pin.Present {
		return finding.To(finding.RunPatch, " --clusters")
	}
	return finding.To(finding.RunPatch)
}

// Cluster is what a Cluster object says beside its agents' fields.
type Cluster struct {
	// Group is the object's API group.
	Group string
	// Source is the group of the object from which Rancher generates this one, if it does.
	Source string
	// Imported says that Rancher does not provision the cluster. Provisioned says that it does.
	Imported, Provisioned bool
	// Nodes are those that its machine pools come to.
	Nodes []*corev1.Node
	// Unread, if set, says why they are not known for sure.
	Unread *finding.Obstacle
}

// Marks are what Farrier and its user have noted on the release.
type Marks struct {
	Pin, Record, Allow Mark
	// Mode is the place of the opt-in to cluster mode.
	Mode finding.Place
}

// Mark is an annotation, or what stands for one.
type Mark struct {
	Text    string
	Present bool
	At      finding.Place
}

// PostRender says how a release's rendered objects can be changed.
type PostRender int

// The ways.
const (
	// NoPostRender leaves what no value reaches to pod admission.
	NoPostRender PostRender = iota
	// ExternalPostRender is up to whoever runs Helm.
	ExternalPostRender
	// PatchPostRender keeps kustomize patches in the release.
	PatchPostRender
	// DirectPostRender edits the rendered objects themselves.
	DirectPostRender
)

// Hooks says whether Helm's hooks pass through the post-renderers.
type Hooks int

// The answers.
const (
	HooksPatched Hooks = iota
	HooksUnpatched
	HooksUnknown
)

// Routes are the ways, beside values, that the release has to its pods.
type Routes struct {
	PostRender PostRender
	Hooks      Hooks
	// PatchLast puts Farrier's post-renderer after the user's, whose positions something counts on.
	PatchLast bool
	// Crowded says that the patches also run on other objects than the chart's.
	Crowded bool
	// Remote says that the chart is, or may be, installed in another cluster than the installer's.
	Remote bool
	// Observed says that the pod webhook can read the release, for its own tolerations.
	Observed bool
	// At is the place of the post-renderers.
	At finding.Place
}
