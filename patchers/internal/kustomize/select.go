package kustomize

import (
	"cmp"
	"encoding/json"
	"regexp"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/lru"

	"github.com/farrier-io/farrier/schemas"
)

// Matches matches a whole name, as a target does. An empty pattern matches all.
func Matches(pattern, name string) bool {
	if pattern == regexp.QuoteMeta(pattern) {
		return pattern == "" || pattern == name
	}
	matched, _ := regexp.MatchString("^(?:"+pattern+")$", name)
	return matched
}

// Selects says whether the target selects the object. One with no namespace is
// in "default", whatever namespace Helm will put it in.
func Selects(target schemas.Target, object map[string]any) bool {
	field := func(at ...string) string { return schemas.Path(at).Text(object) }
	api, _ := schema.ParseGroupVersion(field("apiVersion"))
	return Matches(target.Kind, field("kind")) && Matches(target.Name, field("metadata", "name")) &&
		Matches(target.Group, api.Group) && Matches(target.Version, api.Version) &&
		Matches(target.Namespace, cmp.Or(field("metadata", "namespace"), "default")) &&
		selects(target.LabelSelector, object, "labels") && selects(target.AnnotationSelector, object, "annotations")
}

func selects(selector string, object map[string]any, field string) bool {
	if selector == "" {
		return true
	}
	found, _ := schemas.Path{"metadata", field}.In(object)
	fields, _ := found.(map[string]any)
	set := labels.Set{}
	for key, value := range fields {
		set[key], _ = value.(string)
	}
	parsed, err := labels.Parse(selector)
	return err == nil && parsed.Matches(set)
}

// ApplyPatch is Apply for one patch. Only the objects that its target selects are built, which is far quicker.
// Callers must not change the objects that it returns.
func ApplyPatch(objects []map[string]any, patch schemas.Patch) ([]map[string]any, error) {
	var selected, others []map[string]any
	for _, object := range objects {
		if patch.Target == nil || Selects(*patch.Target, object) {
			selected = append(selected, object)
		} else {
			others = append(others, object)
		}
	}
	key, unencodable := json.Marshal([]any{selected, patch})
	if cached, found := patchedBefore.Get(string(key)); found {
		return append(others, cached.([]map[string]any)...), nil
	}
	patched, err := Apply(selected, schemas.Kustomize{Patches: []schemas.Patch{patch}})
	if err == nil && unencodable == nil && len(key) <= maxCachedPatch {
		patchedBefore.Add(string(key), patched)
	}
	return append(others, patched...), err
}

const maxCachedPatch = 16 << 10

// patchedBefore has the latest results. Most clusters render the same hooks, and patch them alike.
var patchedBefore = lru.New(32)
