package patchers

// Every plan starts by taking the last one back. That is why patching twice is
// patching once, and why profile A then B gives the values of B alone.

import (
	"maps"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// remove takes back a plan, going by the record alone.
func (p *planner) remove() Plan {
	_, managed := p.release.Metadata.Annotations[schemas.ManagedAnnotation]
	ours := p.identify()
	if !managed {
		if !ours {
			return Plan{Release: p.Release}
		}
		if !p.release.ClusterMode() && p.product != nil {
			p.find(atAnnotations, schemas.CodeOptionIgnored, "nothing is taken back, since there is no %s record; "+
				"if the release was patched, restore the record from Git history", schemas.ManagedAnnotation)
		}
		return p.unchanged()
	}
	p.report.Findings = p.report.Findings[:0] // which chart it is does not matter
	if !p.notEncrypted() || !p.validateRelease() || !p.readRecord() || !p.readLayers() || !p.undo() {
		return p.unchanged()
	}
	rancher := catalog.Find(catalog.Rancher)
	for _, list := range rancher.Lists {
		p.emptyIfRemembered(list)
	}
	p.warnIfSettingRemembered(rancher.UpgradeController)
	return p.finish()
}

func (p *planner) undo() bool {
	for _, name := range slices.Sorted(maps.Values(p.earlier.In)) {
		i := slices.IndexFunc(p.hidden, func(h hiddenLayer) bool { return referenceName(p.release.Spec.ValuesFrom[h.index]) == name })
		if i >= 0 {
			p.find(atValuesFrom.Index(p.hidden[i].index), schemas.CodeValuesFromUnresolved,
				"an earlier patch must be taken back from %s, but that cannot be read; give the file that holds it, once and not encrypted", name)
			return false
		}
	}
	p.undoFeatures()
	p.undoEnv()
	for _, key := range slices.Sorted(maps.Keys(p.earlier.Set)) {
		if top, _, _ := strings.Cut(key, "."); top != featuresKey && top != envKey {
			p.undoItems(key, func(item any) string { return tolerationOf(item).id })
		}
	}
	return !p.failed()
}

// recorded finds a key in the layer where the last plan wrote it, or in the one
// to which the user has since moved it.
func (p *planner) recorded(key string) (layer int, value any) {
	layer = p.stack.Inline()
	if name, elsewhere := p.earlier.In[key]; elsewhere {
		if i := slices.IndexFunc(p.stack, func(l values.Layer) bool { return referenceName(l.Reference) == name }); i >= 0 && p.editable(i) {
			layer = i
		}
	}
	_, gained := p.earlier.Set[key]
	if _, found := values.Get(p.given[layer].Tree, values.Key(key)); !found && gained {
		if owner := p.given.Owner(p.present, values.Key(key)); owner != values.Nobody && p.editable(owner) && p.stack[owner].Reference.TargetPath == "" {
			layer = owner
		}
	}
	value, _ = values.Get(p.stack[layer].Tree, values.Key(key))
	return layer, value
}

func (p *planner) editable(layer int) bool {
	return layer == p.stack.Inline() || p.stack[layer].Reference.Kind == "ConfigMap"
}

// undoItems takes the recorded items out of a list.
func (p *planner) undoItems(key string, id func(any) string) {
	layer, value := p.recorded(key)
	items, isList := value.([]any)
	if _, set := p.earlier.Set[key]; !set || !isList {
		return
	}
	items = slices.Clone(items)
	for _, ours := range p.earlier.Set[key] {
		if i := slices.IndexFunc(items, func(item any) bool { return id(item) == ours }); i >= 0 {
			items = slices.Delete(items, i, i+1)
		}
	}
	if len(items) > 0 {
		p.set(layer, values.Key(key), items)
	} else {
		p.vacate(layer, values.Key(key))
	}
}

// vacate puts back the placeholder that stood at a key. If none did, it deletes
// the key and the maps that were made for it.
func (p *planner) vacate(layer int, key schemas.Path) {
	for ; len(key) > 0; key = key[:len(key)-1] {
		if was, replaced := p.earlier.Was[key.String()]; replaced && values.IsEmpty(was) {
			p.set(layer, key, was)
			return
		}
		p.delete(layer, key)
		if len(key) > 1 {
			if parent, _ := values.Get(p.stack[layer].Tree, key[:len(key)-1]); !values.IsEmpty(parent) {
				return
			}
		}
	}
}

// revertFlags takes the recorded flags back. If the user has changed none since,
// pristine is true.
func (p *planner) revertFlags(key, present string, original flags.List) (reverted flags.List, pristine bool) {
	reverted = flags.Parse(present)
	for _, name := range p.earlier.Set[key] {
		reverted = reverted.Revert(name, original)
	}
	return reverted, slices.Equal(reverted, original)
}

func (p *planner) undoFeatures() {
	layer, value := p.recorded(featuresKey)
	present, isString := value.(string)
	if _, set := p.earlier.Set[featuresKey]; !set || !isString {
		return
	}
	key := schemas.Path{featuresKey}
	was, _ := p.earlier.Was[featuresKey].(string)
	switch reverted, pristine := p.revertFlags(featuresKey, present, flags.Parse(was)); {
	case pristine && was != "":
		p.set(layer, key, was)
	case len(reverted) == 0:
		p.vacate(layer, key)
	default:
		p.set(layer, key, reverted.String())
	}
}

func (p *planner) undoEnv() {
	layer, value := p.recorded(envKey)
	entries, _ := value.([]any)
	entries = slices.Clone(entries)
	changed := false
	for i, entry := range entries {
		name := envName(entry)
		key := envKey + "." + name
		if !p.earlier.touches(key) {
			continue
		}
		entries[i], changed = p.earlier.Was[key], true
		if name == featuresEnv {
			entries[i] = p.undoEnvFeatures(entry)
		}
	}
	if changed {
		p.set(layer, schemas.Path{envKey}, entries)
	}
	p.undoItems(envKey, envName)
}

// undoEnvFeatures also gives back a features key that was merged into the entry.
func (p *planner) undoEnvFeatures(entry any) any {
	was, replaced := p.earlier.Was[envFeaturesKey]
	merged, _ := p.earlier.Was[featuresKey].(string)
	reverted, pristine := p.revertFlags(envFeaturesKey, envValue(entry), flags.Parse(envValue(was)).Then(flags.Parse(merged)))
	if !pristine || !replaced {
		return withEnvValue(entry, reverted.String())
	}
	if layer, present := p.recorded(featuresKey); merged != "" && values.IsEmpty(present) {
		p.set(layer, schemas.Path{featuresKey}, merged)
	}
	return was
}
