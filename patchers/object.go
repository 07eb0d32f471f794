package patchers

import (
	"encoding/json"
	"maps"

	sigsjson "sigs.k8s.io/json"

	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// Object is a parsed Kubernetes object, as in unstructured.Unstructured.
type Object = map[string]any

func text(object Object, at ...string) string {
	return schemas.Path(at).Text(object)
}

// withField returns the object with the field set. An empty value deletes the
// field and the maps that this empties, but leaves one that was empty already.
func withField(object Object, at schemas.Path, value any) Object {
	if len(at) > 1 {
		inner, _ := object[at[0]].(Object)
		value = withField(inner, at[1:], value)
	}
	changed := make(Object, len(object)+1)
	maps.Copy(changed, object)
	if !values.IsEmpty(value) {
		changed[at[0]] = value
	} else if !values.IsEmpty(object[at[0]]) {
		delete(changed, at[0])
	}
	return changed
}

// asTree turns one of Farrier's own types into plain values.
func asTree[T any](typed T) any {
	var tree any
	encoded, _ := json.Marshal(typed)
	_ = sigsjson.UnmarshalCaseSensitivePreserveInts(encoded, &tree)
	return tree
}
