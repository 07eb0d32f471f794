package scheduling

import (
	"cmp"
	"math"
	"slices"
	"sort"

	corev1 "k8s.io/api/core/v1"
)

// Contest is a set of unbound pods that want nodes at the same time. Neither their
// order nor the scheduler's choices can be foretold, so it says what holds for all.
// No pod may move while it is in use.
type Contest struct {
	size int
	// largest[r][k] is the sum of the k largest requests for resource r.
	largest [][]int64
	// selected and repelling list the pods that a term selects, and that have it as anti-affinity.
	selected, repelling map[*term][]*Pod
	withPorts           map[int32][]*Pod
}

// NewContest takes pods of this Scheduler. Those that leave want no node, but may
// be in the way of others until they are gone.
func (s *Scheduler) NewContest(pods, leaving []*Pod) *Contest {
	c := &Contest{
		size: len(pods), selected: map[*term][]*Pod{}, repelling: map[*term][]*Pod{}, withPorts: map[int32][]*Pod{},
	}
	for r := range s.resources {
		sums := make([]int64, len(pods)+1)
		for i, p := range pods {
			if r < len(p.requests) {
				sums[i+1] = p.requests[r]
			}
		}
		slices.SortFunc(sums[1:], func(a, b int64) int { return cmp.Compare(b, a) })
		for k := range pods {
			sums[k+1] += sums[k]
		}
		c.largest = append(c.largest, sums)
	}
	for _, p := range slices.Concat(pods, leaving) {
		for _, t := range p.matches {
			c.selected[t] = append(c.selected[t], p)
		}
		for _, t := range p.antiAffinity {
			c.repelling[t] = append(c.repelling[t], p)
		}
		for _, port := range p.ports {
			c.withPorts[port.HostPort] = append(c.withPorts[port.HostPort], p)
		}
	}
	return c
}

// Alike says whether the scheduler cannot tell two pods apart.
func Alike(p, q *Pod) bool {
	sameTerms := func(a, b []*term) bool {
		return len(a) == len(b) && !slices.ContainsFunc(a, func(t *term) bool { return !slices.Contains(b, t) })
	}
	return p.pool == q.pool && p.toleratesCordon == q.toleratesCordon && slices.Equal(p.requests, q.requests) &&
		slices.Equal(p.ports, q.ports) && slices.Equal(p.spread, q.spread) && sameTerms(p.matches, q.matches) &&
		sameTerms(p.affinity, q.affinity) && sameTerms(p.antiAffinity, q.antiAffinity)
}

// rivals counts the other pods that a term selects.
func (c *Contest) rivals(p *Pod, t *term) int {
	if slices.Contains(p.matches, t) {
		return len(c.selected[t]) - 1
	}
	return len(c.selected[t])
}

// Hopeless says whether no node takes one of the pods, wherever the others go.
func (c *Contest) Hopeless(p *Pod) bool {
	if c.Depends(p) {
		return !slices.ContainsFunc(p.pool.nodes, func(n *Node) bool { return p.lastingObstacle(n) == fits })
	}
	s := p.search()
	return !slices.ContainsFunc(p.pool.nodes, func(n *Node) bool { return s.obstacle(n) == fits })
}

// Depends says whether another of the pods could open a node to this one, by affinity or spread.
func (c *Contest) Depends(p *Pod) bool {
	return slices.ContainsFunc(p.affinity, func(t *term) bool { return c.rivals(p, t) > 0 }) ||
		slices.ContainsFunc(p.spread, func(s spread) bool { return c.rivals(p, s.term) > 0 })
}

// Certain says whether one of the pods gets a node, wherever the others go. Some
// pods that are Alike may be known to stay where they are until it has.
//
// It counts the nodes that take the pod now, and shows that the others cannot
// close them all. False means that this was not shown.
func (c *Contest) Certain(p *Pod, staying []*Pod) bool {
	if p.foundsGroup() && c.rivals(p, p.affinity[0]) > 0 {
		return false
	}
	s := p.search()
	crowded := func(n *Node) bool {
		return slices.ContainsFunc(s.skews, func(k skew) bool { return !k.admits(n, c.rivals(p, k.term)) })
	}
	proof := c.newProof(p, staying)
	for _, n := range p.pool.nodes {
		if s.obstacle(n) == fits && !crowded(n) && proof.holdsWith(n) {
			return true
		}
	}
	return false
}

