package admission

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/farrier-io/farrier/server/internal/throttle"
)

// These keep the webhooks within the chart's 512 MiB, beside the caches.
const (
	// maxBody holds an object and its old version, each at etcd's limit of 1.5 MiB.
	maxBody = 4 << 20
	// maxItems bounds what a body decodes to, since an item can be written in two bytes.
	maxItems = 50_000
	// running is how many requests a webhook works on at once.
	running = 8
	// smallBody is the most that shares that turn with others.
	smallBody = 128 << 10
)

var limits = throttle.Limits{Held: 4 * maxBody, Waiting: 256, Wait: 5 * time.Second, Running: running}

var errTooLarge = fmt.Errorf("a request may hold %d MiB and %d items, the object's old version included; "+
	"move a release's values to a valuesFrom ConfigMap", maxBody>>20, maxItems)

// inTurn runs the work on a body beside others if it fits its share of the
// limits, and else alone. So all together stay within one request's limits.
func (h webhook) inTurn(ctx context.Context, body []byte, work func() error) error {
	job := func(int, int) error { return work() }
	switch items := Items(body); {
	case items > maxItems:
		return errTooLarge
	case items > maxItems/running || len(body) > smallBody:
		return h.throttle.RunAlone(ctx, job)
	}
	return h.throttle.Run(ctx, job)
}

// Items estimates from above the list items and map entries in JSON, with those
// of the YAML in its strings.
func Items(text []byte) int {
	items := 0
	for _, opener := range []string{",", "[", "{", `\n`, "- "} {
		items += bytes.Count(text, []byte(opener))
	}
	return items
}
