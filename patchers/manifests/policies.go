package manifests

// Exported admission policies count as pod admission only while they are just what
// this Farrier would export, and are applied to the release's own cluster.

import (
	"path"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/pods"
	"github.com/farrier-io/farrier/schemas"
)

// exportID tells exports apart. A build holds one, and a folder of loose files may hold several.
type exportID struct {
	build, folder, pin string
}

func exportOf(o *build.Object) exportID {
	if o.Build != nil {
		return exportID{build: o.BuildName()}
	}
	return exportID{folder: path.Dir(fileOf(o).Abs), pin: o.Text(atPin...)}
}

// export is the policies and bindings of one run of farrier export admission-policy.
type export struct {
	id      exportID
	objects []*build.Object
	// profile is nil if there is a fault.
	profile *schemas.PatchProfile
	fault   finding.Finding
}

// isExported wants the name too, since a kustomization may put a pin on all that it builds.
func isExported(m inputs.Manifest) bool {
	return m.Text(atPin...) != "" && strings.Contains(m.Name(), pods.NamePrefix)
}

func (r *run) findExports() (exports []*export) {
	byID := map[exportID]*export{}
	for _, kind := range []string{pods.PolicyKind, pods.BindingKind} {
		for _, o := range r.repo.Find(kind, schemas.PinAnnotation) {
			if !isExported(o.Manifest) {
				continue
			}
			id := exportOf(o)
			if byID[id] == nil {
				byID[id] = &export{id: id}
				exports = append(exports, byID[id])
			}
			byID[id].objects = append(byID[id].objects, o)
		}
	}
	for _, e := range exports {
		e.profile, e.fault = r.verify(e.objects)
	}
	return exports
}

func (r *run) verify(objects []*build.Object) (*schemas.PatchProfile, finding.Finding) {
	first := objects[0]
	place := first.Locate(atPin)
	at := finding.Place{File: place.File.Path, Line: place.Line}
	profiles := r.profilesFor(first)
	if r.Profile != nil {
		profiles = slices.Insert(profiles, 0, r.Profile)
	}
	pin, _ := schemas.ParsePin(first.Text(atPin...))
	profile, matches := schemas.FindProfile(profiles, pin)
	if profile == nil {
		return nil, finding.New(schemas.CodePinMismatch, at,
			"the admission policies are of profile %.80s, and no such PatchProfile is to be found", pin.Name).
			Fix(finding.To(finding.SupplyProfile))
	}
	drift := "the profile has changed"
	if matches {
		var filled []patchers.Object
		for _, o := range objects {
			filled = append(filled, o.Filled().Value)
		}
		drift = pods.Drift(filled, profile, r.kubeVersionFor(first))
	}
	if drift == "" {
		return profile, finding.Finding{}
	}
	return nil, finding.New(schemas.CodeOutOfDate, at,
		"the admission policies are not those of profile %s, and do not count: %.200s", profile.Name, drift).
		Do("replace them with what farrier export admission-policy%s prints",
			finding.ExportFlags(profile, r.kubeVersionFor(first)))
}

// kubeVersionFor is empty for a policy in a Fleet bundle, since the version given is not its clusters'.
func (r *run) kubeVersionFor(policy *build.Object) string {
	if r.Check == nil || r.bundleOf(fileOf(policy)) != "" {
		return ""
	}
	return r.Check.KubeVersion
}

// checkPolicies reports the exports that are out of date, wherever they are sent.
func checkPolicies(r *run) error {
	if r.Check == nil {
		return nil
	}
	for _, e := range r.exports() {
		if e.profile == nil {
			r.findings = append(r.findings, e.fault)
		}
	}
	return nil
}

// exportedAdmission is nil unless the object's cluster gets one export, and that is up to date.
func (r *run) exportedAdmission(o *build.Object) *patchers.Admission {
	var profile *schemas.PatchProfile
	for _, policy := range r.appliedWith(o, pods.PolicyKind, schemas.PinAnnotation, isExported) {
		i := slices.IndexFunc(r.exports(), func(e *export) bool { return e.id == exportOf(policy) })
		if i < 0 {
			return nil
		}
		found := r.exports()[i].profile
		if found == nil || profile != nil && profile.Pin() != found.Pin() {
			return nil
		}
		profile = found
	}
	if profile == nil {
		return nil
	}
	return &patchers.Admission{Profile: profile}
}
