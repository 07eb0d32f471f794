package write

import (
	"slices"

	"github.com/farrier-io/farrier/schemas"
)

// Text sets a key that was absent or empty to a string. A map is written one
// entry at a time, since Helm merges it from all the layers.
type Text struct {
	Key   schemas.Path
	Value string
}

// Apply implements Edit.
func (e Text) Apply(d *Draft) {
	d.Record.Set[e.Key.String()] = []string{e.Value}
	d.WriteAt(e.Key, e.Value)
}

// UndoText takes the recorded string out, unless the user has changed it since.
func UndoText(d *Draft, key schemas.Path) {
	layer, value := d.RecordedAt(key)
	if text, isString := value.(string); isString && slices.Contains(d.Earlier.Set[key.String()], text) {
		d.Vacate(layer, key)
	}
}
