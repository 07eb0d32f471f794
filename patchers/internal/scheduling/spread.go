package scheduling

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// spread is a topology spread constraint that forbids scheduling.
type spread struct {
	*census
	maxSkew, minDomains int
}

// domains holds the nodes that count for a constraint.
type domains struct {
	of map[*Node]string
	// all counts the nodes of each domain, and open those that are not cordoned. Neither has zeros.
	all, open map[string]int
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
		t := s.terms.intern(p.Namespace, c.TopologyKey, corev1.PodAffinityTerm{LabelSelector: spreadSelector(c, p)})
		d := s.domains(s.pool(counted), c.TopologyKey, keys)
		all = append(all, spread{
			census:  t.censusIn(d, !ToleratesCordon(counted.Tolerations...)),
			maxSkew: int(c.MaxSkew), minDomains: int(ptr.Deref(c.MinDomains, 1)),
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
	d := &domains{of: map[*Node]string{}, all: map[string]int{}, open: map[string]int{}}
	for _, n := range counted.nodes {
		if slices.ContainsFunc(allKeys, func(key string) bool { return !metav1.HasLabel(n.node.ObjectMeta, key) }) {
			continue
		}
		d.of[n], n.domains = n.node.Labels[topologyKey], append(n.domains, d)
		d.all[d.of[n]]++
		if !n.cordoned {
			d.open[d.of[n]]++
		}
	}
	s.spread[key] = d
	return d
}

// skew is a constraint with the pods counted as they stand.
type skew struct {
	spread
	// lowest holds the two lowest counts of any domains.
	lowest [2]int
	// own is 1 if the constraint counts the pod itself.
	own int
}

func (c spread) measure(p *Pod) skew {
	k := skew{spread: c}
	if slices.Contains(p.matches, c.term) {
		k.own = 1
	}
	if c.size() >= c.minDomains {
		k.lowest = c.lowest()
	}
	return k
}

// admits says whether the node takes the pod, once that many more have entered its domain.
func (k skew) admits(n *Node, more int) bool {
	domain, has := n.node.Labels[k.term.topologyKey]
	here, elsewhere := k.counts[domain], k.lowest[0]
	if here == elsewhere {
		elsewhere = k.lowest[1]
	}
	here += more
	return has && here+k.own-min(here, elsewhere) <= k.maxSkew
}
