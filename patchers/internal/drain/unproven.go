package drain

import (
	"fmt"
	"slices"

	"github.com/farrier-io/farrier/schemas"
)

// unproven judges the evictions that their budget allows only if the pods which a
// roll has moved are ready, where nothing shows that they will be.
func (j *judgement) unproven(l *ledger, ready, unready []*eviction) {
	healthy, verdict, what := l.healthy, schemas.DrainFinishes, ""
	for _, p := range l.pods {
		if !p.moved || !p.Ready {
			continue
		}
		risk, because := j.movedRisk(p)
		if risk != schemas.DrainFinishes {
			healthy--
		}
		if Worse(verdict, risk) != verdict {
			verdict, what = risk, because
		}
	}
	if verdict == schemas.DrainFinishes {
		return
	}
	var held []*eviction
	switch allowed := healthy - l.desired; {
	case allowed < 1:
		held = ready
	case allowed < len(ready):
		j.pace(l, ready, allowed)
	}
	if healthy < max(l.desired, 1) {
		held = slices.Concat(held, unready)
	}
	for _, e := range held {
		e.holdBy(l, BudgetSpent, verdict, "counts on "+what)
	}
}

// movedRisk says why a pod that a roll has moved may not be ready. It is DrainFinishes if there is no such reason.
func (j *judgement) movedRisk(p *Pod) (schemas.DrainVerdict, string) {
	switch {
	case !p.proven:
		return schemas.DrainMayBlock, fmt.Sprintf("pod %s, which is not ready now, or on its replacement", p.Name)
	case j.evictions[p] != nil:
		// It holds this drain only if it was made, and got this node.
	case p.astray != nil:
		return schemas.DrainMayBlock, goesAstray(p, p.astray)
	case p.Controller.Ordered && j.laggard(p.Controller) != nil:
		return schemas.DrainMayBlock, heldBack(p, j.laggard(p.Controller))
	case p.Unmodelled != "":
		return schemas.DrainUnknown, unforetold(p)
	}
	return schemas.DrainFinishes, ""
}

// laggard finds a pod of the controller that may not be ready.
func (j *judgement) laggard(c *Controller) *Pod {
	p, known := j.laggards[c]
	if !known {
		if i := slices.IndexFunc(j.siblings[c], func(p *Pod) bool { return !p.Ready || !p.proven }); i >= 0 {
			p = j.siblings[c][i]
		}
		j.laggards[c] = p
	}
	return p
}
