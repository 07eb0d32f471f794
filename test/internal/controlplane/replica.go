package controlplane

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Replica is one running farrier serve.
type Replica struct {
	*Process
	// URL is that of the HTTP routes.
	URL string
	// WebhookAddress is where it speaks TLS.
	WebhookAddress string

	service *service
}

// Start runs a replica as the chart's Deployment describes it, until it is ready.
func (i *Installation) Start(tb testing.TB, args ...string) *Replica {
	tb.Helper()
	replica := i.Launch(tb, args...)
	replica.WaitReady(tb)
	return replica
}

// Launch is Start without the wait.
func (i *Installation) Launch(tb testing.TB, args ...string) *Replica {
	tb.Helper()
	var deployment appsv1.Deployment
	Must(tb, i.cluster.Client.Get(tb.Context(), client.ObjectKey{Namespace: Namespace, Name: Name}, &deployment))
	listen, webhook := FreeAddress(tb), FreeAddress(tb)
	args = append([]string{"--listen=" + listen, "--webhook-listen=" + webhook}, args...)
	return &Replica{
		Process: i.cluster.StartPod(tb, deployment.Spec.Template.Spec, args...),
		URL:     "http://" + listen, WebhookAddress: webhook, service: i.service,
	}
}

// WaitReady waits for the readiness probe, then puts the replica behind the Service.
func (r *Replica) WaitReady(tb testing.TB) {
	tb.Helper()
	Eventually(tb, "farrier to be ready", func() error {
		r.mustRun(tb)
		_, err := Get(r.URL + "/readyz")
		return err
	})
	r.service.add(r.WebhookAddress)
}

// Withdraw takes the replica out from behind the Service.
func (r *Replica) Withdraw() {
	r.service.remove(r.WebhookAddress)
}
