package rules

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/fixture"
)

func TestSteady(t *testing.T) {
	entry := func(data string) from { return from{{Entry: "{kind: ConfigMap, name: c}", Data: data}} }
	for name, c := range map[string]struct {
		given      given
		supplement string
	}{
		"a reference's keys are repeated":               {given{Service: true, From: entry("{features: legacy=true, hostname: a}")}, "{features: legacy=true, extraTolerations: []}"},
		"an inline key is not":                          {given{Service: true, From: entry("features: legacy=true"), Values: "{features: fleet=true, extraTolerations: []}"}, ""},
		"nor any without a reference":                   {given{Service: true}, ""},
		"nor in Git":                                    {given{From: entry("features: legacy=true")}, ""},
		"Fleet has no flags":                            {given{Chart: "fleet", Version: "0.14.3", Service: true, From: entry("features: a")}, "tolerations: []"},
		"an unread reference may come to have the list": {given{Service: true, From: entry("")}, "extraTolerations: []"},
		"the chart's own files may have it": {
			given{Service: true, From: entry("a: b"), Spec: "chart: {spec: {chart: rancher, version: 2.13.3, valuesFiles: [prod.yaml]}}"}, "",
		},
		"YAML in a string is repeated whole": {
			given{Service: true, From: entry("fleet: '{debug: true, tolerations: []}'")}, "{extraTolerations: [], fleet: '{debug: true, tolerations: []}'}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			in, draft := inputOf(t, c.given)
			fixture.Equal(t, apply(steady(in), draft).Values.Layers[in.Release.Supplement].Tree, c.supplement)
		})
	}
}
