package manifests

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/schemas"
)

type locatedProfile struct {
	*schemas.PatchProfile
	path string
}

// ReadProfiles returns the profiles in the files, or a finding for each of
// their faults. A named file must hold at least one.
func ReadProfiles(files ...File) ([]*schemas.PatchProfile, []schemas.Finding, error) {
	r, err := load(Request{Files: slices.DeleteFunc(slices.Clone(files), func(f File) bool {
		return f.Found && !holdsAny(f.Data, schemas.ProfileKind)
	})})
	if err != nil {
		return nil, nil, err
	}
	var empty []error
	for _, f := range r.files {
		if !f.Found && !slices.ContainsFunc(f.objects, func(o *object) bool { return o.kind() == schemas.ProfileKind }) {
			empty = append(empty, fmt.Errorf("%s:1: holds no profile; start it with apiVersion: %s and kind: %s", f.Path, schemas.APIVersion, schemas.ProfileKind))
		}
	}
	return r.profilesNear(""), r.findings, errors.Join(empty...)
}

func (r *repository) addProfile(o *object) {
	profile, faults := schemas.DecodeProfile(o.value)
	found := make([]schemas.Finding, len(faults))
	for i, fault := range faults {
		found[i] = o.finding(fault.Path, schemas.CodeSchemaInvalid.Finding("%s", fault))
	}
	slices.SortStableFunc(found, func(a, b schemas.Finding) int { return cmp.Compare(a.Line, b.Line) })
	if r.findings = append(r.findings, found...); len(faults) == 0 {
		r.profiles = append(r.profiles, locatedProfile{profile, o.file.Path})
	}
}

// profilesNear lists the files' profiles, nearest first, and then the request's.
func (r *repository) profilesNear(path string) []*schemas.PatchProfile {
	near := slices.Clone(r.profiles)
	slices.SortStableFunc(near, func(a, b locatedProfile) int { return cmp.Compare(closeness(path, b.path), closeness(path, a.path)) })
	profiles := make([]*schemas.PatchProfile, len(near), len(near)+len(r.Profiles))
	for i, profile := range near {
		profiles[i] = profile.PatchProfile
	}
	return append(profiles, r.Profiles...)
}

func findProfile(profiles []*schemas.PatchProfile, name string) *schemas.PatchProfile {
	for _, profile := range slices.Concat(profiles, schemas.BuiltInProfiles()) {
		if profile.Name == name || strings.HasPrefix(name, profile.Name+"@") && profile.Pin().String() == name {
			return profile
		}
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
	return nil, fmt.Errorf("unknown profile %.200q; use one of %s, or supply its document", name, strings.Join(slices.Compact(names), ", "))
}

func (r *repository) knowsProfile() error {
	if r.ProfileName == "" {
		return nil
	}
	_, err := FindProfile(r.profilesNear(""), r.ProfileName)
	return err
}
