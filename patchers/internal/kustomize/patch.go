package kustomize

import (
	"encoding/json"
	"regexp"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/labels"
	sigsjson "sigs.k8s.io/json"

	"github.com/farrier-io/farrier/schemas"
)

// maxCopied keeps a patch's copy operations from doubling an object without end.
const maxCopied = 64 << 10

var atName = schemas.Path{"metadata", "name"}

// Matches matches a whole name, as a target does. An empty pattern matches all.
func Matches(pattern, name string) bool {
	if pattern == regexp.QuoteMeta(pattern) {
		return pattern == "" || pattern == name
	}
	matched, _ := regexp.MatchString("^(?:"+pattern+")$", name)
	return matched
}

// Selects says whether the target selects the object. It leaves out the
// namespace, which kustomize may yet set.
func Selects(target schemas.Target, object map[string]any) bool {
	return Matches(target.Kind, schemas.Path{"kind"}.Text(object)) && Matches(target.Name, atName.Text(object)) &&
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

// Patch applies a parsed patch of either kind to an object with no lists that
// merge by key, such as a custom resource. Unlike Apply it is quick and bounded.
func Patch(object map[string]any, patch any) (patched map[string]any, err error) {
	// What was parsed from YAML always encodes.
	document, _ := json.Marshal(object)
	change, _ := json.Marshal(patch)
	if _, isList := patch.([]any); !isList {
		// A merge patch renames nothing, whatever it calls itself.
		identity, _ := json.Marshal(map[string]any{"kind": object["kind"], "metadata": map[string]any{"name": atName.Text(object)}})
		if document, err = jsonpatch.MergePatch(document, change); err == nil {
			document, err = jsonpatch.MergePatch(document, identity)
		}
	} else if operations, invalid := jsonpatch.DecodePatch(change); invalid != nil {
		err = invalid
	} else {
		document, err = operations.ApplyWithOptions(document, &jsonpatch.ApplyOptions{AccumulatedCopySizeLimit: maxCopied})
	}
	if err == nil {
		err = sigsjson.UnmarshalCaseSensitivePreserveInts(document, &patched)
	}
	return patched, err
}
