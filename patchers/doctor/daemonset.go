package doctor

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// daemonTolerated are the taints that Kubernetes has every DaemonSet tolerate.
var daemonTolerated = []corev1.Taint{
	{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoExecute},
	{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute},
	{Key: corev1.TaintNodeDiskPressure, Effect: corev1.TaintEffectNoSchedule},
	{Key: corev1.TaintNodeMemoryPressure, Effect: corev1.TaintEffectNoSchedule},
	{Key: corev1.TaintNodePIDPressure, Effect: corev1.TaintEffectNoSchedule},
	scheduling.Cordon,
}

// daemonSpec is the pod by which a DaemonSet chooses its nodes. That happens
// before admission, so the template counts.
func (w *workload) daemonSpec() *corev1.PodSpec {
	if w.template == nil {
		// Each pod's affinity names its own node.
		return &corev1.PodSpec{NodeSelector: w.pods[0].spec.NodeSelector, Tolerations: w.pods[0].spec.Tolerations}
	}
	spec := w.template.spec
	spec.Tolerations = slices.Clone(spec.Tolerations)
	for _, taint := range daemonTolerated {
		spec.Tolerations = append(spec.Tolerations, scheduling.TolerationFor(taint))
	}
	if spec.HostNetwork {
		noNetwork := corev1.Taint{Key: corev1.TaintNodeNetworkUnavailable, Effect: corev1.TaintEffectNoSchedule}
		spec.Tolerations = append(spec.Tolerations, scheduling.TolerationFor(noNetwork))
	}
	return &spec
}

// strandedDaemon skips one that selects no node, such as a Windows agent
// in a cluster of Linux nodes.
func (w *workload) strandedDaemon(nodes nodeSet) (schemas.Finding, bool) {
	spec := w.daemonSpec()
	fit := nodes.index.Place(spec)
	if len(fit.Taints) == 0 {
		return schemas.Finding{}, false
	}
	return w.finding(schemas.CodeStranded,
		"no node takes a new pod of %s: %s. %s", w, obstacle(spec, fit), w.remedy(fit.Taints)), true
}

// daemon finds a DaemonSet that would lose any of its nodes.
func (f forecast) daemon(w *workload) (schemas.Finding, bool) {
	spec := w.daemonSpec()
	var lost []string
	var worst scheduling.Fit
	for _, node := range f.now.index.Selected(spec) {
		fit := scheduling.Place(spec, []*corev1.Node{f.after.byName[node.Name]})
		if f.tainted[node.Name] && !fit.Schedules && scheduling.Place(spec, []*corev1.Node{node}).Schedules {
			lost, worst = append(lost, node.Name), fit
		}
	}
	if len(lost) == 0 {
		return schemas.Finding{}, false
	}
	fate := "Its pods there would stay until they are next replaced."
	if f.evicts(w) {
		fate = "Its pods there would be evicted."
	}
	return w.finding(schemas.CodeStranded,
		"%s would stop scheduling on %s: %s. %s %s",
		w, some(lost), obstacle(spec, worst), fate, w.remedy(worst.Taints)), true
}
