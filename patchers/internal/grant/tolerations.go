package grant

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/patchers/internal/toleration"
	"github.com/farrier-io/farrier/schemas"
)

// AdmitTolerations edits a new pod. It removes from the end, so that no step moves the next one's target.
func (g Grant) AdmitTolerations(w catalog.Workload, pod *corev1.PodSpec) []Operation {
	var patch []Operation
	kept := slices.Clone(pod.Tolerations)
	for i, t := range slices.Backward(pod.Tolerations) {
		if g.Removes(w, t) {
			patch = append(patch, Operation{Op: "remove", Path: fmt.Sprintf("/spec/tolerations/%d", i)})
			kept = slices.Delete(kept, i, i+1)
		}
	}
	pod.Tolerations = kept
	return append(patch, g.AppendTolerations(w, pod)...)
}

// AppendTolerations is the part of AdmitTolerations that Kubernetes allows on a pod that exists.
func (g Grant) AppendTolerations(w catalog.Workload, pod *corev1.PodSpec) []Operation {
	added := g.adds(w, pod.Tolerations)
	pod.Tolerations = slices.Concat(pod.Tolerations, added)
	if len(added) > 0 && len(added) == len(pod.Tolerations) {
		return []Operation{{Op: "add", Path: "/spec/tolerations", Value: added}}
	}
	// One at a time, so that fields unknown to this program survive in the others.
	var patch []Operation
	for _, t := range added {
		patch = append(patch, Operation{Op: "add", Path: "/spec/tolerations/-", Value: t})
	}
	return patch
}

// Removes says whether a new pod loses the toleration. Rancher copies the taint
// of a cordoned control-plane node to pods that then return to it for ever. And
// Kubernetes' default for a failed node would hide an offered one, since only
// the first that matches a taint counts.
func (g Grant) Removes(w catalog.Workload, t corev1.Toleration) bool {
	if !w.Admissible() {
		return false
	}
	if t.Key == scheduling.Cordon.Key {
		return w.LongRunning() && !g.Profile.Drain.AllowCordonTolerations && scheduling.ToleratesCordon(t)
	}
	isDefault := t.Operator == corev1.TolerationOpExists && t.Effect == corev1.TaintEffectNoExecute && t.TolerationSeconds != nil
	return isDefault && slices.Contains(g.displacedDefaults(), t.Key) &&
		!slices.ContainsFunc(g.offered(), func(o corev1.Toleration) bool { return toleration.Same(o, t) })
}

// displacedDefaults lists the taints for which Kubernetes would have added no
// default toleration, had the offered ones been in the pod's template.
func (g Grant) displacedDefaults() []string {
	return slices.DeleteFunc([]string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable}, func(key string) bool {
		return !scheduling.Tolerates(g.offered(), corev1.Taint{Key: key, Effect: corev1.TaintEffectNoExecute})
	})
}

// adds lists the tolerations that a pod gains beside those that it keeps.
func (g Grant) adds(w catalog.Workload, kept []corev1.Toleration) []corev1.Toleration {
	if !w.Admissible() {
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
		if !slices.ContainsFunc(all, func(other corev1.Toleration) bool { return toleration.Same(t, other) }) {
			all = append(all, t)
		}
	}
	return all[len(own):]
}

// valid says whether the API server accepts the toleration. One that it does
// not would have it refuse the pod, whatever the webhook's failure policy.
func valid(core corev1.Toleration) bool {
	t := schemas.TolerationOf(core)
	return len(t.Conflicts(nil)) == 0 &&
		(t.Key == "" || len(validation.IsQualifiedName(t.Key)) == 0) &&
		len(validation.IsValidLabelValue(t.Value)) == 0 &&
		slices.Contains([]string{"", "Equal", "Exists"}, t.Operator) &&
		slices.Contains([]string{"", "NoSchedule", "PreferNoSchedule", "NoExecute"}, t.Effect)
}
