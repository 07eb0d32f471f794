package rules

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/variables"
)

func TestSubstitution(t *testing.T) {
	own := func(value string) string { return "extraTolerations:\n- key: a\n  value: " + value + "\n" }
	inConfigMap := func(value string) from { return from{{Entry: "{kind: ConfigMap, name: c}", Data: own(value)}} }
	word := variables.Set{Knowledge: variables.Complete, Values: map[string]string{"V": "infra"}}
	differs := lines{"error values-from-unresolved: could mean something else"}
	testReview(t, substitution, []testCase{
		{name: "a variable", given: given{Values: own("${V}")}},
		{name: "with a default", given: given{Values: own("${V:=infra}")}},
		{name: "with quotes in its default", given: given{Values: own(`${V:="1"}`)}},
		{name: "quoted as Flux says", given: given{Values: own("${quote}${V}${quote}")}},
		{name: "into a block string", given: given{Values: own("${quote}${V}${quote}") + "fleet: |\n  debug: true\n"}},
		{name: "into a flow string, which needs quotes", given: given{Values: own("${quote}${V}${quote}") + "fleet: '{debug: true}'"}, found: differs},
		{name: "quotes in a ConfigMap, which the copy loses", given: given{From: inConfigMap(`"${V}"`)}, found: differs},
		{name: "where the value needs none", given: given{From: inConfigMap(`"${V}"`), Variables: word}},
		{name: "the service copies it once it is filled in", given: given{From: inConfigMap(`"${V}"`), Metadata: `labels: {farrier.io/enabled: "true"}`}},
		{name: "into a patch alone", given: given{Chart: "fleet", Version: "0.11.3", From: from{{Entry: "{kind: ConfigMap, name: c}", Data: `tolerations: [{key: a, value: "${V}"}]`}}}},
		{name: "seconds, which a patch would quote", given: given{Values: "extraTolerations: [{key: a, effect: NoExecute, tolerationSeconds: '${V:=5}'}]"}, found: differs},
		{name: "no patch sets a list", given: given{Chart: "fleet", Version: "0.14.3", Profile: "priorityClassName: a", Values: "tolerations: [{key: '${V}'}]"}},
	})
}
