package doctor

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/grant"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// stranded finds a workload that no node takes as things stand.
func (w *workload) stranded(nodes nodeSet, admission bool) (schemas.Finding, bool) {
	if w.kind == "DaemonSet" {
		return w.strandedDaemon(nodes)
	}
	for _, pod := range w.pods {
		if pod.spec.NodeName != "" {
			continue
		}
		fit := nodes.place(&pod.spec)
		if fit.Schedules {
			continue
		}
		subject, remedy := w.String(), w.remedy(fit)
		if pod.ref != w.ref {
			subject = fmt.Sprintf("pod %s of %s", pod.name, w)
		}
		if w.template != nil && nodes.place(&w.template.spec).Schedules {
			remedy = "Its template would get a node: delete the pod, or mend the admission policy that changes it."
		}
		return schemas.CodeStranded.Finding("no node takes %s: %s. %s", subject, obstacle(fit), remedy), true
	}
	if !w.replaced() {
		return schemas.Finding{}, false
	}
	fit := nodes.place(w.next())
	if fit.Schedules {
		return schemas.Finding{}, false
	}
	problem := fmt.Sprintf("no node takes a new pod of %s: %s.", w, obstacle(fit))
	if w.running() {
		problem += " What runs now cannot be replaced."
	}
	return w.verdict(problem, fit, admission), true
}

// verdict is only a warning where Farrier's own webhook may add what the
// template lacks, and no pod shows whether it does.
func (w *workload) verdict(problem string, fit scheduling.Fit, admission bool) schemas.Finding {
	if admission && len(w.pods) == 0 && len(fit.Taints) > 0 && w.known != nil && grant.Reaches(*w.known) && !w.known.Match.AsJob {
		return schemas.CodeMayNotSchedule.Finding("going by its template, %s Pod admission runs here: make sure that its profile or a release has %s.",
			problem, tolerationsFor(fit.Taints))
	}
	return schemas.CodeStranded.Finding("%s %s", problem, w.remedy(fit))
}

// place judges a pod. One that names its node bypasses the scheduler, and only
// NoExecute keeps it off.
func (n nodeSet) place(spec *corev1.PodSpec) scheduling.Fit {
	if spec.NodeName == "" {
		return scheduling.Place(spec, n.all)
	}
	node := n.byName[spec.NodeName]
	if node == nil {
		return scheduling.Fit{}
	}
	taints := slices.DeleteFunc(scheduling.Untolerated(spec.Tolerations, node), func(t corev1.Taint) bool {
		return t.Effect != corev1.TaintEffectNoExecute
	})
	return scheduling.Fit{Schedules: len(taints) == 0, Taints: taints}
}

func obstacle(fit scheduling.Fit) string {
	if len(fit.Taints) == 0 {
		return "its node name, selector or affinity fits no node"
	}
	return "it does not tolerate " + spell(fit.Taints)
}

func (w *workload) remedy(fit scheduling.Fit) string {
	tolerations := tolerationsFor(fit.Taints)
	switch {
	case len(fit.Taints) == 0:
		return "Correct it, or label a node to fit."
	case slices.ContainsFunc(fit.Taints, scheduling.Transient):
		return "A cordon or a node's passing state is not to be tolerated: uncordon, mend or add a node."
	case w.known == nil || !grant.Reaches(*w.known):
		return fmt.Sprintf("Give it %s.", tolerations)
	case w.known.Match.AsJob:
		return fmt.Sprintf("Run serve --pod-admission with %s in its profile, then delete the %s, to be made again.", tolerations, w.known.Kind)
	default:
		return fmt.Sprintf("Put %s in the profile, for patch and for serve --pod-admission.", tolerations)
	}
}

func spell(taints []corev1.Taint) string {
	var texts []string
	for _, taint := range taints {
		texts = append(texts, taint.ToString())
	}
	return strings.Join(texts, " and ")
}

// tolerationsFor spells what would tolerate the taints, ready to paste.
func tolerationsFor(taints []corev1.Taint) string {
	var texts []string
	for _, t := range taints {
		match := fmt.Sprintf("value: %q", t.Value)
		if t.Value == "" {
			match = "operator: Exists"
		}
		texts = append(texts, fmt.Sprintf("the toleration {key: %s, %s, effect: %s}", t.Key, match, t.Effect))
	}
	return strings.Join(texts, " and ")
}
