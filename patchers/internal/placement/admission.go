package placement

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/cel"
	"github.com/farrier-io/farrier/patchers/internal/grant"
)

// Admit edits a new pod as pod admission does, and returns the edit as a patch of the pod.
func Admit(g grant.Grant, w catalog.Workload, pod *corev1.PodSpec) []grant.Operation {
	if !w.Admissible() {
		return nil
	}
	var patch []grant.Operation
	for _, field := range Fields {
		patch = append(patch, field.Admit(g, w, pod)...)
	}
	return patch
}

// Mutations are Admit in CEL, less the control-plane taints.
func Mutations(g grant.Grant, longRunning string) []cel.Mutation {
	var all []cel.Mutation
	for _, field := range Fields {
		if mutation := field.Mutation(g, longRunning); mutation.Patch != "" {
			all = append(all, mutation)
		}
	}
	return all
}

// Missed lists the fields that a pod lacks, and that its replacement would get from pod admission.
func Missed(g grant.Grant, w catalog.Workload, pod corev1.PodSpec) []string {
	replacement := pod.DeepCopy()
	replacement.NodeName = ""
	Admit(g, w, replacement)
	var missed []string
	for _, field := range Fields {
		if field.Lacks(g.Profile, w, &pod) && !field.Lacks(g.Profile, w, replacement) {
			missed = append(missed, string(field.Name()))
		}
	}
	return missed
}
