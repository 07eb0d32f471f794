package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/drain"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// drainLosses finds what a rehearsed drain leaves Pending, loses, or leaves behind.
func (e *examination) drainLosses() []schemas.Finding {
	var findings []schemas.Finding
	var lost []string
	for _, result := range e.drains {
		homeless := map[*workload]int{}
		for _, o := range result.Outcomes {
			if o.Refusal != nil {
				homeless[e.owner(o.Pod)]++
			}
		}
		for _, o := range result.Outcomes {
			w, returns := e.owner(o.Pod), o.Returns && result.Drainer == schemas.DrainerKubectl
			switch {
			case o.Refusal != nil && e.first(schemas.CodeStranded, w.String()):
				findings = append(findings, e.homelessFinding(w, o, result.Node, homeless[w]))
			case returns && e.first(schemas.CodeReturnsToCordoned, w.String()):
				findings = append(findings, w.finding(schemas.CodeReturnsToCordoned,
					"%s %s and may come back to %s. %s %s", w.describe(o.Pod.Name), whyItReturns(o.Pod.Spec),
					result.Node, kubectlLeaves, e.cordonRemedy(w, o.Pod.Spec)))
			case o.Lost && len(o.Holds) == 0:
				lost = append(lost, o.Pod.Namespace+"/"+o.Pod.Name)
			}
		}
	}
	if len(lost) > 0 {
		findings = append(findings, schemas.CodeWouldEvict.Finding(
			"the drain evicts %s, and nothing makes a replacement. "+
				"Let such a pod finish first, or give it a controller.", some(lost)))
	}
	return findings
}

// homelessFinding is only a warning in a roll, if the pod gets its node back and others serve meanwhile.
func (e *examination) homelessFinding(w *workload, o *drain.Outcome, node string, homeless int) schemas.Finding {
	remedy := "Add a node that it can use first, or make room on one."
	lasting := slices.DeleteFunc(slices.Clone(o.Refusal.Taints), scheduling.Transient)
	if len(lasting) > 0 && len(lasting) == len(o.Refusal.Taints) && !o.Refusal.Crowded {
		remedy = "Add a node that it can use first, or: " + w.remedy(lasting)
	}
	if o.Refusal.Crowded && o.Pod.Preempts {
		remedy += " Failing that, it may preempt pods of lower priority, whatever their budgets."
	}
	f := w.finding(schemas.CodeStranded, "after the drain of %s, no node takes the replacement of %s: of %s, %s. %s",
		node, w.describe(o.Pod.Name), count(len(e.now.all), "node"), cmp.Or(o.Refusal.Summary, "none fits"), remedy)
	serving := slices.DeleteFunc(slices.Clone(w.pods), func(pod *object) bool { return !pod.ready })
	if o.Resumes && len(serving) > homeless {
		f.Severity = schemas.SeverityWarning
		f.Message += " Otherwise it waits until the node is back."
	}
	return f
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
