package cluster

// A commit reaches the cluster one object at a time: ConfigMaps and Secrets, then
// profiles, then releases. In between, they add up to values that no commit had.
// So nothing is approved while a Kustomization has applied only a part of one.

import (
	"cmp"
	"fmt"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

var atAttemptedRevision = schemas.Path{"status", "lastAttemptedRevision"}

// FollowsProfile says whether the release takes its profile as it comes. A digest
// in the pin would keep it from mixing with the profile of another commit.
func FollowsProfile(release patchers.Object) bool {
	pin, _ := schemas.ParsePin(atPin.Text(release))
	return pin.Digest == ""
}

// ValuesMovedAlone says whether a valuesFrom object has changed, and the release has not.
func (in Input) ValuesMovedAlone(live patchers.Object) bool {
	before := baselineIn(in.Stored)
	return before.Key == awaitedKey(live) && before.References != in.referencesDigest()
}

// Unfinished says what is awaited of the Kustomizations that apply a release's
// values and profile, or is empty. The release's own Kustomization, if given, must
// have caught up with those that read the same repository.
func Unfinished(ofInputs []patchers.Object, own patchers.Object) string {
	for _, kustomization := range ofInputs {
		if midway(kustomization) {
			return awaiting(kustomization)
		}
		bothRun := own != nil && !Suspended(own) && !Suspended(kustomization)
		if !bothRun || repositoryOf(own) != repositoryOf(kustomization) {
			continue
		}
		if midway(own) || atAttemptedRevision.Text(own) != atAttemptedRevision.Text(kustomization) {
			return awaiting(own)
		}
	}
	return ""
}

func awaiting(kustomization patchers.Object) string {
	return fmt.Sprintf("Kustomization %s/%s has yet to apply the whole of its commit; if it fails, mend or suspend it",
		atNamespace.Text(kustomization), atName.Text(kustomization))
}

// midway is false during health checks, which may be waiting for the release.
func midway(kustomization patchers.Object) bool {
	ready, healthy := condition(kustomization, "Ready"), condition(kustomization, "Healthy")
	if Suspended(kustomization) {
		return false
	}
	switch ready["reason"] {
	case "Progressing":
		// A cancelled check leaves Healthy behind, with an earlier message.
		doing := schemas.Path{"message"}.Text(condition(kustomization, "Reconciling"))
		return healthy["status"] != "Unknown" || healthy["message"] != doing
	case "HealthCheckFailed", "HealthCheckCanceled", "PruneFailed":
		return false
	}
	applied := schemas.Path{"status", "lastAppliedRevision"}.Text(kustomization)
	return atAttemptedRevision.Text(kustomization) != applied
}

func repositoryOf(kustomization patchers.Object) schemas.SourceReference {
	field := func(name string) string { return schemas.Path{"spec", "sourceRef", name}.Text(kustomization) }
	return schemas.SourceReference{
		Kind: field("kind"), Name: field("name"),
		Namespace: cmp.Or(field("namespace"), atNamespace.Text(kustomization)),
	}
}
