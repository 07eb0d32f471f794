package cluster

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

var (
	atAnnotations   = schemas.Path{"metadata", "annotations"}
	atPin           = atAnnotations.Child(schemas.PinAnnotation)
	atApplied       = atAnnotations.Child(appliedAnnotation)
	atRequestedAt   = atAnnotations.Child("reconcile.fluxcd.io/requestedAt")
	atManagedFields = schemas.Path{"metadata", "managedFields"}
	atValuesFrom    = schemas.Path{"spec", "valuesFrom"}
)

// with returns the object with a field set, sharing all that is unchanged.
func with(object patchers.Object, at schemas.Path, value any) patchers.Object {
	if len(at) > 1 {
		inner, _ := object[at[0]].(patchers.Object)
		value = with(inner, at[1:], value)
	}
	changed := make(patchers.Object, len(object)+1)
	maps.Copy(changed, object)
	changed[at[0]] = value
	return changed
}

// without returns the object with a field, below its top level, deleted.
func without(object patchers.Object, at schemas.Path) patchers.Object {
	above, key := at[:len(at)-1], at[len(at)-1]
	value, _ := above.In(object)
	parent, _ := value.(patchers.Object)
	if _, set := parent[key]; !set {
		return object
	}
	parent = maps.Clone(parent)
	delete(parent, key)
	return with(object, above, parent)
}

// digest is stored in releases: 128 bits of SHA-256 over JSON with sorted keys.
func digest(value any) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(encode(value))))
}

func encode(value any) string {
	encoded, _ := json.Marshal(value) // parsed JSON always encodes
	return string(encoded)
}
