package patchers

// One CATTLE_FEATURES. The chart sets it from the features value and again from
// extraEnv, and server-side apply refuses a container that has it twice. Rancher
// drops the whole string over one bad item, and starts all the same.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

const dropsAll = "Rancher would ignore every flag"

func (p *planner) setFeatures() {
	if p.product.Features == nil || p.invalid(featuresKey) || p.invalid(envKey) {
		return
	}
	stated, _ := p.get(featuresKey).(string)
	entries, found := p.env(featuresEnv)
	switch {
	case len(found) == 0:
		p.setFeaturesValue(stated)
	case len(found) > 1:
		p.findInValues(schemas.Path{envKey}.Index(found[1]), schemas.CodeFeaturesInvalid,
			"extraEnv sets %s twice, which fails the upgrade; merge the entries", featuresEnv)
	case envHasReference(entries[found[0]]):
		p.findInValues(schemas.Path{envKey}.Index(found[0]), schemas.CodeFeaturesInvalid,
			"%s comes from valueFrom, so its flags can be neither checked nor merged; write them as its value", featuresEnv)
	default:
		p.setFeaturesEnv(entries, found[0], stated)
	}
}

func (p *planner) setFeaturesValue(stated string) {
	present, _ := p.present[featuresKey].(string)
	planned, set := p.withWantedFlags(p.readFlags(schemas.Path{featuresKey}, stated), present)
	if planned.String() == stated {
		return
	}
	p.write(featuresKey, planned.String())
	p.record.Set[featuresKey] = set
	if stated != "" && !onlyGained(stated, planned, set) {
		p.record.Was[featuresKey] = stated
	}
}

func (p *planner) setFeaturesEnv(entries []any, i int, stray string) {
	entry, stated := entries[i], envValue(entries[i])
	list := p.readFlags(schemas.Path{envKey}.Index(i).Child("value"), stated)
	if stray != "" {
		list = list.Then(p.readFlags(schemas.Path{featuresKey}, stray))
		p.findInValues(schemas.Path{featuresKey}, schemas.CodeFeaturesRepaired,
			"features and extraEnv both set %s, which fails the upgrade, so the flags are now in extraEnv alone; check that you want them all", featuresEnv)
		p.erase(featuresKey)
		p.record.Was[featuresKey] = stray
	}
	presentEntries, _ := p.present[envKey].([]any)
	present := ""
	if j := slices.IndexFunc(presentEntries, func(e any) bool { return envName(e) == featuresEnv }); j >= 0 {
		present = envValue(presentEntries[j])
	}
	planned, set := p.withWantedFlags(list, present)
	if planned.String() == stated && stray == "" {
		return
	}
	if planned.String() != stated {
		entries[i] = withEnvValue(entry, planned.String())
		p.write(envKey, entries)
	} else if owner := p.stack.Owner(p.composed, schemas.Path{envKey}); p.origins[owner].index >= 0 {
		p.record.In[envKey] = referenceName(p.stack[owner].Reference)
	}
	p.record.Set[envFeaturesKey] = set
	if stray != "" || stated == "" || !onlyGained(stated, planned, set) {
		p.record.Was[envFeaturesKey] = entry
	}
}

// onlyGained says whether dropping the flags that were set gives the string back.
func onlyGained(stated string, planned flags.List, set []string) bool {
	for _, name := range set {
		planned = planned.Revert(name, nil)
	}
	return planned.String() == stated
}

// withWantedFlags sets the profile's flags, and names those that it changed.
func (p *planner) withWantedFlags(list flags.List, present string) (planned flags.List, set []string) {
	set = []string{}
	var appended []string
	for _, flag := range p.wantedFlags() {
		changed := list.With(flag.name, flag.enabled)
		if len(changed) > len(list) {
			appended = append(appended, flag.name)
		}
		if !slices.Equal(changed, list) {
			list, set = changed, append(set, flag.name)
		}
	}
	if slices.ContainsFunc(list, flags.Flag.Variable) {
		return list, set // a variable may hold any flag, so order matters
	}
	return keepOrder(list, flags.Parse(present), appended, func(f flags.Flag) string { return f.Name }), set
}

