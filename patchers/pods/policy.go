// Package pods decides, with no I/O, how the pods that no chart value reaches
// are changed: when they are created, and afterwards if they were missed.
package pods

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/grant"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// Policy is all that the edits depend on, beside the object itself.
type Policy struct {
	Profile schemas.ProfileSpec
	// Released are the tolerations in the releases' values. Those that
	// Kubernetes refuses, or that are unsafe under the profile, are passed over.
	Released []corev1.Toleration
	// Nodes need only include the control-plane ones.
	Nodes []*corev1.Node
}

// Edit is the change to one object.
type Edit struct {
	// Workload is the object's name in the catalog, and empty for a stranger.
	Workload string
	// Patch is empty when nothing needs to change.
	Patch []Operation
}

// Operation is one step of a JSON patch.
type Operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// removeTolerations goes from the end, so that no step moves the next one's target.
func (p Policy) removeTolerations(w catalog.Workload, at string, own []corev1.Toleration) (patch []Operation, kept []corev1.Toleration) {
	kept = slices.Clone(own)
	for i, toleration := range slices.Backward(own) {
		if grant.Grant(p).Removes(w, toleration) {
			patch = append(patch, Operation{Op: "remove", Path: fmt.Sprintf("%s/spec/tolerations/%d", at, i)})
			kept = slices.Delete(kept, i, i+1)
		}
	}
	return patch, kept
}

// addTolerations appends, so that fields unknown to this program survive.
func (p Policy) addTolerations(w catalog.Workload, at string, own []corev1.Toleration) []Operation {
	added := grant.Grant(p).Adds(w, own)
	if len(own) == 0 && len(added) > 0 {
		return []Operation{{Op: "add", Path: at + "/spec/tolerations", Value: added}}
	}
	var patch []Operation
	for _, toleration := range added {
		patch = append(patch, Operation{Op: "add", Path: at + "/spec/tolerations/-", Value: toleration})
	}
	return patch
}

var drainLabelPointer = "/metadata/labels/" + strings.ReplaceAll(scheduling.DrainLabel, "/", "~1")

// addDrainLabel leaves a value that someone else chose. The pod has labels,
// since fleet-agent is recognised by one.
func (p Policy) addDrainLabel(w catalog.Workload, labels map[string]string) []Operation {
	if _, set := labels[scheduling.DrainLabel]; set || w.Role != catalog.RoleFleetAgent || !p.Profile.Drain.SkipFleetAgent {
		return nil
	}
	return []Operation{{Op: "add", Path: drainLabelPointer, Value: scheduling.DrainSkip}}
}
