package cluster_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
)

func TestSourceOf(t *testing.T) {
	for spec, want := range map[string]schemas.SourceReference{
		"chart: {spec: {sourceRef: {kind: HelmRepository, name: a}}}":               {Kind: "HelmChart", Namespace: "cattle-system", Name: "cattle-system-rancher"},
		"chart: {spec: {sourceRef: {kind: HelmRepository, name: a, namespace: b}}}": {Kind: "HelmChart", Namespace: "b", Name: "cattle-system-rancher"},
		"chartRef: {kind: OCIRepository, name: a}":                                  {Kind: "OCIRepository", Namespace: "cattle-system", Name: "a"},
		"chartRef: {kind: HelmChart, name: a, namespace: b}":                        {Kind: "HelmChart", Namespace: "b", Name: "a"},
	} {
		if got := cluster.SourceOf(set(t, release(t), parse(t, spec), "spec")); got != want {
			t.Errorf("%s: got %+v, want %+v", spec, got, want)
		}
	}
}

func TestCurrentSource(t *testing.T) {
	helmChart := parse(t, `
kind: HelmChart
metadata: {generation: 2}
spec: {chart: rancher, version: 2.13.3, sourceRef: {kind: HelmRepository, name: rancher}}
status: {observedGeneration: 2, artifact: {url: a}}`)
	asks := func(field string, value any) patchers.Object {
		return set(t, release(t), value, "spec", "chart", "spec", field)
	}
	has := func(at string, value any) patchers.Object { return set(t, helmChart, value, strings.Fields(at)...) }
	stalled := func(status string) patchers.Object {
		return has("status conditions", []any{patchers.Object{"type": "Stalled", "status": status}})
	}
	chartRef := set(t, release(t), parse(t, "chartRef: {kind: HelmChart, name: a}"), "spec")
	const earlier, noArtifact = "earlier spec.chart", "no current artifact"
	for name, tc := range map[string]struct {
		release, source patchers.Object
		problem         string
	}{
		"a current copy":          {release(t), helmChart, ""},
		"no source":               {release(t), nil, "HelmChart cattle-system/cattle-system-rancher does not exist"},
		"another version":         {asks("version", "2.13.4"), helmChart, earlier},
		"another chart":           {asks("chart", "fleet"), helmChart, earlier},
		"another repository":      {release(t), has("spec sourceRef name", "mirror"), earlier},
		"an empty version":        {asks("version", ""), has("spec version", "*"), ""},
		"empty valuesFiles":       {asks("valuesFiles", []any{}), helmChart, ""},
		"the same valuesFiles":    {asks("valuesFiles", []any{"a", "b"}), has("spec valuesFiles", []any{"a", "b"}), ""},
		"files that print alike":  {asks("valuesFiles", []any{"a", "b"}), has("spec valuesFiles", []any{"a b"}), earlier},
		"a chartRef is no copy":   {chartRef, helmChart, ""},
		"no artifact":             {release(t), has("status", patchers.Object{"observedGeneration": int64(2)}), noArtifact},
		"an unseen generation":    {release(t), has("metadata generation", int64(3)), noArtifact},
		"a stalled source":        {release(t), stalled("True"), noArtifact},
		"a source that recovered": {release(t), stalled("False"), ""},
		"an ExternalArtifact":     {chartRef, parse(t, "{kind: ExternalArtifact, metadata: {generation: 1}, status: {artifact: {url: a}}}"), ""},
	} {
		got, err := cluster.CurrentSource(tc.release, tc.source)
		usable := tc.problem == ""
		if usable && err != nil || !usable && (!errors.Is(err, cluster.ErrChartPending) || !strings.Contains(err.Error(), tc.problem)) {
			t.Errorf("%s: got %v, want %q", name, err, tc.problem)
		}
		if (got["status"] != nil) != usable || (got["spec"] != nil) != (tc.source["spec"] != nil && (usable || tc.problem == noArtifact)) {
			t.Errorf("%s: what holds good is %v", name, got)
		}
	}
}