type wantedFlag struct {
	name    string
	enabled bool
}

func (p *planner) wantedFlags() []wantedFlag {
	var wanted []wantedFlag
	controller := p.product.UpgradeController.Flag
	if p.profile.DisableSystemUpgradeController {
		if p.profile.Features[controller] {
			p.find(atPin, schemas.CodeFeaturesInvalid, "profile %s both disables system-upgrade-controller and sets %s to true; keep one", p.pin.Name, controller)
		}
		wanted = append(wanted, wantedFlag{controller, false})
	}
	for _, name := range slices.Sorted(maps.Keys(p.profile.Features)) {
		wanted = append(wanted, wantedFlag{name, p.profile.Features[name]})
	}
	return slices.DeleteFunc(wanted, func(flag wantedFlag) bool {
		switch {
		case p.knowsFlag(flag.name):
			return false
		case flag.name == controller:
			p.find(atValues, schemas.CodeFeatureUnavailable, "Rancher %s has no flag %s, so system-upgrade-controller stays; "+
				"upgrade Rancher, or keep drains moving with farrier export drain-rule", p.binary, controller)
		default:
			p.find(atPin, schemas.CodeFeaturesInvalid, "in profile %s, %s", p.pin.Name, p.unknownFlag(flag.name))
		}
		return true
	})
}

func (p *planner) knowsFlag(name string) bool {
	return p.product.Accepts(name, p.binary) || p.newer && isFlagName(name)
}

func isFlagName(name string) bool {
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

func (p *planner) unknownFlag(name string) string {
	remedy := "correct the name, or delete the flag"
	if versions, known := p.product.Features[name]; known {
		remedy = fmt.Sprintf("it exists in %s, so delete it here", versions)
	}
	return fmt.Sprintf("Rancher %s has no feature %.80q, and %s; %s", p.binary, name, dropsAll, remedy)
}

// readFlags parses the user's string at a key, and reports what is wrong with it.
func (p *planner) readFlags(key schemas.Path, stated string) flags.List {
	list := flags.Parse(stated)
	if list.String() != stated {
		p.findInValues(key, schemas.CodeFeaturesRepaired, "the flags had spaces or an empty item, so Rancher ignored them all; "+
			"they take effect now, so check that you want them")
	}
	for i, flag := range list {
		_, isBoolean := flag.Enabled()
		switch filled, _ := withDefaults(flags.List{flag}.String()); {
		case filled == "" && len(list)+len(p.wantedFlags()) > 1:
			p.findInValues(key, schemas.CodeFeaturesInvalid, "flag %d is a ${...} variable with an empty default, which leaves a stray comma, and %s; "+
				"make its default a flag, or use cluster mode", i+1, dropsAll)
		case flag.Variable():
			p.findInValues(key, schemas.CodeVariableUnchecked, "the flags hold a ${...} variable, which is left as typed and not checked; "+
				"make sure that it is never empty or misspelt, or %s", dropsAll)
		case !p.knowsFlag(flag.Name) && (isBoolean || !p.fromSecret(key)):
			p.findInValues(key, schemas.CodeFeaturesInvalid, "%s", p.unknownFlag(flag.Name))
		case !p.product.Accepts(flag.Name, p.binary) && !isBoolean: // what a Secret holds here may be anything
			p.findInValues(key, schemas.CodeFeaturesInvalid, "flag %d is not NAME=true or NAME=false, and %s; correct it", i+1, dropsAll)
		case !isBoolean:
			p.findInValues(key, schemas.CodeFeaturesInvalid, "the flag %s is neither true nor false, and %s; write %[1]s=true or %[1]s=false", flag.Name, dropsAll)
		}
	}
	return list
}

func (p *planner) fromSecret(key schemas.Path) bool {
	owner := p.stack.Owner(p.composed, key)
	return owner != values.Nobody && p.stack[owner].Reference.Kind == "Secret"
}
