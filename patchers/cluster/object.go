package cluster

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/farrier-io/farrier/schemas"
)

var (
	atName          = schemas.Path{"metadata", "name"}
	atNamespace     = schemas.Path{"metadata", "namespace"}
	atGeneration    = schemas.Path{"metadata", "generation"}
	atAnnotations   = schemas.Path{"metadata", "annotations"}
	atPin           = atAnnotations.Child(schemas.PinAnnotation)
	atApplied       = atAnnotations.Child(appliedAnnotation)
	atRequestedAt   = atAnnotations.Child("reconcile.fluxcd.io/requestedAt")
	atResetAt       = atAnnotations.Child("reconcile.fluxcd.io/resetAt")
	atForceAt       = atAnnotations.Child("reconcile.fluxcd.io/forceAt")
	atManagedFields = schemas.Path{"metadata", "managedFields"}
	atValues        = schemas.Path{"spec", "values"}
	atValuesFrom    = schemas.Path{"spec", "valuesFrom"}

	atObservedGeneration = schemas.Path{"status", "observedGeneration"}
)

// digest is stored in releases: 128 bits of SHA-256 over JSON with sorted keys.
func digest(value any) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(encode(value))))
}

func encode(value any) string {
	encoded, _ := json.Marshal(value) // parsed JSON always encodes
	return string(encoded)
}
