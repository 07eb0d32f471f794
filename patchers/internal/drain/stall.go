package drain

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/schemas"
)

func (e *eviction) holdBySeveral(ledgers []*ledger) {
	var names []string
	for _, l := range ledgers {
		names = append(names, l.budget.Name)
	}
	e.holdBy(ledgers[0], TwoBudgets, schemas.DrainBlocks, fmt.Sprintf(
		"is under the PodDisruptionBudgets %s, and the eviction API refuses a pod that has more than one",
		strings.Join(names, " and ")))
}

func (e *eviction) holdBy(l *ledger, cause Cause, verdict schemas.DrainVerdict, detail string) {
	if cause != TwoBudgets {
		detail = fmt.Sprintf("is held by PodDisruptionBudget %s, which %s", l.budget.Name, detail)
	}
	e.Holds = append(e.Holds, Hold{cause, verdict, detail, l.budget})
	e.Evicted = e.Evicted && verdict != schemas.DrainBlocks
}

func (e *eviction) heldByBudget() bool {
	return slices.ContainsFunc(e.Holds, func(h Hold) bool { return h.Budget != nil })
}

// budget judges the pods that are under one budget.
func (j *judgement) budget(l *ledger, evictions []*eviction) {
	var ready, unready []*eviction
	for _, e := range evictions {
		if e.Pod.Ready {
			ready = append(ready, e)
		} else if !l.alwaysAllowsUnready() {
			unready = append(unready, e)
		}
	}
	if l.fault != "" {
		for _, e := range slices.Concat(ready, unready) {
			e.holdBy(l, BudgetBroken, schemas.DrainBlocks,
				"allows no disruption, as Kubernetes cannot work it out: "+l.fault)
		}
		return
	}
	if l.allowed() < len(ready) {
		j.ready(l, ready)
	}
	if len(unready) > 0 {
		j.unready(l, unready, ready)
	}
	if !slices.ContainsFunc(evictions, (*eviction).heldByBudget) {
		j.unproven(l, ready, unready)
	}
}

// ready judges more ready pods than the budget lets go at once.
func (j *judgement) ready(l *ledger, evictions []*eviction) {
	allowed, starting := l.allowed(), j.starting(l)
	if allowed < 1 {
		cause, verdict, detail := j.spent(l, starting)
		for _, e := range evictions {
			e.holdBy(l, cause, verdict, detail)
		}
		return
	}
	// At best, the pods whose replacements get a node go first.
	evictions = slices.Concat(
		slices.DeleteFunc(slices.Clone(evictions), func(e *eviction) bool { return e.hopeless }),
		slices.DeleteFunc(slices.Clone(evictions), func(e *eviction) bool { return !e.hopeless }))
	landings, obstacle := j.landings(evictions)
	most := allowed + landings + len(starting)
	if most >= len(evictions) {
		j.pace(l, evictions, allowed)
		return
	}
	verdict := schemas.DrainBlocks
	if next := evictions[landings]; next.Replaced && next.Pod.Preempts && next.Pod.HasCandidates() {
		verdict, obstacle = schemas.DrainMayBlock, obstacle+" unless it preempts other pods"
	}
	for _, e := range evictions[most:] {
		e.holdBy(l, BudgetWaits, verdict, waitsOn(allowed, obstacle))
	}
}

// pace judges pods that go a few at a time, as replacements get ready.
func (j *judgement) pace(l *ledger, evictions []*eviction, allowed int) {
	if verdict, doubt := j.doubt(evictions, allowed); verdict != schemas.DrainFinishes {
		for _, e := range evictions[allowed:] {
			e.holdBy(l, BudgetWaits, verdict, waitsOn(allowed, doubt))
		}
	}
}

func waitsOn(allowed int, what string) string {
	return fmt.Sprintf("lets %d go at a time, and waits on %s", allowed, what)
}

// spent explains a budget that allows nothing now.
func (j *judgement) spent(l *ledger, starting []*Pod) (Cause, schemas.DrainVerdict, string) {
	detail := fmt.Sprintf("allows no disruption: it needs %d ready and has %d", l.desired, l.healthy)
	if l.allowed()+len(starting) >= 1 {
		return BudgetSpent, schemas.DrainMayBlock, fmt.Sprintf("%s, until pod %s is ready", detail, starting[0].Name)
	}
	if l.desired >= l.expected {
		return BudgetTooTight, schemas.DrainBlocks, fmt.Sprintf("%s, of %d in all", detail, l.expected)
	}
	i := slices.IndexFunc(l.pods, func(p *Pod) bool { return p.live() && !p.Ready })
	switch {
	case i < 0:
		detail += ", as pods are missing"
	case l.pods[i].NodeName == "":
		detail += fmt.Sprintf(", and waits on pod %s, which no node takes", l.pods[i].Name)
	default:
		detail += fmt.Sprintf(", and waits on pod %s, which is not ready", l.pods[i].Name)
	}
	return BudgetSpent, schemas.DrainBlocks, detail
}

// starting lists the budget's pods that are not ready and may soon be. One that
// runs and is not ready is taken to stay so, and its replacement too.
func (j *judgement) starting(l *ledger) []*Pod {
	var pods []*Pod
	for _, p := range l.pods {
		if !p.mends {
			continue
		}
		e := j.evictions[p]
		switch {
		case e != nil && !e.hopeless, j.coming[p], e == nil && p.NodeName != "" && p.Phase == corev1.PodPending:
			pods = append(pods, p)
		}
	}
	return pods
}

// unready judges running pods that are not ready. They go while the budget has
// the pods that it desires; if it desires none, while it has one.
func (j *judgement) unready(l *ledger, unready, ready []*eviction) {
	needed, worst := max(l.desired, 1), l.healthy
	for _, e := range ready {
		// A budget that desires pods keeps them. One that does not may have none left.
		if l.desired == 0 && (e.hopeless || !j.contest.Certain(&e.Pod.Pod, nil) || e.Pod.Unmodelled != "") {
			worst--
		}
	}
	if worst >= needed {
		return
	}
	verdict := schemas.DrainBlocks
	elsewhere := slices.DeleteFunc(j.starting(l), func(p *Pod) bool {
		return j.evictions[p] != nil && p.Phase != corev1.PodPending
	})
	if l.healthy+len(elsewhere) >= needed {
		verdict = schemas.DrainMayBlock
	}
	for _, e := range unready {
		e.holdBy(l, BudgetUnready, verdict, fmt.Sprintf(
			"keeps a pod that is not ready unless it has %d ready, and would have %d", needed, max(worst, 0)))
	}
}
