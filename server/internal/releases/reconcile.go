package releases

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/server/internal/contain"
)

// outcome is what one pass over a release came to.
type outcome struct {
	// state is empty for a release that is not opted in.
	state  cluster.State
	events []event
	// again asks for another pass, since no change would prompt one.
	again time.Duration
}

func (t *term) reconcile(ctx context.Context, key string, release *unstructured.Unstructured) error {
	defer t.enqueueProfiles()
	if release == nil || release.GetDeletionTimestamp() != nil {
		// The values Secret goes with its owner.
		t.journal.forget(key)
		return nil
	}
	pass := t.optOut
	if cluster.OptedIn(release.Object) {
		pass = t.optIn
	}
	entry := t.journal.entry(key, release.GetUID())
	// Wrangler does not recover from a panic, which leaves this result standing.
	result := outcome{state: cluster.Waiting}
	err := contain.Panic(t.Log.With("release", key), func() (err error) {
		result, err = pass(ctx, release, entry)
		return err
	})
	switch {
	case err == nil:
		t.journal.record(entry, release, result)
	case !apierrors.IsConflict(err) && ctx.Err() == nil:
		result.events = []event{warning(reasonFailed, "%v; trying again", err)}
		t.journal.record(entry, release, result)
	}
	if result.again > 0 {
		t.releases.EnqueueAfter(release.GetNamespace(), release.GetName(), result.again)
	}
	return err
}

// optOut clears up after a release that may once have been opted in.
func (t *term) optOut(ctx context.Context, release *unstructured.Unstructured, entry *entry) (outcome, error) {
	switch {
	case !t.Store.Watches(release.GetNamespace()):
		return outcome{}, nil
	case cluster.Edited(release.Object):
		return t.nudge(ctx, release, entry, outcome{})
	case cluster.UsesValuesSecret(release.Object):
		return outcome{}, nil
	}
	deleted, err := t.deleteValuesSecret(ctx, release)
	if deleted == nil || err != nil {
		return outcome{}, err
	}
	done := normal(reasonOptedOut, "the release has opted out, and Farrier's edits and values Secret are gone")
	result := outcome{events: []event{done}}
	for _, finding := range cluster.OptOutFindings(release.Object, cluster.Remembered(deleted.Annotations)) {
		result.events = append(result.events, eventOf(finding))
	}
	return result, nil
}
