package manifests

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

// profiles are those among the inputs.
type profiles struct {
	valid []*schemas.PatchProfile
	// files has the absolute path of each.
	files  []string
	faults []finding.Finding
	// only is set if there is one profile, in however many copies.
	only *schemas.PatchProfile
}

// ReadProfiles returns the profiles in the files, or a finding for each of
// their faults. A named file must hold at least one.
func ReadProfiles(files ...File) ([]*schemas.PatchProfile, []schemas.Finding, error) {
	unrelated := func(f File) bool { return f.Found && !inputs.Holds(f.Data, schemas.ProfileKind) }
	files = slices.DeleteFunc(slices.Clone(files), unrelated)
	r, set := &run{}, inputs.New(files, Disk{}, limit.NewTally(limit.Command))
	if err := r.load(set); err != nil {
		return nil, nil, err
	}
	isProfile := func(o *inputs.Object) bool { return o.Kind() == schemas.ProfileKind }
	var empty []error
	for _, f := range set.Files {
		if !f.Found && !slices.ContainsFunc(f.Objects(), isProfile) {
			const remedy = "start it with apiVersion: " + schemas.APIVersion + " and kind: " + schemas.ProfileKind
			empty = append(empty, fmt.Errorf("%s:1: holds no profile; %s", f.Path, remedy))
		}
	}
	return r.profiles.valid, r.Reporter().Report(append(r.findings, r.profiles.faults...)...), errors.Join(empty...)
}

func readProfiles(set *inputs.Set) (p profiles) {
	for _, file := range set.OfKind(schemas.ProfileKind) {
		for _, o := range file.Objects() {
			if o.Kind() == schemas.ProfileKind && set.Err() == nil {
				set.Count(limit.Profiles, 1)
				p.add(o)
			}
		}
	}
	differs := func(other *schemas.PatchProfile) bool { return other.Pin() != p.valid[0].Pin() }
	if len(p.valid) > 0 && !slices.ContainsFunc(p.valid, differs) {
		p.only = p.valid[0]
	}
	return p
}

func (p *profiles) add(o *inputs.Object) {
	profile, faults := schemas.DecodeProfile(o.Value)
	found := make([]finding.Finding, len(faults))
	for i, fault := range faults {
		found[i] = finding.Invalid(finding.Place{File: o.File.Path, Line: o.Line(fault.Path), Path: fault.Path}, fault)
	}
	slices.SortStableFunc(found, func(a, b finding.Finding) int { return cmp.Compare(a.At.Line, b.At.Line) })
	p.faults = append(p.faults, found...)
	if len(faults) == 0 {
		profile.Origin = profileOrigin(o, profile.Spec)
		p.valid, p.files = append(p.valid, profile), append(p.files, o.File.Abs)
	}
}

// profileOrigin notes the lines at which a rule may find a fault.
func profileOrigin(o *inputs.Object, spec schemas.ProfileSpec) schemas.Origin {
	// Finding a key takes a pass over its map. No Rancher has nearly this many flags.
	const mostFlags = 200
	atSpec := schemas.Path{"spec"}
	paths := []schemas.Path{atSpec}
	for key := range o.Map(atSpec...) {
		paths = append(paths, atSpec.Child(key))
	}
	for i := range spec.Tolerations {
		paths = append(paths, atSpec.Child("tolerations").Index(i))
	}
	if len(spec.Features) <= mostFlags {
		for name := range spec.Features {
			paths = append(paths, atSpec.Child("features", name))
		}
	}
	lines := make(map[string]int, len(paths))
	for _, path := range paths {
		lines[path.String()] = o.Line(path)
	}
	return schemas.Origin{File: o.File.Path, Lines: lines}
}

// near lists the profiles, those closest to any of the files first, and then the further ones.
func (p profiles) near(further []*schemas.PatchProfile, files ...string) []*schemas.PatchProfile {
	if len(p.valid) == 0 {
		return slices.Clip(further)
	}
	byCloseness := map[int][]*schemas.PatchProfile{}
	for i, profile := range p.valid {
		closeness := 0
		for _, file := range files {
			closeness = max(closeness, inputs.Closeness(file, p.files[i]))
		}
		byCloseness[-closeness] = append(byCloseness[-closeness], profile)
	}
	var near []*schemas.PatchProfile
	for _, closeness := range slices.Sorted(maps.Keys(byCloseness)) {
		near = append(near, byCloseness[closeness]...)
	}
	return append(near, further...)
}

// findProfile takes NAME or NAME@DIGEST. It is nil if none matches.
func findProfile(profiles []*schemas.PatchProfile, name string) *schemas.PatchProfile {
	pin, err := schemas.ParsePin(name)
	if profile, matches := schemas.FindProfile(profiles, pin); matches && err == nil {
		return profile
	}
	return nil
}

// FindProfile looks NAME or NAME@DIGEST up among the profiles, then the built-in
// ones. Its error lists the choices.
func FindProfile(profiles []*schemas.PatchProfile, name string) (*schemas.PatchProfile, error) {
	if profile := findProfile(profiles, name); profile != nil {
		return profile, nil
	}
	var names []string
	for _, profile := range slices.Concat(profiles, schemas.BuiltInProfiles()) {
		names = append(names, profile.Name)
	}
	slices.Sort(names)
	known := strings.Join(slices.Compact(names), ", ")
	return nil, fmt.Errorf("unknown profile %.200q; use one of %s, or supply its document", name, known)
}
