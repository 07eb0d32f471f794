package inputs

import (
	"fmt"
	"strings"

	"github.com/farrier-io/farrier/schemas"
)

// Manifest is a Kubernetes object, as written or as built.
type Manifest struct {
	// Value must not be changed.
	Value map[string]any
}

// Text finds the string under the keys. It is empty if there is none.
func Text(value any, at ...string) string {
	return schemas.Path(at).Text(value)
}

// Text finds the string under the keys. It is empty if there is none.
func (m Manifest) Text(at ...string) string { return Text(m.Value, at...) }

// List finds the list under the keys. It is nil if there is none.
func (m Manifest) List(at ...string) []any { return schemas.Path(at).List(m.Value) }

// Map finds the map under the keys. It is nil if there is none.
func (m Manifest) Map(at ...string) map[string]any {
	value, _ := schemas.Path(at).In(m.Value)
	fields, _ := value.(map[string]any)
	return fields
}

// Kind is the object's kind.
func (m Manifest) Kind() string { return m.Text("kind") }

// Name is the object's name.
func (m Manifest) Name() string { return m.Text("metadata", "name") }

// Namespace is empty if the object states none.
func (m Manifest) Namespace() string { return m.Text("metadata", "namespace") }

// Is says whether the object is of the API group and kind.
func (m Manifest) Is(group, kind string) bool {
	return m.Kind() == kind && strings.HasPrefix(m.Text("apiVersion"), group+"/")
}

// Object is a manifest in its file: a document, or an item of a List.
type Object struct {
	Manifest
	File     *File
	Document int
	At       schemas.Path
	// index is its place among the file's objects.
	index int
}

// ID is the same for the object before and after its file is edited.
func (o *Object) ID() string {
	return fmt.Sprint(o.File.Abs, "#", o.index)
}

// Line is that of the field, or of its nearest ancestor that exists.
func (o *Object) Line(at schemas.Path) int {
	return o.File.yaml.Documents[o.Document].Line(o.inDocument(at))
}

// BlockLine is the line on which a string's text starts, if its lines are the file's. Otherwise it is 0.
func (o *Object) BlockLine(at schemas.Path) int {
	return o.File.yaml.Documents[o.Document].BlockLine(o.inDocument(at))
}

func (o *Object) inDocument(at schemas.Path) schemas.Path {
	if len(o.At) == 0 {
		return at
	}
	return o.At.Child(at...)
}
