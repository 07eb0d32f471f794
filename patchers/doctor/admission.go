package doctor

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/grant"
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// farrierState is what the cluster shows of Farrier's own pod admission.
type farrierState struct {
	profiles map[string]*schemas.PatchProfile
	// service is the pod or workload that runs it, with the profile of that name.
	service        *object
	serviceProfile string
	// exported is the pin on exported admission policies.
	exported schemas.Pin
}

func (c *Cluster) addProfile(h *header, parsed map[string]any) error {
	profile := &schemas.PatchProfile{}
	profile.Name = h.Name
	put(&c.farrier.profiles, h.Name, profile)
	return decode(parsed, schemas.Path{"spec"}, &profile.Spec)
}

func (c *Cluster) addPolicyBinding(_ *header, parsed map[string]any) error {
	c.farrier.exported = cmp.Or(c.farrier.exported, readPin(parsed))
	return nil
}

// noteProgram prefers a Deployment's template to its pods.
func (s *farrierState) noteProgram(o *object, container any) {
	var args []string
	for _, arg := range slices.Concat(items(container, "command"), items(container, "args")) {
		args = append(args, strings.SplitN(text(arg), "=", 2)...)
	}
	i := slices.Index(args, "--pod-admission")
	if o.idle || i < 0 || i+1 < len(args) && args[i+1] == "false" || s.service != nil && o.kind != "Deployment" {
		return
	}
	s.service, s.serviceProfile = o, schemas.DefaultProfile
	if i := slices.Index(args, "--pod-profile"); i >= 0 && i+1 < len(args) {
		s.serviceProfile = args[i+1]
	}
}

// profile looks in the cluster, and among the built-in ones.
func (s *farrierState) profile(pin schemas.Pin) (profile *schemas.PatchProfile, matches bool) {
	return schemas.FindProfile(slices.Collect(maps.Values(s.profiles)), pin)
}

// readPin returns the zero Pin for an object that has none, or one that does not parse.
func readPin(parsed map[string]any) schemas.Pin {
	pin, _ := schemas.ParsePin(text(parsed, "metadata", "annotations", schemas.PinAnnotation))
	return pin
}

// admission is what Farrier does to the cluster's new pods.
type admission struct {
	runs bool
	// known says that grant has the very profile. It never has the releases' tolerations.
	known bool
	// profile names the one in grant, if it has any.
	profile string
	grant   grant.Grant
}

// serves says whether there is a service, and nothing to show that all its pods are down.
func (e *examination) serves() bool {
	if e.farrier.service == nil {
		return false
	}
	top := e.top(e.farrier.service)
	up := func(pod *object) bool { return !pod.unready }
	return slices.ContainsFunc(e.workloads, func(w *workload) bool {
		return w.ref == top && (len(w.pods) == 0 || slices.ContainsFunc(w.pods, up))
	})
}

func (e *examination) findAdmission() admission {
	state, serves := &e.farrier, e.serves()
	a := admission{
		runs:  serves || state.exported.Name != "",
		grant: grant.Grant{Nodes: e.now.all, PriorityClasses: slices.Collect(maps.Values(e.priorityClasses))},
	}
	if serves {
		// The service carries on with no profile if the one that it names is missing.
		a.known = e.hasRead(schemas.Group, "patchprofiles")
		if profile, found := state.profile(schemas.Pin{Name: state.serviceProfile}); found {
			a.profile, a.grant.Profile = profile.Name, profile.Spec
		}
		return a
	}
	if profile, matches := state.profile(state.exported); matches {
		a.known, a.profile, a.grant.Profile = true, profile.Name, profile.Spec
	}
	return a
}

func (e *examination) missesProfile(string) bool {
	return e.admission.runs && !e.admission.known
}

// edits says whether the workload's next pod goes through admission. A Job that
// is edited in place of its pods has been through it already.
func (a admission) edits(w *workload) bool {
	return a.runs && w.admissible()
}

// admissible says whether pod admission would edit the workload's pods, if it ran.
func (w *workload) admissible() bool {
	return w.known != nil && w.known.Admissible() && !w.known.Match.AsJob
}

// admit returns the pod as admission would leave it.
func (a admission) admit(w *workload, spec *corev1.PodSpec) *corev1.PodSpec {
	if a.edits(w) {
		spec = spec.DeepCopy()
		placement.Admit(a.grant, *w.known, spec)
	}
	return spec
}

// mayAdmit says whether admission may give a toleration that doctor cannot see: from
// a profile that was not read, or from the values of a release whose own pods have it.
func (e *examination) mayAdmit(w *workload, taints []corev1.Taint) bool {
	if !e.admission.edits(w) || len(taints) == 0 {
		return false
	}
	return !e.admission.known || slices.ContainsFunc(e.workloads, func(other *workload) bool {
		return other.known != nil && other.known.Origin == catalog.Chart && other.template != nil &&
			!slices.ContainsFunc(taints, func(t corev1.Taint) bool {
				return !scheduling.Tolerates(other.template.spec.Tolerations, t)
			})
	})
}
