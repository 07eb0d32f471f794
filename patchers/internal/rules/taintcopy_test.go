package rules

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/resolve"
)

func TestTaintCopy(t *testing.T) {
	const pinned = "{fleet: {nodeSelector: {pool: a}}, webhook: {tolerations: []}}"
	const required = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{}]}}}"
	with := func(values string) given { return given{Profile: tolerant, Values: values} }
	feared, note := lines{"error taint-copy-off: may tie fleet-controller"}, lines{"info taint-copy-off"}
	byLabel := patches{{Target: "{annotationSelector: a=b}", Text: "- {op: add, path: /spec/template/spec/tolerations/-, value: {key: a}}"}}
	testReview(t, taintCopy, []testCase{
		{name: "no list is written", given: given{Values: pinned}},
		{name: "pods that go anywhere", given: with(""), found: lines{"info taint-copy-off: fleet.tolerations and webhook.tolerations"}},
		{name: "a selector", given: with(pinned), found: feared},
		{name: "a selector in a string", given: with(`{fleet: "nodeSelector: {pool: a}", webhook: {tolerations: []}}`), found: feared},
		{name: "a shard's", given: with("{fleet: {shards: [{id: a, nodeSelector: {pool: a}}]}, webhook: {tolerations: []}}"), found: feared},
		{name: "the webhook's", given: with("{webhook: {nodeSelector: {pool: a}}, fleet: {tolerations: []}}"), found: lines{"error taint-copy-off: rancher-webhook"}},
		{name: "a shard that goes anywhere", given: with("{fleet: {shards: [{id: a}]}, webhook: {tolerations: []}}"), found: note},
		{name: "where Rancher reads no list", given: given{Profile: tolerant, Values: pinned, Spec: "targetNamespace: ui"}},
		{name: "an unread entry may be anything", given: given{Profile: tolerant, From: from{{Entry: "{kind: Secret, name: s}"}}, Service: true}},
		{name: "a whole file that is unread", given: given{Profile: tolerant, Values: "{fleet: {tolerations: null}, webhook: {tolerations: []}}", From: from{{Entry: "{kind: Secret, name: s}"}}}, found: note},
		{name: "a required affinity", given: with("{fleet: {" + required + "}, webhook: {tolerations: []}}"), found: feared},
		{name: "which older Fleets ignore", given: given{Version: "2.12.12", Profile: tolerant, Values: "fleet: {" + required + "}"}, found: note},
		{name: "the user's list has ended it", given: with("{fleet: {nodeSelector: {pool: a}, tolerations: []}, webhook: {tolerations: []}}")},
		{name: "2.9 copies nothing", given: given{Version: "2.9.12", Profile: tolerant, Values: pinned}},
		{name: "2.10 does", given: given{Version: "2.10.0", Profile: tolerant, Values: pinned}, found: feared},
		{name: "an earlier patch has", given: given{Profile: tolerant, Values: pinned, Record: `{"v":1,"set":{"fleet.tolerations":["a"]}}`}, found: lines{"allowed taint-copy-off"}},
		{name: "or the service", given: given{Profile: tolerant, Values: pinned, Site: resolve.Site{Remembered: []string{"fleet.tolerations"}}}, found: lines{"allowed taint-copy-off"}},
		{
			name: "Rancher's own may not all be known", found: lines{"error taint-copy-off: cannot be carried over"},
			given: given{Profile: tolerant, Values: "webhook: {tolerations: []}", Patches: byLabel},
		},
		{
			name: "or come from a Secret", found: lines{"error taint-copy-off: that cannot be read"},
			given: given{Profile: tolerant, Values: "webhook: {tolerations: []}", From: from{{Entry: `{kind: Secret, name: s, targetPath: "extraTolerations[0].key"}`}}},
		},
		{name: "2.15 masks the Cluster's field", given: given{Version: "2.15.0", Profile: tolerant, Values: "fleet: {tolerations: []}"}, found: lines{"info taint-copy-off: appendTolerations"}},
	})
}

func TestAProfileForTheControlPlaneAnswersTheNote(t *testing.T) {
	for profile, answered := range map[string]bool{tolerant: false, "tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]": true} {
		in, draft := inputOf(t, given{Profile: profile})
		if f := taintCopy(in, apply(Plan(in), draft))[0]; f.Answered != answered {
			t.Errorf("with %s, got %+v", profile, f)
		}
	}
}
