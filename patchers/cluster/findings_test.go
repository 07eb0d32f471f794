package cluster_test

import (
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
)

func TestUnreadValuesDropOnlyWhatRestsOnThem(t *testing.T) {
	const two = "valuesFrom: [{kind: ConfigMap, name: a}, {kind: ConfigMap, name: b}]"
	const unsafe = "extraTolerations: [{operator: Exists}]"
	type entries = []patchers.Reference
	unread, missing := patchers.Reference{State: patchers.Unread}, patchers.Reference{State: patchers.Missing}
	faulty := patchers.Reference{State: patchers.Read, Data: []byte(unsafe)}
	annotated := func(key, value string) patchers.Object {
		return set(t, release(t, fromConfigMap), value, "metadata", "annotations", key)
	}
	for name, tc := range map[string]struct {
		release    patchers.Object
		references entries
		want       string
	}{
		"no other fault":              {release(t, fromConfigMap), entries{unread}, ""},
		"a missing profile":           {annotated(schemas.PinAnnotation, "absent"), entries{unread}, "pin-mismatch"},
		"Git mode as well":            {annotated(schemas.ManagedAnnotation, "v1"), entries{unread}, "mode-conflict"},
		"a missing object":            {release(t, two), entries{missing, unread}, "values-from-unresolved"},
		"a fault in a weaker entry":   {release(t, two), entries{faulty, unread}, ""},
		"a fault in a stronger entry": {release(t, two), entries{unread, faulty}, "toleration-unsafe"},
		"a fault in valuesFiles":      {set(t, release(t, fromConfigMap), []any{"prod.yaml"}, "spec", "chart", "spec", "valuesFiles"), entries{unread}, ""},
		"a fault inline":              {release(t, fromConfigMap, "values: {"+unsafe+"}"), entries{unread}, "toleration-unsafe"},
		"a fault under a targetPath": {
			release(t, `valuesFrom: [{kind: Secret, name: a, targetPath: "extraTolerations[0].key"}]`, "values: {"+unsafe+"}"), entries{unread}, "",
		},
	} {
		in := input(tc.release)
		in.References, in.Chart = tc.references, withDefaults{defaults: parse(t, unsafe)}
		decision := cluster.Decide(in)
		var got []string
		for _, finding := range decision.Report.Findings {
			if finding.Severity == schemas.SeverityError {
				got = append(got, string(finding.Code))
			}
		}
		state := cluster.Held
		if tc.want == "" {
			state = cluster.Waiting
		}
		if strings.Join(got, " ") != tc.want || decision.State != state {
			t.Errorf("%s: got %s with %v, want %s with %q", name, decision.State, got, state, tc.want)
		}
	}
}
