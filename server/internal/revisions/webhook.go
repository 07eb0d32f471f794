// Package revisions keeps Helm from recording, and so from acting on, a revision
// of an opted-in release that the controller has not approved.
package revisions

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/server/internal/admission"
	"github.com/farrier-io/farrier/server/internal/store"
)

// Path is where the webhook is served.
const Path = "revisions"

// pendingStatuses are those of a revision that Helm is about to act on. A rollback
// has another, and so has a record that is restored from a backup.
var pendingStatuses = []string{"pending-install", "pending-upgrade"}

// Pending says whether a Secret is Helm's record of an install or an upgrade to come.
func Pending(object []byte) bool {
	var secret struct {
		Metadata struct {
			Labels struct{ Owner, Status string }
		}
	}
	_ = json.Unmarshal(object, &secret) // what is no Secret has no labels
	return secret.Metadata.Labels.Owner == "helm" && slices.Contains(pendingStatuses, secret.Metadata.Labels.Status)
}

// Webhook judges Helm's records as they are created.
type Webhook struct {
	scope Scope
	// unpacking lets one record be open at a time, as a small one can unpack to much.
	unpacking sync.Mutex
}

// NewWebhook makes the webhook for a scope.
func NewWebhook(scope Scope) *Webhook {
	return &Webhook{scope: scope}
}

// Admit refuses a revision unless it is the approved one.
func (w *Webhook) Admit(ctx context.Context, request *admissionv1.AdmissionRequest) (admission.Result, error) {
	var record corev1.Secret
	if err := json.Unmarshal(request.Object.Raw, &record); err != nil {
		return admission.Result{}, fmt.Errorf("reading the Secret: %w", err)
	}
	storage := cluster.Storage{Namespace: request.Namespace, Name: record.Labels["name"]}
	releases := w.scope.Store.StoredIn(storage)
	if len(releases) == 0 {
		return w.admitUnknown(ctx, storage)
	}
	for _, release := range releases {
		refusal, err := w.refusal(ctx, release, record.Data["release"])
		if refusal != "" || err != nil {
			return admission.Result{Refusal: refusal}, err
		}
	}
	return admission.Result{}, nil
}

// admitUnknown allows for a leader that knows of a release before this replica does.
func (w *Webhook) admitUnknown(ctx context.Context, storage cluster.Storage) (admission.Result, error) {
	listed, err := w.scope.lists(ctx, storage)
	if listed {
		const unseen = "Farrier has yet to check this release on this replica; Flux goes on once it has"
		return admission.Result{Refusal: unseen}, nil
	}
	return admission.Result{}, err
}

func (w *Webhook) refusal(ctx context.Context, name cache.ObjectName, packed []byte) (string, error) {
	live, err := w.scope.Store.LiveRelease(ctx, name)
	if err != nil || !cluster.OptedIn(live) {
		return "", err
	}
	secret, err := w.scope.Store.ValuesSecret(ctx, name, store.Live)
	if err != nil {
		return "", err
	}
	if secret == nil {
		secret = &corev1.Secret{}
	}
	source, err := w.scope.Store.LiveSource(ctx, live)
	if err != nil {
		return "", err
	}
	// A source that is not current has no artifact, so nothing is approved for it.
	source, _ = cluster.CurrentSource(live, source)
	w.unpacking.Lock()
	defer w.unpacking.Unlock()
	revision, err := unpack(packed)
	if err != nil {
		return fmt.Sprintf("Farrier cannot read Helm's record: %v", err), nil
	}
	return cluster.Refusal(revision, live, source, secret.Data), nil
}
