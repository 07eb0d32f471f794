package certs

import (
	"context"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
)

// Run keeps the certificate until ctx ends. It acts when the Secret or the
// webhook configuration changes, and every hour.
func (k *Keeper) Run(ctx context.Context) {
	wake := make(chan struct{}, 1)
	client := k.config.Client
	watch(ctx, wake, &corev1.Secret{},
		cache.NewListWatchFromClient(client.CoreV1().RESTClient(), "secrets", k.config.Namespace, named(k.secret)))
	watch(ctx, wake, &registrationv1.MutatingWebhookConfiguration{},
		cache.NewListWatchFromClient(client.AdmissionregistrationV1().RESTClient(), "mutatingwebhookconfigurations", "", named(k.config.Name)))
	for {
		pause := time.Hour
		if err := k.sync(ctx); err != nil && ctx.Err() == nil {
			pause = 5 * time.Second
			// A conflict is another replica's write, which wakes this loop.
			if !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) {
				k.config.Log.Error("the webhook certificate is not up to date", "error", err)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-time.After(pause):
		}
	}
}

func named(name string) fields.Selector {
	return fields.OneTermEqualSelector("metadata.name", name)
}

func watch(ctx context.Context, wake chan<- struct{}, kind runtime.Object, source cache.ListerWatcher) {
	signal := func(any) {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: source, ObjectType: kind,
		Handler: cache.ResourceEventHandlerFuncs{AddFunc: signal, DeleteFunc: signal, UpdateFunc: func(_, object any) { signal(object) }},
	})
	go informer.RunWithContext(ctx)
}
