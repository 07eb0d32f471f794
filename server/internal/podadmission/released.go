package podadmission

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/server/internal/contain"
	"github.com/farrier-io/farrier/server/internal/store"
)

const firstRetry, longestRetry = time.Second, time.Minute

// releaseStore is what released needs of a *store.Store.
type releaseStore interface {
	Subscribe(ctx context.Context, changed func(namespace, name string))
	ReleaseNames() []cache.ObjectName
	Release(cache.ObjectName) patchers.Object
	InputWithoutValues(patchers.Object) patchers.Input
	Input(context.Context, patchers.Object, store.Freshness) (patchers.Input, error)
}

// released follows the tolerations in the releases' effective values.
type released struct {
	store releaseStore
	log   *slog.Logger
	// all is in the order of the releases' names, so that replicas agree. It may have repeats.
	all atomic.Pointer[[]corev1.Toleration]

	queue workqueue.TypedRateLimitingInterface[cache.ObjectName]
	// byRelease belongs to the queue's one worker.
	byRelease map[string][]corev1.Toleration
}

// start returns once it has tried every release, and follows them until ctx ends.
func (r *released) start(ctx context.Context) {
	r.byRelease = map[string][]corev1.Toleration{}
	r.queue = workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[cache.ObjectName](firstRetry, longestRetry))
	context.AfterFunc(ctx, r.queue.ShutDown)
	r.store.Subscribe(ctx, func(namespace, name string) { r.queue.Add(cache.NewObjectName(namespace, name)) })
	for _, name := range r.store.ReleaseNames() {
		r.refresh(ctx, name)
	}
	r.publish()
	go r.work(ctx)
}

func (r *released) work(ctx context.Context) {
	for {
		name, ended := r.queue.Get()
		if ended {
			return
		}
		r.refresh(ctx, name)
		r.publish()
		r.queue.Done(name)
	}
}

// refresh keeps what it knew of a release that cannot be read, and tries again.
func (r *released) refresh(ctx context.Context, name cache.ObjectName) {
	log := r.log.With("release", name.String())
	switch err := contain.Panic(log, func() error { return r.read(ctx, name) }); {
	case err == nil:
		r.queue.Forget(name)
	case ctx.Err() == nil:
		log.Error("reading a release's tolerations failed", "error", err)
		r.queue.AddRateLimited(name)
	}
}

func (r *released) read(ctx context.Context, name cache.ObjectName) error {
	release := r.store.Release(name)
	// Other charts' Secrets are none of our business.
	if release == nil || !patchers.Observed(r.store.InputWithoutValues(release)) {
		delete(r.byRelease, name.String())
		return nil
	}
	in, err := r.store.Input(ctx, release, store.Cached)
	if err != nil {
		return err
	}
	r.byRelease[name.String()] = patchers.Observe(in)
	return nil
}

func (r *released) publish() {
	var all []corev1.Toleration
	for _, name := range slices.Sorted(maps.Keys(r.byRelease)) {
		all = append(all, r.byRelease[name]...)
	}
	r.all.Store(&all)
}
