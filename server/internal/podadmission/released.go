package podadmission

import (
	"context"
	"log/slog"
	"reflect"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/server/internal/store"
)

const (
	// settle gathers a burst of changes into one pass over the releases.
	settle     = 100 * time.Millisecond
	retryAfter = 5 * time.Second
)

// released follows the tolerations in the releases' effective values.
type released struct {
	store *store.Store
	log   *slog.Logger
	all   atomic.Pointer[[]corev1.Toleration]

	// stale has the names of the releases to read again.
	stale     sync.Map
	wake      chan struct{}
	byRelease map[cache.ObjectName][]corev1.Toleration
}

func newReleased(objects *store.Store, log *slog.Logger) *released {
	return &released{store: objects, log: log, wake: make(chan struct{}, 1)}
}

func (r *released) start(ctx context.Context) {
	r.store.Subscribe(ctx, r.changed)
	r.refresh(ctx)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-r.wake:
				r.refresh(ctx)
				time.Sleep(settle)
			}
		}
	}()
}

func (r *released) changed(namespace, name string) {
	r.stale.Store(cache.NewObjectName(namespace, name), true)
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

func (r *released) refresh(ctx context.Context) {
	// The marks are taken before the list, so that a later change keeps its own.
	stale := map[any]bool{}
	for name := range r.stale.Range {
		r.stale.Delete(name)
		stale[name] = true
	}
	var all []corev1.Toleration
	next := map[cache.ObjectName][]corev1.Toleration{}
	for _, release := range r.store.Releases() {
		name := cache.MetaObjectToName(release)
		tolerations, seen := r.byRelease[name]
		if stale[name] || !seen {
			tolerations = r.observe(ctx, name, release.Object)
		}
		next[name] = tolerations
		for _, t := range tolerations {
			if !slices.ContainsFunc(all, func(other corev1.Toleration) bool { return reflect.DeepEqual(t, other) }) {
				all = append(all, t)
			}
		}
	}
	r.byRelease = next
	r.all.Store(&all)
}

// observe keeps what it knew of a release whose values cannot be read.
func (r *released) observe(ctx context.Context, name cache.ObjectName, release patchers.Object) []corev1.Toleration {
	// One release must not end every replica. The panic's value may quote a Secret.
	defer func() {
		if recover() != nil {
			r.log.Error("reading a release's tolerations panicked", "release", name.String(), "stack", string(debug.Stack()))
		}
	}()
	// Other charts' Secrets are none of our business.
	if in, _ := r.store.Input(ctx, release, store.Unread); !patchers.Observed(in) {
		return nil
	}
	in, err := r.store.Input(ctx, release, store.Cached)
	if err != nil && ctx.Err() == nil {
		r.log.Error("reading a release's tolerations failed", "release", name.String(), "error", err)
		time.AfterFunc(retryAfter, func() { r.changed(name.Parts()) })
	}
	if err != nil {
		return r.byRelease[name]
	}
	return patchers.Observe(in)
}
