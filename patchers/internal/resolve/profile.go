package resolve

// The option wins and is pinned. Then comes the pin, and one that does not match
// is an error, never a silent re-pin. Then the only profile among the inputs,
// and last the built-in default.

import (
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/schemas"
)

// Choice is the profile that applies to a release.
type Choice struct {
	// Profile is nil if there is none that can be applied.
	Profile *schemas.PatchProfile
	// Pin is the one to write. It has no digest if the user's had none.
	Pin schemas.Pin
	// Implied says that nobody chose the profile.
	Implied bool
}

// ChooseProfile finds the release's profile.
func ChooseProfile(r *release.Release, site Site, o Options) (Choice, []finding.Finding) {
	mark := r.Marks.Pin
	pin, unreadable := schemas.ParsePin(mark.Text)
	var choice Choice
	var findings []finding.Finding
	switch {
	case o.Profile != nil:
		choice = Choice{Profile: o.Profile, Pin: o.Profile.Pin()}
		if unreadable == nil && pin.Name != o.Profile.Name {
			f := finding.New(schemas.CodeProfileChanged, mark.At,
				"the release moves from profile %.80s to %s", pin.Name, o.Profile.Name)
			findings = append(findings, f.Do("to keep it where it was, leave its file out of this run"))
		}
	case mark.Present && unreadable != nil:
		f := finding.New(schemas.CodePinMismatch, mark.At, "the pin cannot be read: %v", unreadable)
		return Choice{}, []finding.Finding{f.Do("correct it, or delete it")}
	case mark.Present:
		profile, matches := schemas.FindProfile(site.Profiles, pin)
		if !matches {
			return Choice{Pin: pin}, []finding.Finding{mismatch(mark.At, pin, profile)}
		}
		choice = Choice{Profile: profile, Pin: pin}
	case site.OnlyProfile != nil:
		choice = Choice{Profile: site.OnlyProfile, Pin: site.OnlyProfile.Pin()}
	default:
		profile, _ := schemas.FindProfile(site.Profiles, schemas.Pin{Name: schemas.DefaultProfile})
		choice = Choice{Profile: profile, Pin: profile.Pin(), Implied: true}
	}
	if origin := choice.Profile.Origin; origin.BuiltIn || origin.File != "" { // a file's is validated as it is read
		return choice, findings
	}
	faults := choice.Profile.Validate()
	for _, fault := range faults {
		f := finding.New(schemas.CodeSchemaInvalid, mark.At, "in profile %s, %s", choice.Pin.Name, fault)
		findings = append(findings, f)
	}
	if len(faults) > 0 {
		choice.Profile = nil
	}
	return choice, findings
}

func mismatch(at finding.Place, pin schemas.Pin, named *schemas.PatchProfile) finding.Finding {
	if named == nil {
		const problem = "the pin names profile %s, and no such PatchProfile is to be found"
		return finding.New(schemas.CodePinMismatch, at, problem, pin.Name).Fix(finding.To(finding.SupplyProfile))
	}
	const problem = "profile %s is now %s, not what the pin says"
	return finding.New(schemas.CodePinMismatch, at, problem, pin.Name, named.Spec.Digest()).
		Fix(finding.To(finding.Repin, pin.Name))
}

// EarlierProfile is the one that the release's pin names, if that is still to be had.
func EarlierProfile(r *release.Release, site Site, o Options) *schemas.PatchProfile {
	pin, _ := schemas.ParsePin(r.Marks.Pin.Text)
	if o.Profile != nil && o.Profile.Pin() == pin {
		return o.Profile
	}
	if profile, matches := schemas.FindProfile(site.Profiles, pin); matches {
		return profile
	}
	return nil
}
