package rules

import (
	"testing"
)

func TestFeatures(t *testing.T) {
	const inEnv = "extraEnv: [{name: A, value: b}, {name: CATTLE_FEATURES, value: 'legacy=false'}]"
	testRule(t, features, []testCase{
		{name: "the flag is added", given: given{Profile: disabling}, values: "features: " + flagOff},
		{name: "after the user's", given: given{Profile: disabling, Values: "features: legacy=1"}, values: "features: legacy=1," + flagOff},
		{
			name:   "or flipped in place",
			given:  given{Profile: disabling, Values: "features: managed-system-upgrade-controller=true,legacy=1"},
			values: "features: " + flagOff + ",legacy=1",
		},
		{name: "another spelling of false stays", given: given{Profile: disabling, Values: "features: managed-system-upgrade-controller=0"}},
		{name: "a profile's flags go in by name", given: given{Profile: "features: {legacy: true, harvester: false}"}, values: "features: harvester=false,legacy=true"},
		{
			name:   "an entry in extraEnv takes them",
			given:  given{Profile: disabling, Values: inEnv},
			values: "extraEnv: [{name: A, value: b}, {name: CATTLE_FEATURES, value: 'legacy=false," + flagOff + "'}]",
		},
		{name: "Fleet has none", given: given{Chart: "fleet", Version: "0.14.3", Profile: disabling}},
		{
			name: "a profile may switch the controller on", given: given{Profile: "features: {managed-system-upgrade-controller: true}"},
			values: "features: managed-system-upgrade-controller=true",
		},
		{name: "2.9 takes a profile's other flags", given: given{Version: "2.9.12", Profile: "features: {legacy: true}"}, values: "features: legacy=true"},
		{name: "a flag that is neither is flipped too", given: given{Profile: "features: {legacy: false}", Values: "features: legacy=no"},
			values: "features: legacy=false", found: lines{"error features-invalid: neither"}},
		{name: "2.10 has the flag", given: given{Version: "2.10.0", Profile: disabling}, values: "features: " + flagOff},
		{name: "2.9 does not", given: given{Version: "2.9.12", Profile: disabling}, values: "{}", found: lines{"warning feature-unavailable: has no flag"}},
		{name: "nor does a newer 2.9", given: given{Version: "2.9.40", Profile: disabling}, values: "{}", found: lines{"warning feature-unavailable"}},
		{
			name:  "a profile that contradicts itself",
			given: given{Profile: disabling + ", features: {managed-system-upgrade-controller: true}"},
			found: lines{"error features-invalid: keep one"},
		},
		{name: "a profile's flag of a later version", given: given{Profile: "features: {scim: true}"}, found: lines{"error features-invalid: in profile test"}},
		{
			name:  "valueFrom",
			given: given{Values: "extraEnv: [{name: CATTLE_FEATURES, valueFrom: {configMapKeyRef: {name: a, key: b}}}]"},
			found: lines{"error features-invalid: comes from valueFrom"},
		},
		{
			name:  "two entries",
			given: given{Values: "extraEnv: [{name: CATTLE_FEATURES}, {name: CATTLE_FEATURES}]"},
			found: lines{"error features-invalid: twice"},
		},
	})
}

func TestRepairsNeedConsent(t *testing.T) {
	const both = "{features: 'legacy=true,harvester=true', extraEnv: [{name: CATTLE_FEATURES, value: harvester=false}]}"
	const spaced = "features: 'legacy=true, harvester=true'"
	testRule(t, features, []testCase{
		{name: "a space", given: given{Values: spaced}, values: "features: legacy=true,harvester=true", found: lines{"error features-repaired: --allow features-repaired"}},
		{name: "a last comma", given: given{Values: "extraEnv: [{name: CATTLE_FEATURES, value: 'legacy=true,'}]"}, found: lines{"error features-repaired"}},
		{
			name: "two variables, of which extraEnv's wins", given: given{Values: both}, found: lines{"error features-repaired: both set"},
			values: "extraEnv: [{name: CATTLE_FEATURES, value: 'harvester=false,legacy=true'}]",
		},
		{
			name:  "the record has the same repair",
			given: given{Values: spaced, Record: `{"v":1,"was":{"features":"legacy=true, harvester=true"}}`},
			found: lines{"allowed features-repaired"},
		},
		{
			name:  "the record has another",
			given: given{Values: spaced, Record: `{"v":1,"was":{"features":"legacy=true,"}}`},
			found: lines{"error features-repaired"},
		},
		{name: "the service takes only the annotation", given: given{Values: spaced, Service: true}, found: lines{"error features-repaired: the annotation"}},
	})
}

func TestAFindingOnFlagsNamesItsKeyAndFlag(t *testing.T) {
	for _, c := range []struct {
		given      given
		path, flag string
	}{
		{given{Values: "features: 'legacy=true,'"}, "spec.values.features", ""},
		{given{Values: "extraEnv: [{name: A}, {name: CATTLE_FEATURES, value: nope=true}]"}, "spec.values.extraEnv[1].value", "nope"},
		{given{Version: "2.40.0", Profile: "features: {novel: true}"}, `metadata.annotations["farrier.io/profile"]`, "novel"},
	} {
		in, _ := inputOf(t, c.given)
		if f := features(in).Findings[0]; f.At.Path.String() != c.path || f.Flag != c.flag {
			t.Errorf("got %s and %q, want %s and %q", f.At.Path, f.Flag, c.path, c.flag)
		}
	}
}
