package drain

import (
	"fmt"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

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
	p := e.Pod
	switch {
	case p.Barred != "":
		return fmt.Sprintf("the replacement of %s, which is refused, as %s", p.Name, p.Barred)
	case !e.Replaced:
		return fmt.Sprintf("a replacement for %s, which nothing makes", p.Name)
	}
	return fmt.Sprintf("the replacement of %s, which no node takes (%s)", p.Name, j.scheduler.Explain(&p.Pod).Summary)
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
		return schemas.DrainMayBlock, fmt.Sprintf(
			"the replacement of %s, whose room other evicted pods may take first", p.Name)
	}
	if node := j.downFor(p); node != nil {
		return schemas.DrainMayBlock, goesAstray(p, node)
	}
	if before := j.predecessor(p, staying); before != nil {
		return schemas.DrainMayBlock, heldBack(p, before)
	}
	if p.Unmodelled != "" {
		return schemas.DrainUnknown, unforetold(p)
	}
	return schemas.DrainFinishes, ""
}

func goesAstray(p *Pod, node *scheduling.Node) string {
	return fmt.Sprintf("the replacement of %s, which may go to %s, though that node is down", p.Name, node.Name)
}

func heldBack(p, before *Pod) string {
	return fmt.Sprintf("the replacement of %s, which its StatefulSet may not make until %s is ready",
		p.Name, before.Name)
}

func unforetold(p *Pod) string {
	return fmt.Sprintf("the replacement of %s, which cannot be foretold: %s", p.Name, p.Unmodelled)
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
		case !other.Ready || !other.proven:
			return other
		case e == nil || len(staying) > 0 && scheduling.Alike(&p.Pod, &other.Pod):
		case e.hopeless || !j.contest.Certain(&other.Pod, nil):
			return other
		}
	}
	return nil
}
