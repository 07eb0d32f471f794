package judge

// A stranded agent cuts its cluster off, and a revert may then not reach it. So a plan
// for a Cluster stands only if its nodes are known to take the agents.

import (
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// Harm reports each agent that may schedule under the given values, and would not under the planned
// ones, or would need a label that no node is known to have. The check may be nil.
func Harm(t *resolve.Target, given, planned *release.Values, check *resolve.Check) []finding.Finding {
	if t.Release.Cluster == nil {
		return nil
	}
	nodes, manifest := poolNodes(t.Release.Cluster), &render.Manifest{Predicted: true}
	if len(nodes.Linux) == 0 && check != nil && len(check.Nodes) > 0 {
		nodes, _ = Nodes(t.Release, check)
	}
	before := newScene(Input{Target: t, Values: given, Manifest: manifest, Nodes: nodes})
	after := newScene(Input{Target: t, Values: planned, Manifest: manifest, Nodes: nodes, OutOfDate: true})
	pods, unseen := manifest.Pods(t, given.Filled()), labels.Set{}
	var findings []finding.Finding
	for i, pod := range manifest.Pods(t, planned.Filled()) {
		if len(nodes.Linux) > 0 {
			if was, _ := before.verdict(pods[i]); was == schemas.VerdictPending {
				continue
			}
			if verdict, found := after.verdict(pod); verdict == schemas.VerdictPending {
				findings = append(findings, after.stranding(pod, found[0])...)
				continue
			}
		}
		maps.Copy(unseen, after.unseenLabels(before.decode(pods[i].Object), after.decode(pod.Object)))
	}
	// The local cluster has Rancher's own nodes, for which the profile is written.
	if len(findings) > 0 || len(unseen) == 0 || !t.Release.Routes.Remote {
		return findings
	}
	vouch := finding.To(finding.Allow, string(schemas.CodeUnchecked), " once you have seen that one of its nodes fits")
	return []finding.Finding{finding.New(schemas.CodeUnchecked, t.Release.At(),
		"profile %s would keep its agents to nodes with %s, and no machine pool shows that it has any",
		t.Pin.Name, unseen).Do("give this Cluster a profile with no nodeSelector").Fix(vouch)}
}

func (s *scene) stranding(pod render.Pod, pending finding.Finding) []finding.Finding {
	obstacle := finding.Obstacle{Cause: pending.Cause, Remedies: pending.Remedies}
	obstacle.Remedies = append(obstacle.Remedies, finding.To(finding.Allow, string(schemas.CodeUnschedulable)))
	return s.about(pod, schemas.CodeUnschedulable, "may schedule now, and under profile "+s.Pin.Name+" ", obstacle)
}

// unseenLabels are those of the profile's selector that a pod comes to need, and that no known node has.
func (s *scene) unseenLabels(before, after corev1.PodSpec) labels.Set {
	if reflect.DeepEqual(scheduling.RequiredTerms(&before), scheduling.RequiredTerms(&after)) {
		return nil
	}
	unseen := maps.Clone(s.profile.NodeSelector)
	maps.DeleteFunc(unseen, func(key, value string) bool {
		has := func(n *corev1.Node) bool { return labels.Set(n.Labels).Has(key) && n.Labels[key] == value }
		return key == corev1.LabelOSStable && value == string(corev1.Linux) ||
			requires(&before, key, value) || slices.ContainsFunc(s.Nodes.Linux, has)
	})
	return unseen
}

// requires says whether the pod's affinity keeps it to nodes with the label.
func requires(spec *corev1.PodSpec, key, value string) bool {
	demands := func(e corev1.NodeSelectorRequirement) bool {
		return e.Key == key && e.Operator == corev1.NodeSelectorOpIn && slices.Equal(e.Values, []string{value})
	}
	terms := scheduling.RequiredTerms(spec)
	return len(terms) > 0 && !slices.ContainsFunc(terms, func(term corev1.NodeSelectorTerm) bool {
		return !slices.ContainsFunc(term.MatchExpressions, demands)
	})
}
