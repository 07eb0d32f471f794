package certs

import (
	"context"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/farrier-io/farrier/server/internal/single"
)

// Run keeps the certificate until ctx ends. It acts when the Secret or the
// webhook configuration changes, and every hour.
func (k *Keeper) Run(ctx context.Context) {
	wake, client := single.NewSignal(), k.config.Client
	single.Watch[corev1.Secret](ctx, client.CoreV1().RESTClient(), "secrets", k.config.Namespace, k.secret, wake)
	single.Watch[registrationv1.MutatingWebhookConfiguration](ctx, client.AdmissionregistrationV1().RESTClient(),
		"mutatingwebhookconfigurations", "", k.config.Name, wake)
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
