package scheduling

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// Index places many pods on one set of nodes, without trying each on them all.
type Index struct {
	nodes   []*corev1.Node
	byLabel map[[2]string][]*corev1.Node
	// taints spells each node's taints, so that nodes with the same ones are tried once.
	taints     map[*corev1.Node]string
	selections map[string]*selection
}

// selection holds the nodes that a node selector and affinity select.
type selection struct {
	nodes []*corev1.Node
	// samples has one of them for each set of taints.
	samples []*corev1.Node
}

// NewIndex indexes nodes, which must not change afterwards.
func NewIndex(nodes []*corev1.Node) *Index {
	x := &Index{
		nodes: nodes, byLabel: map[[2]string][]*corev1.Node{},
		taints: map[*corev1.Node]string{}, selections: map[string]*selection{},
	}
	for _, node := range nodes {
		x.byLabel[[2]string{metav1.ObjectNameField, node.Name}] = []*corev1.Node{node}
		for key, value := range node.Labels {
			label := [2]string{key, value}
			x.byLabel[label] = append(x.byLabel[label], node)
		}
		for _, taint := range Untolerated(nil, node) {
			x.taints[node] += taint.ToString() + " "
		}
	}
	return x
}

// Place judges a pod against the nodes.
func (x *Index) Place(pod *corev1.PodSpec) Fit {
	return Place(&corev1.PodSpec{Tolerations: pod.Tolerations}, x.selection(pod).samples)
}

// Selected lists the nodes that the pod's node selector and affinity select.
// The caller must not change the list.
func (x *Index) Selected(pod *corev1.PodSpec) []*corev1.Node {
	return x.selection(pod).nodes
}

func (x *Index) selection(pod *corev1.PodSpec) *selection {
	key := encode(pod.NodeSelector) + encode(required(pod))
	if known := x.selections[key]; known != nil {
		return known
	}
	s, sampled := &selection{}, map[string]bool{}
	affinity := nodeaffinity.NewRequiredNodeAffinity(pod.NodeSelector, pod.Affinity)
	for _, node := range x.narrow(pod) {
		if selected, _ := affinity.Match(node); !selected {
			continue
		}
		s.nodes = append(s.nodes, node)
		if !sampled[x.taints[node]] {
			sampled[x.taints[node]] = true
			s.samples = append(s.samples, node)
		}
	}
	x.selections[key] = s
	return s
}

// narrow returns some nodes that include all that the pod selects.
func (x *Index) narrow(pod *corev1.PodSpec) []*corev1.Node {
	nodes := x.nodes
	for key, value := range pod.NodeSelector {
		nodes = shorter(nodes, x.byLabel[[2]string{key, value}])
	}
	if required(pod) == nil {
		return nodes
	}
	var union []*corev1.Node
	for _, term := range required(pod).NodeSelectorTerms {
		union = append(union, x.narrowTerm(term, nodes)...)
	}
	slices.SortFunc(union, func(a, b *corev1.Node) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(union)
}

func (x *Index) narrowTerm(term corev1.NodeSelectorTerm, nodes []*corev1.Node) []*corev1.Node {
	for _, requirement := range slices.Concat(term.MatchExpressions, term.MatchFields) {
		if requirement.Operator != corev1.NodeSelectorOpIn {
			continue
		}
		var labelled []*corev1.Node
		for _, value := range requirement.Values {
			labelled = append(labelled, x.byLabel[[2]string{requirement.Key, value}]...)
		}
		nodes = shorter(nodes, labelled)
	}
	return nodes
}

func shorter(a, b []*corev1.Node) []*corev1.Node {
	if len(b) < len(a) {
		return b
	}
	return a
}

// required is the pod's required node affinity, or nil.
func required(pod *corev1.PodSpec) *corev1.NodeSelector {
	if pod.Affinity == nil || pod.Affinity.NodeAffinity == nil {
		return nil
	}
	return pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// encode makes a map key of a Kubernetes value, which always encodes.
func encode[T any](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}
