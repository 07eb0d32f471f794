package doctor

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/grant"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// blocksDrain finds a workload whose evicted pod may be replaced on the same
// cordoned node, so that the drain never ends.
func (w *workload) blocksDrain(nodes nodeSet) (schemas.Finding, bool) {
	if w.kind == "DaemonSet" || !w.replaced() {
		return schemas.Finding{}, false
	}
	returning := w.returning(nodes)
	if len(returning) == 0 {
		return schemas.Finding{}, false
	}
	i := slices.IndexFunc(returning, func(pod *object) bool {
		return !strings.EqualFold(pod.labels[scheduling.DrainLabel], scheduling.DrainSkip)
	})
	if i < 0 {
		return schemas.CodeDrainLabelOnly.Finding("%s, but is labelled %s=%s. Cluster API honours the label; kubectl drain ignores it.",
			w.returns(returning[0]), scheduling.DrainLabel, scheduling.DrainSkip), true
	}
	return schemas.CodeBlocksDrain.Finding("%s, so a drain may never end. %s", w.returns(returning[i]), w.drainRemedy(returning[i])), true
}

// returning lists the pods whose like their own node would take when cordoned.
// The template stands in for a long-running workload with no pod at hand.
func (w *workload) returning(nodes nodeSet) []*object {
	pods := w.pods
	if len(pods) == 0 && w.kind != "Job" && w.kind != "CronJob" {
		pods = []*object{w.template}
	}
	return slices.DeleteFunc(slices.Clone(pods), func(pod *object) bool {
		if !scheduling.ToleratesCordon(pod.spec.Tolerations...) {
			return true
		}
		if node := nodes.byName[pod.spec.NodeName]; node != nil {
			return !scheduling.Place(&pod.spec, []*corev1.Node{node}).Schedules
		}
		return !scheduling.Place(&pod.spec, nodes.all).Schedules
	})
}

func (w *workload) returns(pod *object) string {
	cause := "tolerates " + scheduling.Cordon.Key
	if culprit(pod).Key == "" {
		cause = "has a toleration with no key"
	}
	if pod.kind != "Pod" || pod.spec.NodeName == "" {
		return fmt.Sprintf("%s %s and would come back to a cordoned node", w, cause)
	}
	return fmt.Sprintf("pod %s of %s %s and would come back to %s when it is cordoned", pod.name, w, cause, pod.spec.NodeName)
}

// culprit is the widest of the pod's tolerations of a cordon.
func culprit(pod *object) corev1.Toleration {
	all := slices.DeleteFunc(slices.Clone(pod.spec.Tolerations), func(t corev1.Toleration) bool { return !scheduling.ToleratesCordon(t) })
	return slices.MinFunc(all, func(a, b corev1.Toleration) int { return strings.Compare(a.Key, b.Key) })
}

func (w *workload) drainRemedy(pod *object) string {
	switch {
	case w.known != nil && w.known.Role == catalog.RoleUpgradeController:
		return "Until disableSystemUpgradeController has removed it, have Cluster API skip it with farrier export drain-rule."
	case w.known != nil && (grant.Grant{}).Removes(*w.known, culprit(pod)):
		return "Rancher copies that toleration from a cordoned control-plane node. Run serve --pod-admission, which takes it off new pods, and restart the workload."
	default:
		return fmt.Sprintf("Replace that toleration with the ones that it needs, or label its pods %s=%s for Cluster API.", scheduling.DrainLabel, scheduling.DrainSkip)
	}
}
