package drain

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Budget is a PodDisruptionBudget.
type Budget = policyv1.PodDisruptionBudget

// ledger follows a budget through a rehearsal.
type ledger struct {
	budget *Budget
	pods   []*Pod
	// healthy pods are ready and not deleted. The budget desires so many, of those that it expects.
	healthy, desired, expected int
	// fault is why Kubernetes cannot count its pods, and so allows no disruption.
	fault string
}

// open takes the budget's status, which the eviction API goes by. Where that is
// absent or out of date, it counts as the disruption controller will.
func (l *ledger) open() {
	status := l.budget.Status
	condition := meta.FindStatusCondition(status.Conditions, policyv1.DisruptionAllowedCondition)
	switch {
	case status.ObservedGeneration > 0 && status.ObservedGeneration < l.budget.Generation:
		l.count()
	case condition != nil && condition.Reason == policyv1.SyncFailedReason:
		l.fault = cmp.Or(condition.Message, condition.Reason)
	case status.ExpectedPods > 0:
		l.healthy, l.desired = int(status.CurrentHealthy), int(status.DesiredHealthy)
		l.expected = int(status.ExpectedPods)
	default:
		l.count()
	}
}

func (l *ledger) count() {
	spec := l.budget.Spec
	for _, p := range l.pods {
		if p.Ready && p.Deleted.IsZero() {
			l.healthy++
		}
	}
	if spec.MinAvailable != nil && spec.MinAvailable.Type == intstr.Int {
		l.desired, l.expected = spec.MinAvailable.IntValue(), len(l.pods)
		return
	}
	stated := cmp.Or(spec.MaxUnavailable, spec.MinAvailable)
	if stated == nil {
		l.fault = "it has neither minAvailable nor maxUnavailable"
		return
	}
	l.expected, l.fault = scale(l.pods)
	number, err := intstr.GetScaledValueFromIntOrPercent(stated, l.expected, true)
	if err != nil {
		l.fault = err.Error()
	}
	l.desired = number
	if stated == spec.MaxUnavailable {
		l.desired = max(0, l.expected-number)
	}
}

// scale sums the replicas of the pods' controllers, as a percentage and maxUnavailable need.
func scale(pods []*Pod) (replicas int, fault string) {
	seen := map[*Controller]bool{}
	for _, p := range pods {
		if p.controlledBy("DaemonSet", "Job", "CronJob") {
			return 0, "a " + p.Controller.Kind + " has no scale to count its pods by"
		}
		if p.Controller != nil && !seen[p.Controller] {
			seen[p.Controller] = true
			replicas += p.Controller.Replicas
		}
	}
	if replicas == 0 {
		return 0, "its pods have no controller to count them by"
	}
	return replicas, ""
}

// allowed is how many healthy pods may go now. It is negative while some are missing.
func (l *ledger) allowed() int {
	return l.healthy - l.desired
}

func (l *ledger) alwaysAllowsUnready() bool {
	return ptr.Deref(l.budget.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow
}

// guarded says whether the eviction API asks the pod's budgets at all.
func (p *Pod) guarded() bool {
	return p.live() && p.Phase != corev1.PodPending
}
