// Package grant holds the rules by which pod admission places a workload's pods.
// Each is written twice: in Go, which the webhook carries out and check predicts
// with, and in CEL for the exported policies.
package grant

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/cel"
	"github.com/farrier-io/farrier/schemas"
)

// Grant is what pod admission has to give.
type Grant struct {
	Profile schemas.ProfileSpec
	// Released are the tolerations in the releases' values.
	Released []corev1.Toleration
	// Nodes need only include the control-plane ones.
	Nodes []*corev1.Node
	// PriorityClasses need only include the profile's.
	PriorityClasses []*schedulingv1.PriorityClass
}

// Operation is one step of a JSON patch.
type Operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// EscapeKey makes a key a step of a JSON pointer.
var EscapeKey = strings.NewReplacer("~", "~0", "/", "~1").Replace

// Reaches says whether pod admission edits the workload.
func Reaches(w catalog.Workload) bool {
	return w.Match != nil && w.Role != catalog.RoleUpgradeController && w.Origin != catalog.Downstream
}

// Admit edits a new pod of the workload, and returns the edit as a patch of the pod.
func (g Grant) Admit(w catalog.Workload, pod *corev1.PodSpec) []Operation {
	if !Reaches(w) {
		return nil
	}
	return slices.Concat(g.admitTolerations(w, pod), g.admitNodeSelector(pod), g.admitPriorityClass(pod))
}

// Mutations are Admit in CEL, less the control-plane taints. The argument is an
// expression that says whether the pod is a long-running workload's.
func (g Grant) Mutations(longRunning string) []cel.Mutation {
	all := []cel.Mutation{g.tolerationsMutation(longRunning), g.nodeSelectorMutation(), g.priorityClassMutation()}
	return slices.DeleteFunc(all, func(m cel.Mutation) bool { return m.Patch == "" })
}
