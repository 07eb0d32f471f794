package placement_test

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/patchers/internal/placement"
)

func TestTolerations(t *testing.T) {
	const infra, edge = fixture.Infra, fixture.Edge
	const timed = "{key: edge, operator: Exists, effect: NoExecute, tolerationSeconds: 5}"
	own := func(list string) string { return "extraTolerations: [" + list + "]" }
	appended := func(item string) []fixture.Patch {
		return []fixture.Patch{{Target: "{kind: Deployment}", Text: "- {op: add, path: /spec/template/spec/tolerations/-, value: " + item + "}"}}
	}
	merged := []fixture.Patch{{Text: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: rancher}, spec: {template: {spec: {tolerations: [" + edge + "]}}}}"}}
	unsafe := []string{"error toleration-unsafe"}
	for name, c := range map[string]struct {
		given fixture.Release
		want  string
		found []string
	}{
		"none":                              {},
		"the release's, then the profile's": {given: fixture.Release{Values: own(edge), Profile: fixture.Tolerant}, want: edge + ", " + infra},
		"an absent operator is Equal": {
			given: fixture.Release{Values: own("{key: dedicated, value: infra, effect: NoSchedule}"), Profile: fixture.Tolerant},
			want:  "{key: dedicated, value: infra, effect: NoSchedule}",
		},
		"other seconds are another": {
			given: fixture.Release{Values: own(timed), Profile: "tolerations: [{key: edge, operator: Exists, effect: NoExecute}]"},
			want:  timed + ", {key: edge, operator: Exists, effect: NoExecute}",
		},
		"one that a patch appends": {given: fixture.Release{Patches: appended(edge), Profile: fixture.Tolerant}, want: edge + ", " + infra},
		"one that a patch merges":  {given: fixture.Release{Patches: merged}, want: edge},
		"not one for a hook":       {given: fixture.Release{Patches: []fixture.Patch{{Target: "{kind: Job}", Text: appended(edge)[0].Text}}}},
		"a variable for the list":  {given: fixture.Release{Values: `extraTolerations: "${LIST}"`}, found: []string{"warning variable-unchecked"}},

		"everything":             {given: fixture.Release{Values: own("{operator: Exists}")}, want: "{operator: Exists}", found: unsafe},
		"everything, allowed":    {given: fixture.Release{Values: own("{operator: Exists}"), Profile: "drain: {allowCordonTolerations: true}"}, want: "{operator: Exists}"},
		"every eviction":         {given: fixture.Release{Values: own("{operator: Exists, effect: NoExecute}")}, want: "{operator: Exists, effect: NoExecute}"},
		"in Fleet's list":        {given: fixture.Release{Values: "fleet: {tolerations: [{operator: Exists, effect: NoSchedule}]}"}, found: unsafe},
		"in a patch":             {given: fixture.Release{Patches: appended("{operator: Exists}")}, want: "{operator: Exists}", found: unsafe},
		"by an empty default":    {given: fixture.Release{Values: `fleet: {tolerations: [{key: "${K:=}", operator: Exists}]}`}, found: unsafe},
		"with an unknown effect": {given: fixture.Release{Values: `fleet: {tolerations: [{effect: "${E}", operator: Exists}]}`}, found: unsafe},
		"the cordon by name": {
			given: fixture.Release{Profile: "tolerations: [{key: node.kubernetes.io/unschedulable, operator: Exists}]"},
			want:  "{key: node.kubernetes.io/unschedulable, operator: Exists}", found: unsafe,
		},
	} {
		t.Run(name, func(t *testing.T) {
			target, draft := c.given.Resolve(t)
			wish, findings := placement.Tolerations{}.Resolve(target, draft.Values)
			fixture.Found(t, findings, c.found...)
			var got any = []any{}
			if wish != nil {
				got = wish.Merge(nil)
			}
			fixture.Equal(t, got, "["+c.want+"]")
		})
	}
}

func TestWhereTolerationsAreWritten(t *testing.T) {
	const infra, edge = fixture.Infra, fixture.Edge
	appended := adding("{kind: Deployment}", "tolerations/-", edge)
	agent := func(values string) fixture.Release {
		return fixture.Release{Chart: "fleet-agent", Version: "0.12.2", Values: values}
	}
	testField(t, placement.Tolerations{}, fixture.Tolerant, map[string]fieldCase{
		"what a patch gives Rancher is not given it twice": {
			given: fixture.Release{Patches: appended},
			want:  "{extraTolerations: [" + infra + "], fleet: {tolerations: [" + edge + ", " + infra + "]}, webhook: {tolerations: [" + edge + ", " + infra + "]}}",
		},
		"a list of the user's has replaced the chart's": {
			given: agent("kubectl: {tolerations: []}"), want: "{fleetAgent: {tolerations: [" + infra + "]}, kubectl: {tolerations: [" + infra + "]}}",
		},
	})
}
