package doctor

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/farrier-io/farrier/patchers/internal/drain"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

func (c *Cluster) addBudget(h *header, parsed map[string]any) error {
	budget := &drain.Budget{ObjectMeta: metav1.ObjectMeta{
		Name: h.Name, Namespace: h.Namespace, Generation: h.Generation, OwnerReferences: h.OwnerReferences,
	}}
	put(&c.budgets, ref{namespace: h.Namespace, name: h.Name}, budget)
	return cmp.Or(
		decode(parsed, schemas.Path{"spec"}, &budget.Spec), decode(parsed, schemas.Path{"status"}, &budget.Status))
}

func (c *Cluster) addNamespace(h *header, _ map[string]any) error {
	put(&c.namespaces, h.Name, h.Labels)
	return nil
}

func (e *examination) asksDrain() bool {
	return e.Roll || len(e.Drain) > 0
}

func (e *examination) rehearses(string) bool {
	return len(e.drains) > 0
}

// rehearse drains the nodes that are asked about, or else those that are cordoned.
func (e *examination) rehearse() {
	nodes := e.selected
	if !e.Roll {
		nodes = slices.DeleteFunc(slices.Clone(e.now.all), func(node *corev1.Node) bool {
			return !slices.Contains(e.Drain, node.Name) && (e.asksDrain() || !scheduling.Cordoned(node))
		})
	}
	var targets []drain.Target
	for _, node := range nodes {
		targets = append(targets, e.target(node))
	}
	switch {
	case e.Roll:
		e.drains = drain.Roll(e.drainInput(), targets)
	case len(targets) > 0:
		e.drains = drain.Rehearse(e.drainInput(), targets)
	}
}

func (e *examination) drainInput() drain.Cluster {
	input := drain.Cluster{Nodes: e.now.all, Namespaces: e.namespaces, Time: e.Time}
	for _, name := range slices.SortedFunc(maps.Keys(e.budgets), ref.compare) {
		input.Budgets = append(input.Budgets, e.budgets[name])
	}
	e.owners = map[ref]*workload{}
	lowest, claimants := e.lowestPriority(), e.claimants()
	for _, w := range e.workloads {
		controller, barred := e.controller(w), e.barred(w)
		for _, pod := range slices.Concat(w.pods, w.ended) {
			e.owners[pod.ref] = w
			p := e.drainPod(w, pod, controller)
			e.mount(p, claimants)
			p.Barred, p.Preempts = barred, preempts(&pod.spec, lowest)
			input.Pods = append(input.Pods, p)
		}
	}
	return input
}

func (e *examination) owner(pod *drain.Pod) *workload {
	return e.owners[ref{"Pod", pod.Namespace, pod.Name}]
}

func (e *examination) controller(w *workload) *drain.Controller {
	if w.kind == "Pod" {
		return nil
	}
	controller := &drain.Controller{
		Kind: w.kind, Name: w.name, Replicas: len(w.pods), Replaces: w.replaced() && w.kind != "DaemonSet",
		Ordered: w.kind == "StatefulSet" && (w.template == nil || !w.template.parallel),
		Missing: w.kind == "DaemonSet" && w.template == nil && e.hasRead("apps", "daemonsets"),
	}
	if w.template != nil && w.template.replicas != nil {
		controller.Replicas = int(*w.template.replicas)
	}
	return controller
}

func (e *examination) drainPod(w *workload, pod *object, controller *drain.Controller) *drain.Pod {
	return &drain.Pod{
		Pod:  scheduling.Pod{Namespace: pod.namespace, Labels: pod.labels, Spec: e.replacement(w, w.withCordonTolerations(pod))},
		Name: pod.name, NodeName: pod.spec.NodeName, Controller: controller, Phase: pod.phase, Ready: pod.ready,
		Static: pod.static, Deleted: pod.deleted, Finalizers: pod.finalizers, Unmodelled: w.unmodelled(pod),
	}
}

// withCordonTolerations gives a pod back those that admission took off it. A drain
// cannot count on the next pod losing them, unless admission is seen to run.
func (w *workload) withCordonTolerations(pod *object) *object {
	if w.template == nil || !w.admissible() || scheduling.ToleratesCordon(pod.spec.Tolerations...) {
		return pod
	}
	whole := *pod
	for _, t := range w.template.spec.Tolerations {
		if scheduling.ToleratesCordon(t) {
			whole.spec.Tolerations = append(slices.Clip(whole.spec.Tolerations), t)
		}
	}
	return &whole
}

// unmodelled says what else decides whether the pod's replacement runs.
func (w *workload) unmodelled(pod *object) string {
	switch {
	case pod.spec.SchedulerName != "" && pod.spec.SchedulerName != corev1.DefaultSchedulerName:
		return "it has a scheduler of its own"
	case len(pod.spec.ResourceClaims) > 0:
		return "it has resource claims"
	case w.kind == "Job" || w.kind == "CronJob":
		return "a Job counts an eviction as a failure, and may give up"
	case !slices.Contains(controllerKinds, w.kind):
		return "that is up to its " + w.kind
	case w.template == nil:
	case w.template.failure != "":
		return "its " + w.kind + " has failed to make a pod"
	case w.template.revision != "" && w.template.revision != pod.labels[appsv1.StatefulSetRevisionLabel]:
		return "its StatefulSet's template has changed"
	}
	return ""
}

