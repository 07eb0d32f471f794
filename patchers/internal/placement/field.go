// Package placement has one file for each field of a profile that says where pods
// run. A field says what the pods are to get, and how that merges with what is
// there. Which route takes it to each pod is in the catalog.
package placement

import (
	"maps"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/write"
)

// Fields lists the fields, in the order of their operations in a post-render patch.
var Fields = []Field{Tolerations{}}

// Field is one field of a pod's spec that a profile can set.
type Field interface {
	Name() catalog.Field
	// Resolve works out what the release's pods are to get. The wish is nil if that is nothing.
	Resolve(*resolve.Target, *release.Values) (Wish, []finding.Finding)
	// Undo takes back what an earlier wish put in the value at the key.
	Undo(d *write.Draft, key string)
}

// Wish is what one field is to hold in all of a release's pods.
type Wish interface {
	Field() catalog.Field
	// Edit gets the wish into a value. It is nil if the value has it already.
	Edit(catalog.Value, *release.Values) write.Edit
	// Merge is the field of a pod's spec, with the wish in it.
	Merge(spec release.Object) any
}

// Undo takes back all the placement in the draft's earlier record.
func Undo(d *write.Draft) {
	for _, key := range slices.Sorted(maps.Keys(d.Earlier.Set)) {
		value, _ := catalog.FindValue(key)
		for _, field := range Fields {
			if field.Name() == value.Field {
				field.Undo(d, key)
			}
		}
	}
}
