package scheduling

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Namespaces holds the labels of namespaces, by name.
type Namespaces map[string]labels.Set

// Labels are those of a namespace. Of one that is missing, only its name is known.
func (n Namespaces) Labels(name string) labels.Set {
	return labels.Merge(n[name], labels.Set{corev1.LabelMetadataName: name})
}

// Selector reads a label selector. As in Kubernetes, one that is nil or does not parse selects nothing.
func Selector(selector *metav1.LabelSelector) labels.Selector {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Nothing()
	}
	return parsed
}

// term counts some pods by the value of a node label. All pods that state a term share it.
type term struct {
	topologyKey string
	// selectors must all select a pod, as the scheduler demands of the terms of one pod's affinity.
	selectors []podSelector
	// inDomain counts the pods that it selects, and has no zeros.
	inDomain map[string]int
	// censuses count them for spread constraints.
	censuses []*census
	// repellers counts, by domain, the pods that have it as anti-affinity.
	repellers map[string]int
}

type podSelector struct {
	namespaces        []string
	namespaceSelector labels.Selector
	labels            labels.Selector
}

type terms struct {
	byKey      map[string]*term
	selectors  Selectors[*term]
	namespaces Namespaces
}

// of returns the pod's required terms.
func (all *terms) of(p *Pod) (affinity, antiAffinity []*term) {
	together, apart := RequiredPodTerms(p.Spec)
	for _, t := range together {
		affinity = append(affinity, all.intern(p.Namespace, t.TopologyKey, together...))
	}
	for _, t := range apart {
		antiAffinity = append(antiAffinity, all.intern(p.Namespace, t.TopologyKey, t))
	}
	return affinity, antiAffinity
}

// RequiredPodTerms returns the terms of a pod's required affinity and anti-affinity.
func RequiredPodTerms(spec *corev1.PodSpec) (affinity, antiAffinity []corev1.PodAffinityTerm) {
	if spec.Affinity != nil && spec.Affinity.PodAffinity != nil {
		affinity = spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	if spec.Affinity != nil && spec.Affinity.PodAntiAffinity != nil {
		antiAffinity = spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return affinity, antiAffinity
}

func (all *terms) intern(namespace, topologyKey string, stated ...corev1.PodAffinityTerm) *term {
	key := namespace + " " + topologyKey + encode(stated)
	if known := all.byKey[key]; known != nil {
		return known
	}
	t := &term{topologyKey: topologyKey, inDomain: map[string]int{}, repellers: map[string]int{}}
	for _, one := range stated {
		selector := podSelector{one.Namespaces, Selector(one.NamespaceSelector), Selector(one.LabelSelector)}
		if len(one.Namespaces) == 0 && one.NamespaceSelector == nil {
			selector.namespaces = []string{namespace}
		}
		t.selectors = append(t.selectors, selector)
	}
	scope := AnyNamespace
	if len(t.selectors[0].namespaces) == 1 && stated[0].NamespaceSelector == nil {
		scope = t.selectors[0].namespaces[0]
	}
	all.selectors.Add(scope, t.selectors[0].labels, t)
	all.byKey[key] = t
	return t
}

func (all *terms) matching(p *Pod) []*term {
	misses := func(s podSelector) bool {
		inScope := slices.Contains(s.namespaces, p.Namespace) ||
			s.namespaceSelector.Matches(all.namespaces.Labels(p.Namespace))
		return !inScope || !s.labels.Matches(p.Labels)
	}
	return slices.DeleteFunc(all.selectors.Matching(p.Namespace, p.Labels), func(t *term) bool {
		return slices.ContainsFunc(t.selectors, misses)
	})
}

func (t *term) countMatch(n *Node, change int) {
	if domain, has := n.node.Labels[t.topologyKey]; has {
		add(t.inDomain, domain, change)
	}
	add(n.matches, t, change)
	for _, c := range t.censuses {
		c.count(n, change)
	}
}

func (t *term) countRepeller(n *Node, change int) {
	if domain, has := n.node.Labels[t.topologyKey]; has {
		add(t.repellers, domain, change)
	}
}

func add[K comparable](counts map[K]int, key K, change int) {
	counts[key] += change
	if counts[key] == 0 {
		delete(counts, key)
	}
}

// repelled says whether anti-affinity, the pod's or another's, keeps it off the node.
func (p *Pod) repelled(n *Node) bool {
	occupied := func(t *term, counts map[string]int) bool {
		if len(counts) == 0 {
			return false
		}
		domain, has := n.node.Labels[t.topologyKey]
		return has && counts[domain] > 0
	}
	return slices.ContainsFunc(p.antiAffinity, func(t *term) bool { return occupied(t, t.inDomain) }) ||
		slices.ContainsFunc(p.matches, func(t *term) bool { return occupied(t, t.repellers) })
}

// attracted says whether the node satisfies the pod's affinity.
func (p *Pod) attracted(n *Node) bool {
	return !slices.ContainsFunc(p.affinity, func(t *term) bool {
		domain, has := n.node.Labels[t.topologyKey]
		return !has || t.inDomain[domain] == 0 && !p.foundsGroup()
	})
}

// foundsGroup says whether the pod is the first of some that have affinity to
// one another, and so may go anywhere.
func (p *Pod) foundsGroup() bool {
	return len(p.affinity) > 0 && slices.Contains(p.matches, p.affinity[0]) &&
		!slices.ContainsFunc(p.affinity, func(t *term) bool { return len(t.inDomain) > 0 })
}
