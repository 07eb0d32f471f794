package rules

// The upgrade controller's flag does nothing on the local cluster once Rancher has
// version management: that Setting must be off as well.

import (
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

func versionManagement(in Input) Result {
	controller := in.Product.UpgradeController
	if !in.switchesControllerOff() || in.invalid(catalog.EnvKey) || !controller.SettingVersions.Admits(in.Binary) {
		return Result{}
	}
	name := controller.SettingEnv
	switchOff := Result{Edits: []write.Edit{write.SwitchOff{Name: name}}}
	entries := atEnv.List(in.Values.Typed)
	found := env.Find(entries, name)
	if len(found) == 0 {
		return switchOff
	}
	at, entry := atEnv.Index(found[len(found)-1]), entries[found[0]]
	filled := at.Child("value").Text(in.Values.Filled())
	switch {
	case len(found) > 1:
		f := in.Values.Finding(schemas.CodeSchemaInvalid, at, "extraEnv sets %s twice, which fails the upgrade", name)
		return only(f.Do("keep one entry"))
	case env.HasReference(entry):
		const problem = "%s comes from valueFrom, so it cannot be switched off"
		return only(in.Values.Finding(schemas.CodeFeaturesInvalid, at, problem, name).Do(`write value: "false"`))
	case variables.Unknown(filled):
		const problem = "%s is a ${...} variable, which is left as typed"
		return only(in.Values.Finding(schemas.CodeVariableUnchecked, at, problem, name).
			Do("make sure that it is false, or system-upgrade-controller stays"))
	case filled == "false":
		return Result{}
	}
	return switchOff
}

// upgradeController says what is lost with it, and warns on the run that first switches it off.
func upgradeController(in Input, _ Planned) []finding.Finding {
	if !in.switchesControllerOff() {
		return nil
	}
	const lost = "Rancher cannot upgrade Kubernetes on the local or imported RKE2 and K3s clusters"
	uninstalls := in.Product.UpgradeController.UninstallVersions.Admits(in.Binary)
	f := finding.New(schemas.CodeUpgradeControllerOff, in.Release.At(), "with system-upgrade-controller off, %s", lost).
		Do("upgrade them with Cluster API")
	f.Answered = !in.Implied
	if firstSwitch(in) {
		effect := "Rancher stops installing it"
		if uninstalls {
			effect = "Rancher uninstalls it from those clusters, a release of your own by that name too, " +
				"and Plans there stop running"
		}
		const problem = "this switches system-upgrade-controller off, so %s: %s"
		f = finding.New(schemas.CodeUpgradeControllerOff, in.Release.At(), problem, lost, effect)
		f = f.As(schemas.SeverityWarning)
		f = f.Do("upgrade them with Cluster API").Do("use a profile that leaves it on, such as minimal")
	}
	if uninstalls {
		return []finding.Finding{f}
	}
	return []finding.Finding{f, finding.New(schemas.CodeUpgradeControllerStays, in.Release.At(),
		"Rancher %s does not remove a system-upgrade-controller that is already installed", in.Running).
		Do("uninstall it on each cluster").Fix(finding.To(finding.ApplyDrainRule))}
}

// firstSwitch is false where nothing stored could tell one run from the next.
func firstSwitch(in Input) bool {
	switch r := in.Release; {
	case r.Mode == release.Served, r.Rendered != nil:
		return false
	case r.Mode == release.OptedIn:
		return r.Marks.Pin.Text != in.Pin.String()
	}
	given := env.Values(render.PredictEnv(in.Product, in.Given.Filled()))
	return !in.Product.UpgradeControllerOff(given, in.Binary)
}
