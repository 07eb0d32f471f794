package chart

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"k8s.io/utils/lru"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/worker"
)

const (
	maxRenderSize = 32 << 20

	cachedRenders   = 64
	maxCachedRender = 256 << 10
)

// maxRenderTime is a variable so that a test need not wait for it.
var maxRenderTime = 10 * time.Second

// renders has the latest answers, by the digest of their job.
var renders = lru.New(cachedRenders)

// Render gives the objects of an install and of an upgrade, hooks included.
// Templates get no cluster for lookup, and no DNS. A template cannot be
// interrupted, so they run in a child process, which is ended at a limit.
func (c *Chart) Render(r patchers.Rendering) ([]patchers.Object, error) {
	values, err := json.Marshal(r.Values)
	if err != nil {
		return nil, err
	}
	request := job{Chart: c.id, Name: r.Name, Namespace: r.Namespace, KubeVersion: r.KubeVersion, Values: values}
	got, err := c.answer(request)
	if err != nil {
		return nil, err
	}
	if got.Failure != "" {
		return nil, errors.New(got.Failure)
	}
	var objects []patchers.Object
	err = json.Unmarshal(got.Objects, &objects)
	return objects, err
}

func (c *Chart) answer(j job) (answer, error) {
	key := sha256.Sum256(fmt.Appendf(nil, "%d %q %q %q %s", j.Chart, j.Name, j.Namespace, j.KubeVersion, j.Values))
	if cached, found := renders.Get(key); found {
		return cached.(answer), nil
	}
	w := workers.Take()
	defer w.Release()
	// Otherwise a chart that loops would take the whole time again for each release.
	if earlier := c.stopped.Load(); earlier != nil {
		return answer{}, fmt.Errorf("in an earlier render of this chart, %w", *earlier)
	}
	got, err := c.send(w, j)
	if errors.As(err, new(worker.LimitError)) {
		c.stopped.Store(&err)
	}
	if err == nil && len(got.Objects)+len(got.Failure) <= maxCachedRender {
		renders.Add(key, got)
	}
	return got, err
}
