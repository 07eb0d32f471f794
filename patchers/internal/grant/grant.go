// Package grant is the rule by which pod admission changes a workload's
// tolerations. The webhook carries it out, and check predicts with it.
package grant

import (
	"reflect"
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
	return append(kept, g.Adds(w, kept)...)
}

// Removes says whether a new pod loses the toleration. Rancher copies the taint
// of a cordoned control-plane node to pods that then return to it for ever. And
// Kubernetes' default for a failed node would hide an offered one, since only
// the first that matches a taint counts.
func (g Grant) Removes(w catalog.Workload, t corev1.Toleration) bool {
	if !Reaches(w) {
		return false
	}
	if t.Key == scheduling.Cordon.Key {
		return w.LongRunning() && !g.Profile.Drain.AllowCordonTolerations && scheduling.ToleratesCordon(t)
	}
	isDefault := t.Operator == corev1.TolerationOpExists && t.Effect == corev1.TaintEffectNoExecute && t.TolerationSeconds != nil
	return isDefault && slices.Contains(g.displacedDefaults(), t.Key) &&
		!slices.ContainsFunc(without(g.offered(), nil), func(o corev1.Toleration) bool { return reflect.DeepEqual(o, t) })
}

// displacedDefaults lists the taints for which Kubernetes would have added no
// default toleration, had the offered ones been in the pod's template.
func (g Grant) displacedDefaults() []string {
	return slices.DeleteFunc([]string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable}, func(key string) bool {
		return !scheduling.Tolerates(g.offered(), corev1.Taint{Key: key, Effect: corev1.TaintEffectNoExecute})
	})
}

// Adds lists the tolerations that a pod gains beside those that it keeps.
func (g Grant) Adds(w catalog.Workload, kept []corev1.Toleration) []corev1.Toleration {
	if !Reaches(w) {
		return nil
	}
	offered := g.offered()
	if w.Role == catalog.RoleHelmOperation && g.Profile.HelmOperations.TolerateControlPlaneTaints {
		offered = append(offered, scheduling.ControlPlaneTolerations(g.Nodes)...)
	}
	return without(offered, kept)
}

func (g Grant) offered() []corev1.Toleration {
	offered := slices.Clone(g.Released)
	for _, t := range g.Profile.Tolerations {
		offered = append(offered, t.Core())
	}
	return slices.DeleteFunc(offered, func(t corev1.Toleration) bool { return !g.Gives(t) })
}

// Gives says whether a toleration is valid, and safe under the profile.
func (g Grant) Gives(t corev1.Toleration) bool {
	return valid(t) && (g.Profile.Drain.AllowCordonTolerations || !scheduling.ToleratesCordon(t))
}

// without drops repeats from offered, and what the pod has already.
func without(offered, own []corev1.Toleration) []corev1.Toleration {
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
