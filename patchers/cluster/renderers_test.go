package cluster_test

import (
	"testing"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
)

func TestDroppedRenderers(t *testing.T) {
	// at is the release as a cache has it.
	at := func(tag string, revision int64, ready string) patchers.Object {
		live := release(t, "postRenderers: [{kustomize: {images: [{name: a, newTag: "+tag+"}]}}]")
		live = set(t, live, int64(2), "metadata", "generation")
		live["status"] = patchers.Object{
			"observedGeneration": int64(2), "history": []any{patchers.Object{"version": revision}},
			"conditions": []any{patchers.Object{"type": "Ready", "status": ready}},
		}
		live["status"] = cluster.TrimStatus(live)
		return live
	}
	unseen := set(t, at("b", 1, "True"), int64(3), "metadata", "generation")
	for name, tc := range map[string]struct {
		seen    []patchers.Object
		dropped bool
	}{
		"no change":           {nil, false},
		"Flux has yet to see": {[]patchers.Object{unseen}, false},
		"Flux is at work":     {[]patchers.Object{at("b", 1, "Unknown")}, false},
		"gone out":            {[]patchers.Object{at("b", 1, "False"), at("b", 2, "True")}, false},
		"dropped":             {[]patchers.Object{at("b", 1, "False"), at("b", 1, "True")}, true},
		"reverted in time":    {[]patchers.Object{at("b", 1, "False"), at("a", 1, "True")}, false},
		"a dropped revert":    {[]patchers.Object{at("b", 1, "False"), at("a", 2, "True")}, true},
	} {
		var got cluster.Renderers
		var live patchers.Object
		for _, live = range append([]patchers.Object{at("a", 1, "True")}, tc.seen...) {
			got = cluster.RenderersIn(map[string]string{cluster.RenderersAnnotation: got.Approving(live).String()})
		}
		if got.Dropped(live) != tc.dropped {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
