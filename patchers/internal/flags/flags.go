// Package flags reads and writes Rancher's CATTLE_FEATURES string.
package flags

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/farrier-io/farrier/schemas"
)

// Env is the variable that holds the string.
const Env = "CATTLE_FEATURES"

// Flag is one item. Value is empty for an item without "=".
type Flag struct {
	Name, Value string
	bare        bool
}

// List holds flags in their order. Of two with one name, Rancher takes the last.
type List []Flag

// Parse reads a string, less the spaces and empty items over which Rancher
// would drop all of it. A ${VARIABLE} stays as typed, commas and all.
func Parse(text string) List {
	if text == "" {
		return nil
	}
	list := make(List, 0, strings.Count(text, ",")+1)
	for item := range items(text) {
		name, value, assigns := cut(item, '=')
		flag := Flag{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value), bare: !assigns}
		if flag.Name != "" || !flag.bare {
			list = append(list, flag)
		}
	}
	return list
}

func items(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			item, rest, more := cut(text, ',')
			if !yield(item) || !more {
				return
			}
			text = rest
		}
	}
}

// cut is strings.Cut, but does not look inside a variable.
func cut(text string, separator byte) (before, after string, found bool) {
	depth := 0
	for i := range len(text) {
		switch {
		case text[i] == '$' && strings.HasPrefix(text[i:], "${"):
			depth++
		case text[i] == '}' && depth > 0:
			depth--
		case text[i] == separator && depth == 0:
			return text[:i], text[i+1:], true
		}
	}
	return text, "", false
}

func (l List) String() string {
	text := make([]byte, 0, 128)
	for i, flag := range l {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, flag.Name...)
		if !flag.bare {
			text = append(append(text, '='), flag.Value...)
		}
	}
	return string(text)
}

// Enabled reads the flag's value as Rancher does.
func (f Flag) Enabled() (enabled, valid bool) {
	enabled, err := strconv.ParseBool(f.Value)
	return enabled, err == nil
}

// Variable says whether Flux fills in some of the flag later.
func (f Flag) Variable() bool {
	return schemas.HasVariable(f.Name) || schemas.HasVariable(f.Value)
}

func (l List) has(name string) bool {
	return slices.ContainsFunc(l, func(f Flag) bool { return f.Name == name })
}

// Then is the list followed by the other's flags that it does not name.
func (l List) Then(other List) List {
	return slices.Concat(l, slices.DeleteFunc(slices.Clone(other), func(f Flag) bool { return l.has(f.Name) }))
}

// With flips a flag in place, or appends it where it is absent or a variable
// has the last word.
func (l List) With(name string, enabled bool) List {
	list, settled := slices.Clone(l), false
	for i, flag := range list {
		if flag.Name != name {
			continue
		}
		if settled = !flag.Variable(); settled {
			if is, valid := flag.Enabled(); !valid || is != enabled {
				list[i] = Flag{Name: name, Value: strconv.FormatBool(enabled)}
			}
		}
	}
	if !settled {
		list = append(list, Flag{Name: name, Value: strconv.FormatBool(enabled)})
	}
	return list
}

// Find returns the last flag of that name, which is the one that Rancher takes.
func (l List) Find(name string) (Flag, bool) {
	for _, flag := range slices.Backward(l) {
		if flag.Name == name {
			return flag, true
		}
	}
	return Flag{}, false
}

// Revert takes With back in a string: the flag returns to what the original had
// of it. The other items stay as typed, since tidying them would switch them on.
func Revert(text, name string, original List) string {
	was := slices.DeleteFunc(slices.Clone(original), func(f Flag) bool { return f.Name != name })
	var kept []string
	for item := range items(text) {
		switch {
		case !Parse(item).has(name):
			kept = append(kept, item)
		case len(was) > 0:
			kept, was = append(kept, was[:1].String()), was[1:]
		}
	}
	return strings.Join(kept, ",")
}
