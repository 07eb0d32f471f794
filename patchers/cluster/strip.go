package cluster

import (
	"slices"
	"strings"
	"time"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// FieldManager is the name under which the service writes.
const FieldManager = "farrier"

// Request says who is writing a release. The zero value is nobody.
type Request struct {
	FieldManager string
	// Old is the release before the write, with its managedFields.
	Old patchers.Object
}

// declares says whether the writer applies the field, or did until now. The
// field is then the writer's word, even if it equals what the webhook wrote:
// a toleration that moves from the profile into Git looks just like that.
func (r Request) declares(release patchers.Object, at schemas.Path) bool {
	field := schemas.Path{"fieldsV1"}
	for _, step := range at {
		field = append(field, "f:"+step)
	}
	managers := slices.Concat(atManagedFields.List(release), atManagedFields.List(r.Old))
	return slices.ContainsFunc(managers, func(entry any) bool {
		_, owns := field.In(entry)
		return owns && managerOf(entry) == r.FieldManager && schemas.Path{"operation"}.Text(entry) == "Apply"
	})
}

func managerOf(entry any) string {
	return schemas.Path{"manager"}.Text(entry)
}

// Strip returns the release without the webhook's edits. From one that is not
// opted in, it also takes the traces of the controller's nudges.
func Strip(release patchers.Object, request Request) patchers.Object {
	release = atApplied.Without(withoutGate(restore(release, request)))
	if OptedIn(release) {
		return release
	}
	for _, at := range []schemas.Path{atRequestedAt, atResetAt, atForceAt} {
		if strings.HasPrefix(at.Text(release), nudgePrefix) {
			release = at.Without(release)
		}
	}
	ours := func(entry any) bool { return managerOf(entry) == FieldManager }
	others := slices.DeleteFunc(slices.Clone(atManagedFields.List(release)), ours)
	// The API server reads an empty list as no change.
	if len(others) > 0 {
		release = atManagedFields.With(release, others)
	}
	return release
}

const nudgePrefix = FieldManager + "/"

// Nudge is a merge patch that sends a release through the webhook again, and wakes
// Flux. Flux may have counted a refused revision as a failure, so it is told to forget that.
func Nudge(live patchers.Object, now time.Time) patchers.Object {
	token := nudgePrefix + now.UTC().Format(time.RFC3339Nano)
	patch := atRequestedAt.With(nil, token)
	if Refused(live) {
		return atResetAt.With(patch, token)
	}
	return patch
}

// Force makes a nudge ask for an upgrade, although Flux sees no need of one.
func Force(nudge patchers.Object) patchers.Object {
	return atForceAt.With(nudge, atRequestedAt.Text(nudge))
}
