// Package toleration reads lists of tolerations as they are typed in values and
// manifests, and says when two are the same.
package toleration

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

// Item is one entry of a list, both as typed and as understood.
type Item struct {
	schemas.Toleration
	Typed any
	// ID is the same for tolerations that mean the same. Records store it.
	ID string
}

// List is a list of tolerations.
type List []Item

// Read reads one entry. One that is no map, such as a ${VARIABLE}, has only its ID.
func Read(typed any) Item {
	fields, isMap := typed.(map[string]any)
	if !isMap {
		return Item{Typed: typed, ID: digest(typed)}
	}
	text := func(name string) string { return schemas.Path{name}.Text(fields) }
	t := schemas.Toleration{Key: text("key"), Operator: text("operator"), Value: text("value"), Effect: text("effect")}
	seconds := fields["tolerationSeconds"]
	if number, isInteger := seconds.(int64); isInteger {
		t.TolerationSeconds = &number
	}
	id := digest([]any{t.Key, cmp.Or(t.Operator, "Equal"), t.Value, t.Effect, seconds})
	return Item{Toleration: t, Typed: typed, ID: id}
}

func digest(meaning any) string {
	encoded, _ := json.Marshal(meaning) // what was parsed always encodes
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:4])
}

// ReadList reads a value. Anything but a list gives none.
func ReadList(value any) List {
	items, _ := value.([]any)
	list := make(List, len(items))
	for i, item := range items {
		list[i] = Read(item)
	}
	return list
}

// Of makes the list of a profile's, or the catalog's, tolerations.
func Of(tolerations ...schemas.Toleration) List {
	list := make(List, len(tolerations))
	for i, t := range tolerations {
		fields := map[string]any{}
		texts := [][2]string{{"key", t.Key}, {"operator", t.Operator}, {"value", t.Value}, {"effect", t.Effect}}
		for _, field := range texts {
			if name, text := field[0], field[1]; text != "" {
				fields[name] = text
			}
		}
		if t.TolerationSeconds != nil {
			fields["tolerationSeconds"] = *t.TolerationSeconds
		}
		list[i] = Read(fields)
	}
	return list
}

// Same is the identity of ID, for tolerations in Kubernetes' own type.
func Same(a, b corev1.Toleration) bool {
	list := Of(schemas.TolerationOf(a), schemas.TolerationOf(b))
	return list[0].ID == list[1].ID
}

// Known says whether the entry is a toleration that rests on no unknown variable.
func (t Item) Known() bool {
	_, isMap := t.Typed.(map[string]any)
	return isMap && !variables.AnyUnknown(t.Typed)
}

// Union is the list, followed by what the others add to it.
func (l List) Union(others ...List) List {
	all, seen := slices.Clip(l), map[string]bool{}
	for _, t := range l {
		seen[t.ID] = true
	}
	for _, other := range others {
		all = slices.Grow(all, len(other))
		for _, t := range other {
			if !seen[t.ID] {
				all, seen[t.ID] = append(all, t), true
			}
		}
	}
	return all
}

// Beyond is what the list adds to another.
func (l List) Beyond(other List) List {
	return other.Union(l)[len(other):]
}

// Typed is the list as a value.
func (l List) Typed() []any {
	items := make([]any, len(l))
	for i, t := range l {
		items[i] = t.Typed
	}
	return items
}

// Core has the entries that are known, in Kubernetes' own type.
func (l List) Core() []corev1.Toleration {
	var core []corev1.Toleration
	for _, t := range l {
		if t.Known() {
			core = append(core, t.Core())
		}
	}
	return core
}
