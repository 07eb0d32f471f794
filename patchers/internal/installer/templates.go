package installer

// A template is left as it is typed. The rules do not see it, and know only that
// something which cannot be read sets its key. So it blocks no other key.

import (
	"maps"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// maxTemplates is how many a layer may have before all of it counts as unread, since each costs a layer.
const maxTemplates = 200

func templated() *finding.Obstacle {
	return because("is filled in later", finding.Do("write it out"), checkRendered)
}

func (n *Install) isTemplate(text string) bool {
	return slices.ContainsFunc(n.templates, func(start string) bool { return strings.Contains(text, start) })
}

func (n *Install) holdsTemplate(value any) bool {
	switch v := value.(type) {
	case string:
		return n.isTemplate(v)
	case []any:
		return slices.ContainsFunc(v, n.holdsTemplate)
	case values.Tree:
		for key, field := range v {
			if n.isTemplate(key) || n.holdsTemplate(field) {
				return true
			}
		}
	}
	return false
}

// withoutTemplates adds the layer less its templates, and then an unread one for each.
func (n *Install) withoutTemplates(layer release.Layer) int {
	if !n.holdsTemplate(layer.Tree) {
		return n.add(layer)
	}
	var keys []schemas.Path
	layer.Tree, layer.Parsed = n.plain(layer.Tree, nil, &keys), nil
	i := n.add(layer)
	if len(keys) > maxTemplates {
		keys = []schemas.Path{nil}
	}
	for _, key := range keys {
		name, at := "a template in "+layer.Name, layer.Locate(key)
		if layer.Secret {
			at = layer.Declared
		}
		n.unread(name, strings.Join(key, "."), at, templated())
	}
	return i
}

// plain is the tree without its templates, whose keys it lists.
func (n *Install) plain(tree values.Tree, at schemas.Path, keys *[]schemas.Path) values.Tree {
	kept := values.Tree{}
	for _, key := range slices.Sorted(maps.Keys(tree)) {
		inner, isMap := tree[key].(values.Tree)
		switch {
		case n.isTemplate(key):
			*keys = append(*keys, at)
		case isMap:
			kept[key] = n.plain(inner, at.Child(key), keys)
		case !n.holdsTemplate(tree[key]), len(at) == 0 && key == catalog.EnvKey && n.onlyBystanders(tree[key]):
			kept[key] = tree[key]
		default:
			*keys = append(*keys, at.Child(key))
		}
	}
	return kept
}

// onlyBystanders says that the templates in an environment only fill in variables that no rule reads.
func (n *Install) onlyBystanders(environment any) bool {
	entries, isList := environment.([]any)
	return isList && !slices.ContainsFunc(entries, func(entry any) bool {
		name := env.Name(entry)
		return n.holdsTemplate(entry) &&
			(name == "" || n.isTemplate(name) || slices.Contains(catalog.Find(catalog.Rancher).OwnEnv(), name))
	})
}
