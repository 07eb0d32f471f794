package rules

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/schemas"
)

func TestValidate(t *testing.T) {
	for _, c := range []testCase{
		{name: "placeholders", given: given{Values: `{features: null, extraEnv: {}, extraTolerations: {}, fleet: "", webhook: null}`}},
		{name: "Fleet has no flags to check", given: given{Chart: "fleet", Version: "0.14.3", Values: "features: [a]"}},
		{name: "an item that is a variable", given: given{Values: `extraTolerations: ["${ITEM}"]`}},
		{name: "a variable for the operator", given: given{Values: `extraTolerations: [{operator: "${O}"}]`}},
		{name: "seconds without NoExecute", given: given{Values: "extraTolerations: [{key: a, effect: NoSchedule, tolerationSeconds: 5}]"}, found: lines{"error schema-invalid: tolerationSeconds"}},
		{name: "a list of flags", given: given{Values: "features: [legacy=true]"}, found: lines{"error schema-invalid: is a list, not a string"}},
		{name: "a map of tolerations", given: given{Values: "extraTolerations: {key: a}"}, found: lines{"error schema-invalid: is a map, not a list"}},
		{name: "a misspelt field, once", given: given{Values: "extraTolerations: [{kye: a}]"}, found: lines{"error schema-invalid: kye"}},
		{name: "Exists with a value", given: given{Values: "fleet: 'tolerations: [{key: a, operator: Exists, value: b}]'"}, found: lines{"error schema-invalid: cannot go with"}},
		{name: "Gt, which some clusters have", given: given{Values: "extraTolerations: [{key: a, operator: Gt, value: '5'}]"}},
		{name: "broken YAML in a string", given: given{Values: "fleet: 'a: ['"}, found: lines{"error schema-invalid: Rancher cannot read"}},
		{name: "with its line", given: given{Values: "fleet: 'a: ['"}, found: lines{"error schema-invalid: as values: line 1"}},
		{name: "but not a Secret's", given: given{From: from{{Entry: "{kind: Secret, name: s}", Data: "fleet: 'a: ['"}}}, found: lines{"error schema-invalid: as values: correct it"}},
		{name: "which a variable may mend", given: given{Values: `fleet: "${ALL}: ["`}},
		{name: "an unknown variable", given: given{Values: `extraTolerations: [{key: "${K}", effect: "${E}", tolerationSeconds: "${S}"}]`}},
		{name: "a wrong default", given: given{Values: `extraTolerations: [{key: a, effect: "${E:=Never}"}]`}, found: lines{"error schema-invalid: effect"}},
		{name: "a default that loses its quotes", given: given{Values: `extraEnv: [{name: A, value: "${V:=true}"}]`}, found: lines{"error schema-invalid: dropped the quotes"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			in, _ := inputOf(t, c.given)
			invalid, findings := Validate(in.Target, in.Values)
			fixture.Found(t, findings, c.found...)
			if len(invalid) != len(c.found) {
				t.Errorf("the invalid keys are %v", invalid)
			}
		})
	}
}

// needsHostname is a chart whose schema requires a string at that key.
type needsHostname struct{ release.Chart }

func (needsHostname) Identity() (name, version, appVersion string, links []string) {
	return "rancher", "2.13.3", "", nil
}

func (needsHostname) Validate(values map[string]any) ([]schemas.Fault, error) {
	schema, err := schemas.Compile([]byte(`{"required": ["hostname"], "properties": {"hostname": {"type": "string", "maxLength": 3}}}`))
	return schema.Validate(values), err
}

func TestChartSchema(t *testing.T) {
	chart := needsHostname{}
	testReview(t, chartSchema, []testCase{
		{name: "it passes", given: given{Archive: chart, Values: "hostname: a"}},
		{name: "it fails", given: given{Archive: chart, Values: "hostname: 1"}, found: lines{"error schema-invalid: by the chart's schema"}},
		{name: "a key is missing", given: given{Archive: chart}, found: lines{"error schema-invalid: is missing"}},
		{name: "and may be in a Secret", given: given{Archive: chart, From: from{{Entry: "{kind: Secret, name: s}"}}}},
		{name: "a wrong one beside a Secret", given: given{Archive: chart, Values: "hostname: 1", From: from{{Entry: "{kind: Secret, name: s}"}}}, found: lines{"error schema-invalid"}},
		{name: "an unknown variable", given: given{Archive: chart, Values: `hostname: "${HOST}"`}},
	})
}

func TestNoRuleEditsAnInvalidKey(t *testing.T) {
	in, draft := inputOf(t, given{Profile: tolerant + ", " + disabling, Values: "{extraEnv: a, fleet: [b]}"})
	in.Invalid, _ = Validate(in.Target, in.Values)
	if result := Plan(in); len(result.Edits) > 0 {
		t.Errorf("the values become %v", apply(result, draft).Values.Typed)
	}
}
