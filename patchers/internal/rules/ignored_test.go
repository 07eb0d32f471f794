package rules

import (
	"testing"
)

func TestIgnoredValues(t *testing.T) {
	const terms = "extraNodeSelectorTerms: [{key: a, operator: Exists}]"
	testReview(t, ignoredValues, []testCase{
		{name: "Rancher's tolerations", given: given{Values: "tolerations: [" + edge + "]"}, found: lines{"warning value-ignored: move it to extraTolerations"}},
		{name: "a hook's", given: given{Values: "postDelete: {tolerations: [" + edge + "]}"}, found: lines{"warning value-ignored"}},
		{name: "an empty one", given: given{Values: "tolerations: []"}},
		{name: "Fleet's own", given: given{Chart: "fleet", Version: "0.14.3", Values: "tolerations: [" + edge + "]"}},
		{name: "Rancher elsewhere", given: given{Profile: tolerant, Spec: "targetNamespace: ui"}, found: lines{"warning value-ignored: outside cattle-system"}},
		{name: "with nothing for Fleet", given: given{Spec: "targetNamespace: ui"}},
		{name: "terms before they are read", given: given{Version: "2.10.6", Values: terms}, found: lines{"warning value-ignored: 2.10.6 does not read"}},
		{name: "and after", given: given{Version: "2.10.7", Values: terms}},
		{name: "tolerations that a patch carries", given: given{Version: "2.9.5", Values: "extraTolerations: [" + edge + "]"}},
	})
}
