package releases

import (
	"context"
	"maps"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/cache"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/server/internal/store"
)

const (
	// A Kustomization is not watched, and is read this often while it is awaited.
	firstPoll, slowestPoll = 100 * time.Millisecond, 5 * time.Second
	// settling is how long the release gets to follow its values, where no Kustomization says whether it will.
	settling = 3 * time.Second
)

// stepOnceCommitted approves nothing new until the inputs are known to be those of one commit.
func (t *term) stepOnceCommitted(ctx context.Context, p pass, data map[string][]byte) (outcome, error) {
	if p.entry.awaitedAt.IsZero() {
		p.entry.awaitedAt = time.Now()
	}
	// The pause goes by the time waited, since one commit prompts many passes at once.
	waiting := outcome{state: cluster.Waiting, again: min(firstPoll+time.Since(p.entry.awaitedAt)/2, slowestPoll)}
	cause, err := t.unfinishedCommit(ctx, p)
	if err != nil {
		return waiting, err
	}
	if cause != "" {
		p.decision = p.decision.Await(cause)
		result, err := t.step(ctx, p, nil)
		result.again = waiting.again
		return result, err
	}
	// The commit may have ended only after the inputs were read.
	current, err := t.stillCurrent(ctx, p)
	if err != nil || !current {
		return waiting, err
	}
	return t.step(ctx, p, data)
}

func (t *term) unfinishedCommit(ctx context.Context, p pass) (cause string, err error) {
	ofInputs, whole, err := t.Store.KustomizationsOfInputs(ctx, p.in.Input)
	if err != nil {
		return "", err
	}
	if !p.in.ValuesMovedAlone(p.release.Object) {
		p.entry.movedAt = time.Time{}
		return cluster.Unfinished(ofInputs, nil), nil
	}
	if p.entry.movedAt.IsZero() {
		p.entry.movedAt = time.Now()
	}
	if !whole && time.Since(p.entry.movedAt) < settling {
		return "a valuesFrom object has changed, and the release may be about to", nil
	}
	own, err := t.Store.KustomizationOf(ctx, p.release.GetLabels())
	return cluster.Unfinished(ofInputs, own), err
}

// stillCurrent reads again all that one commit can change together.
func (t *term) stillCurrent(ctx context.Context, p pass) (bool, error) {
	if cluster.FollowsProfile(p.in.Release) {
		current, err := t.Store.ProfileIsCurrent(ctx, cluster.ProfileName(p.in.Release), p.in.Profiles)
		if err != nil || !current {
			return false, err
		}
	}
	again, err := t.Store.Input(ctx, p.in.Release, store.Live)
	if err != nil || !reflect.DeepEqual(again.References, p.in.References) {
		return false, err
	}
	live, err := t.Store.LiveRelease(ctx, cache.MetaObjectToName(p.release))
	return sameIntent(live, p.release), err
}

func sameIntent(live patchers.Object, seen *unstructured.Unstructured) bool {
	now := unstructured.Unstructured{Object: live}
	return now.GetUID() == seen.GetUID() && now.GetGeneration() == seen.GetGeneration() &&
		maps.Equal(now.GetAnnotations(), seen.GetAnnotations())
}
