package rules

// A profile that nobody chose never overrules the user. The built-in default
// switches the upgrade controller off, so it stops at any sign that it is wanted.

import (
	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

func impliedProfile(in Input) Result {
	if !in.Implied || !in.switchesControllerOff() {
		return Result{}
	}
	controller, filled := in.Product.UpgradeController, in.Values.Filled()
	stated := write.ReadFlags(filled)
	flag, _ := stated.Merged().Find(controller.Flag)
	flagOn, _ := flag.Enabled()
	environment := env.Values(atEnv.List(filled))
	settingOn, _ := flags.Flag{Value: environment[controller.SettingEnv]}.Enabled()

	const overrules = "no profile is named, and the default one switches system-upgrade-controller off, but "
	var f finding.Finding
	switch {
	case flagOn:
		const problem = overrules + "the release sets %s=true"
		f = in.Values.Finding(schemas.CodeProfileNeeded, flagsKey(stated), problem, controller.Flag)
	case settingOn:
		const problem = overrules + "the release sets %s to true"
		f = in.Values.Finding(schemas.CodeProfileNeeded, atEnv, problem, controller.SettingEnv)
	case len(in.Site.UpgradeUsers) > 0:
		const problem = overrules + "%.200s needs it"
		f = finding.New(schemas.CodeProfileNeeded, in.Release.Marks.Pin.At, problem, in.Site.UpgradeUsers[0])
	default:
		return Result{}
	}
	return only(f.Fix(finding.To(finding.NameProfile)))
}

// switchesControllerOff says whether the profile wants that, and this version can do it.
func (in Input) switchesControllerOff() bool {
	controller := in.Product.UpgradeController
	wanted := controller != nil && in.Profile.Spec.DisableSystemUpgradeController
	return wanted && in.Product.Accepts(controller.Flag, in.Binary)
}
