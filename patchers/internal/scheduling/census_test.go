package scheduling

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestSpreadFollowsMovesAndCordons(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 0))
		policy := []corev1.NodeInclusionPolicy{corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore}[seed%2]
		rule := corev1.TopologySpreadConstraint{
			TopologyKey: "zone", MaxSkew: 1 + r.Int32N(2), MinDomains: new(1 + r.Int32N(3)), NodeTaintsPolicy: &policy,
			LabelSelector: &metav1.LabelSelector{},
		}
		var nodes []*corev1.Node
		for i := range 5 {
			meta := metav1.ObjectMeta{Name: fmt.Sprint(i), Labels: map[string]string{"zone": fmt.Sprint(r.IntN(3))}}
			nodes = append(nodes, &corev1.Node{ObjectMeta: meta, Spec: corev1.NodeSpec{Unschedulable: r.IntN(5) == 0}})
		}
		var pods []*Pod
		for range 8 {
			pods = append(pods, &Pod{Spec: &corev1.PodSpec{TopologySpreadConstraints: []corev1.TopologySpreadConstraint{rule}}})
		}
		s, probe := NewScheduler(nodes, pods, nil), pods[0]
		for step := range 60 {
			switch n, p := s.Node(fmt.Sprint(r.IntN(len(nodes)))), pods[1+r.IntN(len(pods)-1)]; {
			case r.IntN(4) == 0:
				n.Cordon(r.IntN(3) == 0)
			case p.Node == nil:
				p.Bind(n)
			default:
				p.Unbind()
			}
			for _, n := range s.nodes {
				if got, want := probe.Fits(n), !n.cordoned && withinSkew(s, pods, rule, n); got != want {
					t.Fatalf("seed %d, step %d: node %s takes the pod: %t, want %t", seed, step, n.Name, got, want)
				}
			}
		}
	}
}

// withinSkew counts from nothing, as kube-scheduler does.
func withinSkew(s *Scheduler, pods []*Pod, rule corev1.TopologySpreadConstraint, target *Node) bool {
	counts := map[string]int{}
	for _, n := range s.nodes {
		if !n.cordoned || *rule.NodeTaintsPolicy == corev1.NodeInclusionPolicyIgnore {
			elsewhere := func(p *Pod) bool { return p.Node != n }
			counts[n.node.Labels["zone"]] += len(slices.DeleteFunc(slices.Clone(pods), elsewhere))
		}
	}
	lowest := 0
	if len(counts) >= int(*rule.MinDomains) {
		lowest = slices.Min(slices.Collect(maps.Values(counts)))
	}
	return counts[target.node.Labels["zone"]]+1-lowest <= int(rule.MaxSkew)
}
