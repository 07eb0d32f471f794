package grant

// A pod gains the profile's class only while that exists, since Kubernetes
// refuses a pod that names a missing one. A pod keeps a class of its own unless
// that is lower: the cluster's default class arrives looking like the pod's own.
// A Job's template has no priority to compare, and no default either.

import (
	"fmt"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/farrier-io/farrier/patchers/internal/cel"
)

// AdmitPriorityClass edits a new pod.
func (g Grant) AdmitPriorityClass(pod *corev1.PodSpec) []Operation {
	name := g.Profile.PriorityClassName
	i := slices.IndexFunc(g.PriorityClasses, func(class *schedulingv1.PriorityClass) bool { return class.Name == name })
	if i < 0 || pod.PriorityClassName != "" && (pod.Priority == nil || *pod.Priority >= g.PriorityClasses[i].Value) {
		return nil
	}
	// Kubernetes has filled these two in, and refuses a pod on which they differ
	// from its class. It fills them in again afterwards.
	patch := []Operation{{Op: "add", Path: "/spec/priorityClassName", Value: name}}
	if pod.Priority != nil {
		patch = append(patch, Operation{Op: "remove", Path: "/spec/priority"})
	}
	if pod.PreemptionPolicy != nil {
		patch = append(patch, Operation{Op: "remove", Path: "/spec/preemptionPolicy"})
	}
	pod.PriorityClassName, pod.Priority, pod.PreemptionPolicy = name, nil, nil
	return patch
}

const keepsItsClass = `variables.pod.spec.?priorityClassName.orValue("") != "" &&
(!has(variables.pod.spec.priority) || variables.pod.spec.priority >= params.?value.orValue(0))`

// PriorityClassMutations is the same in CEL.
func (g Grant) PriorityClassMutations() []cel.Mutation {
	name := g.Profile.PriorityClassName
	if name == "" {
		return nil
	}
	return []cel.Mutation{{
		Params:    &cel.Params{Kind: registrationv1.ParamKind{APIVersion: "scheduling.k8s.io/v1", Kind: "PriorityClass"}, Name: name},
		Variables: []registrationv1.Variable{{Name: "keepsItsClass", Expression: keepsItsClass}},
		Patch: fmt.Sprintf("variables.keepsItsClass ? [] :\n[%s] +\n(has(variables.pod.spec.priority) ? [%s] : []) +\n"+
			"(has(variables.pod.spec.preemptionPolicy) ? [%s] : [])",
			cel.Add(`"/spec/priorityClassName"`, cel.Literal(name)),
			cel.Remove(`"/spec/priority"`), cel.Remove(`"/spec/preemptionPolicy"`)),
	}}
}
