package releases

import (
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"

	"github.com/farrier-io/farrier/patchers/cluster"
)

// reminder is how often a held release's Events are repeated, as they last an hour.
const reminder = 30 * time.Minute

// journal remembers what has been said of each release, so that a pass that
// changes nothing writes nothing.
type journal struct {
	recorder record.EventRecorder
	log      *slog.Logger

	mu      sync.Mutex
	entries map[string]*entry
	// states is nil once the term has ended.
	states *prometheus.GaugeVec
}

// entry belongs to the one worker that has its release.
type entry struct {
	uid    types.UID
	state  cluster.State
	said   []event
	saidAt time.Time

	// nudges are for the webhook, and wakes for helm-controller.
	nudges, wakes backoff
	// awaitedAt is when the release began to wait for the rest of a commit.
	awaitedAt time.Time
	// movedAt is when a valuesFrom object was first seen to have changed without the release.
	movedAt time.Time
}

func newJournal(recorder record.EventRecorder, log *slog.Logger, states *prometheus.GaugeVec) *journal {
	for _, state := range []cluster.State{cluster.Patched, cluster.Unpatched, cluster.Waiting, cluster.Held} {
		states.WithLabelValues(string(state)).Set(0)
	}
	return &journal{recorder: recorder, log: log, entries: map[string]*entry{}, states: states}
}

func (j *journal) entry(key string, uid types.UID) *entry {
	j.mu.Lock()
	defer j.mu.Unlock()
	e := j.entries[key]
	if e == nil {
		e = &entry{}
		j.entries[key] = e
	}
	if e.uid != uid {
		*e = entry{uid: uid, state: e.state}
	}
	return e
}

func (j *journal) record(e *entry, release *unstructured.Unstructured, result outcome) {
	if result.state == cluster.Held && time.Since(e.saidAt) >= reminder {
		e.said = nil
	}
	for _, event := range result.events {
		if !slices.Contains(e.said, event) {
			e.saidAt = time.Now()
			j.recorder.Event(release, event.kind, event.reason, event.message)
			j.log.Info(event.message,
				"namespace", release.GetNamespace(), "name", release.GetName(), "reason", event.reason)
		}
	}
	if len(result.events) > 0 {
		e.said = result.events
	}
	if result.state != cluster.Waiting {
		e.awaitedAt, e.movedAt = time.Time{}, time.Time{}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.move(e, result.state)
}

// held counts the releases among those that are held.
func (j *journal) held(keys []string) (count int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, key := range keys {
		if e := j.entries[key]; e != nil && e.state == cluster.Held {
			count++
		}
	}
	return count
}

func (j *journal) forget(key string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if e := j.entries[key]; e != nil {
		j.move(e, "")
		delete(j.entries, key)
	}
}

func (j *journal) move(e *entry, state cluster.State) {
	if j.states == nil || e.state == state {
		return
	}
	if e.state != "" {
		j.states.WithLabelValues(string(e.state)).Dec()
	}
	if e.state = state; state != "" {
		j.states.WithLabelValues(string(state)).Inc()
	}
}

func (j *journal) close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.states.Reset()
	j.states = nil
}
