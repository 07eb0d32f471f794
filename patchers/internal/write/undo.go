package write

// Every plan starts by taking the last one back. That is why patching twice is
// patching once, and why profile A then B is B alone.

import (
	"maps"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// CanUndo reports a layer that the earlier record points to, and that cannot be read.
func (d *Draft) CanUndo() bool {
	for _, name := range slices.Sorted(maps.Values(d.Earlier.In)) {
		i := slices.IndexFunc(d.Values.Layers, func(l release.Layer) bool { return l.Name == name && l.Hidden() })
		if i >= 0 {
			d.Report(finding.New(schemas.CodeValuesFromUnresolved, d.Values.Layers[i].Declared,
				"an earlier patch must be taken back from %s, but that cannot be read", name).
				Do("give the file that holds it, once and not encrypted"))
			return false
		}
	}
	return true
}

// Recorded finds a key in the layer where the last plan wrote it, or in the one
// to which the user has since moved it.
func (d *Draft) Recorded(dotted string) (layer int, value any) {
	return d.RecordedAt(values.Key(dotted))
}

// RecordedAt is Recorded for a key whose steps may have dots in them.
func (d *Draft) RecordedAt(key schemas.Path) (layer int, value any) {
	dotted, layers := key.String(), d.Given.Layers
	layer = d.release.Home
	if name, elsewhere := d.Earlier.In[dotted]; elsewhere {
		if i := slices.IndexFunc(layers, func(l release.Layer) bool { return l.Name == name && !l.Secret }); i >= 0 {
			layer = i
		}
	}
	_, gained := d.Earlier.Set[dotted]
	if _, found := values.Get(layers[layer].Tree, key); gained && !found {
		owner := d.Given.Owner(key)
		if owner != values.Nobody && !layers[owner].Secret && !layers[owner].Assigns() && !layers[owner].Inherited {
			layer = owner
		}
	}
	value, _ = values.Get(d.Values.Layers[layer].Tree, key)
	return layer, value
}

// Vacate puts back the placeholder that stood at a key. If none did, it deletes
// the key and the maps that were made for it.
func (d *Draft) Vacate(layer int, key schemas.Path) {
	for ; len(key) > 0; key = key[:len(key)-1] {
		if was, replaced := d.Earlier.Was[key.String()]; replaced && values.IsEmpty(was) {
			d.Put(layer, key, was)
			return
		}
		d.delete(layer, key)
		if len(key) == 1 {
			return
		}
		if parent, _ := values.Get(d.Values.Layers[layer].Tree, key[:len(key)-1]); !values.IsEmpty(parent) {
			return
		}
	}
}
