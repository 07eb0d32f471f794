package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"k8s.io/utils/lru"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/server/internal/contain"
)

const (
	// ChartRetry is how long a failure to fetch a chart stands.
	ChartRetry = 10 * time.Second
	// refill is how long a restarted source-controller may lack an artifact. After
	// that, another server must have it, and Flux may not be kept waiting.
	refill    = time.Minute
	maxCharts = 32
)

// chartCache fetches each chart once, however many releases use it.
type chartCache struct {
	fetch  func(artifact) (patchers.Chart, error)
	notify func(id)
	log    *slog.Logger

	mu       sync.Mutex
	byDigest *lru.Cache
}

// download is one chart's entry. The cache's lock guards it.
type download struct {
	// tried is closed when the first attempt has ended.
	tried   chan struct{}
	running bool
	addedAt time.Time
	endedAt time.Time
	chart   patchers.Chart
	err     error
}

func newChartCache(servers Servers, notify func(id), log *slog.Logger) *chartCache {
	return &chartCache{fetch: newFetcher(servers).fetch, notify: notify, log: log, byDigest: lru.New(maxCharts)}
}

// get waits only for a first attempt. Later ones run in the background, so
// that a blocked network does not slow every admission.
func (c *chartCache) get(ctx context.Context, source id, a artifact) (patchers.Chart, error) {
	d := c.start(source, a)
	select {
	case <-d.tried:
	case <-ctx.Done():
		return nil, fmt.Errorf("%w: %w", cluster.ErrChartPending, ctx.Err())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return d.chart, d.err
}

func (c *chartCache) start(source id, a artifact) *download {
	c.mu.Lock()
	defer c.mu.Unlock()
	held, known := c.byDigest.Get(a.digest)
	if !known {
		held = &download{tried: make(chan struct{}), addedAt: time.Now()}
		c.byDigest.Add(a.digest, held)
	}
	d := held.(*download)
	if !d.running && d.chart == nil && time.Since(d.endedAt) >= ChartRetry {
		d.running = true
		go c.attempt(d, source, a)
	}
	return d
}

func (c *chartCache) attempt(d *download, source id, a artifact) {
	var chart patchers.Chart
	err := contain.Panic(c.log.With("source", source.String()), func() (err error) {
		chart, err = c.fetch(a)
		return err
	})
	if errors.Is(err, errNotFound) && time.Since(d.addedAt) < refill {
		err = fmt.Errorf("%w: %w", cluster.ErrChartPending, err)
	}
	c.mu.Lock()
	earlier := d.err
	d.running, d.endedAt, d.chart, d.err = false, time.Now(), chart, err
	c.mu.Unlock()
	switch {
	case earlier == nil:
		close(d.tried)
	case err == nil || errors.Is(err, cluster.ErrChartPending) != errors.Is(earlier, cluster.ErrChartPending):
		c.notify(source)
	}
}
