package doctor

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/schemas"
)

// profileSelector finds a node selector, given by pod admission, that fits no node.
// It also strands the pods that do not exist yet, such as the next helm-operation.
func (e *examination) profileSelector() []schemas.Finding {
	selector := e.admission.grant.Profile.NodeSelector
	if len(e.now.index.Selected(&corev1.PodSpec{NodeSelector: selector})) > 0 {
		return nil
	}
	for _, w := range e.active() {
		// A Pending pod keeps a finding of its own, with the scheduler's words.
		if e.admission.edits(w) && !w.pending() && e.hasProfileSelector(e.next(w)) {
			e.first(schemas.CodeStranded, w.String())
		}
	}
	return []schemas.Finding{schemas.CodeStranded.Finding(
		"pod admission gives new pods of Rancher and Fleet the node selector %s of profile %s, which fits no node. "+
			"Label a node to fit, or correct the profile.", labels.Set(selector), e.admission.profile)}
}

// hasProfileSelector says whether a pod selects the nodes that the profile does.
func (e *examination) hasProfileSelector(spec *corev1.PodSpec) bool {
	selector := e.admission.grant.Profile.NodeSelector
	return len(selector) > 0 && labels.SelectorFromSet(selector).Matches(labels.Set(spec.NodeSelector))
}

// profileClass finds a PriorityClass that pod admission should give, and cannot.
func (e *examination) profileClass() []schemas.Finding {
	name := e.admission.grant.Profile.PriorityClassName
	if !e.lacksClass(name) {
		return nil
	}
	return []schemas.Finding{schemas.CodeValueIgnored.Finding(
		"there is no PriorityClass %.253q, so pod admission gives no pod the priority of profile %s. "+
			"Create the class, or correct the profile.", name, e.admission.profile)}
}

// lapsed finds the workloads of Rancher and Fleet that have a node only thanks to a
// toleration which neither their template nor Farrier's pod admission gives any more.
func (e *examination) lapsed() []schemas.Finding {
	var findings []schemas.Finding
	for _, w := range e.active() {
		if !w.admissible() || w.template == nil || !w.running() || e.reported[cause{schemas.CodeStranded, w.String()}] {
			continue
		}
		spec := *e.next(w)
		spec.Tolerations = e.admission.admit(w, &w.template.spec).Tolerations
		if fit := e.now.place(&spec); len(fit.Taints) > 0 && !e.mayAdmit(w, fit.Taints) {
			findings = append(findings, w.finding(schemas.CodeMayNotSchedule,
				"%s runs by tolerating %s, which neither its template nor Farrier's pod admission gives it. "+
					"Unless other admission does, its next pod gets no node. %s",
				w, spell(fit.Taints), w.remedy(fit.Taints)))
		}
	}
	return findings
}
