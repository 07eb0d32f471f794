package rules

// One CATTLE_FEATURES. The chart sets it from the features value and again from
// extraEnv, and server-side apply refuses a container that has it twice. Rancher
// drops the whole string over one bad item, and starts all the same. So a repair
// switches on flags that were ignored, some of them for good, and needs consent.

import (
	"maps"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

var (
	atFeatures = schemas.Path{catalog.FeaturesKey}
	atEnv      = schemas.Path{catalog.EnvKey}
)

func features(in Input) Result {
	if in.Product.Features == nil || in.invalid(catalog.FeaturesKey, catalog.EnvKey) {
		return Result{}
	}
	stated := write.ReadFlags(in.Values.Typed)
	if found := env.Find(atEnv.List(in.Values.Typed), flags.Env); len(found) > 1 {
		return only(in.Values.Finding(schemas.CodeFeaturesInvalid, atEnv.Index(found[1]),
			"extraEnv sets %s twice, which fails the upgrade", flags.Env).Do("merge the entries"))
	}
	if env.HasReference(stated.Entry) {
		f := in.Values.Finding(schemas.CodeFeaturesInvalid, atEnv.Index(stated.Index),
			"%s comes from valueFrom, so its flags can be neither checked nor merged", flags.Env)
		return only(f.Do("write them as its value"))
	}
	wanted, findings := profileFlags(in)
	filled := write.ReadFlags(in.Values.Filled())
	alone := len(wanted) == 0 && (stated.Entry == nil || stated.Value == "")
	findings = append(findings, checkFlags(in, atFeatures, stated.Value, filled.Value, alone)...)
	statedEnv, filledEnv := env.Value(stated.Entry), env.Value(filled.Entry)
	findings = append(findings, checkFlags(in, flagsKey(stated), statedEnv, filledEnv, alone)...)
	findings = append(findings, repairs(in, stated)...)
	return Result{Edits: []write.Edit{wanted}, Findings: findings}
}

// flagsKey leads to the flags that count.
func flagsKey(stated write.StatedFlags) schemas.Path {
	if stated.Entry != nil {
		return atEnv.Index(stated.Index).Child("value")
	}
	return atFeatures
}

// WantedFlags are those that a profile sets. With none, they are those of the built-in default.
func WantedFlags(profile *schemas.PatchProfile) write.Flags {
	controllerOff := write.Flag{Name: catalog.Find(catalog.Rancher).UpgradeController.Flag}
	if profile == nil {
		return write.Flags{controllerOff}
	}
	var wanted write.Flags
	if profile.Spec.DisableSystemUpgradeController {
		wanted = append(wanted, controllerOff)
	}
	for _, name := range slices.Sorted(maps.Keys(profile.Spec.Features)) {
		wanted = append(wanted, write.Flag{Name: name, Enabled: profile.Spec.Features[name]})
	}
	return wanted
}

// profileFlags are the profile's flags that this version can take.
func profileFlags(in Input) (wanted write.Flags, findings []finding.Finding) {
	controller := in.Product.UpgradeController.Flag
	if in.Profile.Spec.DisableSystemUpgradeController && in.Profile.Spec.Features[controller] {
		f := finding.New(schemas.CodeFeaturesInvalid, in.InProfile("features", controller),
			"profile %s both disables system-upgrade-controller and sets %s to true", in.Pin.Name, controller)
		findings = append(findings, f.Do("keep one"))
	}
	for _, flag := range WantedFlags(in.Profile) {
		if flag.Name == controller && !in.Product.Accepts(controller, in.Binary) {
			findings = append(findings, finding.New(schemas.CodeFeatureUnavailable, in.Release.At(),
				"Rancher %s has no flag %s, so system-upgrade-controller stays", in.Running, controller).
				Do("upgrade Rancher").Fix(finding.To(finding.ApplyDrainRule)))
			continue
		}
		wanted = append(wanted, flag)
		if code, obstacle := checkName(in, flag.Name); code != "" {
			at := in.InProfile("features", flag.Name)
			at.Within = "profile " + in.Pin.Name
			f := obstacle.Finding(code, at, "")
			f.Flag = flag.Name
			findings = append(findings, f)
		}
	}
	return wanted, findings
}

func repairs(in Input, stated write.StatedFlags) []finding.Finding {
	untidy := func(text string) bool { return flags.Parse(text).String() != text }
	var f finding.Finding
	switch {
	case stated.Entry != nil && stated.Value != "":
		const problem = "features and extraEnv both set %s, so merging them in extraEnv " +
			"switches on the flags of features, and Helm may drop the variable for one upgrade"
		f = in.Values.Finding(schemas.CodeFeaturesRepaired, atFeatures, problem, flags.Env).Do("keep one of the two")
	case untidy(stated.Effective()):
		const problem = "the flags have a space or an empty item, so Rancher ignores them all, " +
			"and a repair switches them on, some for good"
		f = in.Values.Finding(schemas.CodeFeaturesRepaired, flagsKey(stated), problem).
			Do("correct the flags that you want and delete the rest")
	default:
		return nil
	}
	f.Consented = in.Earlier.RepairedBefore(stated)
	return []finding.Finding{f.Fix(in.allow(schemas.CodeFeaturesRepaired))}
}
