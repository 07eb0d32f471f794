package rules

import (
	"testing"
)

func TestVersionManagement(t *testing.T) {
	setting := func(fields string) given {
		return given{Profile: disabling, Values: "extraEnv: [{name: CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT, " + fields + "}]"}
	}
	testRule(t, versionManagement, []testCase{
		{name: "2.11 has the Setting", given: given{Version: "2.11.0", Profile: disabling}, values: "extraEnv: [" + settingOff + "]"},
		{name: "2.10 does not", given: given{Version: "2.10.12", Profile: disabling}},
		{name: "the profile leaves it", given: given{}},
		{name: "after the user's", given: given{Profile: disabling, Values: "extraEnv: [{name: A}]"}, values: "extraEnv: [{name: A}, " + settingOff + "]"},
		{name: "flipped", given: setting(`value: "true"`), values: "extraEnv: [" + settingOff + "]"},
		{name: "off already", given: setting(`value: "false"`)},
		{name: "off by a default", given: setting(`value: '${V:="false"}'`)},
		{name: "on by a default", given: setting(`value: '${V:="true"}'`), values: "extraEnv: [" + settingOff + "]"},
		{name: "an unknown variable", given: setting(`value: "${V}"`), found: lines{"warning variable-unchecked"}},
		{name: "valueFrom", given: setting("valueFrom: {configMapKeyRef: {name: a, key: b}}"), found: lines{"error features-invalid: valueFrom"}},
		{name: "twice", given: given{Profile: disabling, Values: "extraEnv: [" + settingOff + ", " + settingOff + "]"}, found: lines{"error schema-invalid: twice"}},
	})
}

func TestUpgradeController(t *testing.T) {
	const optedIn = `labels: {farrier.io/enabled: "true"}`
	note := lines{"info upgrade-controller-off"}
	testReview(t, upgradeController, []testCase{
		{name: "left on", given: given{}},
		{name: "the first run", given: given{Version: "2.11.0", Profile: disabling}, found: lines{"warning upgrade-controller-off: uninstalls it"}},
		{name: "a later one", given: given{Profile: disabling, Values: "extraEnv: [" + settingOff + "]"}, found: note},
		{
			name: "2.10 uninstalls nothing", given: given{Version: "2.10.12", Profile: disabling},
			found: lines{"warning upgrade-controller-off: stops installing", "warning upgrade-controller-stays"},
		},
		{name: "a first pin in cluster mode", given: given{Profile: disabling, Metadata: optedIn}, found: lines{"warning upgrade-controller-off"}},
		{name: "the same pin", given: given{NoProfile: true, Metadata: "annotations: {farrier.io/profile: default}\n" + optedIn}, found: note},
		{name: "the service", given: given{Profile: disabling, Service: true}, found: note},
	})
}

func TestAChosenProfileAnswersTheNote(t *testing.T) {
	const off = "{features: " + flagOff + ", extraEnv: [" + settingOff + "]}"
	for _, implied := range []bool{false, true} {
		in, _ := inputOf(t, given{Profile: disabling, NoProfile: implied, Values: off})
		if f := upgradeController(in, Planned{})[0]; f.Answered == implied {
			t.Errorf("implied %t: got %+v", implied, f)
		}
	}
}
