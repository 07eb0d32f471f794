package write

// An inherited layer serves other releases too. A key that it sets is copied to the
// home layer and patched there. The copy goes again with the patch, unless the user
// has changed it, so it follows the original from one patch to the next.

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/redact"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// copyHome is false for a value that must not be copied.
func (d *Draft) copyHome(from release.Layer, key schemas.Path) bool {
	// YAML in a string does not merge, so the copy has all of it.
	if _, isText := d.Values.Typed[key[0]].(string); isText {
		key = key[:1]
	}
	value, _ := key.In(d.Values.Typed)
	if values.IsEmpty(value) {
		return true
	}
	if whole := (values.Tree{key[len(key)-1]: value}); !reflect.DeepEqual(redact.Values(whole), whole) {
		d.unresolved(from, key, finding.Because("sets it with a password or a comment, of which patch makes no copy",
			finding.Do("set the key in this release's own values")))
		return false
	}
	d.notePlaceholder(d.release.Home, key)
	d.Put(d.release.Home, key, value)
	d.Record.Copied[key.String()] = digest(value)
	return true
}

// UndoCopies comes after the other inverses.
func UndoCopies(d *Draft) {
	home := d.release.Home
	for _, dotted := range slices.Sorted(maps.Keys(d.Earlier.Copied)) {
		key, err := schemas.ParsePath(dotted)
		// In a release that is rendered from all the layers, the copy is the only value.
		hasOriginal := slices.ContainsFunc(d.Values.Layers[:home], func(l release.Layer) bool {
			_, sets := key.In(l.Tree)
			return sets || l.Inherited || l.Unread != nil
		})
		value, _ := key.In(d.Values.Layers[home].Tree)
		if err == nil && hasOriginal && digest(value) == d.Earlier.Copied[dotted] {
			d.Vacate(home, key)
		}
	}
}

func digest(value any) string {
	if tree, opens := values.Open(value); opens {
		value = tree
	}
	encoded, _ := json.Marshal(value) // it was parsed from YAML
	return fmt.Sprintf("%.6x", sha256.Sum256(encoded))
}
