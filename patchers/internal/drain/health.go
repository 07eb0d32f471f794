package drain

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Health says whether a node's kubelet can stop pods.
type Health int

// The states of a node.
const (
	Healthy Health = iota
	NotReady
	Lost
	// OutOfService nodes have their pods deleted without the kubelet.
	OutOfService
)

// HealthOf goes by the node's Ready condition and its taints.
func HealthOf(node *corev1.Node) Health {
	tainted := func(key string) bool {
		return slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == key })
	}
	ready := func(status corev1.ConditionStatus) bool {
		return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == status
		})
	}
	switch {
	case tainted(corev1.TaintNodeOutOfService):
		return OutOfService
	case ready(corev1.ConditionUnknown) || tainted(corev1.TaintNodeUnreachable):
		return Lost
	case ready(corev1.ConditionFalse) || tainted(corev1.TaintNodeNotReady):
		return NotReady
	}
	return Healthy
}

// withHealthTaint closes a node that is down, as Kubernetes does a moment after its condition changes.
func withHealthTaint(node *corev1.Node) *corev1.Node {
	key := map[Health]string{NotReady: corev1.TaintNodeNotReady, Lost: corev1.TaintNodeUnreachable}[HealthOf(node)]
	taint := corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule}
	if key == "" || slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return taint.MatchTaint(&t) }) {
		return node
	}
	closed := node.DeepCopy()
	closed.Spec.Taints = append(closed.Spec.Taints, taint)
	return closed
}