func (e *examination) anyOutcome(test func(*drain.Outcome) bool) bool {
	return slices.ContainsFunc(e.drains, func(r drain.Result) bool { return slices.ContainsFunc(r.Outcomes, test) })
}

// selectsNamespaces says whether a drain rule, or a pod's affinity, goes by a namespace's labels.
func (e *examination) selectsNamespaces(string) bool {
	var selectors []*metav1.LabelSelector
	for _, rule := range e.clusterAPI.rules {
		for _, pods := range rule.Pods {
			selectors = append(selectors, pods.NamespaceSelector)
		}
	}
	for _, o := range e.objects {
		for _, term := range slices.Concat(scheduling.RequiredPodTerms(&o.spec)) {
			selectors = append(selectors, term.NamespaceSelector)
		}
	}
	return len(e.drains) > 0 && slices.ContainsFunc(selectors, func(s *metav1.LabelSelector) bool {
		return selectsBeyond(s, corev1.LabelMetadataName)
	})
}

// selectsBeyond says whether a selector reads any other label than that one.
func selectsBeyond(selector *metav1.LabelSelector, key string) bool {
	requirements, _ := scheduling.Selector(selector).Requirements()
	for _, r := range requirements {
		if r.Key() != key {
			return true
		}
	}
	return false
}

// unmodelled says what a rehearsal leaves out.
func (e *examination) unmodelled() []schemas.Finding {
	if len(e.drains) == 0 {
		return nil
	}
	findings := []schemas.Finding{schemas.CodeNotModelled.Finding(
		"a rehearsal takes the replacement of a ready pod to get ready. It does not model preemption, autoscalers, " +
			"surge nodes, quotas, other admission webhooks, the attaching of volumes, finalizers of running pods, " +
			"operators that change budgets, or a drain's timeout.")}
	var unsized []string
	for _, node := range e.now.all {
		if len(node.Status.Allocatable) == 0 && !scheduling.Cordoned(node) && !slices.Contains(e.Drain, node.Name) {
			unsized = append(unsized, node.Name)
		}
	}
	if len(unsized) > 0 && e.anyOutcome(func(o *drain.Outcome) bool { return o.Replaced }) {
		findings = append(findings, schemas.CodeResourceUnread.Finding(
			"the input has no status.allocatable for %s, so room there was not checked. "+
				"Give --from the whole output of: kubectl get nodes -o yaml", some(unsized)))
	}
	return findings
}

func (e *examination) drainReports() []schemas.DrainReport {
	// Consent to go without budgets is the operator's word that there are none.
	partial := e.onlyNamespace() != "" && !e.Allow.Allows(schemas.CodeResourceUnread, "pods")
	blind := partial || !e.hasRead("", "pods") || !e.hasRead("policy", "poddisruptionbudgets") &&
		!e.Allow.Allows(schemas.CodeResourceUnread, "poddisruptionbudgets") &&
		!e.Allow.Allows(schemas.CodeResourceUnread, "poddisruptionbudgets.policy")
	var reports []schemas.DrainReport
	for _, result := range e.drains {
		report := schemas.DrainReport{
			Node: result.Node, Drainer: result.Drainer, Verdict: result.Verdict(), Pods: []schemas.DrainedPod{},
		}
		if blind {
			report.Verdict = drain.Worse(report.Verdict, schemas.DrainUnknown)
		}
		for _, o := range result.Outcomes {
			report.Pods = append(report.Pods, drainedPod(o))
		}
		reports = append(reports, report)
	}
	return reports
}

var fates = map[schemas.DrainVerdict]schemas.Fate{
	schemas.DrainFinishes: schemas.FateEvicted, schemas.DrainWaits: schemas.FateAwaited,
	schemas.DrainUnknown: schemas.FateMayBlock, schemas.DrainMayBlock: schemas.FateMayBlock,
	schemas.DrainBlocks: schemas.FateBlocks,
}

func drainedPod(o *drain.Outcome) schemas.DrainedPod {
	pod := schemas.DrainedPod{Namespace: o.Pod.Namespace, Name: o.Pod.Name, Fate: fates[o.Verdict()], Replacement: o.To}
	var details []string
	for _, hold := range o.Holds {
		details = append(details, "it "+hold.Detail)
	}
	switch {
	case o.Skipped != "":
		pod.Fate, details = schemas.FateSkipped, []string{o.Skipped}
	case o.Refusal != nil:
		details = append(details, "no node takes its replacement: "+o.Refusal.Summary)
	case o.Evicted && o.Pod.Barred != "":
		details = append(details, "its replacement is refused, as "+o.Pod.Barred)
	case o.Lost:
		details = append(details, "nothing replaces it")
	}
	pod.Detail = strings.Join(details, "; ")
	return pod
}
