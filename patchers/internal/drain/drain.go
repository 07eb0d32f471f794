// Package drain rehearses the drain of nodes, as kubectl or Cluster API would
// carry it out against the eviction API and the scheduler.
//
// A drainer evicts a node's pods all at once, and the scheduler breaks ties at
// random. So a drain is said to finish only if it does under every order and choice.
package drain

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// Cluster is what a rehearsal starts from.
type Cluster struct {
	Nodes      []*corev1.Node
	Pods       []*Pod
	Budgets    []*Budget
	Namespaces scheduling.Namespaces
	// Time is when it was read.
	Time time.Time
}

// Pod is a pod as it stands. Its Spec is that of its replacement.
type Pod struct {
	scheduling.Pod
	Name, NodeName string
	// Controller is nil for a pod that has none.
	Controller *Controller
	Phase      corev1.PodPhase
	Ready      bool
	Static     bool
	// Deleted is the end of its grace period, or zero.
	Deleted    time.Time
	Finalizers []string
	// Unmodelled says what, beyond the scheduler's filters, decides whether its replacement runs.
	Unmodelled string
	// Barred says why the API server refuses its replacement, if it does.
	Barred string
	// Preempts says that its replacement outranks some pods, and may take their room.
	Preempts bool

	ledgers []*ledger
	// mends says that it is not ready, and that it or its replacement may well become so.
	mends bool
	// renewed says that it is terminating, and that its StatefulSet makes the next once it has gone.
	renewed bool
	// proven says that it was ready at the start, and moved that a roll has given it a node since.
	proven, moved bool
	// astray is a node that is down, and that would have taken it when it last moved.
	astray *scheduling.Node
}

// Controller is the workload that some pods share.
type Controller struct {
	// Kind is qualified by its group, unless it is Kubernetes' own.
	Kind, Name string
	// Replicas is how many pods it wants.
	Replicas int
	// Replaces says that it makes a new pod when one goes.
	Replaces bool
	// Ordered says that it makes none while another of its pods is not ready.
	Ordered bool
	// Missing says that a DaemonSet is known not to exist.
	Missing bool
}

// Target is a node to drain, and how.
type Target struct {
	Node    string
	Drainer schemas.Drainer
	// Force and DeleteEmptyDirData are kubectl's flags. --ignore-daemonsets is taken as given.
	Force, DeleteEmptyDirData bool
	// Rules are the MachineDrainRules that apply to its Machine, by name.
	Rules []Rule
	// Excluded says that its Machine is deleted with no drain.
	Excluded bool
	// IgnoresLabel says that its Cluster API is older than the drain label.
	IgnoresLabel bool
}

// Result is the rehearsal of one node's drain.
type Result struct {
	Target
	Outcomes []*Outcome
}

// Outcome is what the drain does with one pod.
type Outcome struct {
	Pod *Pod
	// Skipped is why the drain leaves the pod alone, or empty.
	Skipped string
	Holds   []Hold
	// Evicted says that the pod leaves, or may.
	Evicted bool
	// Replaced says that a new pod is then made. It gets the node To, or else the Refusal.
	Replaced bool
	To       string
	Refusal  *scheduling.Refusal
	// Lost says that it was running, and that no new pod is made.
	Lost bool
	// Resumes says that the refused pod gets a node once a roll has brought this one back.
	Resumes bool
	// Returns says that the cordoned node itself would take the new pod.
	Returns bool
}

// Hold is one way in which a pod keeps a drain from finishing.
type Hold struct {
	Cause   Cause
	Verdict schemas.DrainVerdict
	// Detail continues a sentence about the pod.
	Detail string
	// Budget is set if it is a budget that holds the pod.
	Budget *Budget
}

// Cause is a kind of Hold.
type Cause int

// The causes.
const (
	// BudgetSpent is a budget that allows no disruption, and that no replacement will refill.
	BudgetSpent Cause = iota
	// BudgetTooTight is one that allows none though all its pods are ready.
	BudgetTooTight
	// BudgetWaits is one that waits on the replacement of another pod of the drain.
	BudgetWaits
	// BudgetUnready is one that keeps a pod which is not ready.
	BudgetUnready
	// BudgetBroken is one whose pods Kubernetes cannot count.
	BudgetBroken
	TwoBudgets
	LocalData
	NoController
	Returning
	WaitCompleted
	NodeDown
	Terminating
)

var verdicts = []schemas.DrainVerdict{
	schemas.DrainFinishes, schemas.DrainWaits, schemas.DrainUnknown, schemas.DrainMayBlock, schemas.DrainBlocks,
}

// Worse returns the worse of two verdicts.
func Worse(a, b schemas.DrainVerdict) schemas.DrainVerdict {
	return verdicts[max(0, slices.Index(verdicts, a), slices.Index(verdicts, b))]
}

// Verdict is that of the worst of the pod's holds.
func (o *Outcome) Verdict() schemas.DrainVerdict {
	verdict := schemas.DrainFinishes
	for _, hold := range o.Holds {
		verdict = Worse(verdict, hold.Verdict)
	}
	return verdict
}

// Verdict is that of the worst of the node's pods.
func (r Result) Verdict() schemas.DrainVerdict {
	verdict := schemas.DrainFinishes
	for _, o := range r.Outcomes {
		verdict = Worse(verdict, o.Verdict())
	}
	return verdict
}

func (o *Outcome) hold(cause Cause, verdict schemas.DrainVerdict, detail string) {
	o.Holds = append(o.Holds, Hold{Cause: cause, Verdict: verdict, Detail: detail})
}

func (p *Pod) finished() bool {
	return p.Phase == corev1.PodSucceeded || p.Phase == corev1.PodFailed
}

// live says that the pod has neither finished nor been deleted.
func (p *Pod) live() bool {
	return !p.finished() && p.Deleted.IsZero()
}

func (p *Pod) controlledBy(kinds ...string) bool {
	return p.Controller != nil && slices.Contains(kinds, p.Controller.Kind)
}
