package installer

import (
	"reflect"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

// Document is a map in a file: an object, a file of values, or an installer's own configuration.
type Document struct {
	// File is as the user knows it, and Abs the same from the root.
	File, Abs string
	// Data is the whole file, whose comments may hold marks.
	Data  []byte
	Value Object
	// Locate names the file in each place.
	Locate Locator
	// TextLine is the line on which a string's text starts, or 0 if its lines are not the file's.
	TextLine  func(schemas.Path) int
	Variables variables.Set
}

func (d *Document) get(at schemas.Path) any {
	value, _ := at.In(d.Value)
	return value
}

// text is a string field with its variables filled in, and those that are not known marked.
func (d *Document) text(at schemas.Path) string {
	filled, _ := d.Variables.Text(at.Text(d.Value))
	return filled
}

func (d *Document) place(at schemas.Path) finding.Place {
	return d.Locate.find(at)
}

// Files are the inputs, for an installer that names further files. Paths are absolute.
type Files interface {
	// Open gives nil for a file that is not among the inputs.
	Open(path string) (*Document, error)
	// Data is the text of any file, or nil.
	Data(path string) []byte
	// FromRoot finds a file by its path from the root of the document's repository. It is empty if that fails.
	FromRoot(from *Document, path string) string
	// Remotes are the addresses of the document's repository, if the inputs have them. One may hold a token.
	Remotes(from *Document) []string
	// OtherReader says what else names the file of values than the entry at that place. It is empty if nothing does.
	OtherReader(file *Document, entry finding.Place) string
}

// Edit is what a document should become.
type Edit struct {
	Document *Document
	// Undone is its value without the earlier patch, and Patched with the new one.
	Undone, Patched Object
}

// absent stands for the value of a key that a map lacks.
type absent struct{}

// Carry makes in one map the changes that lead from a second to a third. It is
// false if the first has another value than the second in a place that changes.
func Carry(onto, from, to Object) (Object, bool) {
	carried, fits := carry(onto, from, to)
	object, _ := carried.(Object)
	return object, fits
}

func carry(onto, from, to any) (any, bool) {
	switch {
	case reflect.DeepEqual(from, to), reflect.DeepEqual(onto, to):
		return onto, true
	case reflect.DeepEqual(onto, from):
		return to, true
	}
	if items, isList := onto.([]any); isList {
		return carryItems(items, from, to)
	}
	return carryFields(onto, from, to)
}

func carryItems(onto []any, from, to any) (any, bool) {
	before, _ := from.([]any)
	after, _ := to.([]any)
	fits := len(onto) > 0 && len(before) == len(onto) && len(after) == len(onto)
	carried := slices.Clone(onto)
	for i := 0; fits && i < len(carried); i++ {
		carried[i], fits = carry(onto[i], before[i], after[i])
	}
	return carried, fits
}

func carryFields(onto, from, to any) (any, bool) {
	var sides [3]Object
	carried := Object{}
	for i, side := range []any{onto, from, to} {
		fields, isMap := side.(Object)
		if !isMap && side != nil && side != (absent{}) {
			return nil, false
		}
		sides[i] = fields
		for key := range fields {
			carried[key] = nil
		}
	}
	for key := range carried {
		value, fits := carry(field(sides[0], key), field(sides[1], key), field(sides[2], key))
		if !fits {
			return nil, false
		}
		if carried[key] = value; value == (absent{}) {
			delete(carried, key)
		}
	}
	if len(carried) == 0 { // it held only what is taken out
		return absent{}, true
	}
	return carried, true
}

func field(fields Object, key string) any {
	if value, set := fields[key]; set {
		return value
	}
	return absent{}
}
