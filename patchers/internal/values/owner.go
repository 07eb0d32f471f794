package values

import (
	"reflect"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/schemas"
)

// Nobody is the owner of a key that no layer sets.
const Nobody = -1

// Redacted stands in a report for a value that may be secret.
const Redacted = "[redacted]"

// Owner is the index of the layer that decides a key of the composed values:
// the one that sets it, or sets an ancestor to something other than a map.
func (s Stack) Owner(composed Tree, key schemas.Path) int {
	owner := s.strongest(key, func(Layer) bool { return true })
	if owner != s.Inline() {
		return owner
	}
	final, _ := Get(composed, key)
	if inline, _ := Get(s[owner].Tree, key); reflect.DeepEqual(final, inline) {
		return owner
	}
	if targeted := s.strongest(key, func(l Layer) bool { return l.Reference.TargetPath != "" }); targeted != Nobody {
		return targeted
	}
	return owner
}

func (s Stack) strongest(key schemas.Path, counts func(Layer) bool) int {
	mapsAbove := 0 // how many steps of the key stronger layers hold as maps
	for i, layer := range slices.Backward(s) {
		if !counts(layer) {
			continue
		}
		tree := layer.Tree
		for depth, step := range key {
			value, set := tree[step]
			if !set {
				break
			}
			inner, isMap := value.(Tree)
			if !isMap && depth < mapsAbove {
				return Nobody // a stronger map replaces this, and this all before it
			}
			if !isMap || depth == len(key)-1 {
				return i
			}
			tree, mapsAbove = inner, max(mapsAbove, depth+1)
		}
	}
	return Nobody
}

// CouldSet says whether a reference of unknown content could decide a key, given
// whether a stronger layer sets it.
func CouldSet(reference schemas.ValuesReference, key schemas.Path, setAbove bool) bool {
	if reference.TargetPath == "" || schemas.HasVariable(reference.TargetPath) {
		return !setAbove
	}
	steps := strings.FieldsFunc(reference.TargetPath, func(r rune) bool { return r == '.' || r == '[' })
	shared := min(len(steps), len(key))
	// A nested targetPath can beat even the inline values.
	return slices.Equal(steps[:shared], key[:shared]) && (!setAbove || len(steps) > 1)
}

// Redact replaces each scalar of a value. A key with no value goes too,
// since that is how YAML reads a password in braces.
func Redact(value any) any {
	switch v := value.(type) {
	case Tree:
		tree := make(Tree, len(v))
		for key, field := range v {
			if field != nil {
				tree[key] = Redact(field)
			}
		}
		return tree
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = Redact(item)
		}
		return items
	}
	return Redacted
}

// WithoutSecrets is the stack with all that its Secrets set redacted.
func (s Stack) WithoutSecrets() Stack {
	shown := slices.Clone(s)
	for i, layer := range shown {
		if layer.Reference.Kind == "Secret" {
			layer.Reference.Literal = true
			shown[i] = Layer{Reference: layer.Reference, Tree: Redact(layer.Tree).(Tree), Text: Redacted}
		}
	}
	return shown
}
