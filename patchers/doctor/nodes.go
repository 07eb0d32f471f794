package doctor

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

func (c *Cluster) addNode(h *header, parsed map[string]any) error {
	var status struct {
		Allocatable corev1.ResourceList `json:"allocatable"`
		Conditions  []condition         `json:"conditions"`
	}
	if err := decode(parsed, schemas.Path{"status"}, &status); err != nil {
		return err
	}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: h.Name, Labels: h.Labels}}
	if annotations, stated := (schemas.Path{"metadata", "annotations"}).In(parsed); stated {
		for _, key := range []string{machineAnnotation, machineNamespaceAnnotation, machineClusterAnnotation} {
			put(&node.Annotations, key, text(annotations, key))
		}
	}
	node.Status.NodeInfo.KubeletVersion = text(parsed, "status", "nodeInfo", "kubeletVersion")
	node.Status.Allocatable = status.Allocatable
	node.Status.Conditions = []corev1.NodeCondition{{
		Type: corev1.NodeReady, Status: findCondition(status.Conditions, string(corev1.NodeReady)).Status,
	}}
	put(&c.nodes, h.Name, node)
	return decode(parsed, schemas.Path{"spec"}, &node.Spec)
}

// nodeSet holds nodes in the order of their names.
type nodeSet struct {
	all    []*corev1.Node
	byName map[string]*corev1.Node
	index  *scheduling.Index
}

func newNodeSet(byName map[string]*corev1.Node) nodeSet {
	set := nodeSet{byName: byName}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		set.all = append(set.all, byName[name])
	}
	set.index = scheduling.NewIndex(set.all)
	return set
}

// place judges a pod. One that names its node bypasses the scheduler, and only
// NoExecute keeps it off.
func (n nodeSet) place(spec *corev1.PodSpec) scheduling.Fit {
	if spec.NodeName == "" {
		return n.index.Place(spec)
	}
	node := n.byName[spec.NodeName]
	if node == nil {
		return scheduling.Fit{}
	}
	taints := slices.DeleteFunc(scheduling.Untolerated(spec.Tolerations, node), func(t corev1.Taint) bool {
		return t.Effect != corev1.TaintEffectNoExecute
	})
	return scheduling.Fit{Schedules: len(taints) == 0, Taints: taints}
}
