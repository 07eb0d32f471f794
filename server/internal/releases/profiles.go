package releases

import (
	"context"
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/server/internal/store"
)

// enqueueProfiles takes all of them, as a release may just have left any. The
// delay gathers a burst of changes into one write.
func (t *term) enqueueProfiles() {
	for _, profile := range t.Store.Profiles() {
		t.profiles.EnqueueAfter(profile.Name, 500*time.Millisecond)
	}
}

func (t *term) reportProfile(ctx context.Context, profile *schemas.PatchProfile) error {
	if profile == nil {
		return nil
	}
	releases := t.Store.ReleasesOf(profile.Name)
	status := schemas.ProfileStatus{
		ObservedGeneration: profile.Generation, Digest: profile.Spec.Digest(),
		Releases: releases, Held: new(t.journal.held(releases)),
	}
	if equality.Semantic.DeepEqual(status, profile.Status) {
		return nil
	}
	patch, err := json.Marshal([]map[string]any{{"op": "add", "path": "/status", "value": status}})
	if err != nil {
		return err
	}
	_, err = t.Dynamic.Resource(store.ProfileResource).Patch(ctx, profile.Name, types.JSONPatchType, patch,
		metav1.PatchOptions{FieldManager: cluster.FieldManager}, "status")
	return err
}
