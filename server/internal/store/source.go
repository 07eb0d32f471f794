package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
)

// Chart fetches the chart that Flux would install for the release.
func (s *Store) Chart(ctx context.Context, document patchers.Object) (patchers.Chart, error) {
	release, _ := schemas.DecodeRelease(document)
	source, err := s.source(document, release)
	if err != nil {
		return nil, err
	}
	var a artifact
	a.url, _, _ = unstructured.NestedString(source, "status", "artifact", "url")
	a.digest, _, _ = unstructured.NestedString(source, "status", "artifact", "digest")
	return s.charts.get(ctx, sourceOf(release), a)
}

// sourceOf is the object that holds the release's chart. For spec.chart,
// helm-controller makes one in the namespace of the sourceRef.
func sourceOf(release schemas.HelmRelease) id {
	namespace := release.Metadata.Namespace
	switch spec := release.Spec; {
	case spec.ChartRef != nil:
		return id{spec.ChartRef.Kind, cmp.Or(spec.ChartRef.Namespace, namespace), spec.ChartRef.Name}
	case spec.Chart != nil:
		return id{helmChartKind, cmp.Or(spec.Chart.Spec.SourceRef.Namespace, namespace), namespace + "-" + release.Metadata.Name}
	}
	return id{}
}

// source finds the release's source. With cluster.ErrChartPending, it returns as much of it
// as holds good.
func (s *Store) source(document patchers.Object, release schemas.HelmRelease) (patchers.Object, error) {
	object := sourceOf(release)
	var held any
	if informer := s.sources[object.kind]; informer != nil {
		held, _, _ = informer.GetStore().GetByKey(object.key())
	}
	source, found := held.(*unstructured.Unstructured)
	switch {
	case !found:
		return nil, fmt.Errorf("%w: %s does not exist", cluster.ErrChartPending, object)
	case release.Spec.Chart != nil && !madeFrom(source.Object, document):
		return nil, fmt.Errorf("%w: %s is still that of an earlier spec.chart", cluster.ErrChartPending, object)
	case !hasCurrentArtifact(source):
		withoutStatus := maps.Clone(source.Object)
		delete(withoutStatus, "status")
		return withoutStatus, fmt.Errorf("%w: %s has no current artifact", cluster.ErrChartPending, object)
	}
	return source.Object, nil
}

// madeFrom says whether helm-controller has copied spec.chart to the HelmChart.
func madeFrom(helmChart, release patchers.Object) bool {
	fields := []schemas.Path{{"chart"}, {"version"}, {"sourceRef", "kind"}, {"sourceRef", "name"}, {"valuesFiles"}}
	return !slices.ContainsFunc(fields, func(field schemas.Path) bool {
		return copied(release, schemas.Path{"spec", "chart", "spec"}.Child(field...)) != copied(helmChart, schemas.Path{"spec"}.Child(field...))
	})
}

// copied is a field as it comes out of the copy, which drops an empty list and
// makes an empty version "*".
func copied(object patchers.Object, at schemas.Path) string {
	value, found := at.In(object)
	if text := fmt.Sprint(value); found && text != "[]" && text != "*" {
		return text
	}
	return ""
}

// hasCurrentArtifact is helm-controller's own test of a source.
func hasCurrentArtifact(source *unstructured.Unstructured) bool {
	_, has := schemas.Path{"status", "artifact"}.In(source.Object)
	if !has || source.GetKind() == externalKind {
		return has
	}
	observed, _, _ := unstructured.NestedInt64(source.Object, "status", "observedGeneration")
	conditions, _, _ := unstructured.NestedSlice(source.Object, "status", "conditions")
	return observed == source.GetGeneration() && !slices.ContainsFunc(conditions, func(condition any) bool {
		fields, _ := condition.(patchers.Object)
		return fields["type"] == "Stalled" && fields["status"] == "True"
	})
}
