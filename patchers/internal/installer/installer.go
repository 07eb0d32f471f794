// Package installer has one file for each way in which a chart is installed. Each
// reads its own objects into a neutral release, and writes a plan back to them.
package installer

import (
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

// Object is a parsed Kubernetes object.
type Object = release.Object

// Installer is one install of a chart, in its installer's own form.
type Installer interface {
	Read() *release.Release
	// Write keeps what the installer's objects should become, and says whether that differs from what they are.
	Write(Plan) (changed bool, err error)
}

// Plan is what a release should become.
type Plan struct {
	// Target has only its Release when a patch is taken back.
	Target *resolve.Target
	// Values has the release's layers, in their order, as they should be.
	Values *release.Values
	// Undone has them with the earlier patch taken back. It is nil when that is all that the plan does.
	Undone *release.Values
	// Texts has the new data of each changed layer that is kept as a text, by index.
	Texts map[int][]byte
	// Patches take the Wishes to the pods that no value feeds.
	Patches []schemas.Patch
	Wishes  []placement.Wish
	// Pin is empty when there is to be none.
	Pin string
	// Record is nil when there is to be none. Earlier is the one that the release came with.
	Record  *write.Record
	Earlier write.Record
}
