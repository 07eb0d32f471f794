package kustomize

import (
	"maps"

	"github.com/farrier-io/farrier/schemas"
)

// Identity is what a target sees of the object once it has passed through the
// kustomization: its kind, name, labels and annotations.
func Identity(object, kustomization map[string]any) map[string]any {
	labels, annotations := map[string]any{}, map[string]any{}
	add := func(to map[string]any, from any, at ...string) {
		found, _ := schemas.Path(at).In(from)
		fields, _ := found.(map[string]any)
		maps.Copy(to, fields)
	}
	add(labels, object, "metadata", "labels")
	entries, _ := kustomization["labels"].([]any)
	for _, entry := range entries {
		add(labels, entry, "pairs")
	}
	add(labels, kustomization, "commonLabels")
	add(annotations, object, "metadata", "annotations")
	add(annotations, kustomization, "commonAnnotations")
	name := schemas.Path{"namePrefix"}.Text(kustomization) + atName.Text(object) + schemas.Path{"nameSuffix"}.Text(kustomization)
	return map[string]any{"kind": object["kind"], "metadata": map[string]any{"name": name, "labels": labels, "annotations": annotations}}
}
