package render

// Without the chart, the catalog says what it would render. A prediction has only
// the fields that decide placement, and Rancher's environment.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/toleration"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

const requiredAffinity = "requiredDuringSchedulingIgnoredDuringExecution"

var (
	atTerms       = schemas.Path{"affinity", "nodeAffinity", requiredAffinity, "nodeSelectorTerms"}
	atExpressions = atTerms.Index(0).Child("matchExpressions")
)

// Predict gives the chart's workloads, and rancher-config, before any post-renderer.
func Predict(t *resolve.Target, tree values.Tree) []Object {
	var objects []Object
	for _, w := range t.Workloads {
		if w.Origin == catalog.Chart && !resolve.Disabled(w, tree) {
			objects = append(objects, withShards(w, PredictObject(t, w, tree), tree)...)
		}
	}
	data := Object{}
	for _, value := range t.Product.Values {
		if given := tree[values.Key(value.Key)[0]]; value.ConfigKey != "" && !values.IsEmpty(given) {
			data[value.ConfigKey] = ConfigText(given)
		}
	}
	if t.Product.Bundle != nil {
		metadata := Object{"name": catalog.RancherConfig}
		objects = append(objects, Object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})
	}
	return objects
}

// ConfigText is a chart's values as rancher-config holds them.
func ConfigText(given any) string {
	if text, isString := given.(string); isString {
		return text
	}
	return yamldoc.Marshal(given)
}

// PredictObject is Predict for one workload.
func PredictObject(t *resolve.Target, w catalog.Workload, tree values.Tree) Object {
	name := t.ObjectName(w, tree)
	metadata := Object{"name": name}
	object := Object{"apiVersion": "batch/v1", "kind": w.Kind, "metadata": metadata}
	if w.LongRunning() {
		object["apiVersion"] = "apps/v1"
	}
	if w.Hook {
		_, event, _ := strings.Cut(w.Target.AnnotationSelector, "=")
		metadata["annotations"] = Object{hookAnnotation: cmp.Or(event, "post-install")}
	}
	spec := PredictSpec(w, tree)
	if w.Role == catalog.RoleServer {
		chart := t.Product.Name + "-" + t.Version.String()
		metadata["labels"] = Object{"app": name, "chart": chart, "heritage": "Helm", "release": t.HelmName()}
		container := cmp.Or(schemas.Path{t.Product.NameOverride}.Text(tree), t.Product.Name)
		spec["containers"] = []any{Object{"name": container, "env": PredictEnv(t.Product, tree)}}
	}
	object = PodSpecPath(w.Kind).With(object, spec)
	if w.Replicas != nil {
		object = withReplicas(object, *w.Replicas, tree)
	}
	return object
}

// PredictSpec is what a workload's pods have built in, and what the values feed them.
func PredictSpec(w catalog.Workload, tree values.Tree) Object {
	spec := Object{}
	if len(w.BuiltIn) > 0 {
		spec[string(catalog.FieldTolerations)] = toleration.Of(w.BuiltIn...).Typed()
	}
	switch w.OS {
	case catalog.OSBySelector:
		spec[string(catalog.FieldNodeSelector)] = Object{corev1.LabelOSStable: string(corev1.Linux)}
	case catalog.OSByAffinity:
		notWindows := Object{"key": corev1.LabelOSStable, "operator": "NotIn", "values": []any{string(corev1.Windows)}}
		spec = atTerms.With(spec, []any{Object{"matchExpressions": []any{notWindows}}})
	}
	for label, value := range w.Selector {
		spec = schemas.Path{string(catalog.FieldNodeSelector), label}.With(spec, value)
	}
	for _, feed := range w.FedBy {
		given, set := values.Get(tree, values.Key(feed.Key))
		if feed.Affinity != nil {
			if affinity, isMap := given.(Object); isMap {
				spec[string(catalog.FieldAffinity)] = affinity
			}
			continue
		}
		if !set {
			given = toleration.Of(feed.Default...).Typed()
		}
		at := schemas.Path{string(feed.Field)}
		if feed.Expressions {
			at = atExpressions
		}
		spec = paste(spec, at, given)
	}
	return spec
}

// paste adds a value to a field as the charts do: a list after the built-in items, a map over them.
func paste(spec Object, at schemas.Path, given any) Object {
	if values.IsEmpty(given) {
		return spec
	}
	own, _ := at.In(spec)
	switch builtIn := own.(type) {
	case []any:
		items, _ := given.([]any)
		given = slices.Concat(builtIn, items)
	case Object:
		fields, _ := given.(Object)
		merged := maps.Clone(builtIn)
		maps.Copy(merged, fields)
		// A null clears what Rancher remembers.
		maps.DeleteFunc(merged, func(_ string, value any) bool { return value == nil })
		given = merged
	}
	return at.With(spec, given)
}

// PredictEnv is the environment of Rancher's container. Only the leading
// entries and that of the flags are in their true places.
func PredictEnv(product *catalog.Product, tree values.Tree) []any {
	var entries []any
	for _, name := range product.Env.Leading {
		entries = append(entries, env.Entry(name, ""))
	}
	if features := tree[catalog.FeaturesKey]; !values.IsEmpty(features) {
		entries = append(entries, env.Entry(flags.Env, fmt.Sprint(features)))
	}
	for _, key := range slices.Sorted(maps.Keys(product.Env.ByValue)) {
		for _, name := range product.Env.ByValue[key] {
			if !values.IsEmpty(tree[key]) && tree[key] != false {
				entries = append(entries, env.Entry(name, ""))
			}
		}
	}
	return append(entries, schemas.Path{catalog.EnvKey}.List(tree)...)
}

func withReplicas(object Object, keys catalog.Replicas, tree values.Tree) Object {
	replicas, given := tree[keys.Key]
	if !given {
		replicas = keys.Default
	}
	labels := Object{"app": Name(object)}
	object = schemas.Path{"spec", "replicas"}.With(object, replicas)
	object = schemas.Path{"spec", "template", "metadata", "labels"}.With(object, labels)
	if tree[keys.AntiAffinity] != "required" {
		return object
	}
	term := Object{
		"labelSelector": Object{"matchLabels": labels},
		"topologyKey":   cmp.Or(schemas.Path{keys.TopologyKey}.Text(tree), corev1.LabelHostname),
	}
	at := PodSpecPath(Kind(object)).Child("affinity", "podAntiAffinity", requiredAffinity)
	return at.With(object, []any{term})
}

// withShards gives the object, and a copy for each shard with that shard's node selector.
func withShards(w catalog.Workload, object Object, tree values.Tree) []Object {
	objects := []Object{object}
	if w.Shards == "" {
		return objects
	}
	found, _ := values.Get(tree, values.Key(w.Shards))
	shards, _ := found.([]any)
	for _, shard := range shards {
		id, _ := schemas.Path{"id"}.In(shard)
		at := schemas.Path{string(catalog.FieldNodeSelector)}
		selector, _ := at.In(shard)
		sharded := atName.With(object, fmt.Sprintf("%s-shard-%v", Name(object), id))
		objects = append(objects, PodSpecPath(w.Kind).With(sharded, paste(PodSpec(object), at, selector)))
	}
	return objects
}

// PredictMain is Predict for the chart's own server alone.
func PredictMain(t *resolve.Target, tree values.Tree) Object {
	return PredictObject(t, catalog.Main(t.Workloads), tree)
}
