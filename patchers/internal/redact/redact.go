// Package redact hides credentials in what Farrier shows of its input. It goes
// by the place in which a value stands, never by the value: blanking a password
// wherever the same word occurs would give it away.
package redact

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// Values returns a copy of the tree that is fit for a report.
func Values(tree values.Tree) values.Tree {
	return newReader().value(tree, open).(values.Tree)
}

// PostRenderers returns a copy that is fit for a report.
func PostRenderers(renderers []schemas.PostRenderer) []schemas.PostRenderer {
	shown, r := slices.Clone(renderers), newReader()
	for i := range shown {
		patches := slices.Clone(shown[i].Kustomize.Patches)
		for j, patch := range patches {
			if patch.Target != nil && selectsSecrets(patch.Target.Kind) {
				patches[j].Patch = values.Redacted
			} else {
				patches[j].Patch = r.embedded(patch.Patch)
			}
		}
		shown[i].Kustomize.Patches = patches
	}
	return shown
}

func (r *reader) value(given any, at place) any {
	if at == secret && !values.IsEmpty(given) {
		return values.Redact(given)
	}
	switch v := given.(type) {
	case []any:
		items, previous := make([]any, len(v)), ""
		for i, item := range v {
			items[i] = r.value(item, at.after(previous))
			previous, _ = item.(string)
		}
		return items
	case values.Tree:
		sibling := func(path ...string) string { return schemas.Path(path).Text(v) }
		fields := make(values.Tree, len(v))
		for key, field := range v {
			text, _ := field.(string)
			fields[key] = r.value(field, at.enter(key, text, sibling))
		}
		return fields
	case string:
		return r.embedded(v)
	}
	return given
}
