package scheduling

import (
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// spread is a topology spread constraint that forbids scheduling.
type spread struct {
	term                *term
	maxSkew, minDomains int
	domains             *domains
	// skipsCordoned says that a cordoned node does not count. By default it does,
	// and its emptiness can then keep a pod off every other node.
	skipsCordoned bool
}

// domains holds the nodes that count for a constraint.
type domains struct {
	nodes map[string][]*Node
	has   map[*Node]bool
}

type domainsKey struct {
	pool *pool
	// topologyKey is the constraint's own, and allKeys are those that a node must have.
	topologyKey, allKeys string
}

func (s *Scheduler) spreadOf(p *Pod) []spread {
	soft := func(c corev1.TopologySpreadConstraint) bool { return c.WhenUnsatisfiable == corev1.ScheduleAnyway }
	hard := slices.DeleteFunc(slices.Clone(p.Spec.TopologySpreadConstraints), soft)
	var keys []string
	for _, c := range hard {
		keys = append(keys, c.TopologyKey)
	}
	var all []spread
	for _, c := range hard {
		counted := &corev1.PodSpec{Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}}
		if ptr.Deref(c.NodeAffinityPolicy, "") != corev1.NodeInclusionPolicyIgnore {
			counted.NodeSelector, counted.Affinity = p.Spec.NodeSelector, p.Spec.Affinity
		}
		if ptr.Deref(c.NodeTaintsPolicy, "") == corev1.NodeInclusionPolicyHonor {
			counted.Tolerations = p.Spec.Tolerations
		}
		selected := corev1.PodAffinityTerm{LabelSelector: spreadSelector(c, p)}
		all = append(all, spread{
			term:    s.terms.intern(p.Namespace, c.TopologyKey, selected),
			maxSkew: int(c.MaxSkew), minDomains: int(ptr.Deref(c.MinDomains, 1)),
			domains:       s.domains(s.pool(counted), c.TopologyKey, keys),
			skipsCordoned: !ToleratesCordon(counted.Tolerations...),
		})
	}
	return all
}

// spreadSelector adds the pod's own values of matchLabelKeys.
func spreadSelector(c corev1.TopologySpreadConstraint, p *Pod) *metav1.LabelSelector {
	selector := c.LabelSelector.DeepCopy()
	for _, key := range c.MatchLabelKeys {
		if selector != nil && p.Labels.Has(key) {
			metav1.AddLabelToSelector(selector, key, p.Labels[key])
		}
	}
	return selector
}

func (s *Scheduler) domains(counted *pool, topologyKey string, allKeys []string) *domains {
	key := domainsKey{counted, topologyKey, strings.Join(allKeys, " ")}
	if known := s.spread[key]; known != nil {
		return known
	}
	d := &domains{nodes: map[string][]*Node{}, has: map[*Node]bool{}}
	for _, n := range counted.nodes {
		if !slices.ContainsFunc(allKeys, func(key string) bool { return !metav1.HasLabel(n.node.ObjectMeta, key) }) {
			domain := n.node.Labels[topologyKey]
			d.nodes[domain], d.has[n] = append(d.nodes[domain], n), true
		}
	}
	s.spread[key] = d
	return d
}

// skew is a constraint with the pods counted as they stand.
type skew struct {
	spread
	counts map[string]int
	// lowest holds the two lowest counts of any domains.
	lowest [2]int
	// own is 1 if the constraint counts the pod itself.
	own int
}

func (c spread) measure(p *Pod) skew {
	k := skew{spread: c, counts: map[string]int{}, lowest: [2]int{math.MaxInt32, math.MaxInt32}}
	if slices.Contains(p.matches, c.term) {
		k.own = 1
	}
	counts := func(n *Node) bool { return c.domains.has[n] && (!n.Cordoned || !c.skipsCordoned) }
	for n, pods := range c.term.onNode {
		if counts(n) {
			k.counts[n.node.Labels[c.term.topologyKey]] += pods
		}
	}
	found := 0
	for domain, nodes := range c.domains.nodes {
		if k.lowest[1] == 0 {
			return k
		}
		if slices.ContainsFunc(nodes, counts) {
			found++
			k.lowest = [2]int{min(k.lowest[0], k.counts[domain]), min(k.lowest[1], max(k.lowest[0], k.counts[domain]))}
		}
	}
	if found < c.minDomains {
		k.lowest = [2]int{}
	}
	return k
}

// admits says whether the node takes the pod, once that many more have entered its domain.
func (k skew) admits(n *Node, more int) bool {
	domain, has := n.node.Labels[k.term.topologyKey]
	elsewhere := k.lowest[0]
	if k.counts[domain] == elsewhere {
		elsewhere = k.lowest[1]
	}
	here := k.counts[domain] + more
	return has && here+k.own-min(here, elsewhere) <= k.maxSkew
}
