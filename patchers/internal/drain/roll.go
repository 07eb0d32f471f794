package drain

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// lookAhead is how many of the nodes that come next a pod tries to crowd onto.
const lookAhead = 3

// Roll drains the nodes in turn. Each is back before the next is drained: the same
// node after kubectl, and another like it after Cluster API. A pod that blocks stays
// where it is, and the roll goes on, so that one run names every cause.
//
// A later drain depends on where earlier ones put their pods. So there are two runs:
// replacements go where they are likely to, and then onto the nodes that are drained
// next, which gathers a budget's pods. What holds only the second may block.
func Roll(c Cluster, targets []Target) []Result {
	likely := newRehearsal(c).roll(targets, 0)
	if len(c.Budgets) == 0 {
		return likely
	}
	known := map[*Budget]schemas.DrainVerdict{}
	for _, result := range likely {
		for _, o := range result.Outcomes {
			for _, hold := range o.Holds {
				known[hold.Budget] = Worse(known[hold.Budget], hold.Verdict)
			}
		}
	}
	for i, result := range newRehearsal(c).roll(targets, lookAhead) {
		for _, o := range result.Outcomes {
			for _, hold := range o.Holds {
				if hold.Verdict == schemas.DrainBlocks {
					hold.Verdict = schemas.DrainMayBlock
				}
				if hold.Budget != nil && Worse(known[hold.Budget], hold.Verdict) != known[hold.Budget] {
					likely[i].addRisk(o.Pod, hold)
				}
			}
		}
	}
	return likely
}

// addRisk notes a hold that only an unlucky roll meets.
func (r *Result) addRisk(p *Pod, hold Hold) {
	hold.Detail += ", if earlier drains move pods here"
	i := slices.IndexFunc(r.Outcomes, func(o *Outcome) bool {
		return o.Pod.Namespace == p.Namespace && o.Pod.Name == p.Name
	})
	if i < 0 {
		i, r.Outcomes = len(r.Outcomes), append(r.Outcomes, &Outcome{Pod: p})
	}
	r.Outcomes[i].Holds = append(r.Outcomes[i].Holds, hold)
}

func (r *rehearsal) roll(targets []Target, lookAhead int) []Result {
	var nodes []*scheduling.Node
	for _, t := range targets {
		nodes = append(nodes, r.scheduler.Node(t.Node))
	}
	var results []Result
	for i, t := range targets {
		r.prefer = nodes[i+1 : min(i+1+lookAhead, len(nodes))]
		result := r.drain([]Target{t})[0]
		r.restore(nodes[i], result)
		results = append(results, result)
	}
	return results
}

// restore opens a drained node again, and gives it the pods that wait.
func (r *rehearsal) restore(node *scheduling.Node, result Result) {
	node.Cordon(false)
	if result.Drainer == schemas.DrainerClusterAPI {
		node.Replace()
	}
	waiting := r.waiting
	r.waiting = waiting[:0]
	for _, p := range waiting {
		switch {
		case p.Fits(node):
			r.place(p, node)
		case p.FollowsOthers():
			r.place(p, p.Choose())
		case p.HasCandidates():
			r.place(p, nil)
		}
	}
	for _, o := range result.Outcomes {
		o.Resumes = o.Refusal != nil && o.Pod.Node != nil
	}
}
