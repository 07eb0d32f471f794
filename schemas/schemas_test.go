package schemas

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func parse(t *testing.T, text string) map[string]any {
	t.Helper()
	var document map[string]any
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	return document
}

const profileHead = "apiVersion: farrier.io/v1alpha1\nkind: PatchProfile\nmetadata: {name: p}\n"

// Releases pin these. If one fails, change the code and not the text.
func TestDigestsNeverMove(t *testing.T) {
	canonical := map[string]string{
		"default": `{"disableSystemUpgradeController":true,"drain":{"skipFleetAgent":true}}`,
		"minimal": `{}`,
		"control-plane": `{"disableSystemUpgradeController":true,"drain":{"skipFleetAgent":true},"helmOperations":{"tolerateControlPlaneTaints":true},` +
			`"tolerations":[{"effect":"NoSchedule","key":"node-role.kubernetes.io/control-plane","operator":"Exists"},` +
			`{"effect":"NoExecute","key":"node-role.kubernetes.io/etcd","operator":"Exists"},{"key":"CriticalAddonsOnly","operator":"Exists"}]}`,
	}
	for _, profile := range BuiltInProfiles() {
		if want := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(canonical[profile.Name]))); profile.Spec.Digest() != want {
			t.Errorf("%s is %s, want %s", profile.Name, profile.Spec.Digest(), want)
		}
		if faults := profile.Validate(); len(faults) > 0 {
			t.Errorf("%s: %v", profile.Name, faults)
		}
	}
}

func TestDigestFollowsMeaningNotLayout(t *testing.T) {
	digest := func(spec string) string {
		profile, faults := DecodeProfile(parse(t, profileHead+"spec:\n"+spec))
		if len(faults) > 0 {
			t.Fatal(faults)
		}
		return profile.Spec.Digest()
	}
	plain := digest("  features: {a: false, b: true}\n")
	if digest("  # why\n  drain: {skipFleetAgent: false}\n  tolerations: []\n  nodeSelector: {}\n  priorityClassName: ''\n  helmOperations:\n  features:\n    b: true\n    a: false\n") != plain {
		t.Error("layout and empty fields move the digest")
	}
	if digest("  features: {b: true}\n") == plain {
		t.Error("a flag that is false does not count")
	}
	for _, field := range []string{"nodeSelector: {role: ''}", "priorityClassName: high"} {
		if digest("  "+field) == digest("") {
			t.Errorf("%s does not count", field)
		}
	}
}

func TestProfileFaultsAreAllReported(t *testing.T) {
	_, faults := DecodeProfile(parse(t, profileHead+`spec:
  disableSUC: true
  features: {harvester: "no"}
  nodeSelector: {infra: true, pool=infra: "", zone: a b}
  priorityClassName: High
  tolerations:
    - {key: a, effect: NoScheduled}
    - {key: b, value: true}
    - {key: c, operator: Exists, value: x}
    - {value: x}
    - {key: d, tolerationSeconds: 5}
`))
	want := []string{
		"spec.disableSUC is not a known field",
		"spec.features.harvester is a string, not a boolean",
		"spec.nodeSelector.infra is a boolean, not a string; put it in quotes",
		"spec.nodeSelector.zone is not in the right form",
		"spec.priorityClassName is not in the right form",
		`spec.tolerations[0].effect has a value that is not allowed; use one of "NoSchedule"`,
		"spec.tolerations[1].value is a boolean, not a string; put it in quotes",
		"spec.tolerations[2].value cannot go with operator Exists",
		"spec.tolerations[3] has no key",
		"spec.tolerations[4].tolerationSeconds needs effect NoExecute",
		"spec.nodeSelector.pool=infra is not the key of a label",
	}
	if len(faults) != len(want) {
		t.Fatalf("got %v", faults)
	}
	for i, fault := range faults {
		if !strings.HasPrefix(fault.String(), want[i]) {
			t.Errorf("got %q, want %q", fault, want[i])
		}
	}
}

func TestSchemasLoadNothing(t *testing.T) {
	for _, reference := range []string{"file://" + t.TempDir() + "/schema.json", "other.json"} {
		if _, err := Compile([]byte(`{"$ref": "` + reference + `"}`)); err == nil || !strings.Contains(err.Error(), "no URLLoader") {
			t.Errorf("%s: got %v", reference, err)
		}
	}
}

func TestEverySchemaCompilesAndRefusesAList(t *testing.T) {
	for _, name := range Names() {
		if len(Validate(name, []any{})) == 0 {
			t.Errorf("%s accepts a list", name)
		}
	}
}

func TestParsePin(t *testing.T) {
	digest := "sha256:" + strings.Repeat("0f", 32)
	for text, valid := range map[string]bool{"infra": true, "infra@" + digest: true, "": false, "infra@": false, "infra@sha256:0f": false, "@" + digest: false} {
		if pin, err := ParsePin(text); (err == nil) != valid || valid && pin.String() != text {
			t.Errorf("%q gave %v, %v", text, pin, err)
		}
	}
}
