package cluster

// Flux passes on what stopped it only as text, in the Ready condition. So this
// file looks there for the marks that Farrier itself has put in that text.

import (
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// condition is nil if the object has none of that type.
func condition(object patchers.Object, name string) patchers.Object {
	for _, entry := range (schemas.Path{"status", "conditions"}).List(object) {
		found, _ := entry.(patchers.Object)
		if found["type"] == name {
			return found
		}
	}
	return nil
}

func failure(release patchers.Object) string {
	ready := condition(release, "Ready")
	if ready["status"] != "False" {
		return ""
	}
	return schemas.Path{"message"}.Text(ready)
}

// TrimStatus is as much of a release's status as this file reads.
func TrimStatus(release patchers.Object) patchers.Object {
	kept := patchers.Object{}
	if revision := lastRevision(release); revision > 0 {
		kept["history"] = []any{patchers.Object{"version": revision}}
	}
	switch {
	case Stopped(release):
		kept["conditions"] = []any{condition(release, "Ready")}
	case settled(release):
		kept["conditions"] = readyConditions
		kept["observedGeneration"], _ = atObservedGeneration.In(release)
	}
	return kept
}

// readyConditions is shared by all the releases in a cache.
var readyConditions = []any{patchers.Object{"type": "Ready", "status": "True"}}

// settled says whether Flux calls the release ready as it stands.
func settled(release patchers.Object) bool {
	generation, _ := atGeneration.In(release)
	observed, _ := atObservedGeneration.In(release)
	return observed == generation && condition(release, "Ready")["status"] == "True"
}

// lastRevision is Helm's number for it, and 0 if there is none.
func lastRevision(release patchers.Object) int64 {
	value, _ := schemas.Path{"status", "history", "0", "version"}.In(release)
	revision, _ := value.(int64)
	return revision
}

// Refused says whether Flux's last attempt ended at the revision webhook.
func Refused(release patchers.Object) bool {
	return strings.Contains(failure(release), RevisionWebhook)
}

// Stopped says whether Flux's last attempt ended at the values Secret or the revision webhook.
func Stopped(release patchers.Object) bool {
	return Refused(release) || strings.Contains(failure(release), "/"+valuesSecretOf(release)+"'")
}

// HoldShown is the reason for a hold as Flux reports it, or empty.
func HoldShown(release patchers.Object) string {
	_, reason, found := strings.Cut(failure(release), holdPrefix)
	if !found {
		_, reason, _ = strings.Cut(awaitedKey(release), heldInfix)
	}
	// The YAML parser closes its quotation of a notice with this.
	reason, _, _ = strings.Cut(reason, "` as a !!null")
	return reason
}

// Suspended says whether Flux leaves the object alone.
func Suspended(object patchers.Object) bool {
	suspend, _ := schemas.Path{"spec", "suspend"}.In(object)
	return suspend == true
}
