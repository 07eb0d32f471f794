package rules

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/resolve"
)

func TestRemembered(t *testing.T) {
	const list = `{"v":1,"set":{"extraTolerations":["a"],"fleet.tolerations":["a"]}}`
	const setting = `{"v":1,"set":{"extraEnv":["CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT"]}}`
	const label = `{"v":2,"set":{"fleet.nodeSelector[\"a.io/pool\"]":["infra"]}}`
	testReview(t, remembered, []testCase{
		{name: "a list goes", given: given{Record: list}, found: lines{"warning setting-remembered: the last fleet.tolerations that"}},
		{name: "it is given again", given: given{Record: list, Profile: tolerant}},
		{name: "the service gave it", given: given{Site: resolve.Site{Remembered: []string{"webhook.tolerations"}}}, found: lines{"warning setting-remembered: webhook"}},
		{name: "a label goes", given: given{Record: label, Profile: "nodeSelector: {b: c}"}, found: lines{"warning setting-remembered: to null"}},
		{name: "it gets another value", given: given{Record: label, Profile: "nodeSelector: {a.io/pool: apps}"}},
		{name: "a null clears it", given: given{Record: label, Values: "fleet: {nodeSelector: {a.io/pool: null}}"}},
		{name: "the Setting goes", given: given{Record: setting}, found: lines{"warning setting-remembered: kubectl patch settings"}},
		{name: "it stays", given: given{Record: setting, Profile: disabling}},
	})
}
