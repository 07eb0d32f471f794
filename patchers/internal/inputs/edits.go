package inputs

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/parallel"
	"github.com/farrier-io/farrier/schemas"
)

// Edits gathers what files should come to hold. The zero value is empty.
type Edits struct {
	documents map[*File]map[int]any
	whole     map[*File][]byte
	count     int
}

// Clone gives edits that start as these, and go their own way.
func (e *Edits) Clone() *Edits {
	clone := &Edits{documents: map[*File]map[int]any{}, whole: maps.Clone(e.whole), count: e.count}
	for f, documents := range e.documents {
		clone.documents[f] = maps.Clone(documents)
	}
	return clone
}

// Count grows with each edit.
func (e *Edits) Count() int {
	return e.count
}

// Set gives a field of the object, or with no path the whole object, another value.
func (e *Edits) Set(o *Object, at schemas.Path, value any) {
	e.change(o, at, func(holder map[string]any, at schemas.Path) map[string]any { return at.With(holder, value) })
}

// Delete takes a key out of the object.
func (e *Edits) Delete(o *Object, at schemas.Path) {
	e.change(o, at, func(holder map[string]any, at schemas.Path) map[string]any { return at.Without(holder) })
}

// Get finds a field of the object, with the edits so far.
func (e *Edits) Get(o *Object, at schemas.Path) (value any, found bool) {
	return o.At.Child(at...).In(e.document(o))
}

func (e *Edits) document(o *Object) any {
	if document, started := e.documents[o.File][o.Document]; started {
		return document
	}
	return o.File.yaml.Documents[o.Document].Value
}

func (e *Edits) change(o *Object, at schemas.Path, change func(map[string]any, schemas.Path) map[string]any) {
	e.count++
	if e.documents == nil {
		e.documents = map[*File]map[int]any{}
	}
	if e.documents[o.File] == nil {
		e.documents[o.File] = map[int]any{}
	}
	// A document may be a list, so it is put in a map.
	const key = "document"
	holder := map[string]any{key: e.document(o)}
	e.documents[o.File][o.Document] = change(holder, slices.Concat(schemas.Path{key}, o.At, at))[key]
}

// Replace gives a file other data.
func (e *Edits) Replace(f *File, data []byte) {
	e.count++
	if e.whole == nil {
		e.whole = map[*File][]byte{}
	}
	e.whole[f] = data
}

// Apply returns the new data of the files that change, each changed as little as can be.
func (e *Edits) Apply() (map[*File][]byte, error) {
	files := slices.SortedFunc(maps.Keys(e.documents), byPath)
	edited, failures := make([][]byte, len(files)), make([]error, len(files))
	parallel.Each(len(files), func(i int) {
		data, err := files[i].yaml.Edit(e.documents[files[i]])
		if err != nil {
			failures[i] = Located(files[i].Path, err)
		}
		edited[i] = data
	})
	changes := map[*File][]byte{}
	maps.Copy(changes, e.whole)
	for i, f := range files {
		changes[f] = edited[i]
	}
	maps.DeleteFunc(changes, func(f *File, data []byte) bool { return bytes.Equal(f.Data, data) })
	return changes, errors.Join(failures...)
}
