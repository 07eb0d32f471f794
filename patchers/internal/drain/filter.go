package drain

import (
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// Behavior is what Cluster API does with a pod.
type Behavior string

// The behaviors, as a MachineDrainRule spells them.
const (
	Drain Behavior = "Drain"
	Skip  Behavior = "Skip"
	Wait  Behavior = "WaitCompleted"
)

// Rule is a MachineDrainRule. Its order is left out, as a verdict holds for any.
type Rule struct {
	Name     string
	Behavior Behavior
	// Pods are alternatives. A rule with none is for all pods.
	Pods []PodSelector
}

// PodSelector selects pods by their labels and their namespace's.
type PodSelector struct {
	Labels, Namespace labels.Selector
}

// Behavior says what Cluster API does with a pod, and what tells it to. The label beats the rules.
func (t Target) Behavior(pod, namespace labels.Set) (behavior Behavior, source string) {
	value := pod[scheduling.DrainLabel]
	label := "the label " + scheduling.DrainLabel + "=" + value
	switch {
	case t.Excluded:
		return Skip, "its Machine's annotation exclude-node-draining"
	case t.IgnoresLabel:
	case strings.EqualFold(value, string(Skip)):
		return Skip, label
	case strings.EqualFold(strings.Replace(value, "-", "", 1), string(Wait)):
		return Wait, label
	}
	selects := func(s PodSelector) bool { return s.Labels.Matches(pod) && s.Namespace.Matches(namespace) }
	for _, rule := range t.Rules {
		if len(rule.Pods) == 0 || slices.ContainsFunc(rule.Pods, selects) {
			return rule.Behavior, "MachineDrainRule " + rule.Name
		}
	}
	return Drain, ""
}

// filter applies what a drainer decides before it asks to evict anything. What
// kubectl refuses is rehearsed all the same, so that one run names every cause.
func (r *rehearsal) filter(t Target, p *Pod) *Outcome {
	o := &Outcome{Pod: p}
	switch {
	case p.controlledBy("DaemonSet") && !p.finished() && !p.Controller.Missing:
		o.Skipped = "it is a DaemonSet's"
		return o
	case p.Static:
		o.Skipped = "it is static"
		return o
	case t.Drainer == schemas.DrainerKubectl:
		o.refuse(t)
	default:
		behavior, source := t.Behavior(p.Labels, r.Namespaces.Labels(p.Namespace))
		if behavior == Skip {
			o.Skipped = "by " + source
			return o
		}
		if behavior == Wait && p.Deleted.IsZero() {
			o.await(source)
			return o
		}
	}
	o.Evicted = true
	r.terminate(t, o)
	return o
}

func (o *Outcome) refuse(t Target) {
	p := o.Pod
	if p.finished() {
		return
	}
	local := func(v corev1.Volume) bool { return v.EmptyDir != nil }
	if !t.DeleteEmptyDirData && slices.ContainsFunc(p.Spec.Volumes, local) {
		o.hold(LocalData, schemas.DrainBlocks, "has an emptyDir volume")
	}
	if !t.Force && (p.Controller == nil || p.Controller.Missing) {
		o.hold(NoController, schemas.DrainBlocks, "has no controller")
	}
}

// await holds the drain until the pod is gone: Cluster API does not look at its phase.
func (o *Outcome) await(source string) {
	p := o.Pod
	ends := p.Spec.RestartPolicy != "" && p.Spec.RestartPolicy != corev1.RestartPolicyAlways
	switch {
	case p.finished():
		o.hold(WaitCompleted, schemas.DrainMayBlock, "has finished, but by "+source+" is awaited until it is deleted")
	case p.controlledBy("Job", "CronJob") || ends:
		o.hold(WaitCompleted, schemas.DrainWaits, "is awaited, by "+source+", until it has completed and been deleted")
	default:
		o.hold(WaitCompleted, schemas.DrainBlocks, "is awaited, by "+source+", and never completes")
	}
}

// terminate finds what keeps a pod from going once it is deleted.
func (r *rehearsal) terminate(t Target, o *Outcome) {
	p, health := o.Pod, HealthOf(r.nodes[t.Node])
	switch {
	case health == Lost && t.Drainer == schemas.DrainerClusterAPI:
		// Cluster API does not wait for the pods of an unreachable node.
	case health == Lost && !p.finished():
		o.hold(NodeDown, schemas.DrainBlocks, "never finishes terminating, as its node is unreachable")
	case health == NotReady && !p.finished():
		o.hold(NodeDown, schemas.DrainMayBlock, "may never finish terminating, as its node is not ready")
	case Overdue(p.Deleted, r.Time):
		detail := "has been terminating since " + p.Deleted.UTC().Format(time.RFC3339)
		finalizers := slices.DeleteFunc(slices.Clone(p.Finalizers), func(f string) bool {
			return f == batchv1.JobTrackingFinalizer
		})
		if len(finalizers) > 0 {
			detail += ", held by the finalizer " + strings.Join(finalizers, " and ")
			o.hold(Terminating, schemas.DrainBlocks, detail)
		} else {
			o.hold(Terminating, schemas.DrainMayBlock, detail)
		}
	}
}

// patience is how long a deletion may take before it counts as stuck.
const patience = 10 * time.Minute

// Overdue says whether an object with that deletion timestamp should be gone by now.
func Overdue(deleted, now time.Time) bool {
	return !deleted.IsZero() && now.Sub(deleted) > patience
}
