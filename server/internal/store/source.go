package store

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
)

// Chart fetches the chart that Flux would install for the release.
func (s *Store) Chart(ctx context.Context, release patchers.Object) (patchers.Chart, error) {
	source, err := s.Source(release)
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

// Source finds the release's source, and returns it as cluster.CurrentSource does.
func (s *Store) Source(release patchers.Object) (patchers.Object, error) {
	object := sourceOf(release)
	var held patchers.Object
	if informer := s.sources[object.kind]; informer != nil {
		held = lookUp(informer, object.key())
	}
	return cluster.CurrentSource(release, held)
}
