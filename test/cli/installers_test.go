package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/expect"
)

func TestValuesAtAPath(t *testing.T) {
	t.Parallel()
	for at, text := range map[string]string{
		"releases[0].values[0]": "releases:\n  - values:\n      - {}\n",
		`data["values.yaml"]`:   "kind: Namespace\n---\nkind: ConfigMap\ndata:\n  values.yaml: |\n    # mine\n    replicas: 1\n",
	} {
		dir := folder(t, map[string]string{"a.yaml": text})
		flags := []string{"a.yaml", "--values", "rancher", "--at", at, "--chart-version", "2.13.3"}
		run(t, 1, dir, "", append([]string{"check"}, flags...)...)
		run(t, 0, dir, "", append([]string{"patch", "-w"}, flags...)...)
		run(t, 0, dir, "", append([]string{"check"}, flags...)...)
		run(t, 0, dir, "", append([]string{"patch", "-w", "--remove"}, flags...)...)
		if after := read(t, filepath.Join(dir, "a.yaml")); after != text {
			t.Errorf("--remove leaves:\n%s", after)
		}
	}
	expect.Holds(t, run(t, 2, "", "a: {}\n", "patch", "-", "--values", "rancher", "--at", "a.b").Stderr, "has no a.b")
	expect.Holds(t, run(t, 2, "", "a: {}\n", "patch", "-", "--values", "rancher", "--at", "a..b").Stderr, "is no path")
}

func TestValuesRefusesAnotherInstallersFile(t *testing.T) {
	t.Parallel()
	for text, what := range map[string]string{
		"helm: {chart: rancher}\n": "a Fleet bundle", "units: {rancher: {}}\n": "Sylva's values", "rancher: {replicas: 1}\n": "an umbrella chart's",
		"helmCharts: [{}]\n": "a kustomization", "releases: [{}]\n": "a helmfile",
	} {
		expect.Holds(t, run(t, 2, "", text, "patch", "-", "--values", "rancher").Stderr, ":1: this is "+what)
	}
	// The last release wrote to such a file.
	dead := "# farrier.io/managed: {\"v\":1,\"set\":{\"features\":[\"a\"]}}\nhelm: {chart: rancher}\nfeatures: a=false\n"
	if after := run(t, 0, "", dead, "patch", "-", "--values", "rancher", "--remove").Stdout; after != "helm: {chart: rancher}\n" {
		t.Errorf("--remove leaves:\n%s", after)
	}
}

func TestAnEnvironmentOfSylvaTakesItsDefaultsFromTheChart(t *testing.T) {
	t.Parallel()
	const environment = "units:\n  rancher:\n    enabled: true\n"
	chart := folder(t, map[string]string{
		"Chart.yaml": "apiVersion: v2\nname: sylva-units\nversion: 1.0.0\n",
		"values.yaml": "units:\n  rancher:\n    helmrelease_spec:\n      chart: {spec: {chart: rancher, version: 2.10.6}}\n" +
			"      targetNamespace: cattle-system\n      values: {features: embedded-cluster-api=false}\n",
	})
	expect.Holds(t, messages(report(t, 1, environment, "check", "-"), schemas.CodeChartAmbiguous), "--chart")
	patched := run(t, 0, "", environment, "patch", "-", "--chart", chart, "--profile", example("infra.yaml")).Stdout
	expect.Holds(t, patched, "features: embedded-cluster-api=false,managed-system-upgrade-controller=false", " postRenderers:")
	run(t, 0, "", patched, "check", "-", example("infra.yaml"), "--chart", chart, "--taint", taint, "--admission")
	if after := run(t, 0, "", patched, "patch", "-", "--remove").Stdout; after != environment {
		t.Errorf("--remove leaves:\n%s", after)
	}
}

func TestCheckTakesRenderedManifests(t *testing.T) {
	t.Parallel()
	const rendered = `apiVersion: apps/v1
kind: Deployment
metadata: {name: rancher, labels: {app: rancher, chart: rancher-2.10.6, heritage: Helm, release: rancher}}
spec: {template: {spec: {containers: [{name: rancher, env: [{name: CATTLE_NAMESPACE, value: cattle-system}]}]}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: rancher-config}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: cert-manager}, spec: {template: {spec: {}}}}
`
	const hook = "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: rancher-post-delete, annotations: {helm.sh/hook: post-delete}}}\n"
	check := []string{"check", "-", "--profile", example("infra.yaml"), "--taint", taint}
	before := report(t, 1, rendered+hook, check...)
	expect.Holds(t, messages(before, schemas.CodeOutOfDate)+messages(before, schemas.CodeUnschedulable), "profile infra", "rancher would stay Pending")

	// As under Helm 3, the hook bypasses the post-renderer.
	patched := run(t, 0, "", rendered, "post-render", "--profile", example("infra.yaml")).Stdout
	pending := messages(report(t, 1, patched+hook, check...), schemas.CodeUnschedulable)
	if !strings.Contains(pending, "rancher-post-delete would") || strings.Contains(pending, "rancher would") {
		t.Errorf("got %s", pending)
	}
	report(t, 0, patched+hook, append(check, "--admission")...)
	expect.Holds(t, messages(report(t, 1, patched, append(check, "--admission")...), schemas.CodeUnchecked), "hooks")
}
