package rules

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/fixture"
)

func TestPlaceInValues(t *testing.T) {
	const uninitialized = `{key: node.cloudprovider.kubernetes.io/uninitialized, operator: Equal, value: "true", effect: NoSchedule}`
	all := func(own, others string) string {
		return "{extraTolerations: [" + own + "], fleet: {tolerations: [" + others + "]}, webhook: {tolerations: [" + others + "]}}"
	}
	testRule(t, place, []testCase{
		{name: "nothing to place", given: given{}},
		{name: "the profile's", given: given{Profile: tolerant}, values: all(infra, infra)},
		{name: "the release's own come first", given: given{Profile: tolerant, Values: "extraTolerations: [" + edge + "]"}, values: all(edge+", "+infra, edge+", "+infra)},
		{
			name: "no value reaches Rancher before 2.9.6", given: given{Version: "2.9.5", Profile: tolerant},
			values: "{fleet: {tolerations: [" + infra + "]}, webhook: {tolerations: [" + infra + "]}}",
		},
		{name: "from then on one does", given: given{Version: "2.9.6", Profile: tolerant}, values: all(infra, infra)},
		{
			name:   "another list's are not carried",
			given:  given{Profile: tolerant, Values: "fleet: {tolerations: [" + edge + "]}"},
			values: "{extraTolerations: [" + infra + "], fleet: {tolerations: [" + edge + ", " + infra + "]}, webhook: {tolerations: [" + infra + "]}}",
		},
		{
			name: "the chart's default is written out", given: given{Chart: "fleet-agent", Version: "0.12.2", Profile: tolerant},
			values: "{fleetAgent: {tolerations: [" + infra + "]}, kubectl: {tolerations: [" + uninitialized + ", " + infra + "]}}",
		},
		{name: "a list that feeds nothing is left", given: given{Chart: "fleet-agent", Version: "0.12.3", Profile: tolerant}, values: "fleetAgent: {tolerations: [" + infra + "]}"},
	})
}

func TestPlaceInPatches(t *testing.T) {
	const os = "{key: cattle.io/os, operator: Equal, value: linux, effect: NoSchedule}"
	hookPatch := patches{{Target: "{kind: Job, name: rancher-post-delete}", Text: "- {op: add, path: /spec/template/spec/tolerations, value: [" + edge + "]}"}}
	for name, c := range map[string]struct {
		given given
		// want has the tolerations of each patch, by its target's name.
		want string
	}{
		"Rancher's hooks":      {given{Version: "2.12.0"}, "{.*-post-delete: [" + infra + "], .*-pre-upgrade: [" + infra + "]}"},
		"one before 2.12":      {given{Version: "2.11.16"}, "{.*-post-delete: [" + infra + "]}"},
		"none that is off":     {given{Version: "2.11.16", Values: "postDelete: {enabled: false}"}, ""},
		"Rancher before 2.9.6": {given{Version: "2.9.5", Values: "postDelete: {enabled: false}"}, "{'': [" + os + ", " + infra + "]}"},
		"Fleet's jobs":         {given{Chart: "fleet", Version: "0.11.3", Values: "gitops: {enabled: false}"}, "{fleet-cleanup-clusterregistrations: [" + os + ", " + infra + "]}"},
		"fed from 0.11.4":      {given{Chart: "fleet", Version: "0.11.4"}, ""},
		"by name beside the user's objects": {
			given{Version: "2.11.16", Values: "extraObjects: [{kind: Job}]", Spec: "releaseName: ui.v2"}, `{'ui\.v2-rancher-post-delete': [` + infra + "]}",
		},
		"with the user's, when it runs last": {given{Version: "2.11.16", PatchLast: true, Patches: hookPatch}, "{.*-post-delete: [" + edge + ", " + infra + "]}"},
	} {
		t.Run(name, func(t *testing.T) {
			c.given.Profile = tolerant
			in, _ := inputOf(t, c.given)
			got := map[string]any{}
			for _, patch := range place(in).Patches {
				got[patch.Target.Name] = fixture.Parse(t, patch.Patch).([]any)[0].(map[string]any)["value"]
			}
			fixture.Equal(t, got, c.want)
		})
	}
}

func TestAPatchThatRunsLastUndoesNoneOfTheUsers(t *testing.T) {
	untriable := patches{{Target: "{kind: Job, labelSelector: a=b}", Text: "- {op: add, path: /spec/template/spec/tolerations, value: []}"}}
	testRule(t, place, []testCase{
		{name: "by label", given: given{Version: "2.11.16", Profile: tolerant, PatchLast: true, Patches: untriable}, found: lines{"error patch-overrides: could undo it"}},
	})
}
