package doctor

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/drain"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// returning finds, on every node, the workloads whose evicted pods may be replaced
// on the same cordoned node. Where a drain is asked about, its rehearsal does.
func (e *examination) returning() []schemas.Finding {
	if e.asksDrain() {
		return nil
	}
	var findings []schemas.Finding
	loops := e.mayLoop()
	for _, w := range e.active() {
		if w.kind == "DaemonSet" || !w.replaced() {
			continue
		}
		if finding, is := e.returns(w, loops); is {
			e.first(schemas.CodeReturnsToCordoned, w.String())
			findings = append(findings, finding)
		}
	}
	return findings
}

// mayLoop says whether Cluster API may drain a node. Every real node has annotations,
// so one with none has been cut from a dump with those that would tell.
func (e *examination) mayLoop() bool {
	if e.Drainer != "" {
		return e.Drainer == schemas.DrainerClusterAPI
	}
	return slices.ContainsFunc(e.now.all, func(n *corev1.Node) bool {
		return n.Annotations == nil || e.clusterAPI.manages(n)
	})
}

func (e *examination) returns(w *workload, loops bool) (finding schemas.Finding, is bool) {
	pods := w.pods
	if len(pods) == 0 && w.kind != "Job" && w.kind != "CronJob" {
		pods = []*object{w.template}
	}
	for _, pod := range pods {
		spec, node := e.replacement(w, pod), e.nodes[pod.spec.NodeName]
		if !e.wouldReturn(spec, node) {
			continue
		}
		problem := fmt.Sprintf("%s %s and would come back to a cordoned node", w, whyItReturns(spec))
		if pod.kind == "Pod" && node != nil {
			problem = fmt.Sprintf("%s %s and would come back to %s when it is cordoned",
				w.describe(pod.name), whyItReturns(spec), node.Name)
		}
		byLabel, _ := drain.Target{IgnoresLabel: e.oldClusterAPI}.Behavior(pod.labels, nil)
		switch {
		case !loops:
			return w.finding(schemas.CodeReturnsToCordoned, "%s. %s %s",
				problem, kubectlLeaves, e.cordonRemedy(w, spec)), true
		case byLabel == drain.Skip:
			finding, is = w.finding(schemas.CodeDrainLabelOnly,
				"%s, but is labelled %s=%s. Cluster API honours the label; kubectl drain ignores it.",
				problem, scheduling.DrainLabel, scheduling.DrainSkip), true
		case !e.ruleSkips(pod, node):
			return w.finding(schemas.CodeBlocksDrain, "%s, so a drain by Cluster API may never end. %s",
				problem, e.cordonRemedy(w, spec)), true
		}
	}
	return finding, is
}

const kubectlLeaves = "kubectl drain finishes all the same, and leaves it running there."

// wouldReturn takes a nil node for any.
func (e *examination) wouldReturn(spec *corev1.PodSpec, node *corev1.Node) bool {
	switch {
	case spec.NodeName != "":
		return e.now.place(spec).Schedules
	case !scheduling.ToleratesCordon(spec.Tolerations...):
		return false
	case node != nil:
		return scheduling.Place(spec, []*corev1.Node{node}).Schedules
	}
	return e.now.place(spec).Schedules
}

// ruleSkips says whether a MachineDrainRule has the pod skipped on its node, or with none on every node.
func (e *examination) ruleSkips(pod *object, node *corev1.Node) bool {
	nodes := e.now.all
	if node != nil {
		nodes = []*corev1.Node{node}
	}
	return !slices.ContainsFunc(nodes, func(n *corev1.Node) bool {
		behavior, _ := e.target(n).Behavior(pod.labels, e.namespaces.Labels(pod.namespace))
		return behavior != drain.Skip
	})
}

func whyItReturns(spec *corev1.PodSpec) string {
	switch {
	case spec.NodeName != "":
		return "names its node"
	case cordonToleration(spec).Key == "":
		return "has a toleration with no key"
	}
	return "tolerates " + scheduling.Cordon.Key
}
