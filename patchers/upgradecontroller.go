package patchers

// The upgrade controller. Its feature flag does nothing on the local cluster
// once Rancher has version management: that Setting must be off as well.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/schemas"
)

func (p *planner) setVersionManagement() {
	controller := p.product.UpgradeController
	if controller == nil || p.invalid(envKey) {
		return
	}
	if p.profile.DisableSystemUpgradeController && controller.SettingVersions.Admits(p.binary) {
		p.switchSettingOff(controller.SettingEnv)
	} else {
		p.warnIfSettingRemembered(controller)
	}
}

func (p *planner) switchSettingOff(name string) {
	entries, found := p.env(name)
	if len(found) == 0 {
		present, _ := p.present[envKey].([]any)
		p.record.Set[envKey] = []string{name}
		p.write(envKey, keepOrder(append(entries, Object{"name": name, "value": "false"}), present, []string{name}, envName))
		return
	}
	at, entry := schemas.Path{envKey}.Index(found[len(found)-1]), entries[found[0]]
	switch {
	case len(found) > 1:
		p.findInValues(at, schemas.CodeSchemaInvalid, "extraEnv sets %s twice, which fails the upgrade; keep one entry", name)
	case envHasReference(entry):
		p.findInValues(at, schemas.CodeFeaturesInvalid, `%s comes from valueFrom, so it cannot be switched off; write value: "false"`, name)
	case schemas.HasVariable(envValue(entry)):
		p.findInValues(at, schemas.CodeVariableUnchecked, "%s is a ${...} variable, which is left as typed; "+
			"make sure that it is false, or system-upgrade-controller stays", name)
	case envValue(entry) != "false":
		entries[found[0]] = withEnvValue(entry, "false")
		p.record.Was[envKey+"."+name] = entry
		p.write(envKey, entries)
	}
}

func (p *planner) warnIfSettingRemembered(controller *catalog.UpgradeController) {
	if _, found := p.env(controller.SettingEnv); len(found) == 0 && slices.Contains(p.earlier.Set[envKey], controller.SettingEnv) {
		p.find(atValues, schemas.CodeSettingRemembered, "Rancher keeps version management off after %s is gone; once this is applied, clear it with: %s",
			controller.SettingEnv, controller.ClearCommand())
	}
}

func (p *planner) explainUpgradeController() {
	controller := p.product.UpgradeController
	if controller == nil || !p.profile.DisableSystemUpgradeController || !p.product.Accepts(controller.Flag, p.binary) {
		return
	}
	p.find(atValues, schemas.CodeUpgradeControllerOff, "with system-upgrade-controller off, Rancher cannot upgrade Kubernetes on the local "+
		"or imported RKE2 and K3s clusters; upgrade them with Cluster API")
	if !controller.UninstallVersions.Admits(p.binary) {
		p.find(atValues, schemas.CodeUpgradeControllerStays, "Rancher %s does not remove a system-upgrade-controller that is already installed; "+
			"uninstall it on each cluster, or keep drains moving with farrier export drain-rule", p.binary)
	}
}
