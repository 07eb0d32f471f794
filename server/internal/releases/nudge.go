package releases

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/server/internal/store"
)

const (
	firstPause, longestPause = 100 * time.Millisecond, time.Minute
	// Another replica's caches may lag for this many nudges without remark.
	quietNudges = 6
)

// nudge sends a release through the webhook again. Each nudge prompts the next
// pass, so the pauses are kept here and not in the queue.
func (t *term) nudge(ctx context.Context, release *unstructured.Unstructured, entry *entry, result outcome) (outcome, error) {
	if entry.nudges >= quietNudges {
		result.events = append(result.events, warning(reasonNotAdmitted,
			"the release webhook has not brought the release up to date; check that its MutatingWebhookConfiguration exists"))
	}
	if result.again = time.Until(entry.nextNudge); entry.nudges > 0 && result.again > 0 {
		return result, nil
	}
	patch := unstructured.Unstructured{Object: cluster.Nudge(time.Now())}
	patch.SetResourceVersion(release.GetResourceVersion())
	body, err := json.Marshal(patch.Object)
	if err != nil {
		return result, err
	}
	if _, err := t.Dynamic.Resource(store.ReleaseResource).Namespace(release.GetNamespace()).Patch(ctx, release.GetName(),
		types.MergePatchType, body, metav1.PatchOptions{FieldManager: cluster.FieldManager}); err != nil {
		return result, fmt.Errorf("sending the release through the webhook: %w", err)
	}
	result.again = min(firstPause<<min(entry.nudges, 16), longestPause)
	entry.nudges, entry.nextNudge = entry.nudges+1, time.Now().Add(result.again)
	return result, nil
}
