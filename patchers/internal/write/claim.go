package write

// A key is patched in the layer that sets it, so that no list kept elsewhere is
// masked. A key that no layer sets goes to the home layer. In cluster mode, all
// that the home layer does not set goes to the supplement.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// claim picks the layer in which to write a key, or reports why none will do.
func (d *Draft) claim(key schemas.Path) (index int, ok bool) {
	if d.insideVariable(key) || !d.nothingHiddenSets(key) {
		return 0, false
	}
	if !slices.Contains(d.Written, key.String()) {
		d.Written = append(d.Written, key.String())
	}
	owner, home := d.holder(key), d.release.Home
	if owner == values.Nobody {
		owner = d.filledAbove(key)
	}
	switch {
	case owner == home:
		return home, true
	case d.release.Mode != release.InGit:
		return d.claimSupplement(key), true
	case owner == values.Nobody:
		return home, true
	}
	layer := d.Values.Layers[owner]
	_, isString := layer.Tree[layer.Reference.TargetPath].(string)
	switch {
	case layer.Secret:
		d.unresolved(layer, key, finding.Because("sets that, and patch writes to no Secret", escapes()...))
	case layer.Inherited && owner < home:
		return home, d.copyHome(layer, key)
	case layer.Assigns() && (!isString || len(layer.Tree) > 1):
		obstacle := finding.Because("assigns to it",
			finding.Do("move it to a whole values file"), finding.Do("make it one literal string"))
		d.unresolved(layer, key, obstacle)
	default:
		d.Record.In[key.String()] = layer.Name
		return owner, true
	}
	return 0, false
}

// filledAbove is the layer in which this plan has filled a placeholder above the key. The record
// does not say which layer a placeholder was in, so all that goes under it must go to that one.
func (d *Draft) filledAbove(key schemas.Path) int {
	for depth := len(key) - 1; depth > 0; depth-- {
		if layer, filled := d.filled[key[:depth].String()]; filled {
			return layer
		}
	}
	return values.Nobody
}

// escapes are the ways round a layer that Git mode cannot edit.
func escapes() []finding.Remedy {
	return []finding.Remedy{finding.To(finding.UseClusterMode), finding.To(finding.IgnoreValuesFrom)}
}

// holder is a key's owner, or for a list of which assignments only fill in items, the layer that has the list.
func (d *Draft) holder(key schemas.Path) int {
	owner := d.Values.Owner(key)
	if owner == values.Nobody {
		return owner
	}
	if _, fills := d.Values.Layers[owner].FillsItem(key); !fills {
		return owner
	}
	unfilled := d.Values.Map(func(l release.Layer) release.Layer {
		if _, fills := l.FillsItem(key); fills {
			l.Layer = values.Layer{}
		}
		return l
	})
	if holder := unfilled.Owner(key); holder != values.Nobody {
		return holder
	}
	return owner
}

func (d *Draft) claimSupplement(key schemas.Path) int {
	supplement, owner := d.release.Supplement, d.Values.Owner(key)
	if owner == supplement {
		return supplement
	}
	taken := key
	// YAML in a string does not merge, so the supplement takes all of it.
	if whole, _ := d.Values.Typed[key[0]].(string); whole != "" && len(key) > 1 {
		taken = key[:1]
		d.Put(supplement, taken, whole)
	}
	// An assignment can put a Secret's data inside another layer's list.
	if owner != values.Nobody && slices.ContainsFunc(d.Values.Layers, func(l release.Layer) bool {
		_, sets := l.Tree[key[0]]
		return sets && l.Secret
	}) {
		d.secret = append(d.secret, taken)
	}
	return supplement
}

// insideVariable reports a list or map that is one ${VARIABLE}.
func (d *Draft) insideVariable(key schemas.Path) bool {
	for depth := 1; depth <= len(key) && key[0] != catalog.FeaturesKey; depth++ {
		value, _ := values.Get(d.Values.Typed, key[:depth])
		text, _ := value.(string)
		if _, opens := values.Open(text); schemas.HasVariable(text) && !opens {
			f := d.Values.Finding(schemas.CodeValuesFromUnresolved, key[:depth],
				"%s must be written, and all of %s comes from a variable", key, key[:depth])
			d.Report(f.Do("write it out").Fix(finding.To(finding.UseClusterMode)))
			return true
		}
	}
	return false
}

func (d *Draft) nothingHiddenSets(key schemas.Path) bool {
	free := true
	for _, layer := range d.Values.Hiding(key) {
		switch {
		case d.fillsBystander(layer, key):
		case layer.Ignored:
			d.patchOver(layer, key)
		case d.release.Mode == release.OptedIn:
			const problem = "this result leaves out %s, which the service will read"
			d.Report(finding.New(schemas.CodeValuesFromUnread, layer.Declared, problem, layer.Name))
		default:
			obstacle := *layer.Unread
			obstacle.Cause.Text = "could set that, and " + obstacle.Cause.Text
			obstacle.Remedies = slices.Concat(obstacle.Remedies, escapes())
			d.unresolved(layer, key, obstacle)
			free = false
		}
	}
	return free
}

// fillsBystander says whether a layer only gives the value of a variable that no edit reads or moves.
func (d *Draft) fillsBystander(layer release.Layer, key schemas.Path) bool {
	i, fills := layer.FillsItem(key)
	name := key.Index(i).Child("name").Text(d.Values.Typed)
	return fills && name != "" && !slices.Contains(catalog.Find(catalog.Rancher).OwnEnv(), name)
}

func (d *Draft) patchOver(layer release.Layer, key schemas.Path) {
	if _, masks := values.Get(layer.Tree, key); masks {
		const problem = "what %s has in %s is masked by the patch"
		f := finding.New(schemas.CodeValueIgnored, layer.Declared, problem, layer.Name, key)
		d.Report(f.Do("move it into the release").Fix(finding.To(finding.UseClusterMode)))
	}
	if !slices.Contains(d.Record.Ignored, layer.Name) {
		d.Record.Ignored = append(d.Record.Ignored, layer.Name)
	}
}

// refusal is the keys that one cause keeps from being written, and the index of its finding.
type refusal struct {
	finding int
	keys    []string
}

// unresolved reports each cause once, with all its keys.
func (d *Draft) unresolved(layer release.Layer, key schemas.Path, obstacle finding.Obstacle) {
	cause := layer.Name + " " + obstacle.Cause.Text
	r, known := d.refusals[cause]
	if !known {
		r.finding = len(d.Findings)
		d.Findings = append(d.Findings, finding.Finding{})
	}
	if !slices.Contains(r.keys, key.String()) {
		r.keys = append(r.keys, key.String())
	}
	d.refusals[cause] = r
	lead := finding.Sentence(r.keys) + " must be written, but " + layer.Name + " "
	d.Findings[r.finding] = obstacle.Finding(schemas.CodeValuesFromUnresolved, layer.Declared, lead)
}
