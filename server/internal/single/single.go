// Package single watches one object by its name, which is all that the service's rights allow of some kinds.
package single

import (
	"context"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
)

// Signal wakes a loop. Any number of sends before it looks count as one.
type Signal chan struct{}

// NewSignal makes a Signal.
func NewSignal() Signal {
	return make(Signal, 1)
}

// Send never blocks.
func (s Signal) Send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Object is one object as the watch has last seen it.
type Object[P runtime.Object] struct {
	store    cache.Store
	informer cache.Controller
}

// Watch follows an object until ctx ends, and signals each change.
func Watch[T any, P interface {
	*T
	runtime.Object
}](ctx context.Context, api cache.Getter, resource, namespace, name string, changed Signal) *Object[P] {
	named := fields.OneTermEqualSelector("metadata.name", name)
	signal := func(any) { changed.Send() }
	store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(api, resource, namespace, named),
		ObjectType:    P(new(T)),
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc: signal, DeleteFunc: signal, UpdateFunc: func(_, object any) { signal(object) },
		},
	})
	go informer.RunWithContext(ctx)
	return &Object[P]{store: store, informer: informer}
}

// Sync waits until the object has been read, or ctx ends.
func (o *Object[P]) Sync(ctx context.Context) {
	cache.WaitForCacheSync(ctx.Done(), o.informer.HasSynced)
}

// Get is nil while there is no such object. Callers must not change it.
func (o *Object[P]) Get() (object P) {
	for _, held := range o.store.List() {
		object = held.(P)
	}
	return object
}
