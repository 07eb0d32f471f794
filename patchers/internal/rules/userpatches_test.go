package rules

import (
	"testing"
)

const atEnvPointer = "/spec/template/spec/containers/0/env"

func onDeployment(text string) patches {
	return patches{{Target: "{kind: Deployment}", Text: text}}
}

func TestUserPatches(t *testing.T) {
	setsFlags := onDeployment("- {op: add, path: " + atEnvPointer + "/-, value: {name: CATTLE_FEATURES, value: legacy=true}}")
	merge := func(kind, name, spec string) patches {
		return patches{{Text: "{apiVersion: apps/v1, kind: " + kind + ", metadata: {name: " + name + "}, spec: {template: {spec: " + spec + "}}}"}}
	}
	replaces := lines{"warning patch-overrides: replaces the whole of tolerations"}
	testReview(t, userPatches, []testCase{
		{name: "it sets the flags, as the plan does", given: given{Profile: disabling, Patches: setsFlags}, found: lines{"error patch-overrides: sets CATTLE_FEATURES"}},
		{name: "the plan does not", given: given{Patches: setsFlags}, found: lines{"warning patch-overrides"}},
		{
			name: "it merges the Setting in", found: lines{"error patch-overrides: VERSION_MANAGEMENT"},
			given: given{Profile: disabling, Patches: merge("Deployment", "rancher", "{containers: [{name: rancher, env: ["+settingOff+"]}]}")},
		},
		{name: "on another object", given: given{Profile: disabling, Patches: patches{{Target: "{kind: Job}", Text: setsFlags[0].Text}}}},
		{name: "it leaves the environment alone", given: given{Profile: disabling, Patches: onDeployment("- {op: add, path: /spec/paused, value: true}")}},
		{name: "it merges another variable in", given: given{Profile: disabling, Patches: merge("Deployment", "rancher", "{containers: [{name: rancher, env: [{name: A}]}]}")}},
		{name: "it replaces one that Farrier leaves", given: given{Patches: onDeployment("- {op: replace, path: " + atEnvPointer + ", value: []}")}},
		{
			name: "it replaces the environment", found: lines{"warning patch-overrides: whole environment"},
			given: given{Profile: disabling, Patches: onDeployment("- {op: replace, path: " + atEnvPointer + ", value: []}")},
		},
		{name: "it replaces the list", given: given{Profile: tolerant, Patches: onDeployment("- {op: add, path: /spec/template/spec/tolerations, value: []}")}, found: replaces},
		{name: "by a merge", given: given{Profile: tolerant, Patches: merge("Job", "rancher-post-delete", "{tolerations: []}")}, found: replaces},
		{name: "a merge adds to a map", given: given{Profile: "nodeSelector: {pool: a}", Patches: merge("Job", "rancher-post-delete", "{nodeSelector: {disk: ssd}}")}},
		{name: "of an object that is not the chart's", given: given{Profile: tolerant, Patches: merge("Job", "backup", "{tolerations: []}")}},
		{name: "it appends", given: given{Profile: tolerant, Patches: onDeployment("- {op: add, path: /spec/template/spec/tolerations/-, value: {key: a}}")}},
	})
}
