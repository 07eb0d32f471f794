// Package grant is the rule by which pod admission changes a workload's
// tolerations. The webhook carries it out, and check predicts with it.
package grant

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// Grant is what pod admission has to give.
type Grant struct {
	Profile schemas.ProfileSpec
	// Released are the tolerations in the releases' values.
	Released []corev1.Toleration
	// Nodes need only include the control-plane ones.
	Nodes []*corev1.Node
}

// Reaches says whether pod admission edits the workload.
func Reaches(w catalog.Workload) bool {
	return w.Match != nil && w.Role != catalog.RoleUpgradeController && w.Origin != catalog.Downstream
}

// Apply returns the tolerations that a new pod of the workload ends up with.
func (g Grant) Apply(w catalog.Workload, own []corev1.Toleration) []corev1.Toleration {
	kept := slices.DeleteFunc(slices.Clone(own), func(t corev1.Toleration) bool { return g.Removes(w, t) })
	return append(kept, g.Adds(w, own)...)
}

// Removes says whether a new pod loses the toleration. Rancher copies the taint
// of a cordoned control-plane node to pods that then return to it for ever.
func (g Grant) Removes(w catalog.Workload, t corev1.Toleration) bool {
	return Reaches(w) && w.LongRunning() && !g.Profile.Drain.AllowCordonTolerations &&
		t.Key == scheduling.Cordon.Key && scheduling.ToleratesCordon(t)
}

// Adds lists the tolerations that a pod gains beside its own.
func (g Grant) Adds(w catalog.Workload, own []corev1.Toleration) []corev1.Toleration {
	if !Reaches(w) {
		return nil
	}
	offered := slices.Clone(g.Released)
	for _, t := range g.Profile.Tolerations {
		offered = append(offered, t.Core())
	}
	offered = slices.DeleteFunc(offered, func(t corev1.Toleration) bool {
		return !valid(t) || scheduling.ToleratesCordon(t) && !g.Profile.Drain.AllowCordonTolerations
	})
	if w.Role == catalog.RoleHelmOperation && g.Profile.HelmOperations.TolerateControlPlaneTaints {
		offered = append(offered, scheduling.ControlPlaneTolerations(g.Nodes)...)
	}
	all := slices.Clone(own)
	for _, t := range offered {
		if !slices.ContainsFunc(all, func(other corev1.Toleration) bool { return same(t, other) }) {
			all = append(all, t)
		}
	}
	return all[len(own):]
}

// same takes an absent operator for Equal. It leaves tolerationSeconds out: of two
// that match a taint Kubernetes heeds one, so a second adds nothing.
func same(a, b corev1.Toleration) bool {
	return a.Key == b.Key && a.Value == b.Value && a.Effect == b.Effect &&
		(a.Operator == corev1.TolerationOpExists) == (b.Operator == corev1.TolerationOpExists)
}

// valid says whether the API server accepts the toleration. One that it does
// not would have it refuse the pod, whatever the webhook's failure policy.
func valid(core corev1.Toleration) bool {
	t := schemas.Toleration{
		Key: core.Key, Operator: string(core.Operator), Value: core.Value,
		Effect: string(core.Effect), TolerationSeconds: core.TolerationSeconds,
	}
	return len(t.Conflicts(nil)) == 0 &&
		(t.Key == "" || len(validation.IsQualifiedName(t.Key)) == 0) &&
		len(validation.IsValidLabelValue(t.Value)) == 0 &&
		slices.Contains([]string{"", "Equal", "Exists"}, t.Operator) &&
		slices.Contains([]string{"", "NoSchedule", "PreferNoSchedule", "NoExecute"}, t.Effect)
}
