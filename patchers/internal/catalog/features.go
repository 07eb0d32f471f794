package catalog

import (
	"fmt"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/flags"
)

// Conflict is a flag that Rancher cannot run without, unless one of some others is off too.
type Conflict struct {
	Flag      string   `json:"flag"`
	UnlessOff []string `json:"unlessOff"`
	Versions  Range    `json:"versions"`
	Effect    string   `json:"effect"`
}

// Accepts says whether that version knows the feature flag.
func (p *Product) Accepts(feature string, v Version) bool {
	versions, known := p.Features[feature]
	return known && versions.Admits(v)
}

// Dropped says whether the flag is one that a version before v had, and v has no more.
func (p *Product) Dropped(feature string, v Version) bool {
	versions, known := p.Features[feature]
	if !known || versions.Admits(v) {
		return false
	}
	comesLater := func(other Version) bool { return other.Compare(v) > 0 && versions.Admits(other) }
	return !slices.ContainsFunc(p.Versions(), comesLater)
}

// FlagsOff lists the flags that a feature string sets to false, and says for what
// fault, if any, that version discards the whole string.
func (p *Product) FlagsOff(features string, v Version) (off []string, fault string) {
	list := flags.Parse(features)
	if list.String() != features {
		fault = "a space or a stray comma"
	}
	known, _ := p.Nearest(v)
	for _, flag := range list {
		on, valid := flag.Enabled()
		off = slices.DeleteFunc(off, func(name string) bool { return name == flag.Name })
		if valid && !on {
			off = append(off, flag.Name)
		}
		// A newer version may know names that the catalog does not.
		unknown := !p.Accepts(flag.Name, v) && (known == v || p.Dropped(flag.Name, v))
		if !flag.Variable() && (!valid || unknown) {
			fault = fmt.Sprintf("the item %q", flags.List{flag})
		}
	}
	return off, fault
}

// SwitchedOff says whether a feature string means to switch the upgrade controller
// off, and for what fault, if any, that version discards the whole string.
func (p *Product) SwitchedOff(features string, v Version) (off bool, fault string) {
	names, fault := p.FlagsOff(features, v)
	return slices.Contains(names, p.UpgradeController.Flag), fault
}

// UpgradeControllerOff says whether Rancher, with that environment, keeps the
// upgrade controller off its own cluster. Where there is a Setting, it alone decides.
func (p *Product) UpgradeControllerOff(env map[string]string, v Version) bool {
	if p.UpgradeController.SettingVersions.Admits(v) {
		return env[p.UpgradeController.SettingEnv] == "false"
	}
	off, fault := p.SwitchedOff(env[flags.Env], v)
	return off && fault == ""
}

// Removed says whether the flags that are off leave the workload out.
func (w Workload) Removed(off []string) bool {
	return slices.ContainsFunc(w.RemovedBy, func(group []string) bool {
		return !slices.ContainsFunc(group, func(flag string) bool { return !slices.Contains(off, flag) })
	})
}

// OwnEnv names the environment variables that Farrier sets.
func (p *Product) OwnEnv() []string {
	if p.UpgradeController == nil {
		return nil
	}
	return []string{flags.Env, p.UpgradeController.SettingEnv}
}
