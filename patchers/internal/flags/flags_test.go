package flags

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestWith(t *testing.T) {
	for before, after := range map[string]string{
		"":                      "x=false",
		"a=true":                "a=true,x=false",
		"x=true,a=1":            "x=false,a=1",
		"x=0":                   "x=0",
		"x=true,x=T":            "x=false,x=false",
		" a = true ,, b=f,":     "a=true,b=f,x=false",
		"${F:-a=true, b=false}": "${F:-a=true, b=false},x=false",
		"x=${ON}":               "x=${ON},x=false",
	} {
		if got := Parse(before).With("x", false).String(); got != after {
			t.Errorf("%q gave %q, want %q", before, got, after)
		}
	}
}

// asRancherReads gives nil for a string that Rancher drops.
func asRancherReads(text string) map[string]bool {
	read := map[string]bool{}
	for item := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(item, "=")
		enabled, err := strconv.ParseBool(value)
		if err != nil || name != strings.TrimSpace(name) {
			return nil
		}
		read[name] = enabled
	}
	return read
}

func FuzzFlags(f *testing.F) {
	for _, seed := range []string{"", "a=true", " a = 1, x=true,", "x=${A:-t,u}", "a==b", "=", "${", "x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		list := Parse(text)
		if again := Parse(list.String()); !slices.Equal(again, list) {
			t.Fatalf("%q reads as %v, and its repair as %v", text, list, again)
		}
		set := list.With("x", false)
		if !slices.Equal(set.With("x", false), set) {
			t.Fatalf("setting twice differs for %q", text)
		}
		if back := Revert(set.String(), "x", list); back != list.String() && !strings.Contains(text, "${") {
			t.Fatalf("%q reverts to %v", text, back)
		}
		if slices.ContainsFunc(list, func(f Flag) bool { _, valid := f.Enabled(); return !valid || f.Variable() }) {
			return
		}
		if enabled, has := asRancherReads(set.String())["x"]; enabled || !has {
			t.Fatalf("Rancher would not read x=false in %q", set)
		}
	})
}
