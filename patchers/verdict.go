package patchers

// Each workload gets a verdict: its pod schedules, stays Pending, or returns to a
// cordoned node.

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/grant"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// nodes are those to judge against, each with the given taints.
func (c *Check) nodes() ([]*corev1.Node, error) {
	var taints []corev1.Taint
	for _, stated := range c.Taints {
		taint, err := scheduling.ParseTaint(stated)
		if err != nil {
			return nil, err
		}
		taints = append(taints, taint)
	}
	given := c.Nodes
	if len(given) == 0 && len(taints) > 0 {
		given = []*corev1.Node{{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{corev1.LabelOSStable: "linux"}}}}
	}
	nodes := make([]*corev1.Node, len(given))
	for i, node := range given {
		nodes[i] = &corev1.Node{ObjectMeta: node.ObjectMeta, Spec: node.Spec}
		nodes[i].Spec.Taints = slices.Concat(node.Spec.Taints, taints)
	}
	// Every pod of Rancher and Fleet is a Linux one.
	nodes = slices.DeleteFunc(nodes, func(n *corev1.Node) bool { return n.Labels[corev1.LabelOSStable] == "windows" })
	if len(nodes) == 0 && len(given) > 0 {
		return nil, errors.New("every node given runs Windows, where neither Rancher nor Fleet does; give all of the cluster's nodes")
	}
	return nodes, nil
}

// judge holds what the verdicts on one release share.
type judge struct {
	*planner
	values values.Tree
	nodes  []*corev1.Node
	// controlPlane are the nodes whose taints Rancher copies.
	controlPlane []*corev1.Node
	admission    grant.Grant
	// doubtful lists the optional workloads that would stay Pending.
	doubtful []string
}

func (p *planner) giveVerdicts(tree values.Tree, objects []Object, nodes []*corev1.Node) {
	j := &judge{planner: p, values: tree, nodes: nodes, admission: grant.Grant{Profile: p.profile, Nodes: nodes}}
	if p.Check.Admission && !p.remote() {
		j.countOwnTolerations()
	}
	for _, s := range p.product.ControlPlaneSelectors {
		if len(j.controlPlane) == 0 && s.Versions.Admits(p.binary) {
			j.controlPlane = slices.DeleteFunc(slices.Clone(nodes), func(n *corev1.Node) bool { return !s.Selector.Matches(n.Labels) })
		}
	}
	for i := range p.workloads {
		p.report.Coverage[i].Verdict = schemas.VerdictAbsent
	}
	for _, object := range objects {
		if makesPods(object) {
			j.judgeRendered(object)
		}
	}
	for i, w := range p.workloads {
		if w.Origin == catalog.Runtime && !disabled(w, tree) && (w.Role != catalog.RoleUpgradeController || !j.upgradeControllerOff()) {
			p.report.Coverage[i].Verdict = j.verdict(w, w.Name, j.runtimePod(w))
		}
	}
	if len(j.doubtful) > 0 {
		p.find(atValues, schemas.CodeMayNotSchedule, "%s would stay Pending when used; %s", sentence(j.doubtful), j.admissionRemedy())
	}
}

// countOwnTolerations has the pod webhook read the release, as it does if it watches the namespace.
func (j *judge) countOwnTolerations() {
	own, _ := effective(j.product.Lists[0], j.values)
	j.admission.Released = asCore(own)
	namespace, profiled := j.release.Metadata.Namespace, union(nil, typedTolerations(j.profile.Tolerations))
	if namespace != "" && !schemas.HasVariable(namespace) && !slices.Contains(DefaultReleaseNamespaces(), namespace) && len(union(profiled, own)) > len(profiled) {
		j.find(schemas.Path{"metadata", "namespace"}, schemas.CodeMayNotSchedule,
			"pod admission reads the release's own tolerations only if %.63s is one of its release namespaces; add it there, or move them to the profile", namespace)
	}
}

func asCore(list []toleration) []corev1.Toleration {
	var core []corev1.Toleration
	for _, t := range list {
		if _, isMap := t.typed.(Object); isMap {
			core = append(core, t.Core())
		}
	}
	return core
}

// copiesTaints says whether Rancher gives the workload the control-plane nodes' taints.
func (j *judge) copiesTaints(w catalog.Workload) bool {
	if w.TaintCopy == catalog.CopyUnlessSet {
		set, _ := values.Get(j.values, values.Key(w.Value))
		return set == nil
	}
	return w.TaintCopy == catalog.CopyAlways
}

func (j *judge) runtimePod(w catalog.Workload) *corev1.PodSpec {
	pod := &corev1.PodSpec{Tolerations: asCore(j.fed(w, j.values))}
	if !j.copiesTaints(w) {
		return pod
	}
	for _, node := range j.controlPlane {
		for _, taint := range node.Spec.Taints { // Rancher filters none out
			pod.Tolerations = append(pod.Tolerations, scheduling.TolerationFor(taint))
		}
	}
	return pod
}

