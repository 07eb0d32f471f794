package scheduling

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// obstacle is what keeps a pod off a node of its pool.
type obstacle int

// From lacksResource on, an obstacle is the lack of the resource at that offset.
const (
	fits obstacle = iota
	cordoned
	renamed
	portTaken
	repelled
	notAttracted
	skewed
	lacksResource
)

var obstacleWords = [lacksResource]string{
	cordoned: "cordoned", renamed: "replaced under another name", portTaken: "with its host port taken",
	repelled: "ruled out by pod anti-affinity", notAttracted: "ruled out by pod affinity",
	skewed: "ruled out by topology spread",
}

// search tries one pod on nodes, while no pod moves.
type search struct {
	pod   *Pod
	skews []skew
}

func (p *Pod) search() search {
	s := search{pod: p}
	for _, c := range p.spread {
		s.skews = append(s.skews, c.measure(p))
	}
	return s
}

// lastingObstacle finds one that the arrival of other pods cannot lift.
func (p *Pod) lastingObstacle(n *Node) obstacle {
	if n.cordoned && !p.toleratesCordon {
		return cordoned
	}
	if n.replaced && p.pool.byName {
		return renamed
	}
	for i, request := range p.requests {
		if request > 0 && request > n.free[i] {
			return lacksResource + obstacle(i)
		}
	}
	if portsClash(p.ports, n.ports) {
		return portTaken
	}
	if p.repelled(n) {
		return repelled
	}
	return fits
}

func (s search) obstacle(n *Node) obstacle {
	if found := s.pod.lastingObstacle(n); found != fits {
		return found
	}
	if !s.pod.attracted(n) {
		return notAttracted
	}
	if slices.ContainsFunc(s.skews, func(k skew) bool { return !k.admits(n, 0) }) {
		return skewed
	}
	return fits
}

func portsClash(wanted, taken []corev1.ContainerPort) bool {
	const anyAddress = "0.0.0.0"
	for _, a := range wanted {
		for _, b := range taken {
			ipA, ipB := cmp.Or(a.HostIP, anyAddress), cmp.Or(b.HostIP, anyAddress)
			sameProtocol := cmp.Or(a.Protocol, corev1.ProtocolTCP) == cmp.Or(b.Protocol, corev1.ProtocolTCP)
			if a.HostPort == b.HostPort && sameProtocol && (ipA == ipB || ipA == anyAddress || ipB == anyAddress) {
				return true
			}
		}
	}
	return false
}

// Fits says whether the node takes the pod, which must be unbound.
func (p *Pod) Fits(n *Node) bool {
	return p.pool.has[n.number] && p.lastingObstacle(n) == fits && p.search().obstacle(n) == fits
}

// FollowsOthers says whether the arrival of another pod can open a node to this one.
func (p *Pod) FollowsOthers() bool {
	return len(p.affinity)+len(p.spread) > 0
}

// HasCandidates says whether any node would take the pod if it were empty and not cordoned.
func (p *Pod) HasCandidates() bool {
	for i, request := range p.requests {
		if len(p.pool.nodes) == 0 || request > p.pool.largest(i) {
			return false
		}
	}
	return true
}

// sampleSize is how many nodes are compared, from the first that fits. kube-scheduler stops early too.
const sampleSize = 100

// Choose returns the node that the unbound pod is likely to get, or nil: the one
// with the most room, and the fewest taints that ask pods to stay away.
func (p *Pod) Choose() *Node {
	var best *Node
	s, nodes, compared := p.search(), p.pool.nodes, 0
	bestScore := 0.0
	for range nodes {
		n := nodes[p.pool.next]
		p.pool.next++
		if p.pool.next == len(nodes) {
			p.pool.next = 0
		}
		// A score costs less than the filters do.
		if (best == nil || p.prefers(n, best, bestScore)) && s.obstacle(n) == fits {
			best, bestScore = n, p.score(n)
		}
		if best != nil {
			compared++
		}
		if compared == sampleSize {
			break
		}
	}
	return best
}

func (p *Pod) prefers(n, best *Node, bestScore float64) bool {
	score := p.score(n)
	return score > bestScore || score == bestScore && n.number < best.number
}

func (p *Pod) score(n *Node) float64 {
	const weighed = 3 // cpu, memory and pods
	score := 0.0
	for i := range weighed {
		score += float64(n.free[i]-p.requests[i]) / float64(max(n.allocatable[i], 1))
	}
	for _, taint := range n.node.Spec.Taints {
		if taint.Effect == corev1.TaintEffectPreferNoSchedule && !Tolerates(p.Spec.Tolerations, taint) {
			score -= weighed
		}
	}
	return score
}

// Refusal says why no node takes a pod.
type Refusal struct {
	// Summary counts the nodes by what is in the way.
	Summary string
	// Taints keep it off the closest node that it selects and does not tolerate.
	Taints []corev1.Taint
	// Crowded says that some node would take it but for the pods there, or its size.
	Crowded bool
}

// Explain says why no node takes the unbound pod.
func (s *Scheduler) Explain(p *Pod) Refusal {
	counts, trial := make([]int, int(lacksResource)+len(s.resources)), p.search()
	for _, n := range p.pool.nodes {
		counts[trial.obstacle(n)]++
	}
	refusal := Refusal{Taints: p.pool.taints}
	var parts []string
	for i, count := range counts {
		switch found := obstacle(i); {
		case count == 0 || found == fits:
		case found >= lacksResource:
			parts = append(parts, fmt.Sprintf("%d with too little free %s", count, s.resources[found-lacksResource]))
		default:
			parts = append(parts, fmt.Sprintf("%d %s", count, obstacleWords[found]))
		}
		refusal.Crowded = refusal.Crowded || count > 0 && obstacle(i) > renamed
	}
	if others := len(s.nodes) - len(p.pool.nodes); others > 0 {
		parts = append(parts, fmt.Sprintf("%d ruled out by %s", others, p.confinement()))
	}
	refusal.Summary = strings.Join(parts, ", ")
	return refusal
}

// confinement names what may keep the pod to its pool.
func (p *Pod) confinement() string {
	var causes []string
	for _, taint := range p.pool.taints {
		causes = append(causes, "the taint "+taint.ToString())
	}
	if p.Spec.NodeName != "" || len(p.Spec.NodeSelector) > 0 || required(p.Spec) != nil {
		causes = append(causes, "its node selector or affinity")
	}
	if len(p.Volumes) > 0 {
		causes = append(causes, "its volume's node affinity")
	}
	return strings.Join(causes, " or ")
}
