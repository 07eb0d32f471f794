package rules

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/variables"
)

func TestFlagNamesAndValues(t *testing.T) {
	secret := func(data string) from { return from{{Entry: "{kind: Secret, name: s}", Data: data}} }
	testRule(t, features, []testCase{
		{name: "a misspelt name", given: given{Values: "features: harvestr=false"}, found: lines{`error features-invalid: no feature "harvestr"`}},
		{name: "a dropped one", given: given{Version: "2.14.0", Values: "features: embedded-cluster-api=false"}, found: lines{"error features-invalid: it exists in <2.14.0"}},
		{name: "no boolean", given: given{Values: "features: legacy=yes"}, found: lines{"error features-invalid: neither true nor false"}},
		{name: "a bare name", given: given{Values: "features: legacy"}, found: lines{"error features-invalid: neither true nor false"}},
		{name: "in extraEnv too", given: given{Values: "extraEnv: [{name: CATTLE_FEATURES, value: nope=true}]"}, found: lines{"error features-invalid"}},
		{name: "a Secret's text is not quoted", given: given{From: secret("features: hunter2")}, found: lines{"error features-invalid: flag 1 is not NAME=true"}},

		{name: "a newer version keeps the known names", given: given{Version: "2.11.99", Values: "features: harvester=false"}},
		{name: "and may have others", given: given{Version: "2.11.99", Values: "features: harvestr=false"}, found: lines{"error feature-unproven: --allow"}},
		{name: "or a later minor's", given: given{Version: "2.11.99", Values: "features: scim=true"}, found: lines{"error feature-unproven"}},
		{name: "from a profile too", given: given{Version: "2.40.0", Profile: "features: {novel: true}"}, found: lines{"error feature-unproven"}},
		{name: "but none that was dropped", given: given{Version: "2.40.0", Values: "features: rke1-ui=true"}, found: lines{"error features-invalid"}},
		{name: "nor one that its branch drops", given: given{Version: "2.16.0", Values: "features: ui-sql-cache=true"}, found: lines{"error features-invalid"}},
		{name: "which 2.15 keeps", given: given{Version: "2.15.9", Values: "features: auth=true,ui-sql-cache=true"}},
		{name: "a name that none could have", given: given{Version: "2.40.0", Values: "features: No_pe=true"}, found: lines{"error features-invalid: correct the name"}},
		{name: "nor an empty one", given: given{Version: "2.40.0", Values: "features: =true"}, found: lines{"error features-invalid"}},
		{name: "a new one needs a value too", given: given{Version: "2.40.0", Values: "features: novel"}, found: lines{"error features-invalid: flag 1 is not"}},
		{name: "a Secret's known name is shown", given: given{From: secret("features: legacy")}, found: lines{"error features-invalid: the flag legacy"}},
	})
}

func TestFlagsWithVariables(t *testing.T) {
	known := func(value string) variables.Set {
		return variables.Set{Knowledge: variables.Complete, Values: map[string]string{"F": value}}
	}
	const whole = `features: "${F}"`
	testRule(t, features, []testCase{
		{name: "all of them, perhaps empty", given: given{Profile: disabling, Values: whole}, found: lines{"error features-invalid: may be empty"}},
		{name: "known to be empty", given: given{Profile: disabling, Values: whole, Variables: known("")}, found: lines{"error features-invalid: may be empty"}},
		{name: "with nothing to add", given: given{Values: whole}, found: lines{"warning variable-unchecked"}},
		{name: "known", given: given{Profile: disabling, Values: whole, Variables: known("legacy=true")}, values: `features: "${F},` + flagOff + `"`},
		{name: "known to be wrong", given: given{Values: whole, Variables: known("nope=true")}, found: lines{"error features-invalid: nope"}},
		{name: "known to have a space", given: given{Values: whole, Variables: known("legacy=true, fleet=true")}, found: lines{"error features-invalid: leaves a space"}},
		{name: "a default is checked", given: given{Values: `features: "legacy=${F:=maybe}"`}, found: lines{"error features-invalid: neither"}},
		{name: "one value", given: given{Values: `features: "legacy=${F}"`}, found: lines{"warning variable-unchecked"}},
		{name: "of a name that is wrong", given: given{Values: `features: "nope=${F}"`}, found: lines{"error features-invalid: nope"}},
		{name: "alone in extraEnv", given: given{Values: `extraEnv: [{name: CATTLE_FEATURES, value: "${F}"}]`}, found: lines{"warning variable-unchecked"}},
		{
			name: "or merged into it", given: given{Values: `{features: "${F}", extraEnv: [{name: CATTLE_FEATURES, value: fleet=true}]}`},
			found: lines{"error features-invalid: may be empty", "error features-repaired"},
		},
		{name: "a live release has none", given: given{Values: `features: "legacy=${F}"`, Service: true}, found: lines{"error features-invalid"}},
	})
}

func TestFlagConflicts(t *testing.T) {
	conflict := lines{"error features-invalid: dies at start"}
	testReview(t, flagConflicts, []testCase{
		{name: "rke2 alone", given: given{Version: "2.11.0", Values: "features: rke2=false"}, found: conflict},
		{name: "from the profile", given: given{Profile: "features: {rke2: false}"}, found: conflict},
		{name: "with the indexer off", given: given{Values: "features: rke2=false,v2prov-etcd-snapshot-backpopulate=false"}},
		{name: "with provisioning off", given: given{Values: "features: rke2=false,provisioningv2=false"}},
		{name: "switched back on", given: given{Values: "features: rke2=false,rke2=true"}},
		{name: "before the indexer", given: given{Version: "2.10.12", Values: "features: rke2=false"}},
	})
}
