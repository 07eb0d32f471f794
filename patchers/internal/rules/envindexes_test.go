package rules

import (
	"testing"
)

func TestEnvIndexes(t *testing.T) {
	at := func(op, rest string) patches {
		return onDeployment("- {op: " + op + ", path: " + atEnvPointer + rest + ", value: x}")
	}
	moved := lines{"error patch-overrides: by its position"}
	testReview(t, envIndexes, []testCase{
		{name: "the flags push it down", given: given{Profile: disabling, Patches: at("replace", "/2/value")}, found: moved},
		{name: "a removal", given: given{Profile: disabling, Patches: at("remove", "/7")}, found: moved},
		{name: "one above the flags", given: given{Profile: disabling, Patches: at("replace", "/1/value")}},
		{name: "the flags were there", given: given{Profile: disabling, Values: "features: legacy=true", Patches: at("replace", "/4/value")}},
		{name: "an insertion finds none", given: given{Profile: disabling, Patches: at("add", "/3")}},
		{name: "nor does an append", given: given{Profile: disabling, Patches: at("add", "/-")}},
		{name: "a hook's", given: given{Profile: disabling, Patches: patches{{Target: "{kind: Job}", Text: at("replace", "/2/value")[0].Text}}}},
	})
}