// proof gathers nodes until the rivals of a pod are too few, or too small, to close them all.
type proof struct {
	*Contest
	pod *Pod
	// absent counts the pod itself and its like that stay.
	absent int
	// clashes counts the times that a rival can close a whole domain, by anti-affinity or a port.
	clashes int
	// domains holds, for each topology key of a clash, the domains of the nodes so far.
	domains map[string]map[string]bool

	// spared are the costliest nodes so far, on which the clashes are taken to be spent.
	spared []cost
	total  cost
	// scarce marks the resources by which some node could be filled.
	scarce map[int]bool
}

// cost is the least that it takes to fill a node: in rivals, and as a share of all their requests.
type cost struct {
	rivals int
	share  float64
}

func (c *Contest) newProof(p *Pod, staying []*Pod) *proof {
	type clash struct {
		rival       *Pod
		topologyKey string
	}
	clashes, domains := map[clash]bool{}, map[string]map[string]bool{}
	note := func(rivals []*Pod, topologyKey string) {
		for _, rival := range rivals {
			// One that stays still closes the rest of its zone.
			harmless := topologyKey == corev1.LabelHostname && slices.Contains(staying, rival)
			if rival != p && !harmless {
				clashes[clash{rival, topologyKey}], domains[topologyKey] = true, map[string]bool{}
			}
		}
	}
	for _, t := range p.antiAffinity {
		note(c.selected[t], t.topologyKey)
	}
	for _, t := range p.matches {
		note(c.repelling[t], t.topologyKey)
	}
	for _, port := range p.ports {
		note(c.withPorts[port.HostPort], corev1.LabelHostname)
	}
	return &proof{
		Contest: c, pod: p, absent: 1 + len(staying), clashes: len(clashes), domains: domains, scarce: map[int]bool{},
	}
}

// holdsWith adds a node that takes the pod, and says whether the proof is complete.
func (f *proof) holdsWith(n *Node) bool {
	for key, seen := range f.domains {
		if domain, has := n.node.Labels[key]; has && seen[domain] {
			return false // one clash would close both nodes
		}
	}
	for key, seen := range f.domains {
		if domain, has := n.node.Labels[key]; has {
			seen[domain] = true
		}
	}
	f.spared = append(f.spared, f.costToFill(n))
	if len(f.spared) <= f.clashes {
		return false
	}
	// The two measures may rank nodes differently, so each gives up its own cheapest.
	byRivals, byShare := 0, 0
	for i, c := range f.spared {
		if c.rivals < f.spared[byRivals].rivals {
			byRivals = i
		}
		if c.share < f.spared[byShare].share {
			byShare = i
		}
	}
	f.total.rivals += f.spared[byRivals].rivals
	f.total.share += f.spared[byShare].share
	last := len(f.spared) - 1
	f.spared[byRivals].rivals, f.spared[byShare].share = f.spared[last].rivals, f.spared[last].share
	f.spared = f.spared[:last]
	const rounding = 1e-9
	return f.total.rivals > f.size-f.absent || f.total.share > float64(len(f.scarce))+rounding
}

// costToFill is more than the rivals have if they cannot leave too little room for the pod.
func (f *proof) costToFill(n *Node) cost {
	least := cost{f.size + 1, math.Inf(1)}
	for r, request := range f.pod.requests {
		sums := f.largest[r]
		slack, wanted := n.free[r]-request, sums[f.size]-int64(f.absent)*request
		if request == 0 || wanted <= slack {
			continue
		}
		// The k largest rivals are the k largest pods, or the k+1 largest less this one.
		needed := sort.Search(f.size, func(k int) bool { return min(sums[k], sums[k+1]-request) > slack })
		least = cost{min(least.rivals, needed), min(least.share, float64(slack+1)/float64(wanted))}
		f.scarce[r] = true
	}
	return least
}
