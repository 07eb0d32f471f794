//go:build e2e

package cluster

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

func (w *world) testDroppedLabel(t *testing.T) {
	r := release{name: "dropped", spec: []string{inline(tolerating("own"))}}
	w.apply(t, r)
	w.expect(t, r.name, "2.13.3 own")
	w.expectRefused(t, `opt out by setting it to "false"`, strings.Replace(r.String(), `farrier.io/enabled: "true"`, "", 1))
	w.expect(t, r.name, "2.13.3 own")
}

func (w *world) testDeletedWebhooks(t *testing.T) {
	r := release{name: "unattended", spec: []string{inline(ownValues...)}}
	w.apply(t, r)
	w.expect(t, r.name, "2.13.3 own")

	restore := w.remove(t, &registrationv1.MutatingWebhookConfiguration{})
	w.expectRefused(t, "has not passed its webhook", release{name: "newcomer"})
	w.expectRefused(t, "has not passed its webhook", r)
	w.expectHeld(t, r.name, "NotAdmitted", "the MutatingWebhookConfiguration farrier is gone")
	restore()
	w.expectShown(t, r.name, "in sync")

	restore = w.remove(t, &registrationv1.ValidatingWebhookConfiguration{})
	w.expectHeld(t, r.name, "NotAdmitted", "the ValidatingWebhookConfiguration farrier is gone")
	restore()
	w.expectShown(t, r.name, "in sync")
	cp.Eventually(t, "the webhook to answer", func() error { return w.probe(t) })
	if revisions := w.flux.upgrades(r.name); len(revisions) != 1 {
		t.Errorf("Helm has recorded %v", revisions)
	}
}

// remove deletes the object of that kind that has Farrier's name, until restore is called.
func (w *world) remove(t *testing.T, object client.Object) (restore func()) {
	cp.Must(t, w.Client.Get(t.Context(), client.ObjectKey{Name: cp.Name}, object))
	cp.Must(t, w.Client.Delete(t.Context(), object))
	restore = sync.OnceFunc(func() {
		object.SetResourceVersion("")
		cp.Must(t, w.Client.Create(context.WithoutCancel(t.Context()), object))
	})
	t.Cleanup(restore)
	return restore
}

// expectRefused tries dry runs, as the API server takes a moment to see a change to admission.
func (w *world) expectRefused(t *testing.T, text string, manifest any) {
	t.Helper()
	cp.Eventually(t, "a refusal with "+text, func() error {
		options := []client.ApplyOption{client.DryRunAll, client.ForceOwnership, client.FieldOwner("kustomize-controller")}
		err := w.Client.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(object(t, manifest)), options...)
		if err == nil || !strings.Contains(err.Error(), text) {
			return fmt.Errorf("got %w", err)
		}
		return nil
	})
}
