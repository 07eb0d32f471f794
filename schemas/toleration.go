package schemas

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// +kubebuilder:object:generate=true

// Toleration is a Kubernetes toleration.
type Toleration struct {
	// The taint's key. Empty, with operator Exists, matches every key.
	Key string `json:"key,omitempty" jsonschema:"maxLength=317"`
	// Equal when absent.
	Operator string `json:"operator,omitempty"`
	// The taint's value, for operator Equal.
	Value string `json:"value,omitempty" jsonschema:"maxLength=63"`
	// The taint's effect. Empty matches every effect.
	Effect string `json:"effect,omitempty"`
	// How long a NoExecute taint is tolerated. For ever when absent.
	TolerationSeconds *int64 `json:"tolerationSeconds,omitempty"`
}

// Core is the toleration in Kubernetes' own type.
func (t Toleration) Core() corev1.Toleration {
	return corev1.Toleration{
		Key: t.Key, Operator: corev1.TolerationOperator(t.Operator), Value: t.Value,
		Effect: corev1.TaintEffect(t.Effect), TolerationSeconds: t.TolerationSeconds,
	}
}

// TolerationOf is the inverse of Core.
func TolerationOf(t corev1.Toleration) Toleration {
	return Toleration{
		Key: t.Key, Operator: string(t.Operator), Value: t.Value,
		Effect: string(t.Effect), TolerationSeconds: t.TolerationSeconds,
	}
}

// Conflicts finds the combinations of fields that Kubernetes refuses in the
// toleration at the given path.
func (t Toleration) Conflicts(at Path) []Fault {
	var faults []Fault
	exists := t.Operator == string(corev1.TolerationOpExists)
	if t.Key == "" && !exists && !HasVariable(t.Operator) {
		faults = append(faults, Fault{at, "has no key, which only operator Exists allows; name the taint's key"})
	}
	if exists && t.Value != "" {
		const problem = "cannot go with operator Exists; delete it, or use operator Equal"
		faults = append(faults, Fault{at.Child("value"), problem})
	}
	if t.TolerationSeconds != nil && t.Effect != string(corev1.TaintEffectNoExecute) && !HasVariable(t.Effect) {
		const problem = "needs effect NoExecute; set that effect, or delete the field"
		faults = append(faults, Fault{at.Child("tolerationSeconds"), problem})
	}
	return faults
}

// HasVariable says whether text holds a ${...} that Flux fills in later.
func HasVariable(text string) bool {
	return strings.Contains(text, "${")
}
