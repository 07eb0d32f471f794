package patchers

// Which profile. The option wins and is pinned. Otherwise the pin decides, and
// one that does not match is an error, never a silent re-pin.

import (
	"slices"

	"github.com/farrier-io/farrier/schemas"
)

func (p *planner) chooseProfile() bool {
	profile := p.Profile
	stated, pinned := p.release.Metadata.Annotations[schemas.PinAnnotation]
	follows := false
	if profile == nil {
		pin := schemas.Pin{Name: schemas.DefaultProfile}
		if pinned {
			var err error
			if pin, err = schemas.ParsePin(stated); err != nil {
				p.find(atPin, schemas.CodePinMismatch, "the pin cannot be read: %v; write it again with farrier patch --profile", err)
				return false
			}
		}
		if profile, follows = p.lookUp(pin), pinned && pin.Digest == ""; profile == nil {
			p.report.Profile = pin
			return false
		}
	}
	p.profile, p.report.Profile = profile.Spec, profile.Pin()
	if p.pin = p.report.Profile; follows {
		p.pin.Digest = ""
	}
	if earlier, err := schemas.ParsePin(stated); err == nil && earlier.Name != profile.Name {
		p.find(atPin, schemas.CodeProfileChanged, "the release moves from profile %.80s to %s; to keep it where it was, leave its file out of this run", earlier.Name, profile.Name)
	}
	faults := profile.Validate()
	for _, fault := range faults {
		p.find(atPin, schemas.CodeSchemaInvalid, "in profile %s, %s", profile.Name, fault)
	}
	return len(faults) == 0
}

func (p *planner) lookUp(pin schemas.Pin) *schemas.PatchProfile {
	var named *schemas.PatchProfile
	for _, profile := range slices.Concat(p.Profiles, schemas.BuiltInProfiles()) {
		if profile.Name != pin.Name {
			continue
		}
		if pin.Digest == "" || pin.Digest == profile.Spec.Digest() {
			return profile
		}
		if named == nil {
			named = profile
		}
	}
	switch {
	case named != nil:
		p.find(atPin, schemas.CodePinMismatch, "profile %s is now %s, not what the pin says; review the change, then run farrier patch -w --profile %[1]s on this release",
			pin.Name, named.Spec.Digest())
	case p.Service:
		p.find(atPin, schemas.CodePinMismatch, "the pin names profile %s, and the cluster has no such PatchProfile; apply it", pin.Name)
	default:
		p.find(atPin, schemas.CodePinMismatch, "the pin names profile %s, which is not among the inputs; pass its file too, or --profiles DIR", pin.Name)
	}
	return nil
}
