package releases

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/server/internal/contain"
	"github.com/farrier-io/farrier/server/internal/store"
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
	t.enqueueProfiles()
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

func (t *term) optIn(ctx context.Context, release *unstructured.Unstructured, entry *entry) (outcome, error) {
	in, err := t.Decider.gather(ctx, cluster.Strip(release.Object, cluster.Request{}), store.Live)
	if err != nil {
		return outcome{state: cluster.Waiting}, err
	}
	decision := cluster.Decide(in)
	result := outcome{state: decision.State, events: eventsOf(decision)}
	if decision.State == cluster.Held {
		result.again = reminder
	}
	if in.ChartError != nil {
		result.again = store.ChartRetry
	}
	step := decision.Next(release.Object)
	if step.State != decision.State {
		result = outcome{state: step.State}
	}
	if step.Withdraw {
		if err := t.withdrawValuesSecret(ctx, release, decision); err != nil {
			return result, err
		}
	}
	if step.Nudge {
		return t.nudge(ctx, release, entry, result)
	}
	entry.nudges = 0
	if step.Open {
		return t.open(ctx, release, decision, result)
	}
	return result, nil
}

func (t *term) open(ctx context.Context, release *unstructured.Unstructured, decision cluster.Decision, result outcome) (outcome, error) {
	switch err := t.writeValuesSecret(ctx, release, decision); {
	case errors.Is(err, errForeign):
		finding := schemas.CodeOverlayConflict.Finding("Secret %s is not Farrier's, and the values Secret needs its name; rename or delete it",
			cluster.ValuesSecretName(release.GetName()))
		return outcome{state: cluster.Held, events: []event{eventOf(finding)}, again: reminder}, nil
	case err != nil:
		return outcome{state: cluster.Waiting}, fmt.Errorf("writing the values Secret: %w", err)
	}
	return result, nil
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
	result := outcome{events: []event{normal(reasonOptedOut, "the release has opted out, and Farrier's edits and values Secret are gone")}}
	for _, finding := range cluster.OptOutFindings(cluster.Remembered(deleted.Annotations)) {
		result.events = append(result.events, eventOf(finding))
	}
	return result, nil
}
