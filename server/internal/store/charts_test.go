package store

import (
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/chart"
	"github.com/farrier-io/farrier/patchers/cluster"
)

var quiet = slog.New(slog.DiscardHandler)

func TestBlockedNetworkDelaysOnlyTheFirstCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var attempts, notices atomic.Int32
		c := newChartCache(Servers{}, func(id) { notices.Add(1) }, quiet)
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
		var notices atomic.Int32
		c := newChartCache(Servers{}, func(id) { notices.Add(1) }, quiet)
		c.fetch = func(artifact) (patchers.Chart, error) { return nil, errNotFound }
		if _, err := c.get(t.Context(), id{}, artifact{}); !errors.Is(err, cluster.ErrChartPending) {
			t.Errorf("source-controller gets no time to fetch it again: %v", err)
		}
		time.Sleep(refill)
		// This starts another attempt in the background.
		c.start(id{}, artifact{})
		synctest.Wait()
		if _, err := c.get(t.Context(), id{}, artifact{}); errors.Is(err, cluster.ErrChartPending) || notices.Load() != 1 {
			t.Errorf("after the wait, got %v and %d notices", err, notices.Load())
		}
	})
}

func TestPanicInTheLoaderIsLogged(t *testing.T) {
	var log strings.Builder
	c := newChartCache(Servers{}, func(id) {}, slog.New(slog.NewTextHandler(&log, nil)))
	c.fetch = func(artifact) (patchers.Chart, error) { panic("a bug") }
	_, err := c.get(t.Context(), id{"HelmChart", "a", "b"}, artifact{})
	if err == nil || errors.Is(err, cluster.ErrChartPending) || !strings.Contains(log.String(), "HelmChart a/b") {
		t.Errorf("got %v, and the log %q", err, &log)
	}
}
