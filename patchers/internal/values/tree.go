// Package values composes a release's values as Flux does, and knows which
// layer set each key.
package values

import (
	"maps"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// Tree is a map of Helm values. No function here changes one in place.
type Tree = map[string]any

// Key splits a dotted key such as fleet.tolerations.
func Key(dotted string) schemas.Path {
	// Most keys are only looked up, and this way those need no allocation.
	return appendSteps(make(schemas.Path, 0, 3), dotted)
}

func appendSteps(key schemas.Path, dotted string) schemas.Path {
	for step := range strings.SplitSeq(dotted, ".") {
		key = append(key, step)
	}
	return slices.Clip(key)
}

// Open is the map that a value stands for: itself, or the YAML in a string.
func Open(value any) (Tree, bool) {
	if text, isString := value.(string); isString {
		if text == "" { // a parser costs much to start
			return Tree{}, true
		}
		parsed, err := yamldoc.ParseValues([]byte(text))
		if err != nil {
			return nil, false
		}
		return parsed.Tree, true
	}
	tree, isMap := value.(Tree)
	return tree, isMap
}

// Get finds a key, looking into YAML that is kept in a string.
func Get(tree Tree, key schemas.Path) (any, bool) {
	value, found := tree[key[0]]
	if !found || len(key) == 1 {
		return value, found
	}
	inner, _ := Open(value)
	return Get(inner, key[1:])
}

// Set returns the tree with the key set. YAML in a string is edited in place.
func Set(tree Tree, key schemas.Path, value any) (Tree, error) {
	return update(tree, key, func(parent Tree, name string) { parent[name] = value })
}

// Delete returns the tree without the key, which must exist.
func Delete(tree Tree, key schemas.Path) (Tree, error) {
	return update(tree, key, func(parent Tree, name string) { delete(parent, name) })
}

func update(tree Tree, key schemas.Path, change func(parent Tree, name string)) (Tree, error) {
	updated := make(Tree, len(tree)+1)
	maps.Copy(updated, tree)
	if len(key) == 1 {
		change(updated, key[0])
		return updated, nil
	}
	inner, _ := Open(tree[key[0]])
	inner, err := update(inner, key[1:], change)
	if err != nil {
		return nil, err
	}
	updated[key[0]] = inner
	if text, _ := tree[key[0]].(string); text != "" {
		updated[key[0]], err = Retype(text, inner)
	}
	return updated, err
}

// Retype changes YAML in a string, as little as can be, to hold the tree.
func Retype(text string, tree Tree) (string, error) {
	parsed, err := yamldoc.ParseValues([]byte(text))
	if err != nil {
		return "", err
	}
	edited, err := parsed.Edit(tree)
	return string(edited), err
}

// IsEmpty says whether a value is a placeholder: null, "", {} or [].
func IsEmpty(value any) bool {
	switch v := value.(type) {
	case string:
		return v == ""
	case Tree:
		return len(v) == 0
	case []any:
		return len(v) == 0
	}
	return value == nil
}

// Map copies a value, passing each scalar through the function.
func Map(value any, scalar func(any) any) any {
	switch v := value.(type) {
	case Tree:
		tree := make(Tree, len(v))
		for key, item := range v {
			tree[key] = Map(item, scalar)
		}
		return tree
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = Map(item, scalar)
		}
		return items
	}
	return scalar(value)
}

// Clone copies a tree in depth.
func Clone(tree Tree) Tree {
	return Map(tree, func(scalar any) any { return scalar }).(Tree)
}
