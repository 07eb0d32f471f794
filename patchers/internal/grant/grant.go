// Package grant holds what pod admission has to give, and its rule for tolerations.
// That is written twice: in Go, which the webhook carries out and check predicts
// with, and in CEL for the exported policies.
package grant

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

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
