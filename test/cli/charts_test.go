package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/expect"
)

// bySchema is said only where the rancher chart itself has checked the values.
const bySchema = "by the chart's schema, replicas is too small"

func TestEachReleaseGetsItsOwnChart(t *testing.T) {
	releases := read(t, example("rancher.yaml")) + "    replicas: 0\n---\n" + read(t, example("fleet.yaml"))
	for _, flags := range [][]string{
		{"--chart", testChart("fleet"), "--chart", testChart("rancher")},
		{"--charts", testChart("")},
	} {
		got := report(t, 1, releases, append([]string{"check", "-"}, flags...)...)
		expect.Holds(t, messages(got, schemas.CodeSchemaInvalid), bySchema)
		if said := messages(got, schemas.CodeOptionIgnored); said != "" {
			t.Errorf("%v: %s", flags, said)
		}
	}
	absent := report(t, 1, releases, "check", "-", "--charts", t.TempDir())
	expect.Holds(t, messages(absent, schemas.CodeUnchecked), "rancher 2.13.3 is not in ")
}

func TestOnlyPullOpensAConnection(t *testing.T) {
	served := t.TempDir()
	chart, err := loader.Load(testChart("rancher"))
	if err == nil {
		_, err = chartutil.Save(chart, served)
	}
	index, _ := repo.IndexDirectory(served, "")
	if err != nil || index.WriteFile(filepath.Join(served, "index.yaml"), 0o644) != nil {
		t.Fatal("cannot publish the chart", err)
	}
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.FileServer(http.Dir(served)).ServeHTTP(w, r)
	}))
	defer server.Close()
	for _, variable := range []string{"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(variable, t.TempDir())
	}
	stream := read(t, example("rancher.yaml")) + "    replicas: 0\n---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\n" +
		"metadata: {name: rancher, namespace: cattle-system}\nspec: {url: " + server.URL + "}\n"

	expect.Lacks(t, run(t, 1, "", stream, "check", "-", "--charts", t.TempDir()).Stdout, bySchema)
	if requests.Load() > 0 {
		t.Fatal("a connection was opened without --pull")
	}
	first := run(t, 1, "", stream, "check", "-", "--pull")
	expect.Holds(t, first.Stderr, "pulling rancher 2.13.3 from "+server.URL)
	expect.Holds(t, first.Stdout, bySchema)

	before := requests.Load()
	if second := run(t, 1, "", stream, "check", "-", "--pull"); second.Stdout != first.Stdout || second.Stderr != "" || requests.Load() > before {
		t.Errorf("the cache was not used: %v", second)
	}
	absent := run(t, 1, "", strings.Replace(stream, "2.13.3", "2.13.8", 1), "check", "-", "--pull")
	expect.Holds(t, absent.Stdout, "rancher 2.13.8 cannot be pulled", "[unchecked]")
}

func TestAPatchThatSelectsNothingIsReported(t *testing.T) {
	const renderer = "  postRenderers: [{kustomize: {patches: [{target: {name: %s}, patch: '- {op: add, path: /metadata/labels, value: {}}'}]}}]\n"
	for name, unmatched := range map[string]bool{"rancher": false, "ranchr": true} {
		release := read(t, example("rancher.yaml")) + fmt.Sprintf(renderer, name)
		got := messages(report(t, 1, release, "check", "-", "--chart", testChart("rancher")), schemas.CodePatchUnmatched)
		if strings.Contains(got, "selects none") != unmatched {
			t.Errorf("with the target %s: %q", name, got)
		}
	}
}
