package judge

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// verdict judges one pod.
func (s *scene) verdict(pod render.Pod) (schemas.Verdict, []finding.Finding) {
	if pod.Workload.Role == catalog.RoleUpgradeController {
		return s.upgradeController(pod)
	}
	spec := s.decode(pod.Object)
	spec.Tolerations = s.withCopies(pod.Workload, spec.Tolerations)
	final := s.admitted(pod, spec)
	fit := scheduling.Place(&final, s.Nodes.Linux)
	for _, doubt := range s.doubts(pod) {
		for _, vary := range doubt.variants {
			other := s.admitted(pod, vary(spec))
			if scheduling.Place(&other, s.Nodes.Linux).Schedules != fit.Schedules {
				return schemas.VerdictUnknown, s.about(pod, schemas.CodeUnchecked, "cannot be judged: ", doubt.Obstacle)
			}
		}
	}
	if !fit.Schedules {
		obstacle := s.whyPending(pod, fit.Taints)
		return schemas.VerdictPending, s.about(pod, schemas.CodeUnschedulable, "would stay Pending: ", obstacle)
	}
	if obstacle, crowded := s.tooManyReplicas(pod, final); crowded {
		return schemas.VerdictPending, s.about(pod, schemas.CodeUnschedulable, "would stay Pending: ", obstacle)
	}
	if doubt := s.unmodelled(pod, final); doubt != nil {
		return schemas.VerdictUnknown, s.about(pod, schemas.CodeUnchecked, "cannot be judged: ", *doubt)
	}
	if doubt := s.replicasDoubt(pod, final); doubt != nil {
		const lead = "may have more replicas than places: "
		return schemas.VerdictUnknown, s.about(pod, schemas.CodeUnchecked, lead, *doubt)
	}
	if scheduling.Place(&final, s.Nodes.Windows).Schedules {
		const lead = "could land on a Windows node, and never start: "
		obstacle := finding.Because("nothing keeps it to Linux",
			finding.Do("add kubernetes.io/os: linux to the profile's nodeSelector"),
			finding.Do("taint the Windows nodes"))
		return schemas.VerdictUnknown, s.about(pod, schemas.CodeWindowsNode, lead, obstacle)
	}
	if obstacle, returns := s.whyItReturns(pod, final); returns {
		return schemas.VerdictReturns, s.about(pod, schemas.CodeReturnsToCordoned, returnsToCordoned, obstacle)
	}
	return schemas.VerdictSchedules, nil
}

const returnsToCordoned = "would return to a cordoned node and stall its drain: "

func (s *scene) about(pod render.Pod, code schemas.Code, lead string, obstacle finding.Obstacle) []finding.Finding {
	if name := render.Name(pod.Object); name != pod.Workload.Name && pod.Workload.Suffix == nil {
		lead = "(as " + name + ") " + lead
	}
	f := obstacle.Finding(code, s.Release.At(), lead)
	f.Workload = pod.Workload.Name
	return []finding.Finding{f}
}

// admit is the spec as pod admission leaves it.
func (s *scene) admit(pod render.Pod, spec corev1.PodSpec) corev1.PodSpec {
	spec = *spec.DeepCopy()
	if s.Admits(pod.Workload) {
		placement.Admit(s.admission, pod.Workload, &spec)
	}
	return spec
}

// admitted is as much of that as can be held against the nodes.
func (s *scene) admitted(pod render.Pod, spec corev1.PodSpec) corev1.PodSpec {
	spec = s.admit(pod, spec)
	if s.Nodes.StandIn { // its labels are not known
		spec.NodeSelector, spec.Affinity = nil, nil
	}
	return spec
}

// withCopies is a workload's tolerations, once Rancher has added those that it keeps up to date.
func (s *scene) withCopies(w catalog.Workload, own []corev1.Toleration) []corev1.Toleration {
	switch w.TaintCopy {
	case catalog.CopyAlways:
		return append(own, s.copiedTaints(func(corev1.Taint) bool { return true })...)
	case catalog.CopyLasting:
		if copied := scheduling.ControlPlaneTolerations(s.Nodes.Linux); len(copied) > 0 {
			return append(copied, own[len(w.BuiltIn):]...)
		}
	}
	return own
}

// copiedTaints are the tolerations that Rancher makes of the control-plane nodes' taints.
func (s *scene) copiedTaints(counts func(corev1.Taint) bool) []corev1.Toleration {
	var copied []corev1.Toleration
	for _, node := range s.controlPlane {
		for _, taint := range node.Spec.Taints {
			if t := scheduling.TolerationFor(taint); counts(taint) && !slices.Contains(copied, t) {
				copied = append(copied, t)
			}
		}
	}
	return copied
}

// copiedOnce says whether Rancher gave the workload the taints of the day on which it installed it.
func (s *scene) copiedOnce(w catalog.Workload) bool {
	feed, _ := w.Feed(catalog.FieldTolerations)
	if w.TaintCopy != catalog.CopyOnce || len(s.controlPlane) == 0 {
		return false
	}
	list, _ := values.Get(s.Manifest.Passed(s.Target, s.Values.Filled()), values.Key(feed.Key))
	return list == nil
}

func (s *scene) whyItReturns(pod render.Pod, final corev1.PodSpec) (finding.Obstacle, bool) {
	w := pod.Workload
	switch {
	case !w.LongRunning():
		return finding.Obstacle{}, false
	// Rancher rebuilds such a list all the time, so it will see the next cordon.
	case w.TaintCopy == catalog.CopyAlways && len(s.controlPlane) > 0 && !s.Admits(w):
		const cause = "Rancher copies the taint of a cordoned control-plane node to it"
		return finding.Because(cause, s.admissionRemedies()...), true
	case scheduling.ToleratesCordon(final.Tolerations...):
		remedy := finding.Do("name the key of your own taint in that toleration")
		return finding.Because("it tolerates the cordon taint", remedy), true
	}
	return finding.Obstacle{}, false
}
