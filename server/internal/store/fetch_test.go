package store

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/opencontainers/go-digest"
	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/chart"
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
		pending               bool
	}{
		{path: "/chart", digest: right},
		{path: "/chart", digest: digest.SHA512.FromBytes(archive).String()},
		{path: "/chart", digest: digest.FromString("other").String(), problem: "does not match", pending: true},
		{path: "/chart", digest: "blake3:" + strings.Repeat("0", 64), problem: "cannot be verified"},
		{path: "/gone", digest: right, problem: "not found"},
		{path: "/moved", digest: right, problem: "302"},
		{path: "/large", digest: right, problem: "over 32 MiB"},
	} {
		loaded, err := newFetcher(source.URL).fetch(artifact{elsewhere.URL + tc.path, tc.digest})
		switch {
		case tc.problem == "" && (err != nil || loaded == nil),
			tc.problem != "" && (err == nil || !strings.Contains(err.Error(), tc.problem) || errors.Is(err, cluster.ErrChartPending) != tc.pending):
			t.Errorf("%+v: got %v", tc, err)
		}
	}
}

func TestBlockedNetworkDelaysOnlyTheFirstCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var attempts, notices atomic.Int32
		c := newChartCache("", func(id) { notices.Add(1) })
		c.fetch = func(artifact) (patchers.Chart, error) {
			time.Sleep(time.Second)
			if attempts.Add(1) == 1 {
				return nil, errors.New("timeout")
			}
			return &chart.Chart{}, nil
		}
		for i, want := range []struct {
			after, takes time.Duration
			loaded       bool
		}{{0, time.Second, false}, {0, 0, false}, {ChartRetry, 0, false}, {2 * time.Second, 0, true}, {time.Hour, 0, true}} {
			time.Sleep(want.after)
			start := time.Now()
			if _, err := c.get(t.Context(), id{}, artifact{}); time.Since(start) != want.takes || (err == nil) != want.loaded {
				t.Errorf("call %d took %s and gave %v", i, time.Since(start), err)
			}
		}
		if attempts.Load() != 2 || notices.Load() != 1 {
			t.Errorf("%d attempts and %d notices", attempts.Load(), notices.Load())
		}
	})
}

func TestAnArtifactThatStaysMissingIsNotWaitedForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newChartCache("", func(id) {})
		c.fetch = func(artifact) (patchers.Chart, error) { return nil, errNotFound }
		pending := func() bool {
			_, err := c.get(t.Context(), id{}, artifact{})
			synctest.Wait()
			return errors.Is(err, cluster.ErrChartPending)
		}
		if !pending() {
			t.Error("source-controller gets no time to fetch it again")
		}
		time.Sleep(refill)
		if pending(); pending() {
			t.Error("it is still waited for")
		}
	})
}
