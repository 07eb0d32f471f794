package store

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
)

// sourceKind is a kind of source that the cluster serves.
type sourceKind struct {
	resource schema.GroupVersionResource
	informer cache.SharedIndexInformer
}

// Chart fetches the chart that Flux would install for the release.
func (s *Store) Chart(ctx context.Context, release patchers.Object) (patchers.Chart, error) {
	source, err := s.source(release)
	if err != nil {
		return nil, err
	}
	a := artifact{external: source["kind"] == "ExternalArtifact"}
	a.url, _, _ = unstructured.NestedString(source, "status", "artifact", "url")
	a.digest, _, _ = unstructured.NestedString(source, "status", "artifact", "digest")
	return s.charts.get(ctx, sourceOf(release), a)
}

func sourceOf(release patchers.Object) id {
	source := cluster.SourceOf(release)
	return id{source.Kind, source.Namespace, source.Name}
}

// source finds the release's source, and returns it as cluster.CurrentSource does.
func (s *Store) source(release patchers.Object) (patchers.Object, error) {
	object := sourceOf(release)
	var held patchers.Object
	if kind, served := s.sources[object.kind]; served {
		held = lookUp(kind.informer, object.key())
	}
	return cluster.CurrentSource(release, held)
}
