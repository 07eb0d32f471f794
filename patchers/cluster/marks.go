package cluster

import (
	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

const optOutRemedy = "set the label " + schemas.EnabledLabel + ` to "false"`

// OptedIn says whether the release asks for cluster mode.
func OptedIn(release patchers.Object) bool {
	return schemas.Path{"metadata", "labels", schemas.EnabledLabel}.Text(release) == "true"
}

// Edited says whether the release carries the webhook's record.
func Edited(release patchers.Object) bool {
	_, edited := atApplied.In(release)
	return edited
}

// ProfileName names the profile that the release asks for. It is empty for a
// pin that cannot be read.
func ProfileName(release patchers.Object) string {
	if _, pinned := atPin.In(release); !pinned {
		return schemas.DefaultProfile
	}
	pin, _ := schemas.ParsePin(atPin.Text(release))
	return pin.Name
}
