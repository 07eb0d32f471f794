package judge

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/patchers/internal/toleration"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

func (s *scene) whyPending(pod render.Pod, taints []corev1.Taint) finding.Obstacle {
	if len(taints) == 0 && s.Nodes.Planned {
		return finding.Because("its node selector or affinity fits no machine pool",
			finding.Do("correct it"), finding.Do("add the labels to a pool"))
	}
	if len(taints) == 0 {
		return finding.Because("its node selector or affinity fits no node",
			finding.Do("correct it"), finding.Do("label a node"))
	}
	names := make([]string, len(taints))
	for i, taint := range taints {
		names[i] = taint.ToString()
	}
	cause := "it does not tolerate " + finding.Sentence(names)
	if pod.Successor {
		cause = "once Fleet redeploys it, " + cause
	}
	if slices.ContainsFunc(taints, scheduling.Transient) {
		return finding.Because(cause, finding.Do("uncordon or repair a node"))
	}
	return finding.Because(cause, s.toleratingRemedies(pod, taints)...)
}

// toleratingRemedies say how the pod comes to tolerate the taints. With none, those are the control plane's.
func (s *scene) toleratingRemedies(pod render.Pod, taints []corev1.Taint) []finding.Remedy {
	if taints == nil {
		for _, node := range s.controlPlane {
			taints = append(taints, slices.DeleteFunc(slices.Clone(node.Spec.Taints), scheduling.Transient)...)
		}
	}
	w := pod.Workload
	route := s.Route(w, catalog.FieldTolerations)
	if !slices.ContainsFunc(s.Workloads, func(known catalog.Workload) bool { return known.Name == w.Name }) {
		return []finding.Remedy{finding.Do("give it the toleration yourself, since no route of Farrier's reaches it")}
	}
	// What admission gives may be another profile's, and lack the release's own.
	name, offered := s.Pin.Name, slices.Concat(s.own, toleration.Of(s.profile.Tolerations...).Core())
	if route == schemas.RouteAdmission && s.Admits(w) {
		offered = slices.Concat(s.admission.Released, toleration.Of(s.admission.Profile.Tolerations...).Core())
		if s.Admission.Profile != nil {
			name = s.Admission.Profile.Name
		}
	}
	if route == schemas.RouteCluster { // the release's own are not carried there
		offered = toleration.Of(s.profile.Tolerations...).Core()
	}
	var missing toleration.List
	for _, taint := range taints {
		if !scheduling.Tolerates(offered, taint) {
			missing = missing.Union(toleration.Of(schemas.TolerationOf(scheduling.TolerationFor(taint))))
		}
	}
	if len(missing) == 0 {
		return s.routeRemedies(pod, route)
	}
	add, chosen := finding.To(finding.AddToProfile, name), " --profile "+name
	further := s.blockedRoute(pod, route)
	if builtIn, _ := schemas.FindProfile(nil, schemas.Pin{Name: name}); builtIn != nil {
		add, chosen = finding.To(finding.WriteProfile), " with it as --profile"
		// Admission is to have the new profile, which has no name yet.
		if i := slices.Index(further, s.RunAdmission()); i >= 0 {
			further[i] = s.RunAdmissionWith(nil)
		}
	}
	repin := finding.To(finding.PatchWithProfile, s.runPatch(route).Detail, chosen)
	add.Paste, add.Then = yamldoc.Marshal(release.Object{"tolerations": missing.Typed()}), &repin
	if len(further) > 0 {
		repin.Then, further = &further[0], further[1:]
	}
	return append([]finding.Remedy{add}, further...)
}

// routeRemedies say what it takes for tolerations that the profile has to get to the pod.
func (s *scene) routeRemedies(pod render.Pod, route schemas.Route) []finding.Remedy {
	if remedies := s.blockedRoute(pod, route); remedies != nil {
		return remedies
	}
	if s.OutOfDate || route == schemas.RouteCluster {
		return []finding.Remedy{s.runPatch(route)}
	}
	return []finding.Remedy{finding.Do("make sure that no later post-renderer replaces its tolerations")}
}

func (s *scene) runPatch(route schemas.Route) finding.Remedy {
	if route == schemas.RouteCluster {
		return finding.To(finding.RunPatch, " --clusters")
	}
	return s.Release.RunPatch()
}

// blockedRoute has the remedies for a route that patch alone cannot open.
func (s *scene) blockedRoute(pod render.Pod, route schemas.Route) []finding.Remedy {
	w, routes := pod.Workload, s.Release.Routes
	feed, _ := w.Feed(catalog.FieldTolerations)
	_, isAgent := s.LocalAgent(w)
	switch {
	case route == schemas.RouteAdmission && s.Admits(w):
		return nil
	case isAgent && route == schemas.RouteAdmission:
		return append(s.admissionRemedies(), finding.To(finding.PatchLocalCluster))
	case route == schemas.RouteNone && w.Unreached != "":
		return []finding.Remedy{finding.Do("%s", w.Unreached)}
	case pod.Successor:
		setField := finding.Do("set %s on its Fleet Cluster", w.TakenOver.Field)
		return append([]finding.Remedy{setField}, s.admissionRemedies()...)
	case !s.Read(feed.Value):
		const remedy = "install the chart in %s, the only place where Rancher reads %s"
		return []finding.Remedy{finding.Do(remedy, s.Product.Namespace, feed.Key)}
	case route == schemas.RouteAdmission:
		return s.admissionRemedies()
	case route == schemas.RoutePostRender && routes.PostRender == release.ExternalPostRender:
		return append([]finding.Remedy{finding.To(finding.UsePostRenderer)}, s.admissionRemedies()...)
	case route == schemas.RoutePostRender && w.Hook && routes.Hooks == release.HooksUnpatched && !s.Admits(w):
		return append(s.admissionRemedies(), finding.Do("use a Flux that post-renders hooks"))
	}
	return nil
}

func (s *scene) admissionRemedies() []finding.Remedy {
	if s.Admission != nil {
		return []finding.Remedy{s.AdmissionRemedy()}
	}
	return []finding.Remedy{s.AdmissionRemedy(), finding.To(finding.DeclareAdmission)}
}

func (s *scene) optionalRemedies() []finding.Remedy {
	if s.Admission != nil && s.InTrustedNamespace() {
		return []finding.Remedy{finding.Do("make sure that the profile fits the nodes")}
	}
	return s.admissionRemedies()
}
