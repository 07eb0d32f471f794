package rules

// A profile that nobody chose never overrules the user. The built-in default
// switches the upgrade controller off, so it stops at any sign that it is wanted.

import (
	"github.com/farrier-io/farrier/patchers/internal/catalog"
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
	settingOn, _ := flags.Flag{Value: env.Values(schemas.Path{catalog.EnvKey}.List(filled))[controller.SettingEnv]}.Enabled()

	const overrules = "no profile is named, and the default one switches system-upgrade-controller off, but "
	var f finding.Finding
	switch {
	case flagOn:
		f = in.Values.Finding(schemas.CodeProfileNeeded, flagsKey(stated), overrules+"the release sets %s=true", controller.Flag)
	case settingOn:
		f = in.Values.Finding(schemas.CodeProfileNeeded, schemas.Path{catalog.EnvKey}, overrules+"the release sets %s to true", controller.SettingEnv)
	case len(in.Site.UpgradeUsers) > 0:
		f = finding.New(schemas.CodeProfileNeeded, in.Release.Marks.Pin.At, overrules+"%.200s needs it", in.Site.UpgradeUsers[0])
	default:
		return Result{}
	}
	return only(f.Fix(finding.To(finding.NameProfile)))
}

// switchesControllerOff says whether the profile wants that, and this version can do it.
func (in Input) switchesControllerOff() bool {
	controller := in.Product.UpgradeController
	return controller != nil && in.Profile.Spec.DisableSystemUpgradeController && in.Product.Accepts(controller.Flag, in.Binary)
}
