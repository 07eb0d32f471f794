package drain

import (
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// eviction is a pod that its drainer asks to evict.
type eviction struct {
	*Outcome
	drainer schemas.Drainer
	from    *scheduling.Node
	// hopeless says that it has no replacement, or none that any node takes.
	hopeless bool
}

// judge takes the pods off their nodes, and finds what holds each.
func (r *rehearsal) judge(evictions []*eviction) {
	for _, e := range evictions {
		p := e.Pod
		e.Replaced = (p.live() || p.renewed) && p.Controller != nil && p.Controller.Replaces && p.Barred == ""
		if p.Node != nil {
			p.Unbind()
		}
	}
	j := r.newJudgement(evictions)
	var order []*ledger
	guarded := map[*ledger][]*eviction{}
	for _, e := range evictions {
		j.findReturn(e)
		switch ledgers := e.Pod.ledgers; {
		case !e.Pod.guarded() || len(ledgers) == 0:
		case len(ledgers) > 1:
			e.holdBySeveral(ledgers)
		default:
			if guarded[ledgers[0]] == nil {
				order = append(order, ledgers[0])
			}
			guarded[ledgers[0]] = append(guarded[ledgers[0]], e)
		}
	}
	for _, l := range order {
		j.budget(l, guarded[l])
	}
}

// judgement decides what holds the pods of one drain, while none of them is on a node.
type judgement struct {
	*rehearsal
	contest   *scheduling.Contest
	evictions map[*Pod]*eviction
	// coming marks the arriving pods that some node may take.
	coming map[*Pod]bool
	// laggards caches laggard.
	laggards map[*Controller]*Pod
}

func (r *rehearsal) newJudgement(evictions []*eviction) *judgement {
	j := &judgement{
		rehearsal: r, evictions: map[*Pod]*eviction{}, coming: map[*Pod]bool{}, laggards: map[*Controller]*Pod{},
	}
	var everyone, rivals, leaving []*scheduling.Pod
	for _, p := range r.arriving {
		everyone = append(everyone, &p.Pod)
	}
	for _, e := range evictions {
		everyone = append(everyone, &e.Pod.Pod)
	}
	// A pod that no node takes is no rival for room.
	open := r.scheduler.NewContest(everyone, nil)
	for _, p := range r.arriving {
		if !open.Hopeless(&p.Pod) {
			j.coming[p], rivals = true, append(rivals, &p.Pod)
		}
	}
	for _, e := range evictions {
		j.evictions[e.Pod] = e
		e.hopeless = !e.Replaced || open.Hopeless(&e.Pod.Pod)
		if e.hopeless {
			leaving = append(leaving, &e.Pod.Pod)
		} else {
			rivals = append(rivals, &e.Pod.Pod)
		}
	}
	j.contest = r.scheduler.NewContest(rivals, leaving)
	return j
}

// findReturn looks for a replacement that the cordoned node would take, which is
// the emptiest. kubectl evicts once. Cluster API evicts until the node is empty.
func (j *judgement) findReturn(e *eviction) {
	e.Returns = e.Replaced && e.Pod.Fits(e.from)
	switch {
	case !e.Returns || e.drainer != schemas.DrainerClusterAPI:
	case e.Pod.Choose() == e.from:
		e.hold(Returning, schemas.DrainBlocks,
			"comes back to the cordoned node, and Cluster API evicts it again for ever")
	default:
		e.hold(Returning, schemas.DrainMayBlock,
			"may come back to the cordoned node, and Cluster API then evicts it again")
	}
}
