package scheduling

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// MachineAnnotation is on each node that Cluster API runs, and names its Machine.
const MachineAnnotation = "cluster.x-k8s.io/machine"

// The labels of a node's roles. The first two are also the keys of taints.
const (
	RoleControlPlane = "node-role.kubernetes.io/control-plane"
	RoleEtcd         = "node-role.kubernetes.io/etcd"
	RoleWorker       = "node-role.kubernetes.io/worker"
)

// ControlPlaneLabels mark a control-plane node whatever their value: RKE2 and
// K3s set "true", kubeadm nothing.
var ControlPlaneLabels = []string{
	RoleControlPlane,
	"node-role.kubernetes.io/controlplane",
	"node-role.kubernetes.io/master",
}

// ControlPlaneTolerations tolerate the lasting taints of the control-plane
// nodes. Their order does not depend on that of the nodes.
func ControlPlaneTolerations(nodes []*corev1.Node) []corev1.Toleration {
	var taints []corev1.Taint
	for _, node := range nodes {
		if slices.ContainsFunc(ControlPlaneLabels, func(label string) bool { _, has := node.Labels[label]; return has }) {
			taints = append(taints, node.Spec.Taints...)
		}
	}
	taints = slices.DeleteFunc(taints, Transient)
	slices.SortFunc(taints, func(a, b corev1.Taint) int { return strings.Compare(a.ToString(), b.ToString()) })
	var tolerations []corev1.Toleration
	for _, taint := range taints {
		tolerations = append(tolerations, TolerationFor(taint))
	}
	return slices.Compact(tolerations)
}
