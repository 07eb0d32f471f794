package judge

// What is not known matters only where it could change a verdict. So each doubt
// comes with the ways in which the pod might differ, and all of them are judged.

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/patchers/internal/toleration"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/variables"
)

// variant is a way in which a pod might differ.
type variant func(corev1.PodSpec) corev1.PodSpec

type doubt struct {
	finding.Obstacle
	variants []variant
}

func tolerating(tolerations ...corev1.Toleration) variant {
	return func(spec corev1.PodSpec) corev1.PodSpec {
		spec.Tolerations = tolerations
		return spec
	}
}

func alsoTolerating(more []corev1.Toleration) variant {
	return func(spec corev1.PodSpec) corev1.PodSpec {
		spec.Tolerations = slices.Concat(spec.Tolerations, more)
		return spec
	}
}

func selecting(selector map[string]string) variant {
	return func(spec corev1.PodSpec) corev1.PodSpec {
		spec.NodeSelector, spec.Affinity = selector, nil
		return spec
	}
}

var (
	everyTaint = tolerating(corev1.Toleration{Operator: corev1.TolerationOpExists})
	noNode     = selecting(map[string]string{corev1.LabelOSStable: "none"})
	anyNodes   = []variant{selecting(nil), noNode}
)

// decode is the part of an object's pod that decides where it may run, less what is not known.
func (s *scene) decode(object release.Object) corev1.PodSpec {
	spec := maps.Clone(render.PodSpec(object))
	maps.DeleteFunc(spec, func(field string, value any) bool {
		return field != string(catalog.FieldTolerations) && variables.AnyUnknown(value)
	})
	return render.Placement(spec)
}

func (s *scene) doubts(pod render.Pod) []doubt {
	return slices.Concat(
		s.unreadValues(pod), unknownVariables(pod), s.untriedPatches(pod), s.unknownFlux(pod),
		s.taintCopies(pod), s.unknownNamespaces(pod), s.unknownLabels(pod),
	)
}

func (s *scene) unreadValues(pod render.Pod) []doubt {
	var doubts []doubt
	for _, feed := range pod.Workload.FedBy {
		obstacle := s.Values.Doubt(values.Key(feed.Key))
		switch {
		case obstacle == nil || !s.Read(feed.Value):
		case feed.Field == catalog.FieldTolerations:
			builtIn := toleration.Of(pod.Workload.BuiltIn...).Core()
			doubts = append(doubts, doubt{*obstacle, []variant{everyTaint, tolerating(builtIn...)}})
		case feed.Field == catalog.FieldNodeSelector, feed.Field == catalog.FieldAffinity:
			doubts = append(doubts, doubt{*obstacle, anyNodes})
		}
	}
	return doubts
}

func unknownVariables(pod render.Pod) []doubt {
	spec := render.PodSpec(pod.Object)
	var doubts []doubt
	if variables.AnyUnknown(spec[string(catalog.FieldTolerations)]) {
		doubts = append(doubts, doubt{release.UnknownVariable("a toleration"), []variant{everyTaint}})
	}
	if variables.AnyUnknown([]any{spec[string(catalog.FieldNodeSelector)], spec[string(catalog.FieldAffinity)]}) {
		doubts = append(doubts, doubt{release.UnknownVariable("its choice of nodes"), anyNodes})
	}
	return doubts
}

// untriedPatches also follows a patch to the pods that take their fields from its object.
func (s *scene) untriedPatches(pod render.Pod) []doubt {
	var doubts []doubt
	for _, untried := range s.Manifest.Untried {
		reaches := pod.Workload.Origin == catalog.Chart && untried.Object == render.Name(pod.Object) ||
			slices.ContainsFunc(pod.Workload.FedBy, func(f catalog.Feed) bool {
				return f.Through == untried.Object || f.ConfigKey != "" && untried.Object == catalog.RancherConfig
			})
		if untried.Placement && reaches {
			variants := append([]variant{everyTaint, tolerating()}, anyNodes...)
			doubts = append(doubts, doubt{untriedPatch(untried), variants})
		}
	}
	return doubts
}

func untriedPatch(untried render.Untried) finding.Obstacle {
	cause := fmt.Sprintf("the patch at %s cannot be tried without the chart", untried.Patch.At.Path)
	return finding.Because(cause, finding.To(finding.GiveChart))
}

func (s *scene) unknownFlux(pod render.Pod) []doubt {
	sameName := func(o release.Object) bool { return render.Name(o) == render.Name(pod.Object) }
	i := slices.IndexFunc(s.Manifest.Unpatched, sameName)
	if i < 0 || pod.Workload.Origin != catalog.Chart {
		return nil
	}
	unpatched := func(corev1.PodSpec) corev1.PodSpec { return s.decode(s.Manifest.Unpatched[i]) }
	remedies := append([]finding.Remedy{finding.To(finding.GiveFluxVersion)}, s.admissionRemedies()...)
	obstacle := finding.Because("it is a hook, which only some Flux versions post-render", remedies...)
	return []doubt{{obstacle, []variant{unpatched}}}
}

// unknownNamespaces is for pod admission that is only said to run, and may read more than its default namespaces.
func (s *scene) unknownNamespaces(pod render.Pod) []doubt {
	if !s.Admits(pod.Workload) || s.Site.Admission != nil || !s.Release.Routes.Observed || s.admissionReadsRelease() {
		return nil
	}
	const cause = "pod admission gives it the release's own tolerations only if %.63s is one of its release namespaces"
	obstacle := finding.Because(fmt.Sprintf(cause, s.Release.Namespace),
		finding.Do("move them to the profile"), finding.Do("add Farrier's own release to the inputs"))
	return []doubt{{obstacle, []variant{alsoTolerating(s.own)}}}
}

func (s *scene) taintCopies(pod render.Pod) []doubt {
	w := pod.Workload
	switch {
	case s.copiedOnce(w):
		// A taint that was given beside the nodes is one that they do not have yet.
		lasting := func(t corev1.Taint) bool { return !slices.Contains(s.Nodes.Added, t) && !scheduling.Transient(t) }
		copied := s.copiedTaints(lasting)
		cause := "it has only those taints of the control plane that were there when Rancher installed it"
		obstacle := finding.Because(cause, s.toleratingRemedies(pod, s.workersTaints(pod))...)
		return []doubt{{obstacle, []variant{alsoTolerating(copied)}}}
	case w.Role == catalog.RoleHelmOperation && s.meansControllerOff() &&
		s.Product.UpgradeController.UninstallVersions.Admits(s.Binary):
		cause := "the one that uninstalls system-upgrade-controller gets none of the control plane's taints"
		obstacle := finding.Because(cause, s.toleratingRemedies(pod, nil)...)
		builtIn := toleration.Of(w.BuiltIn...).Core()
		return []doubt{{obstacle, []variant{tolerating(builtIn...)}}}
	}
	return nil
}
