package doctor

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// orphans finds the Pending pods that have lost their Job, and must never run.
func (e *examination) orphans() []schemas.Finding {
	var findings []schemas.Finding
	for _, w := range e.active() {
		remedy := w.remedies().Orphan
		if w.kind == "Pod" && remedy != "" && !w.running() && e.first(schemas.CodeStranded, w.String()) {
			findings = append(findings,
				w.finding(schemas.CodeStranded, "%s is Pending, and orphaned. %s", w, w.fill(remedy, nil)))
		}
	}
	return findings
}

// stranded finds the workloads that get no pod, or no node, as things stand.
func (e *examination) stranded() []schemas.Finding {
	var findings []schemas.Finding
	for _, w := range e.active() {
		for _, find := range []func(*workload) (schemas.Finding, bool){e.strandedPod, e.refused, e.strandedNext} {
			if finding, is := find(w); is && e.first(schemas.CodeStranded, w.String()) {
				findings = append(findings, finding)
				break
			}
		}
	}
	return findings
}

// strandedPod finds a Pending pod that fits no node, or that the scheduler has refused.
func (e *examination) strandedPod(w *workload) (schemas.Finding, bool) {
	for _, pod := range w.pods {
		if pod.spec.NodeName != "" {
			continue
		}
		fit, says := e.now.place(&pod.spec), ""
		if pod.unschedulable != "" {
			says = " The scheduler says: " + pod.unschedulable
		}
		if fit.Schedules && says == "" {
			continue
		}
		if fit.Schedules {
			return w.finding(schemas.CodeStranded, "no node takes %s.%s", w.describe(pod.name), says), true
		}
		return w.finding(schemas.CodeStranded, "no node takes %s: %s.%s %s",
			w.describe(pod.name), obstacle(&pod.spec, fit), says, e.pendingRemedy(w, pod, fit)), true
	}
	return schemas.Finding{}, false
}

func (e *examination) pendingRemedy(w *workload, pod *object, fit scheduling.Fit) string {
	switch {
	case w.template == nil || w.kind == "DaemonSet" || w.remedies().Remake != "":
	case !e.now.place(e.admission.admit(w, &w.template.spec)).Schedules:
	case e.now.place(e.replacement(w, pod)).Schedules:
		return "Pod admission now gives a new pod what it lacks: delete the pod."
	default:
		return "Its template would get a node: delete the pod, or mend the admission policy that changes it."
	}
	if len(fit.Taints) == 0 && e.admission.edits(w) && e.hasProfileSelector(&pod.spec) {
		return fmt.Sprintf("Label a node to fit. Or correct profile %s and delete the pod, "+
			"as its selector cannot change.", e.admission.profile)
	}
	return w.remedy(fit.Taints)
}

// refused finds a workload whose pods the API server does not take.
func (e *examination) refused(w *workload) (schemas.Finding, bool) {
	switch {
	case !w.replaced():
	case e.barred(w) != "":
		return w.finding(schemas.CodeStranded, "a new pod of %s is refused, as %s. "+
			"Create the class, or correct priorityClassName where it is set.", w, e.barred(w)), true
	case w.template != nil && w.template.failure != "":
		return w.finding(schemas.CodeStranded, "%s has failed to make a pod. Its controller says: %s",
			w, w.template.failure), true
	}
	return schemas.Finding{}, false
}

// strandedNext finds a workload whose next pod would fit no node.
func (e *examination) strandedNext(w *workload) (schemas.Finding, bool) {
	if w.kind == "DaemonSet" {
		return w.strandedDaemon(e.now)
	}
	if !w.replaced() {
		return schemas.Finding{}, false
	}
	spec := e.next(w)
	fit := e.now.place(spec)
	if fit.Schedules {
		return schemas.Finding{}, false
	}
	problem := fmt.Sprintf("no node takes a new pod of %s: %s.", w, obstacle(spec, fit))
	if w.running() {
		problem += " What runs now cannot be replaced."
	}
	return e.strandedFinding(w, problem, fit), true
}

// strandedFinding is only a warning where pod admission may add what the template lacks.
func (e *examination) strandedFinding(w *workload, problem string, fit scheduling.Fit) schemas.Finding {
	if len(w.pods) == 0 && e.mayAdmit(w, fit.Taints) {
		return w.finding(schemas.CodeMayNotSchedule,
			"going by its template, %s Pod admission runs here: make sure that its profile or a release has %s.",
			problem, tolerationsFor(fit.Taints))
	}
	return w.finding(schemas.CodeStranded, "%s %s", problem, w.remedy(fit.Taints))
}

func obstacle(spec *corev1.PodSpec, fit scheduling.Fit) string {
	switch {
	case len(fit.Taints) > 0:
		return "it does not tolerate " + spell(fit.Taints)
	case spec.NodeName != "":
		return fmt.Sprintf("its nodeName %.253q fits no node", spec.NodeName)
	case len(spec.NodeSelector) == 0:
		return "its required node affinity fits no node"
	case spec.Affinity != nil && spec.Affinity.NodeAffinity != nil:
		return fmt.Sprintf("its node selector %s, with its node affinity, fits no node", labels.Set(spec.NodeSelector))
	}
	return fmt.Sprintf("its node selector %s fits no node", labels.Set(spec.NodeSelector))
}
