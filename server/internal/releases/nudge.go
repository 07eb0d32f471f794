package releases

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/server/internal/store"
)

const (
	firstNudge, slowestNudge = 100 * time.Millisecond, time.Minute
	// Another replica's caches may lag for this many nudges without remark.
	quietNudges = 6
	// firstWake leaves Flux the time to see the values Secret by itself, which does not end a stall.
	firstWake, slowestWake = 2 * time.Second, 10 * time.Minute
)

// backoff spaces out writes. Each prompts the next pass, so the queue cannot do it.
type backoff struct {
	tries int
	next  time.Time
}

func (b *backoff) pause(first, longest time.Duration) time.Duration {
	pause := min(first<<min(b.tries, 16), longest)
	b.tries, b.next = b.tries+1, time.Now().Add(pause)
	return pause
}

// nudge sends a release through the webhook again.
func (t *term) nudge(
	ctx context.Context, release *unstructured.Unstructured, entry *entry, result outcome,
) (outcome, error) {
	if entry.nudges.tries >= quietNudges {
		result.events = append(result.events, warning(reasonNotAdmitted,
			"the release webhook has not brought the release up to date; "+
				"check that its MutatingWebhookConfiguration exists"))
	}
	result.again = time.Until(entry.nudges.next)
	if result.again > 0 {
		return result, nil
	}
	if err := t.touch(ctx, release, cluster.Nudge(release.Object, time.Now())); err != nil {
		return result, fmt.Errorf("sending the release through the webhook: %w", err)
	}
	result.again = entry.nudges.pause(firstNudge, slowestNudge)
	return result, nil
}

// wake sees to it that Flux goes on with an approved release. Flux may have stalled
// on a refused revision, and before 2.7 it does not watch the values Secret.
func (t *term) wake(ctx context.Context, p pass, result outcome) (outcome, error) {
	release, entry, renderers := p.release, p.entry, p.renderers()
	dropped := renderers.Dropped(release.Object)
	switch hold := cluster.HoldShown(release.Object); {
	case !cluster.Stopped(release.Object) && !dropped || cluster.Suspended(release.Object):
		// Post-renderers that cannot run are dropped each time, so those tries must keep slowing.
		if !renderers.Pending(release.Object) {
			entry.wakes = backoff{}
		}
		return result, nil
	case hold != "" && cluster.Refused(release.Object):
		// Only the revision shows this fault, and another try would not mend it.
		events := []event{warning(reasonRefused, "the release is held: %s", hold)}
		return outcome{state: cluster.Held, events: events, again: reminder}, nil
	case time.Now().Before(entry.wakes.next):
		result.again = time.Until(entry.wakes.next)
		return result, nil
	case entry.wakes.tries > 0 || cluster.Refused(release.Object):
		nudge := cluster.Nudge(release.Object, time.Now())
		if dropped {
			nudge = cluster.Force(nudge)
		}
		if err := t.touch(ctx, release, nudge); err != nil {
			return result, fmt.Errorf("waking Flux: %w", err)
		}
	}
	result.again = entry.wakes.pause(firstWake, slowestWake)
	return result, nil
}

func (t *term) touch(ctx context.Context, release *unstructured.Unstructured, nudge patchers.Object) error {
	patch := unstructured.Unstructured{Object: nudge}
	patch.SetResourceVersion(release.GetResourceVersion())
	body, err := json.Marshal(patch.Object)
	if err != nil {
		return err
	}
	_, err = t.Dynamic.Resource(store.ReleaseResource).Namespace(release.GetNamespace()).Patch(ctx, release.GetName(),
		types.MergePatchType, body, metav1.PatchOptions{FieldManager: cluster.FieldManager})
	return err
}
