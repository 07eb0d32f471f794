package cluster

// These are helm-controller's rules for which object holds a release's chart,
// and when it may be used. Farrier must check the very chart that Flux installs.

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

var atChartSpec = schemas.Path{"spec", "chart", "spec"}

// SourceOf names the object that holds the release's chart. For spec.chart,
// helm-controller makes one in the namespace of the sourceRef.
func SourceOf(release patchers.Object) schemas.SourceReference {
	field := func(at ...string) string { return schemas.Path(at).Text(release) }
	namespace := field("metadata", "namespace")
	if kind := field("spec", "chartRef", "kind"); kind != "" {
		return schemas.SourceReference{
			Kind: kind, Namespace: cmp.Or(field("spec", "chartRef", "namespace"), namespace),
			Name: field("spec", "chartRef", "name"),
		}
	}
	return schemas.SourceReference{
		Kind: "HelmChart", Namespace: cmp.Or(atChartSpec.Child("sourceRef", "namespace").Text(release), namespace),
		Name: namespace + "-" + field("metadata", "name"),
	}
}

// CurrentSource takes the object that SourceOf names, or nil, and returns as much
// of it as holds good. The error is an ErrChartPending if Flux would wait for it.
func CurrentSource(release, source patchers.Object) (patchers.Object, error) {
	pending := func(problem string) error {
		named := SourceOf(release)
		return fmt.Errorf("%w: %s %s/%s %s", ErrChartPending, named.Kind, named.Namespace, named.Name, problem)
	}
	switch _, templated := atChartSpec.In(release); {
	case source == nil:
		return nil, pending("does not exist")
	case templated && !madeFrom(source, release):
		return nil, pending("is still that of an earlier spec.chart")
	case !hasCurrentArtifact(source):
		withoutStatus := maps.Clone(source)
		delete(withoutStatus, "status")
		return withoutStatus, pending("has no current artifact")
	}
	return source, nil
}

// madeFrom says whether helm-controller has copied spec.chart to the HelmChart.
func madeFrom(helmChart, release patchers.Object) bool {
	fields := []schemas.Path{{"chart"}, {"version"}, {"sourceRef", "kind"}, {"sourceRef", "name"}, {"valuesFiles"}}
	return !slices.ContainsFunc(fields, func(field schemas.Path) bool {
		wanted := copied(release, atChartSpec.Child(field...))
		return !reflect.DeepEqual(wanted, copied(helmChart, schemas.Path{"spec"}.Child(field...)))
	})
}

// copied is nil for each form that an unset field takes: the copy drops an empty
// list, and makes an empty version "*".
func copied(object patchers.Object, at schemas.Path) any {
	if value, _ := at.In(object); !values.IsEmpty(value) && value != "*" {
		return value
	}
	return nil
}

func hasCurrentArtifact(source patchers.Object) bool {
	_, has := schemas.Path{"status", "artifact"}.In(source)
	if !has || source["kind"] == "ExternalArtifact" {
		return has
	}
	generation, _ := atGeneration.In(source)
	observed, _ := atObservedGeneration.In(source)
	return observed == generation && condition(source, "Stalled")["status"] != "True"
}
