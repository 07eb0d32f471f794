package rules

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/resolve"
)

func TestImpliedProfile(t *testing.T) {
	const on = "features: managed-system-upgrade-controller=true"
	needed, plans := lines{"error profile-needed: --profile minimal"}, resolve.Site{UpgradeUsers: []string{"Plan servers"}}
	testRule(t, impliedProfile, []testCase{
		{name: "nothing speaks for the controller", given: given{NoProfile: true, Values: "features: " + flagOff}},
		{name: "its flag", given: given{NoProfile: true, Values: on}, found: needed},
		{name: "its flag in extraEnv", given: given{NoProfile: true, Values: "extraEnv: [{name: CATTLE_FEATURES, value: managed-system-upgrade-controller=1}]"}, found: needed},
		{name: "its flag by a default", given: given{NoProfile: true, Values: `features: "managed-system-upgrade-controller=${ON:=true}"`}, found: needed},
		{name: "its Setting", given: given{NoProfile: true, Values: `extraEnv: [{name: CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT, value: "true"}]`}, found: needed},
		{name: "a Plan", given: given{NoProfile: true, Site: plans}, found: lines{"error profile-needed: Plan servers needs it"}},
		{name: "a profile that was asked for", given: given{Profile: disabling, Values: on, Site: plans}},
		{name: "or pinned", given: given{NoProfile: true, Values: on, Metadata: "annotations: {farrier.io/profile: default}"}},
		{name: "a version that cannot switch it off", given: given{NoProfile: true, Version: "2.9.12", Site: plans}},
		{name: "Fleet", given: given{NoProfile: true, Chart: "fleet", Version: "0.14.3", Site: plans}},
	})
}
