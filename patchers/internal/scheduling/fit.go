package scheduling

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// Fit says whether some node takes a pod, going by taints, cordons, its node
// selector and its required node affinity. Resources are not counted.
type Fit struct {
	Schedules bool
	// Taints keep the pod off the selected node that it is closest to fitting.
	// There are none when it selects no node at all.
	Taints []corev1.Taint
}

// Place judges a pod against the nodes.
func Place(pod *corev1.PodSpec, nodes []*corev1.Node) Fit {
	var fit Fit
	affinity := nodeaffinity.NewRequiredNodeAffinity(pod.NodeSelector, pod.Affinity)
	for _, node := range nodes {
		// As in the scheduler, a term that does not parse selects nothing.
		if selected, _ := affinity.Match(node); !selected {
			continue
		}
		taints := Untolerated(pod.Tolerations, node)
		if len(taints) == 0 {
			return Fit{Schedules: true}
		}
		if fit.Taints == nil || distance(taints) < distance(fit.Taints) {
			fit.Taints = taints
		}
	}
	return fit
}

// RequiredTerms are those of the pod's node affinity, of which a node must meet one.
func RequiredTerms(pod *corev1.PodSpec) []corev1.NodeSelectorTerm {
	if pod.Affinity == nil || pod.Affinity.NodeAffinity == nil {
		return nil
	}
	required := pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil {
		return nil
	}
	return required.NodeSelectorTerms
}

// distance prefers a node whose taints it is safe to advise tolerating.
func distance(taints []corev1.Taint) int {
	if slices.ContainsFunc(taints, Transient) {
		return len(taints) + 1000
	}
	return len(taints)
}

// Untolerated lists the taints, a cordon among them, that keep a pod with the
// tolerations off the node.
func Untolerated(tolerations []corev1.Toleration, node *corev1.Node) []corev1.Taint {
	var taints []corev1.Taint
	for _, taint := range node.Spec.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !Tolerates(tolerations, taint) {
			taints = append(taints, taint)
		}
	}
	if node.Spec.Unschedulable && !ToleratesCordon(tolerations...) && !slices.ContainsFunc(taints, isCordon) {
		taints = append(taints, Cordon)
	}
	return taints
}
