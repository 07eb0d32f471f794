package chart

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/farrier-io/farrier/patchers"
)

func emptyChart(name, version string) *helmchart.Chart {
	return &helmchart.Chart{Metadata: &helmchart.Metadata{APIVersion: "v2", Name: name, Version: version}}
}

// pack does what helm package does, and returns the archive's path.
func pack(t *testing.T, folder, name, version string) string {
	t.Helper()
	path, err := chartutil.Save(emptyChart(name, version), folder)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// found is the name and version of the chart that the shelf finds, or its error.
func found(shelf *Shelf, query patchers.ChartQuery) string {
	c, err := shelf.Find(query)
	switch {
	case err != nil:
		return err.Error()
	case c == nil:
		return "nothing"
	}
	name, version, _, _ := c.Identity()
	return name + " " + version
}

func TestEachReleaseFindsItsChartInAFolder(t *testing.T) {
	folder := t.TempDir()
	for _, version := range []string{"2.9.3", "2.13.3", "2.13.10", "2.14.0-rc1"} {
		pack(t, folder, "rancher", version)
	}
	pack(t, filepath.Join(folder, "assets"), "fleet-agent", "0.13.4")
	broken := os.WriteFile(filepath.Join(folder, "rancher-2.10.0.tgz"), []byte("<html>"), 0o644)
	shelf := &Shelf{}
	if broken != nil || chartutil.SaveDir(emptyChart("fleet", "106.0.0+up0.12.0"), folder) != nil || shelf.AddFolder(folder) != nil {
		t.Fatal("setting up")
	}
	for query, want := range map[patchers.ChartQuery]string{
		{Name: "rancher", Version: "2.13.3"}:         "rancher 2.13.3",
		{Name: "rancher", Version: "v2.13.3"}:        "rancher 2.13.3",
		{Name: "rancher", Version: "2.13.x"}:         "rancher 2.13.10",
		{Name: "rancher"}:                            "rancher 2.13.10",
		{Name: "rancher", Version: "2.14.0-rc1"}:     "rancher 2.14.0-rc1",
		{Name: "fleet", Version: "106.0.0+up0.12.0"}: "fleet 106.0.0+up0.12.0",
		{Name: "fleet-agent", Version: "0.13.4"}:     "fleet-agent 0.13.4",
		{Name: "fleet", Version: "0.13.4"}:           "fleet 0.13.4 is not in " + folder,
		{Name: "rancher", Unversioned: true}:         "cannot be looked up without a version",
		{Name: "fleet", Version: "106.0.0_up0.12.0"}: "fleet 106.0.0+up0.12.0",
		{Name: "rancher", Version: "2.10.0"}:         "rancher-2.10.0.tgz: not a Helm chart",
	} {
		if got := found(shelf, query); !strings.Contains(got, want) {
			t.Errorf("%v: got %q, want %q", query, got, want)
		}
	}
	exact, _ := shelf.Find(patchers.ChartQuery{Name: "rancher", Version: "2.13.10"})
	if ranged, _ := shelf.Find(patchers.ChartQuery{Name: "rancher"}); ranged != exact {
		t.Error("a chart was loaded twice, so its renders are not shared")
	}
}

func TestChartsThatAreNamed(t *testing.T) {
	shelf := &Shelf{}
	for _, version := range []string{"2.13.3", "2.14.4"} {
		if err := shelf.Add(pack(t, t.TempDir(), "rancher", version)); err != nil {
			t.Fatal(err)
		}
	}
	for query, want := range map[patchers.ChartQuery]string{
		{Name: "rancher", Version: "2.14.4"}: "rancher 2.14.4",
		{Name: "rancher", Version: "2.12.0"}: "rancher 2.13.3",
		{Unversioned: true}:                  "rancher 2.13.3",
		{Name: "fleet", Version: "0.13.4"}:   "nothing",
	} {
		if got := found(shelf, query); got != want {
			t.Errorf("%v: got %q, want %q", query, got, want)
		}
	}
	if err := shelf.AddFolder(filepath.Join(t.TempDir(), "absent")); err == nil || !strings.Contains(err.Error(), "absent: no such file") {
		t.Errorf("got %v", err)
	}
}