func (j *judge) judgeRendered(object Object) {
	pod, name := placement(object), text(object, "metadata", "name")
	if len(j.Check.Nodes) == 0 { // the stand-in nodes' labels are not known
		pod.NodeSelector, pod.Affinity = nil, nil
	}
	i := workloadOf(j.product, j.workloads, object)
	if i < 0 {
		w := catalog.Workload{Name: name, Origin: catalog.Chart, Traits: catalog.Traits{Kind: text(object, "kind"), Route: schemas.RouteNone}}
		j.report.Coverage = append(j.report.Coverage, schemas.Coverage{Workload: name, Route: w.Route, Detail: "not in the catalog", Verdict: j.verdict(w, name, pod)})
		return
	}
	w := j.workloads[i]
	w.Optional = false // it is rendered
	// Shards share a row, which shows the worst of them.
	if verdict := j.verdict(w, name, pod); j.report.Coverage[i].Verdict == schemas.VerdictAbsent || verdict == schemas.VerdictPending {
		j.report.Coverage[i].Verdict = verdict
	}
}

func (j *judge) admits(w catalog.Workload) bool {
	return j.Check.Admission && grant.Reaches(w) && j.admissionSees(w)
}

func (j *judge) verdict(w catalog.Workload, name string, pod *corev1.PodSpec) schemas.Verdict {
	if j.admits(w) {
		pod.Tolerations = j.admission.Apply(w, pod.Tolerations)
	}
	if fit := scheduling.Place(pod, j.nodes); !fit.Schedules {
		if w.Optional {
			j.doubtful = append(j.doubtful, name)
		} else {
			j.find(atValues, schemas.CodeUnschedulable, "%s would stay Pending: %s", name, j.whyPending(w, fit.Taints))
		}
		return schemas.VerdictPending
	}
	if why := j.whyItReturns(w, pod); why != "" {
		j.find(atValues, schemas.CodeReturnsToCordoned, "%s would return to a cordoned node and stall its drain: %s", name, why)
		return schemas.VerdictReturns
	}
	return schemas.VerdictSchedules
}

func (j *judge) whyPending(w catalog.Workload, taints []corev1.Taint) string {
	if len(taints) == 0 {
		return "its node selector or affinity fits no node; correct it, or label a node"
	}
	names := make([]string, len(taints))
	for i, taint := range taints {
		names[i] = taint.ToString()
	}
	return fmt.Sprintf("it does not tolerate %s%s; %s", sentence(names), j.doubt(), j.remedy(w, taints))
}

// doubt names what could not be read, and might tolerate a taint.
func (j *judge) doubt() string {
	if unread := j.unread(); unread != "" {
		return ", unless by " + unread + ", which could not be read"
	}
	if own, _ := values.Get(j.values, values.Key(j.product.Lists[0].Key)); schemas.HasVariable(fmt.Sprint(own)) {
		return ", unless by a ${...} variable that has no default"
	}
	return ""
}

func (j *judge) admissionRemedy() string {
	if j.Check.Admission && !j.admissionSeesChart() {
		return j.moveForAdmission()
	}
	return "run farrier serve --pod-admission, and give check --admission"
}

func (j *judge) remedy(w catalog.Workload, taints []corev1.Taint) string {
	hooksRendered, _ := j.postRendersHooks()
	route, admission := "run farrier patch -w", j.admissionRemedy()
	switch {
	case slices.ContainsFunc(taints, scheduling.Transient):
		return "uncordon or repair a node"
	case w.Route == schemas.RouteNone:
		return "no route of Farrier's reaches it, so give it the toleration with a post-renderer of your own"
	case j.admits(w) && w.Route == schemas.RouteAdmission:
		route = "the pod webhook will pass it on"
	case w.Route == schemas.RouteAdmission:
		route = admission
	case w.Route == schemas.RoutePostRender && w.Hook && !hooksRendered:
		route = "have Flux post-render hooks, or " + admission
	case !j.report.Changed:
		route = "make sure that no later post-renderer replaces its tolerations"
	}
	wanted := asCore(j.tolerations)
	if !slices.ContainsFunc(taints, func(t corev1.Taint) bool { return !scheduling.Tolerates(wanted, t) }) {
		return route
	}
	if w.Route != schemas.RouteAdmission {
		route = "run farrier patch -w"
	}
	return "add a toleration to the profile, then " + route
}

func (j *judge) whyItReturns(w catalog.Workload, pod *corev1.PodSpec) string {
	tolerates := scheduling.ToleratesCordon(pod.Tolerations...)
	// Rancher rebuilds the agent's list all the time, so it will see the next cordon.
	willCopy := w.Role == catalog.RoleFleetAgent && j.copiesTaints(w) && len(j.controlPlane) > 0 && !j.admits(w)
	switch {
	case !w.LongRunning() || !tolerates && !willCopy:
		return ""
	case w.Role == catalog.RoleUpgradeController:
		return "it tolerates every taint; set disableSystemUpgradeController in the profile, or apply farrier export drain-rule"
	case j.copiesTaints(w) && len(j.controlPlane) > 0:
		return "Rancher copies the taint of a cordoned control-plane node to it; run farrier serve --pod-admission, which takes that away"
	}
	return "it tolerates the cordon taint; name the key of your own taint in that toleration"
}

// upgradeControllerOff says whether the values keep it from the local cluster.
func (j *judge) upgradeControllerOff() bool {
	controller := j.product.UpgradeController
	env := map[string]string{featuresEnv: text(j.values, featuresKey)}
	entries, _ := j.values[envKey].([]any)
	for _, entry := range entries {
		env[envName(entry)] = envValue(entry)
	}
	if controller.SettingVersions.Admits(j.binary) {
		return env[controller.SettingEnv] == "false"
	}
	off, fault := j.product.SwitchedOff(env[featuresEnv], j.binary)
	return off && fault == ""
}
