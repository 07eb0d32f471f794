package scheduling

import (
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// GivenNodes are the nodes that check judges against.
type GivenNodes struct {
	Linux, Windows []*corev1.Node
	// Added are the taints that were put on every node.
	Added []corev1.Taint
	// StandIn says that no nodes were given, so that their labels and number are not known.
	StandIn bool
	// Planned says that they come from machine pools, and lack the labels that a kubelet or a cloud adds.
	Planned bool
}

// GiveNodes puts the taints on each node. With taints and no nodes, one Linux node stands in.
func GiveNodes(nodes []*corev1.Node, taints []string) (GivenNodes, error) {
	given := GivenNodes{StandIn: len(nodes) == 0}
	for _, stated := range taints {
		taint, err := ParseTaint(stated)
		if err != nil {
			return given, err
		}
		given.Added = append(given.Added, taint)
	}
	if given.StandIn && len(taints) > 0 {
		nodes = []*corev1.Node{{}}
	}
	for _, original := range nodes {
		node := &corev1.Node{ObjectMeta: original.ObjectMeta, Spec: original.Spec}
		node.Spec.Taints = slices.Concat(node.Spec.Taints, given.Added)
		node.Labels = map[string]string{corev1.LabelOSStable: string(corev1.Linux)}
		maps.Copy(node.Labels, original.Labels)
		if node.Labels[corev1.LabelOSStable] == string(corev1.Windows) {
			given.Windows = append(given.Windows, node)
		} else {
			given.Linux = append(given.Linux, node)
		}
	}
	if len(given.Linux) == 0 && len(nodes) > 0 {
		return given, errors.New("every node given runs Windows, where neither Rancher nor Fleet does; give all of the cluster's nodes")
	}
	return given, nil
}
