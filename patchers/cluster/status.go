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

// TrimStatus is as much of a release's status as Refused, Stopped and HoldShown read.
func TrimStatus(release patchers.Object) patchers.Object {
	if !Stopped(release) {
		return nil
	}
	return patchers.Object{"conditions": []any{condition(release, "Ready")}}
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
