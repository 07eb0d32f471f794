package rules

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/fixture"
)

func TestEnvIndexes(t *testing.T) {
	at := func(op, rest string) patches {
		return onDeployment("- {op: " + op + ", path: " + atEnvPointer + rest + ", value: x}")
	}
	moved := lines{"error patch-overrides: by its position"}
	const merged = "{features: legacy=true, extraEnv: [{name: CATTLE_FEATURES, value: fleet=true}]}"
	testReview(t, envIndexes, []testCase{
		{name: "the flags push it down", given: given{Profile: disabling, Patches: at("replace", "/2/value")}, found: moved},
		{name: "a removal", given: given{Profile: disabling, Patches: at("remove", "/7")}, found: moved},
		{name: "one above the flags", given: given{Profile: disabling, Patches: at("replace", "/1/value")}},
		{name: "the flags were there", given: given{Profile: disabling, Values: "features: legacy=true", Patches: at("replace", "/4/value")}},
		{name: "an insertion finds none", given: given{Profile: disabling, Patches: at("add", "/3")}},
		{name: "the flags leave extraEnv", given: given{Values: merged, Patches: at("replace", "/2/value")}, found: moved},
		{name: "a patch that is about no variable", given: given{Profile: disabling, Patches: onDeployment("- {op: add, path: /spec/paused, value: true}")}},
		{name: "nor does an append", given: given{Profile: disabling, Patches: at("add", "/-")}},
		{name: "a hook's", given: given{Profile: disabling, Patches: patches{{Target: "{kind: Job}", Text: at("replace", "/2/value")[0].Text}}}},
	})
}

func TestFirstMoved(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          int
	}{
		{"extraEnv: [{name: A}]", "extraEnv: [{name: A}, {name: B}]", -1},
		{"extraEnv: [{name: A}, {name: B}]", "extraEnv: [{name: B}, {name: A}]", 2},
		{"extraEnv: [{name: A}, {name: B}]", "extraEnv: [{name: A}]", 3},
		{"{proxy: a, extraEnv: [{name: A}]}", "proxy: a", 5},
		{"{proxy: false, extraEnv: [{name: A}]}", "proxy: false", 2},
	} {
		if got, moves := firstMoved(fixture.Tree(t, c.before), fixture.Tree(t, c.after)); moves != (c.want >= 0) || moves && got != c.want {
			t.Errorf("%+v: got %d, %t", c, got, moves)
		}
	}
}
