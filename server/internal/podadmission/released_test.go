package podadmission

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/tools/cache"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/server/internal/store"
)

// fleets is a cluster of Fleet releases, each of which tolerates one key.
type fleets struct {
	changed func(namespace, name string)

	mu    sync.Mutex
	keys  map[cache.ObjectName]string
	fault func() error
}

func (f *fleets) Subscribe(_ context.Context, changed func(namespace, name string)) {
	f.changed = changed
}

func (f *fleets) ReleaseNames() []cache.ObjectName {
	return slices.Collect(maps.Keys(f.keys))
}

func (f *fleets) Release(name cache.ObjectName) patchers.Object {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.keys[name] == "" {
		return nil
	}
	return patchers.Object{"spec": patchers.Object{
		"chart":  patchers.Object{"spec": patchers.Object{"chart": "fleet", "version": "0.11.3"}},
		"values": patchers.Object{"tolerations": []any{patchers.Object{"key": f.keys[name]}}},
	}}
}

func (*fleets) InputWithoutValues(release patchers.Object) patchers.Input {
	return patchers.Input{Release: release}
}

func (f *fleets) Input(_ context.Context, release patchers.Object, _ store.Freshness) (patchers.Input, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.fault != nil {
		return patchers.Input{}, f.fault()
	}
	return f.InputWithoutValues(release), nil
}

func (f *fleets) locked(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

func TestTolerationsOutlastAFault(t *testing.T) {
	for name, fault := range map[string]func() error{
		"an error": func() error { return errors.New("down") },
		"a panic":  func() error { panic("a bug") },
	} {
		synctest.Test(t, func(t *testing.T) {
			a, b := cache.NewObjectName("ns", "a"), cache.NewObjectName("ns", "b")
			cluster := &fleets{keys: map[cache.ObjectName]string{a: "old", b: "other"}}
			r := &released{store: cluster, log: slog.New(slog.DiscardHandler)}
			expect := func(when, want string) {
				synctest.Wait()
				var keys []string
				for _, toleration := range *r.all.Load() {
					keys = append(keys, toleration.Key)
				}
				if got := strings.Join(keys, " "); got != want {
					t.Errorf("%s, %s: got %q, want %q", name, when, got, want)
				}
			}
			r.start(t.Context())
			expect("at the start", "old other")

			cluster.locked(func() { cluster.keys[a], cluster.fault = "new", fault })
			cluster.changed(a.Parts())
			expect("during the fault", "old other")

			cluster.locked(func() { cluster.fault = nil })
			time.Sleep(firstRetry)
			expect("after the retry", "new other")

			cluster.locked(func() { delete(cluster.keys, b) })
			cluster.changed(b.Parts())
			expect("after a deletion", "new")
		})
	}
}
