package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/drain"
	"github.com/farrier-io/farrier/schemas"
)

// blockage gathers the holds that have one cause and one remedy.
type blockage struct {
	// worst is the hold that the message tells of, on that pod and node.
	worst drain.Hold
	pod   *drain.Pod
	node  string
	// nodes and pods name all that it holds, and workloads are the pods'.
	nodes, pods []string
	workloads   map[*workload]bool
}

// drainHolds has a finding for each thing that keeps a rehearsed drain from finishing.
func (e *examination) drainHolds() []schemas.Finding {
	type key struct {
		cause   drain.Cause
		budget  *drain.Budget
		subject string
	}
	var order []*blockage
	gathered := map[key]*blockage{}
	for _, result := range e.drains {
		for _, o := range result.Outcomes {
			for _, hold := range o.Holds {
				k := key{hold.Cause, hold.Budget, e.scope(hold, o.Pod, result.Node)}
				if gathered[k] == nil {
					gathered[k] = &blockage{workloads: map[*workload]bool{}}
					order = append(order, gathered[k])
				}
				gathered[k].add(hold, o.Pod, result.Node, e.owner(o.Pod))
			}
		}
	}
	var findings []schemas.Finding
	for _, b := range order {
		switch b.worst.Cause {
		case drain.NodeDown:
			e.first(schemas.CodeStuckDeleting, b.node)
		case drain.Returning:
			if !e.first(schemas.CodeReturnsToCordoned, e.owner(b.pod).String()) {
				continue
			}
		}
		findings = append(findings, e.blockageFinding(b))
	}
	return findings
}

// scope is what, beside its cause and budget, a hold must share with another to have the same remedy.
func (e *examination) scope(hold drain.Hold, pod *drain.Pod, node string) string {
	switch hold.Cause {
	case drain.NodeDown:
		return node
	case drain.Returning, drain.WaitCompleted, drain.Terminating:
		return e.owner(pod).String() + " " + string(hold.Verdict)
	}
	return ""
}

func (b *blockage) add(hold drain.Hold, pod *drain.Pod, node string, w *workload) {
	if b.pod == nil || drain.Worse(b.worst.Verdict, hold.Verdict) != b.worst.Verdict {
		b.worst, b.pod, b.node = hold, pod, node
	}
	if len(b.nodes) == 0 || b.nodes[len(b.nodes)-1] != node {
		b.nodes = append(b.nodes, node)
	}
	b.pods, b.workloads[w] = append(b.pods, pod.Namespace+"/"+pod.Name), true
}

var holdCodes = map[schemas.DrainVerdict]schemas.Code{
	schemas.DrainWaits: schemas.CodeDrainWaits, schemas.DrainUnknown: schemas.CodeUnchecked,
	schemas.DrainMayBlock: schemas.CodeBlocksDrain, schemas.DrainBlocks: schemas.CodeBlocksDrain,
}

var holdVerbs = map[schemas.DrainVerdict]string{
	schemas.DrainWaits: "waits", schemas.DrainUnknown: "cannot be foretold",
	schemas.DrainMayBlock: "may block", schemas.DrainBlocks: "blocks",
}

func (e *examination) blockageFinding(b *blockage) schemas.Finding {
	w, hold := e.owner(b.pod), b.worst
	problem := fmt.Sprintf("the drain of %s %s: %s %s.",
		b.node, holdVerbs[hold.Verdict], w.describe(b.pod.Name), hold.Detail)
	own := b.pod.Namespace + "/" + b.pod.Name
	others := slices.Compact(slices.Sorted(slices.Values(b.pods)))
	others = slices.DeleteFunc(others, func(pod string) bool { return pod == own })
	if len(others) > 0 {
		problem += fmt.Sprintf(" The same holds %s.", some(others))
	}
	if len(b.nodes) > 1 {
		problem += fmt.Sprintf(" The nodes are %s.", some(b.nodes))
	}
	f := w.finding(holdCodes[hold.Verdict], "%s %s", problem, e.holdRemedy(b, w))
	if len(b.workloads) > 1 {
		f.Workload = "" // consent for one of them must not cover the others
	}
	return f
}

var holdRemedies = map[drain.Cause]string{
	drain.BudgetTooTight: "Run more replicas, or have the budget allow one, as maxUnavailable: 1 does.",
	drain.BudgetSpent:    "Get its other pods ready first, or loosen the budget.",
	drain.BudgetWaits:    "Make room for the replacement first, or let the budget allow more.",
	drain.BudgetUnready:  "Mend the pod, or give the budget unhealthyPodEvictionPolicy: AlwaysAllow.",
	drain.BudgetBroken:   "Give the budget a whole number as minAvailable, or narrow its selector.",
	drain.TwoBudgets:     "Delete one of them, or narrow its selector.",
	drain.LocalData:      "If that data may go, give --delete-emptydir-data to kubectl drain, and to doctor.",
	drain.NoController:   "If it may be lost, give --force to kubectl drain, and to doctor.",
	drain.Terminating: "Look at its events, and at the controller of any finalizer. " +
		"Remove a finalizer only if its controller is gone.",
}

func (e *examination) holdRemedy(b *blockage, w *workload) string {
	hold, remedy := b.worst, holdRemedies[b.worst.Cause]
	if hold.Cause == drain.BudgetTooTight && sparesNone(hold.Budget) {
		remedy = "Have the budget allow one, as maxUnavailable: 1 does. More replicas would not help."
	}
	switch {
	case hold.Cause == drain.Returning:
		return fmt.Sprintf("It %s. %s", whyItReturns(b.pod.Spec), e.cordonRemedy(w, b.pod.Spec))
	case hold.Cause == drain.NodeDown:
		return lostNodeRemedy(b.node)
	case hold.Cause == drain.WaitCompleted && hold.Verdict == schemas.DrainBlocks:
		return "Have it evicted or skipped in place of that."
	case hold.Cause == drain.WaitCompleted:
		return "See that it is deleted when it has finished, as a Job's ttlSecondsAfterFinished does."
	case hold.Verdict == schemas.DrainUnknown:
		return "Supply what is lacking, or see for yourself that the replacement will run " +
			"and give --allow unchecked:" + w.subject()
	case hold.Budget != nil && len(hold.Budget.OwnerReferences) > 0:
		owner := hold.Budget.OwnerReferences[0]
		return fmt.Sprintf("%s The budget belongs to %s %s, which may undo an edit, "+
			"or lift it once the node is cordoned.", remedy, owner.Kind, owner.Name)
	}
	return remedy
}

// sparesNone says whether the budget wants all its pods, however many there are.
func sparesNone(budget *drain.Budget) bool {
	most, least := budget.Spec.MaxUnavailable, budget.Spec.MinAvailable
	return most != nil && strings.TrimSuffix(most.String(), "%") == "0" || least != nil && least.String() == "100%"
}
