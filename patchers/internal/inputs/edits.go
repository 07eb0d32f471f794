package inputs

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/parallel"
	"github.com/farrier-io/farrier/patchers/internal/reversible"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// Edits gathers what files should come to hold. The zero value is empty.
type Edits struct {
	documents map[*File]map[int]any
	whole     map[*File]text
	count     int
	// undone has only the edits that take an earlier patch back.
	undone *Edits
}

// text is the new data of a whole file.
type text struct {
	data     []byte
	isValues bool
}

// Clone gives edits that start as these, and go their own way.
func (e *Edits) Clone() *Edits {
	clone := &Edits{documents: map[*File]map[int]any{}, whole: maps.Clone(e.whole), count: e.count}
	for f, documents := range e.documents {
		clone.documents[f] = maps.Clone(documents)
	}
	if e.undone != nil {
		clone.undone = e.undone.Clone()
	}
	return clone
}

// Count grows with each edit.
func (e *Edits) Count() int {
	return e.count
}

// Undo makes edits that take an earlier patch back, so that values are written again as they were before it.
// It calls the function twice.
func (e *Edits) Undo(edit func(*Edits)) {
	if e.undone == nil {
		e.undone = &Edits{}
	}
	edit(e.undone)
	edit(e)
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
	return o.inDocument(at).In(e.document(o))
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
	if document, isMap := e.document(o).(map[string]any); isMap && len(at) > 0 {
		e.documents[o.File][o.Document] = change(document, o.inDocument(at))
		return
	}
	// A list, or a document that is replaced whole, is put in a map.
	const key = "document"
	holder := map[string]any{key: e.document(o)}
	e.documents[o.File][o.Document] = change(holder, slices.Concat(schemas.Path{key}, o.At, at))[key]
}

// Replace gives a file other data.
func (e *Edits) Replace(f *File, data []byte) {
	e.replace(f, text{data: data})
}

// SetValues gives a file of Helm values those that the data holds.
func (e *Edits) SetValues(f *File, data []byte) {
	e.replace(f, text{data: data, isValues: true})
}

func (e *Edits) replace(f *File, with text) {
	e.count++
	if e.whole == nil {
		e.whole = map[*File]text{}
	}
	e.whole[f] = with
}

// Apply returns the new data of the files that change, each changed as little as can be.
func (e *Edits) Apply() (map[*File][]byte, error) {
	files := slices.AppendSeq(slices.Collect(maps.Keys(e.documents)), maps.Keys(e.whole))
	slices.SortFunc(files, byPath)
	undone := e.undone
	if undone == nil {
		undone = &Edits{}
	}
	edited, failures := make([][]byte, len(files)), make([]error, len(files))
	parallel.Each(len(files), func(i int) {
		f := files[i]
		var err error
		if e.documents[f] != nil {
			edited[i], err = editDocuments(f, undone.documents[f], e.documents[f])
		} else {
			edited[i], err = editText(f, undone.whole[f], e.whole[f])
		}
		if err != nil {
			failures[i] = Located(f.Path, err)
		}
	})
	changes := map[*File][]byte{}
	for i, f := range files {
		if !bytes.Equal(f.Data, edited[i]) {
			changes[f] = edited[i]
		}
	}
	return changes, errors.Join(failures...)
}

// editDocuments leaves a document alone if it ends as it began.
func editDocuments(f *File, undone, wanted map[int]any) ([]byte, error) {
	undone, wanted = maps.Clone(undone), maps.Clone(wanted)
	for i, value := range wanted {
		if yamldoc.Equal(value, f.yaml.Documents[i].Value) {
			delete(undone, i)
			delete(wanted, i)
		}
	}
	if len(wanted) == 0 {
		return f.Data, nil
	}
	return reversible.Redo(f.yaml, undone, wanted)
}

func editText(f *File, undone, wanted text) ([]byte, error) {
	if !wanted.isValues || bytes.Equal(wanted.data, f.Data) {
		return wanted.data, nil
	}
	given, errGiven := yamldoc.ParseValues(f.Data)
	after, errAfter := yamldoc.ParseValues(wanted.data)
	before, errBefore := yamldoc.ParseValues(undone.data)
	if err := errors.Join(errGiven, errAfter, errBefore); err != nil {
		return nil, err
	}
	if !undone.isValues {
		return reversible.EditValues(given, after.Tree)
	}
	return reversible.RedoValues(given, before.Tree, after.Tree)
}
