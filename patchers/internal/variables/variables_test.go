package variables

import (
	"reflect"
	"testing"
)

func TestScalar(t *testing.T) {
	const unknown = "(unknown)"
	known := map[string]string{"ON": "true", "quote": `"`}
	for _, c := range []struct {
		name, text string
		set        Set
		want       any
	}{
		{"a default", "${V:=x}", Set{}, "x"},
		{"a nested default", "${V:=${W:=x}}", Set{}, "x"},
		{"a default that is a variable", "${V:=${W}}", Set{}, unknown},
		{"an empty default leaves null", "${V:=}", Set{}, nil},
		{"a dash alone is no default", "${V-x}", Set{}, unknown},
		{"an escape is no variable", "$${V}", Set{}, "${V}"},
		{"no default", "a-${V}", Set{}, unknown},
		{"a value beats the default, and takes its type", "${ON:=false}", Set{Values: known}, true},
		{"quotes from a variable keep a string", "${quote}${ON}${quote}", Set{Values: known}, "true"},
		{"a variable that Flux lacks is empty", "a${V}", Set{Knowledge: Complete}, "a"},
		{"a Secret may beat the default", "${V:=x}", Set{Knowledge: Partial}, unknown},
		{"an assumed value", "${V}", Set{}.Assuming("1"), int64(1)},
		{"substitution is off", "${V:=x}", Set{Knowledge: Off}, "${V:=x}"},
		{"quotes inside a block stay", "a: \"${ON}\"\n", Set{Values: known}, "a: \"true\"\n"},
	} {
		got := c.set.Fill(c.text)
		if AnyUnknown(got) {
			got = unknown
		}
		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %#v, want %#v", c.name, got, c.want)
		}
	}
}

func TestAnObjectOptsOut(t *testing.T) {
	for _, field := range []string{"labels", "annotations"} {
		object := map[string]any{"metadata": map[string]any{field: map[string]any{"kustomize.toolkit.fluxcd.io/substitute": "disabled"}}}
		if got := (Set{}).For(object).String("${V:=x}"); got != "${V:=x}" {
			t.Errorf("%s: got %q", field, got)
		}
	}
}
