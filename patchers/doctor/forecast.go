package doctor

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// forecast says what the question's taints would do.
type forecast struct {
	*examination
	tainted map[string]bool
	after   nodeSet
}

func (e *examination) forecast() []schemas.Finding {
	if len(e.Taints) == 0 {
		return nil
	}
	f := e.newForecast()
	var findings []schemas.Finding
	var moved []string
	for _, w := range e.active() {
		if e.reported[cause{schemas.CodeStranded, w.String()}] {
			continue
		}
		if finding, is := f.strands(w); is {
			findings = append(findings, finding)
		} else if f.evicts(w) {
			moved = append(moved, w.String())
		}
	}
	if len(moved) > 0 {
		findings = append(findings, schemas.CodeWouldEvict.Finding(
			"NoExecute would evict pods of %s, with no regard for disruption budgets. "+
				"Their replacements would get a node; to move them gently, drain first.", some(moved)))
	}
	return findings
}

func (e *examination) newForecast() forecast {
	after, tainted := maps.Clone(e.now.byName), map[string]bool{}
	for _, node := range e.selected {
		changed := node.DeepCopy()
		for _, taint := range e.Taints {
			// A node has one taint of each key and effect.
			others := slices.DeleteFunc(changed.Spec.Taints, func(t corev1.Taint) bool { return taint.MatchTaint(&t) })
			changed.Spec.Taints = slices.Concat(others, []corev1.Taint{taint})
		}
		after[node.Name], tainted[node.Name] = changed, true
	}
	return forecast{e, tainted, newNodeSet(after)}
}

func (f forecast) strands(w *workload) (schemas.Finding, bool) {
	switch {
	case w.kind == "DaemonSet":
		return f.daemon(w)
	case !w.replaced() && f.evicts(w):
		return w.finding(schemas.CodeStranded,
			"%s would be evicted by %s, and nothing would replace it. Let it finish first, or give it %s.",
			w, spell(f.noExecute()), tolerationsFor(f.noExecute())), true
	case !w.replaced() && w.running():
		return schemas.Finding{}, false
	}
	spec := f.next(w)
	if f.after.place(spec).Schedules {
		return schemas.Finding{}, false
	}
	// It fits somewhere now, so the new taints are all that stand in its way there.
	tainted := &corev1.Node{Spec: corev1.NodeSpec{Taints: f.Taints}}
	fit := scheduling.Fit{Taints: scheduling.Untolerated(spec.Tolerations, tainted)}
	problem := fmt.Sprintf("no node would take a new pod of %s: %s.", w, obstacle(spec, fit))
	if f.evicts(w) {
		problem += " What runs now would be evicted."
	} else if w.running() {
		problem += " What runs now would stay until it is next replaced."
	}
	return f.strandedFinding(w, problem, fit), true
}

func (f forecast) noExecute() []corev1.Taint {
	return slices.DeleteFunc(slices.Clone(f.Taints), func(t corev1.Taint) bool {
		return t.Effect != corev1.TaintEffectNoExecute
	})
}

// evicts says whether a pod of the workload would be driven off its node, at
// once or when its tolerationSeconds are up.
func (f forecast) evicts(w *workload) bool {
	for _, taint := range f.noExecute() {
		for _, pod := range w.pods {
			// Kubernetes goes by the first toleration that matches.
			i := slices.IndexFunc(pod.spec.Tolerations, func(t corev1.Toleration) bool {
				return scheduling.Tolerates([]corev1.Toleration{t}, taint)
			})
			if f.tainted[pod.spec.NodeName] && (i < 0 || pod.spec.Tolerations[i].TolerationSeconds != nil) {
				return true
			}
		}
	}
	return false
}
