package release

import (
	"errors"
	"reflect"
	"regexp"
	"strconv"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// Layer is one source of values: a tree, a text of YAML, or an assignment as
// Helm's --set makes, whose Reference has a TargetPath.
type Layer struct {
	values.Layer
	// Parsed is the text that the tree came from, if it came from one.
	Parsed *yamldoc.Values
	// Name stands for the layer in messages and in the record.
	Name string
	// Referenced layers are objects of their own, which can change while the release does not.
	Referenced bool
	// Secret layers are never written, quoted or shown.
	Secret bool
	// Unread, if set, says why the content is not known. Its cause continues "it ...".
	Unread *finding.Obstacle
	// Locked, if set, says why the layer must not change. Its cause continues "it ...".
	Locked *finding.Obstacle
	// Inherited layers serve other releases too. A key that one sets is patched in the home layer, if that is stronger.
	Inherited bool
	// Ignored says that the user has chosen to patch as if the layer were not there.
	Ignored   bool
	Variables variables.Set

	// Declared is where the release names the layer.
	Declared finding.Place
	// Locate finds a key of the layer, or its nearest ancestor.
	Locate func(key schemas.Path) finding.Place
}

// Assigns says whether the layer is an assignment.
func (l Layer) Assigns() bool {
	return l.Reference.TargetPath != ""
}

// Hidden says whether the rules must do without the layer's content.
func (l Layer) Hidden() bool {
	return l.Unread != nil || l.Ignored && l.Secret
}

var itemValue = regexp.MustCompile(`^(.+)\[(\d+)\]\.value$`)

// FillsItem says whether the layer only assigns the value of one item of the list at a key.
func (l Layer) FillsItem(key schemas.Path) (index int, fills bool) {
	parts := itemValue.FindStringSubmatch(l.Reference.TargetPath)
	if parts == nil || parts[1] != key.String() {
		return 0, false
	}
	index, err := strconv.Atoi(parts[2])
	return index, err == nil
}

// Data is the text of a layer that is kept as one, as its tree now stands.
func (l Layer) Data() ([]byte, error) {
	if l.Parsed == nil {
		return []byte(l.Text), nil
	}
	return l.Parsed.Edit(l.Tree)
}

// filled is the layer after substitution. In a text, quotes around a variable
// count. In a tree they are gone by then.
func (l Layer) filled(set variables.Set) values.Layer {
	if !set.In(l.Tree) && !set.Changes(l.Text) {
		return l.Layer
	}
	if l.Assigns() {
		text, _ := set.Text(l.Text)
		assigned, err := values.Targeted(l.Reference, text)
		if err != nil {
			return l.Layer
		}
		return assigned
	}
	filled := l.Layer
	filled.Tree = set.Fill(l.Tree).(values.Tree)
	if l.Parsed != nil {
		data, editErr := l.Data()
		text, fillErr := set.Text(string(data))
		parsed, parseErr := yamldoc.ParseValues([]byte(text))
		if errors.Join(editErr, fillErr, parseErr) == nil {
			filled.Tree = parsed.Tree
		}
	}
	return filled
}

// Differs says whether the layer has other values than an earlier state of itself.
func (l Layer) Differs(earlier Layer) bool {
	return !reflect.DeepEqual(l.Tree, earlier.Tree)
}
