package judge

// A Cluster with machine pools brings its own nodes.

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// Nodes are those that a release is judged against: its machine pools', or else the check's.
func Nodes(r *release.Release, check *resolve.Check) (scheduling.GivenNodes, []finding.Finding) {
	const lead = "its agents cannot be judged: "
	switch cluster := r.Cluster; {
	case cluster != nil && cluster.Unread != nil:
		return scheduling.GivenNodes{}, []finding.Finding{cluster.Unread.Finding(schemas.CodeUnchecked, r.At(), lead)}
	case cluster != nil && len(cluster.Nodes) > 0:
		nodes := poolNodes(cluster)
		if len(nodes.Linux) == 0 {
			f := finding.New(schemas.CodeUnchecked, r.At(), lead+"no machine pool runs Linux").Do("add one")
			return nodes, []finding.Finding{f}
		}
		return nodes, nil
	}
	nodes, _ := scheduling.GiveNodes(check.Nodes, check.Taints) // Options.Validate has passed them
	return nodes, nil
}

func poolNodes(cluster *release.Cluster) scheduling.GivenNodes {
	nodes, _ := scheduling.GiveNodes(cluster.Nodes, nil) // it fails only for lack of Linux nodes
	nodes.Planned = true
	return nodes
}

// workersTaints keep the pod off the nearest pool of workers. There are none unless the nodes are pools.
func (s *scene) workersTaints(pod render.Pod) []corev1.Taint {
	workers := slices.DeleteFunc(slices.Clone(s.Nodes.Linux), func(n *corev1.Node) bool {
		return !s.Nodes.Planned || n.Labels[scheduling.RoleWorker] == ""
	})
	spec := s.admitted(pod, s.decode(pod.Object))
	return scheduling.Place(&spec, workers).Taints
}

// unknownLabels is for the labels that only a running node shows, such as its zone.
func (s *scene) unknownLabels(pod render.Pod) []doubt {
	if !s.Nodes.Planned {
		return nil
	}
	unknown := func(label string) bool {
		domain, _, _ := strings.Cut(label, "/")
		reserved := strings.HasSuffix("."+domain, ".kubernetes.io") || strings.HasSuffix("."+domain, ".k8s.io")
		roles := []string{scheduling.RoleControlPlane, scheduling.RoleEtcd, scheduling.RoleWorker}
		isRole := slices.Contains(roles, label)
		stated := slices.ContainsFunc(s.Nodes.Linux, func(n *corev1.Node) bool { return n.Labels[label] != "" })
		return reserved && !isRole && !stated
	}
	spec := s.admit(pod, s.decode(pod.Object))
	lenient, labels := ignoring(spec, unknown)
	if len(labels) == 0 {
		return nil
	}
	obstacle := finding.Because("no machine pool says which nodes have the label "+labels[0],
		finding.Do("select by a label of the pool's"))
	met := func(other corev1.PodSpec) corev1.PodSpec {
		other.NodeSelector, other.Affinity = lenient.NodeSelector, lenient.Affinity
		return other
	}
	return []doubt{{obstacle, []variant{met, noNode}}}
}

// ignoring is the spec with each requirement on some labels taken as met, and those labels.
func ignoring(spec corev1.PodSpec, ignored func(label string) bool) (_ corev1.PodSpec, labels []string) {
	spec = *spec.DeepCopy()
	for _, label := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		if ignored(label) {
			labels = append(labels, label)
			delete(spec.NodeSelector, label)
		}
	}
	met := corev1.NodeSelectorRequirement{Key: corev1.LabelOSStable, Operator: corev1.NodeSelectorOpExists}
	for _, term := range scheduling.RequiredTerms(&spec) {
		for i, e := range term.MatchExpressions {
			if ignored(e.Key) {
				labels = append(labels, e.Key)
				term.MatchExpressions[i] = met
			}
		}
	}
	return spec, labels
}
