// Package reversible edits files so that taking a patch back gives the original bytes.
// Most edits need nothing for that. Where one loses how a value was written, a comment
// above the document keeps it. The record does not, since that goes to the cluster.
package reversible

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// Edit gives the documents at the indexes the values that a patch wants.
func Edit(file *yamldoc.File, want map[int]any) ([]byte, error) {
	edited, spellings, err := file.EditWithSpellings(want)
	if err != nil || len(spellings) == 0 {
		return edited, err
	}
	after, err := yamldoc.Parse(edited)
	if err != nil {
		return nil, err
	}
	return withNotes(after, spellings), nil
}

// Undo gives the documents the values that they had before a patch, as they were written then.
func Undo(file *yamldoc.File, original map[int]any) ([]byte, error) {
	edited, err := file.Edit(original)
	if err != nil || !hasNotes(edited) {
		return edited, err
	}
	after, err := yamldoc.Parse(edited)
	if err != nil {
		return nil, err
	}
	bare, spellings := withoutNotes(after, slices.Collect(maps.Keys(original)))
	if after, err = yamldoc.Parse(bare); err != nil {
		return nil, err
	}
	after = after.Respell(spellings)
	if !bytes.HasSuffix(bare, []byte("\n")) {
		// A key that comes back is first put last, which changes the header of a block scalar that ended the file.
		for i, noted := range spellings {
			spellings[i] = slices.DeleteFunc(noted, func(s yamldoc.Spelling) bool { return s.Offset != nil })
		}
		after = after.Respell(file.Spellings(original)).Respell(spellings)
	}
	return after.Bytes(), nil
}

// Redo is Undo and then Edit, so that the text does not depend on the patches that came before.
func Redo(file *yamldoc.File, original, want map[int]any) ([]byte, error) {
	if len(original) == 0 {
		return Edit(file, want)
	}
	undone, err := Undo(file, original)
	if err == nil {
		file, err = yamldoc.Parse(undone)
	}
	if err != nil {
		return nil, err
	}
	want = maps.Clone(want)
	for i, value := range want {
		want[i] = rebased(file.Documents[i].Value, value)
	}
	return Edit(file, want)
}

// rebased derives each text of values in want from the one that have holds in its place.
func rebased(have, want any) any {
	switch v := want.(type) {
	case values.Tree:
		fields, _ := have.(values.Tree)
		v = maps.Clone(v)
		for key, field := range fields {
			// The record is JSON in a string, and is compared as text.
			if _, kept := v[key]; kept && !strings.HasPrefix(key, schemas.Group+"/") {
				v[key] = rebased(field, v[key])
			}
		}
		return v
	case []any:
		items, _ := have.([]any)
		v = slices.Clone(v)
		for i := range min(len(items), len(v)) {
			// Only a text that a map holds can be one of values.
			if _, isMap := v[i].(values.Tree); isMap && len(items) == len(v) {
				v[i] = rebased(items[i], v[i])
			}
		}
		return v
	case string:
		if text, _ := have.(string); text != "" && text != v {
			tree, opens := values.Open(v)
			edited, err := values.Retype(text, rebasedTree(text, tree))
			if opens && err == nil {
				return edited
			}
		}
	}
	return want
}

func rebasedTree(text string, want values.Tree) values.Tree {
	have, _ := values.Open(text)
	return rebased(have, want).(values.Tree)
}
