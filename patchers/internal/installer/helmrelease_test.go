package installer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/release"
)

func TestFaultsOfAHelmRelease(t *testing.T) {
	const chart = "chart: rancher, sourceRef: {kind: HelmRepository, name: a}"
	const beta = "postRenderers: [{kustomize: {patchesStrategicMerge: [{kind: Deployment}]}}]"
	for name, c := range map[string]struct {
		spec, apiVersion string
		service          bool
		found            string
	}{
		"none":                      {spec: "{install: {remediation: {retries: 3}}, driftDetection: {mode: enabled}, dependsOn: [{name: a}]}"},
		"a near miss":               {spec: "value: {a: b}", found: "error schema-invalid: write values"},
		"the wrong case":            {spec: "targetnamespace: a", found: "error schema-invalid: write targetNamespace"},
		"in a list":                 {spec: "valuesFrom: [{kind: Secret, name: a, valueKey: b}]", found: "error schema-invalid: write valuesKey"},
		"too shallow":               {spec: "version: 2.13.3", found: "error schema-invalid: indentation"},
		"too deep":                  {spec: "chart: {spec: {" + chart + ", values: {a: b}}}", found: "error schema-invalid: indentation"},
		"removed":                   {spec: beta, found: "error schema-invalid: removed in v2"},
		"before it was":             {spec: beta, apiVersion: "helm.toolkit.fluxcd.io/v2beta2"},
		"perhaps a newer Flux's":    {spec: "quantumRollout: true", found: "warning schema-invalid: a newer Flux"},
		"the API server has passed": {spec: "value: {a: b}", service: true},
		"a number for a version":    {spec: "chart: {spec: {" + chart + ", version: 2.10}}", found: "error schema-invalid: put it in quotes"},
		"a variable for the values": {spec: `values: "${VALUES}"`, found: "error values-from-unresolved"},
		"preserved values":          {spec: "upgrade: {preserveValues: true}", found: "warning values-preserved"},
	} {
		t.Run(name, func(t *testing.T) {
			h := fixture.Release{Spec: c.spec, Service: c.service}.Installer(t)
			if c.apiVersion != "" {
				h.Object["apiVersion"] = c.apiVersion
			}
			r := h.Read()
			fixture.Found(t, slices.Concat(r.Refusal, r.Unreadable, r.Findings), slices.DeleteFunc([]string{c.found}, func(s string) bool { return s == "" })...)
		})
	}
}

func TestFaultsOfAReference(t *testing.T) {
	for name, c := range map[string]struct {
		entry     string
		reference installer.Reference
		found     []string
	}{
		"missing":              {"{kind: ConfigMap, name: a}", installer.Reference{State: installer.Missing}, []string{"error values-from-unresolved: does not exist"}},
		"missing and optional": {"{kind: ConfigMap, name: a, optional: true}", installer.Reference{State: installer.Missing}, nil},
		"no map":               {"{kind: ConfigMap, name: a}", installer.Reference{State: installer.Read, Data: []byte("\n- a")}, []string{"error schema-invalid: line 2: values are a map"}},
		"no map, in a Secret":  {"{kind: Secret, name: a}", installer.Reference{State: installer.Read, Data: []byte("- a")}, []string{"error schema-invalid: not a valid YAML map"}},
	} {
		t.Run(name, func(t *testing.T) {
			h := fixture.Release{From: []fixture.From{{Entry: c.entry}}}.Installer(t)
			h.References[0] = c.reference
			fixture.Found(t, h.Read().Unreadable, c.found...)
		})
	}
}

func TestHelmNames(t *testing.T) {
	long := strings.Repeat("a", 54)
	for spec, want := range map[string]string{
		"":                                      "cattle-system/rancher",
		"targetNamespace: ui":                   "ui/ui-rancher",
		"{targetNamespace: ui, releaseName: b}": "ui/b",
		`targetNamespace: "${NS:=ui}"`:          "ui/ui-rancher",
		"releaseName: " + long:                  "cattle-system/" + long[:40] + "-a3f01b693925",
	} {
		if r := (fixture.Release{Spec: spec}).Installer(t).Read(); r.HelmNamespace+"/"+r.HelmName != want {
			t.Errorf("%s gives %s/%s, want %s", spec, r.HelmNamespace, r.HelmName, want)
		}
	}
}

func TestBetaPatchesArePatches(t *testing.T) {
	const spec = "postRenderers: [{kustomize: {patchesStrategicMerge: [{kind: Job}], patchesJson6902: [{target: {kind: Pod}, patch: [{op: remove, path: /a}]}]}}]"
	patches := fixture.Release{Spec: spec}.Installer(t).Read().UserPatches()
	if len(patches) != 2 || patches[0].Patch.Patch != `{"kind":"Job"}` || patches[1].Target.Kind != "Pod" || patches[1].Patch.Patch != `[{"op":"remove","path":"/a"}]` {
		t.Errorf("got %+v", patches)
	}
}

func TestFarriersPostRendererStaysLast(t *testing.T) {
	const ours, theirs = `{kustomize: {patches: [{patch: "# farrier.io/managed\n[]"}]}}`, "{kustomize: {images: [{name: a}]}}"
	for list, want := range map[string]bool{ours: false, ours + ", " + theirs: false, theirs + ", " + ours: true} {
		routes := fixture.Release{Spec: "postRenderers: [" + list + "]"}.Installer(t).Read().Routes
		if routes.PatchLast != want || routes.PostRender != release.PatchPostRender {
			t.Errorf("%s gives %+v", list, routes)
		}
	}
}
