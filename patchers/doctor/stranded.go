package doctor

import (
	"fmt"

	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// orphans finds the Pending pods that have lost their Job, and must never run.
func (e *examination) orphans() []schemas.Finding {
	var findings []schemas.Finding
	for _, w := range e.active() {
		remedy := w.remedies().Orphan
		if w.kind == "Pod" && remedy != "" && !w.running() && e.first(schemas.CodeStranded, w.String()) {
			findings = append(findings, w.finding(schemas.CodeStranded, "%s is Pending, and orphaned. %s", w, w.fill(remedy, nil)))
		}
	}
	return findings
}

// stranded finds the workloads that no node takes as things stand.
func (e *examination) stranded() []schemas.Finding {
	var findings []schemas.Finding
	for _, w := range e.active() {
		finding, is := e.strandedPod(w)
		if !is {
			finding, is = e.strandedNext(w)
		}
		if is && e.first(schemas.CodeStranded, w.String()) {
			findings = append(findings, finding)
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
		remedy := w.remedy(fit.Taints)
		if w.template != nil && e.now.place(&w.template.spec).Schedules && w.kind != "DaemonSet" {
			remedy = "Its template would get a node: delete the pod, or mend the admission policy that changes it."
		}
		return w.finding(schemas.CodeStranded, "no node takes %s: %s.%s %s", w.describe(pod.name), obstacle(fit), says, remedy), true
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
	fit := e.now.place(e.next(w))
	if fit.Schedules {
		return schemas.Finding{}, false
	}
	problem := fmt.Sprintf("no node takes a new pod of %s: %s.", w, obstacle(fit))
	if w.running() {
		problem += " What runs now cannot be replaced."
	}
	return e.strandedFinding(w, problem, fit), true
}

// strandedFinding is only a warning where pod admission may add what the template lacks.
func (e *examination) strandedFinding(w *workload, problem string, fit scheduling.Fit) schemas.Finding {
	if e.mayAdmit(w, fit.Taints) {
		return w.finding(schemas.CodeMayNotSchedule,
			"going by its template, %s Pod admission runs here: make sure that its profile or a release has %s.",
			problem, tolerationsFor(fit.Taints))
	}
	return w.finding(schemas.CodeStranded, "%s %s", problem, w.remedy(fit.Taints))
}

func obstacle(fit scheduling.Fit) string {
	if len(fit.Taints) == 0 {
		return "its node name, selector or affinity fits no node"
	}
	return "it does not tolerate " + spell(fit.Taints)
}
