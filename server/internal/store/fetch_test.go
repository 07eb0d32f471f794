package store

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"
	"github.com/zeebo/blake3"
	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/farrier-io/farrier/patchers/cluster"
)

func TestFetch(t *testing.T) {
	path, err := chartutil.Save(&helmchart.Chart{Metadata: &helmchart.Metadata{APIVersion: "v2", Name: "rancher", Version: "2.13.3"}}, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	archive, _ := os.ReadFile(path)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another host was called") }))
	defer elsewhere.Close()
	routes := http.NewServeMux()
	routes.HandleFunc("/chart", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) })
	routes.HandleFunc("/large", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, maxArtifact+1)) })
	routes.Handle("/moved", http.RedirectHandler(elsewhere.URL, http.StatusFound))
	source := httptest.NewServer(routes)
	defer source.Close()

	right := digest.FromBytes(archive).String()
	for _, tc := range []struct {
		path, digest, problem string
		pending, external     bool
	}{
		{path: "/chart", digest: right},
		{path: "/chart", digest: digest.SHA512.FromBytes(archive).String()},
		{path: "/chart", digest: digest.FromString("other").String(), problem: "does not match", pending: true},
		{path: "/chart", digest: fmt.Sprintf("blake3:%x", blake3.Sum256(archive))},
		{path: "/chart", digest: "blake3:" + strings.Repeat("0", 64), problem: "does not match", pending: true},
		{path: "/chart", digest: "md5:0", problem: "cannot be verified"},
		{path: "/chart", digest: right, external: true, problem: "/watcher/chart is not found"},
		{path: "/gone", digest: right, problem: "not found"},
		{path: "/moved", digest: right, problem: "302"},
		{path: "/large", digest: right, problem: "over 32 MiB"},
	} {
		loaded, err := newFetcher(Servers{source.URL, source.URL + "/watcher"}).fetch(artifact{elsewhere.URL + tc.path, tc.digest, tc.external})
		switch {
		case tc.problem == "" && (err != nil || loaded == nil),
			tc.problem != "" && (err == nil || !strings.Contains(err.Error(), tc.problem) || errors.Is(err, cluster.ErrChartPending) != tc.pending):
			t.Errorf("%+v: got %v", tc, err)
		}
	}
}
