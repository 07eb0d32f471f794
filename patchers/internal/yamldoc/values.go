package yamldoc

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

// Values is a text of Helm values: one map, or nothing at all.
type Values struct {
	// Tree is never nil. Callers must not change it.
	Tree map[string]any

	file *File
	// index is that of the document with the map, or -1.
	index int
}

// ParseValues reads values as Helm does, which takes yes and no for booleans.
// Its errors are those of Parse.
func ParseValues(data []byte) (*Values, error) {
	return ParseValuesWithin(data, limit.NewTally(limit.Command))
}

// ParseValuesWithin is ParseValues for one of a run's inputs.
func ParseValuesWithin(data []byte, tally *limit.Tally) (*Values, error) {
	file, err := parse(data, true, tally)
	if err != nil {
		return nil, err
	}
	values := &Values{Tree: map[string]any{}, file: file, index: -1}
	for i, document := range file.Documents {
		if document.root.Kind == yaml.ScalarNode && document.root.Value == "" && document.Value == nil {
			continue
		}
		tree, isMap := document.Value.(map[string]any)
		switch {
		case values.index >= 0:
			const problem = "values are one document, and a second starts here; merge them"
			return nil, &Error{Line: document.root.Line, Problem: problem}
		case isMap:
			values.Tree = tree
		case document.Value != nil:
			const problem = "values are a map, and this is not one; write key: value"
			return nil, &Error{Line: document.root.Line, Problem: problem}
		}
		values.index = i
	}
	return values, nil
}

// Line is the line of the field at the path, or of its nearest ancestor.
func (v *Values) Line(path schemas.Path) int {
	if v.index < 0 {
		return 1
	}
	return v.file.Documents[v.index].Line(path)
}

// Edit returns the text, changed as little as can be to hold the tree.
func (v *Values) Edit(tree map[string]any) ([]byte, error) {
	if v.index >= 0 {
		return v.file.Edit(map[int]any{v.index: tree})
	}
	if len(tree) == 0 {
		return v.file.Bytes(), nil
	}
	e := &editor{text: newText(v.file.data)}
	lines := style{step: 2, dash: 2, eol: e.eol}.entries(tree, 0)
	e.splice(len(e.data), len(e.data), lines)
	edited := v.file.spliced(e)
	if len(v.file.data) == 0 {
		edited = slices.Concat(v.file.mark, []byte(lines))
	}
	if again, err := ParseValues(edited); err != nil || !Equal(again.Tree, tree) {
		return nil, v.file.refusal(nil)
	}
	return edited, nil
}

// Spellings is File.Spellings for the values.
func (v *Values) Spellings(tree map[string]any) []Spelling {
	switch {
	case len(v.Tree) > 0:
		return v.file.Spellings(map[int]any{v.index: tree})[v.index]
	case len(tree) == 0:
		return nil
	}
	// Values that lose their last key are written as {}.
	source := ""
	if v.index >= 0 {
		t, root := newText(v.file.data), v.file.Documents[v.index].root
		source = string(t.data[t.start(root):t.end(root)])
	}
	if source == "{}" {
		return nil
	}
	return []Spelling{{Path: schemas.Path{}, Text: source}}
}

// Respell is File.Respell for the values. It returns their text.
func (v *Values) Respell(spellings []Spelling) []byte {
	switch {
	case v.index < 0 || len(spellings) == 0:
		return v.file.Bytes()
	case len(v.Tree) > 0 || len(spellings[0].Path) > 0:
		return v.file.Respell(map[int][]Spelling{v.index: spellings}).Bytes()
	}
	e, root := &editor{text: newText(v.file.data)}, v.file.Documents[v.index].root
	from, to := e.start(root), e.end(root)
	if spellings[0].Text == "" && e.startsLine(from) && to == e.lineEnd(to) {
		to = e.nextLine(to)
	}
	e.splice(from, to, spellings[0].Text)
	text := v.file.spliced(e)
	if again, err := ParseValues(text); err != nil || len(again.Tree) > 0 {
		return v.file.Bytes()
	}
	return text
}

// Bytes is the text.
func (v *Values) Bytes() []byte {
	return v.file.Bytes()
}
