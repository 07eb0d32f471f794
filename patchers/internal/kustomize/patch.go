package kustomize

import (
	"encoding/json"

	jsonpatch "github.com/evanphx/json-patch/v5"
	sigsjson "sigs.k8s.io/json"

	"github.com/farrier-io/farrier/schemas"
)

// maxCopied keeps a patch's copy operations from doubling an object without end.
const maxCopied = 64 << 10

var atName = schemas.Path{"metadata", "name"}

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
