package drain

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

func (e *eviction) holdBySeveral(ledgers []*ledger) {
	var names []string
	for _, l := range ledgers {
		names = append(names, l.budget.Name)
	}
	e.holdBy(ledgers[0], TwoBudgets, schemas.DrainBlocks, fmt.Sprintf(
		"is under the PodDisruptionBudgets %s, and the eviction API refuses a pod that has more than one", strings.Join(names, " and ")))
}

func (e *eviction) holdBy(l *ledger, cause Cause, verdict schemas.DrainVerdict, detail string) {
	if cause != TwoBudgets {
		detail = fmt.Sprintf("is held by PodDisruptionBudget %s, which %s", l.budget.Name, detail)
	}
	e.Holds = append(e.Holds, Hold{cause, verdict, detail, l.budget})
	e.Evicted = e.Evicted && verdict != schemas.DrainBlocks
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
			e.holdBy(l, BudgetBroken, schemas.DrainBlocks, "allows no disruption, as Kubernetes cannot work it out: "+l.fault)
		}
		return
	}
	if l.allowed() < len(ready) {
		j.ready(l, ready)
	}
	if len(unready) > 0 {
		j.unready(l, unready, ready)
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
	waits := fmt.Sprintf("lets %d go at a time, and waits on ", allowed)
	landings, obstacle := j.landings(evictions)
	if most := allowed + landings + len(starting); most < len(evictions) {
		for _, e := range evictions[most:] {
			e.holdBy(l, BudgetWaits, schemas.DrainBlocks, waits+obstacle)
		}
		return
	}
	if verdict, doubt := j.doubt(evictions, allowed); verdict != schemas.DrainFinishes {
		for _, e := range evictions[allowed:] {
			e.holdBy(l, BudgetWaits, verdict, waits+doubt)
		}
	}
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

// landings is the most replacements that can get a node, and says what stops the next.
func (j *judgement) landings(evictions []*eviction) (most int, obstacle string) {
	var bound []*Pod
	defer func() {
		for _, p := range bound {
			p.Unbind()
		}
	}()
	// Pods that are alike fill the same room, whichever goes first.
	countable := alike(evictions) && !j.contest.Depends(&evictions[0].Pod.Pod)
	for i, e := range evictions {
		var node *scheduling.Node
		if countable && !e.hopeless {
			node = e.Pod.Choose()
		}
		if e.hopeless || countable && node == nil {
			return i, j.missing(e)
		}
		if countable {
			e.Pod.Bind(node)
			bound = append(bound, e.Pod)
		}
	}
	return len(evictions), ""
}

// missing says why a pod gets no running replacement.
func (j *judgement) missing(e *eviction) string {
	if !e.Replaced {
		return fmt.Sprintf("a replacement for %s, which nothing makes", e.Pod.Name)
	}
	return fmt.Sprintf("the replacement of %s, which no node takes (%s)", e.Pod.Name, j.scheduler.Explain(&e.Pod.Pod).Summary)
}

func alike(evictions []*eviction) bool {
	first := evictions[0]
	return !slices.ContainsFunc(evictions, func(e *eviction) bool {
		return e.Pod.Controller != first.Pod.Controller || e.Pod.Unmodelled != first.Pod.Unmodelled ||
			!scheduling.Alike(&e.Pod.Pod, &first.Pod.Pod)
	})
}

// doubt says why the budget may stall, as it does if as many replacements fail
// to get ready as it allows pods to go.
func (j *judgement) doubt(evictions []*eviction, allowed int) (verdict schemas.DrainVerdict, why string) {
	var staying []*scheduling.Pod
	if alike(evictions) {
		// While it stalls, one has yet to go, and all but one of those on their way can be left out.
		for _, e := range evictions[1 : allowed+1] {
			staying = append(staying, &e.Pod.Pod)
		}
		return j.risk(evictions[0], staying)
	}
	failures := 0
	for _, e := range evictions {
		if risk, because := j.risk(e, nil); risk != schemas.DrainFinishes {
			failures++
			verdict, why = Worse(verdict, risk), because
		}
	}
	if failures < allowed {
		return schemas.DrainFinishes, ""
	}
	return verdict, why
}

// risk says why a pod's replacement may not get ready. It is DrainFinishes if there is no such reason.
func (j *judgement) risk(e *eviction, staying []*scheduling.Pod) (schemas.DrainVerdict, string) {
	p := e.Pod
	if e.hopeless {
		return schemas.DrainMayBlock, j.missing(e)
	}
	if !j.contest.Certain(&p.Pod, staying) {
		return schemas.DrainMayBlock, fmt.Sprintf("the replacement of %s, whose room other evicted pods may take first", p.Name)
	}
	if before := j.predecessor(p, staying); before != nil {
		return schemas.DrainMayBlock, fmt.Sprintf(
			"the replacement of %s, which its StatefulSet may not make until %s is ready", p.Name, before.Name)
	}
	if p.Unmodelled != "" {
		return schemas.DrainUnknown, fmt.Sprintf("the replacement of %s, which cannot be foretold: %s", p.Name, p.Unmodelled)
	}
	return schemas.DrainFinishes, ""
}

// predecessor finds a pod whose absence may keep a StatefulSet from replacing this one.
func (j *judgement) predecessor(p *Pod, staying []*scheduling.Pod) *Pod {
	if !p.Controller.Ordered {
		return nil
	}
	for _, other := range j.siblings[p.Controller] {
		e := j.evictions[other]
		switch {
		case other == p:
		case !other.Ready:
			return other
		case e == nil || len(staying) > 0 && scheduling.Alike(&p.Pod, &other.Pod):
		case e.hopeless || !j.contest.Certain(&other.Pod, nil):
			return other
		}
	}
	return nil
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
	elsewhere := slices.DeleteFunc(j.starting(l), func(p *Pod) bool { return j.evictions[p] != nil && p.Phase != corev1.PodPending })
	if l.healthy+len(elsewhere) >= needed {
		verdict = schemas.DrainMayBlock
	}
	for _, e := range unready {
		e.holdBy(l, BudgetUnready, verdict, fmt.Sprintf(
			"keeps a pod that is not ready unless it has %d ready, and would have %d", needed, max(worst, 0)))
	}
}
