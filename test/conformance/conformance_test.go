// Package conformance holds Farrier against charts: the archives in $CHARTS, or
// else the project's own small ones.
package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/chart"
	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
)

// The release's name is not the chart's, since patches must hold under any.
const release = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: %s, namespace: %s}
spec:
  chart: {spec: {chart: %s, version: %q}}
  values: {hostname: rancher.example.test, apiServerURL: "https://rancher.example.test", tokenName: example}
`

func TestCharts(t *testing.T) {
	pattern := filepath.Join(binary.Root(), "test", "testdata", "charts", "[a-z]*")
	if dir := os.Getenv("CHARTS"); dir != "" {
		pattern = filepath.Join(dir, "*.tgz")
	}
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no chart matches %s", pattern)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			conform(t, path)
			conformPlacement(t, path)
		})
	}
}

func releaseOf(loaded *chart.Chart) string {
	product, version, _, _ := loaded.Identity()
	if product == "rancher" {
		return fmt.Sprintf(release, "ui", "cattle-system", product, version)
	}
	return fmt.Sprintf(release, product, "cattle-fleet-system", product, version)
}

func conform(t *testing.T, path string) {
	loaded, err := chart.LoadPath(path)
	if err != nil {
		t.Fatal(err)
	}
	product, _, _, _ := loaded.Identity()
	profile := filepath.Join(binary.Root(), "docs", "examples", "infra.yaml")
	patch := binary.Run(t, "", releaseOf(loaded), "patch", "-", "--profile", profile, "--chart", path)
	if patch.Exit != 0 {
		t.Fatalf("patch: %s", patch.Stderr)
	}
	rendered, predicted := check(t, patch.Stdout, profile, "--chart", path), check(t, patch.Stdout, profile)
	for _, finding := range rendered.Findings {
		if finding.Code == schemas.CodeCatalogMismatch || finding.Code == schemas.CodeVersionNewer ||
			finding.Severity == schemas.SeverityError && finding.Code != schemas.CodeUnschedulable {
			t.Errorf("%s: %s", finding.Code, finding.Message)
		}
	}
	for i, row := range rendered.Coverage {
		reached := row.Route == schemas.RouteValues || row.Route == schemas.RoutePostRender
		takenOver := product == "fleet-agent" && row.Workload == product
		if reached && !takenOver && row.Verdict == schemas.VerdictPending {
			t.Errorf("%s is not reached by its route, %s", row.Workload, row.Route)
		}
		if i >= len(predicted.Coverage) || row.Verdict != predicted.Coverage[i].Verdict && row.Verdict != schemas.VerdictAbsent {
			t.Errorf("the render and the catalog disagree on %s", row.Workload)
		}
	}
	if product == "rancher" {
		holdFeatures(t, loaded, rendered)
	}
}

func check(t *testing.T, release, profile string, more ...string) schemas.ReleaseReport {
	t.Helper()
	args := append([]string{"check", "-", "--profiles", profile, "--taint", "dedicated=infra:NoSchedule", "--flux-version", "2.9.0", "-o", "json"}, more...)
	result := binary.Run(t, "", release, args...)
	var report schemas.Report
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || len(report.Releases) != 1 || len(report.Releases[0].Coverage) == 0 {
		t.Fatalf("check: %s%s", result.Stdout, result.Stderr)
	}
	return report.Releases[0]
}

// holdFeatures wants CATTLE_FEATURES once, or never where the version has no such flag.
func holdFeatures(t *testing.T, loaded *chart.Chart, report schemas.ReleaseReport) {
	objects, err := loaded.Render(patchers.Rendering{Name: report.Name, Namespace: report.Namespace, Values: report.Values})
	if err != nil {
		t.Fatal(err)
	}
	want := 1
	if slices.ContainsFunc(report.Findings, func(f schemas.Finding) bool { return f.Code == schemas.CodeFeatureUnavailable }) {
		want = 0
	}
	all, _ := json.Marshal(objects)
	for _, text := range []string{`"CATTLE_FEATURES"`, `{"name":"CATTLE_FEATURES","value":"managed-system-upgrade-controller=false"}`} {
		if got := strings.Count(string(all), text); got != want {
			t.Errorf("%s is rendered %d times, want %d", text, got, want)
		}
	}
	if got := strings.Count(string(all), `tolerations:\n- effect: NoSchedule\n  key: dedicated`); got != 2 {
		t.Errorf("rancher-config has the toleration under %d keys, want 2", got)
	}
}
