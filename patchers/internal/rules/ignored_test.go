package rules

import (
	"testing"
)

func TestIgnoredValues(t *testing.T) {
	testReview(t, ignoredValues, []testCase{
		{name: "Rancher's tolerations", given: given{Values: "tolerations: [" + edge + "]"}, found: lines{"warning value-ignored: move it to extraTolerations"}},
		{name: "a hook's", given: given{Values: "postDelete: {tolerations: [" + edge + "]}"}, found: lines{"warning value-ignored"}},
		{name: "an empty one", given: given{Values: "tolerations: []"}},
		{name: "Fleet's own", given: given{Chart: "fleet", Version: "0.14.3", Values: "tolerations: [" + edge + "]"}},
		{name: "Rancher elsewhere", given: given{Profile: tolerant, Spec: "targetNamespace: ui"}, found: lines{"warning value-ignored: outside cattle-system"}},
	})
}
