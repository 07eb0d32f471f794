package scheduling

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// pool holds the nodes that a pod selects and whose taints, cordons aside, it tolerates.
type pool struct {
	nodes []*Node
	// has is indexed by a node's number.
	has []bool
	// byName says that the pod asks for nodes by name, which their replacements do not have.
	byName bool
	// taints keep the pod off the closest of the other nodes that it selects.
	taints []corev1.Taint
	// next is where the next search starts, so that all nodes get their turn.
	next int
	// most caches largest.
	most map[int]int64
}

// largest is the most of a resource that any of the nodes has.
func (p *pool) largest(resource int) int64 {
	most, known := p.most[resource]
	if !known {
		for _, n := range p.nodes {
			most = max(most, n.allocatable[resource])
		}
		p.most[resource] = most
	}
	return most
}

type poolKey struct {
	selection *selection
	// untolerated spells the taints that are in the way, sample by sample.
	untolerated string
}

func (s *Scheduler) pool(spec *corev1.PodSpec) *pool {
	key := poolKey{selection: s.index.selection(spec)}
	var closed []*corev1.Node
	for _, sample := range key.selection.samples {
		taints := Untolerated(spec.Tolerations, sample)
		if len(taints) > 0 {
			closed = append(closed, sample)
		}
		key.untolerated += encode(taints)
	}
	if known := s.pools[key]; known != nil {
		return known
	}
	p := &pool{has: make([]bool, len(s.nodes)), byName: namesNodes(spec), most: map[int]int64{}}
	p.taints = Place(&corev1.PodSpec{Tolerations: spec.Tolerations}, closed).Taints
	for _, node := range key.selection.nodes {
		if len(Untolerated(spec.Tolerations, node)) == 0 {
			p.nodes = append(p.nodes, s.nodes[node.Name])
			p.has[s.nodes[node.Name].number] = true
		}
	}
	s.pools[key] = p
	return p
}

// namesNodes says whether every way in which the pod selects a node is by its name.
func namesNodes(spec *corev1.PodSpec) bool {
	if _, named := spec.NodeSelector[corev1.LabelHostname]; named {
		return true
	}
	isName := func(r corev1.NodeSelectorRequirement) bool {
		return r.Operator == corev1.NodeSelectorOpIn &&
			(r.Key == corev1.LabelHostname || r.Key == metav1.ObjectNameField)
	}
	nameless := func(t corev1.NodeSelectorTerm) bool {
		return !slices.ContainsFunc(slices.Concat(t.MatchExpressions, t.MatchFields), isName)
	}
	return required(spec) != nil && !slices.ContainsFunc(required(spec).NodeSelectorTerms, nameless)
}

// confined restates, as node affinity and tolerations, all that ties a pod to
// nodes. One that names its node bypasses the scheduler: only NoExecute keeps it off.
func confined(spec *corev1.PodSpec, volumes []*corev1.NodeSelector) *corev1.PodSpec {
	result := &corev1.PodSpec{NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations}
	affinity := required(spec)
	if spec.NodeName != "" {
		name := corev1.NodeSelectorRequirement{
			Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{spec.NodeName},
		}
		terms := []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{name}}}
		affinity = both(affinity, &corev1.NodeSelector{NodeSelectorTerms: terms})
		bypass := corev1.Toleration{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule}
		result.Tolerations = append(slices.Clone(spec.Tolerations), bypass)
	}
	for _, volume := range volumes {
		affinity = both(affinity, volume)
	}
	result.Affinity = &corev1.Affinity{
		NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: affinity},
	}
	return result
}

// both selects the nodes that a and b do. Terms are alternatives, so each of a is joined with each of b.
func both(a, b *corev1.NodeSelector) *corev1.NodeSelector {
	if a == nil {
		return b
	}
	joined := &corev1.NodeSelector{}
	for _, x := range a.NodeSelectorTerms {
		for _, y := range b.NodeSelectorTerms {
			joined.NodeSelectorTerms = append(joined.NodeSelectorTerms, corev1.NodeSelectorTerm{
				MatchExpressions: slices.Concat(x.MatchExpressions, y.MatchExpressions),
				MatchFields:      slices.Concat(x.MatchFields, y.MatchFields),
			})
		}
	}
	return joined
}
