package yamldoc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Edit returns the file, changed as little as can be so that the documents at
// the given indexes hold the given values. It reads the result back to prove it.
// Its errors are of type *Error.
func (f *File) Edit(want map[int]any) ([]byte, error) {
	if edited, ok := f.attempt(want, false, nil); ok {
		return edited, nil
	}
	// A block scalar takes in what follows it: a line break that the file
	// gains, or a deeply indented comment. Settle the first, then avoid them.
	ended, err := parse(slices.Concat(f.mark, newText(f.data).data), f.helm, nil)
	if err != nil || len(ended.Documents) != len(f.Documents) {
		return nil, f.refusal(want)
	}
	all := map[int]any{}
	for i := range f.Documents {
		all[i] = f.wanted(want, i)
	}
	for _, quoted := range []bool{false, true} {
		edited, ok := ended.attempt(all, quoted, nil)
		if !ok {
			continue
		}
		if t := newText(f.data); t.unended && f.proves(bytes.TrimSuffix(edited, []byte(t.eol)), all) {
			return bytes.TrimSuffix(edited, []byte(t.eol)), nil
		}
		return edited, nil
	}
	return nil, f.refusal(want)
}

func (f *File) wanted(want map[int]any, i int) any {
	if value, changed := want[i]; changed {
		return value
	}
	return f.Documents[i].Value
}

// attempt adds what the edit loses to the spellings, unless they are nil.
func (f *File) attempt(want map[int]any, quoted bool, spellings map[int][]Spelling) ([]byte, bool) {
	e := &editor{text: newText(f.data), helm: f.helm, anchors: map[*yaml.Node]any{}}
	for i, document := range f.Documents {
		value := f.wanted(want, i)
		if document.aliased || !Equal(document.Value, value) {
			e.aliased, e.style = document.aliased, e.styleOf(document.root, quoted)
			if spellings != nil {
				e.lost = &losses{}
			}
			e.sync(document.root, document.Value, value, slot{root: true})
			if spellings != nil && len(e.lost.spellings) > 0 {
				spellings[i] = e.lost.spellings
			}
		}
	}
	edited := f.spliced(e)
	return edited, edited != nil && f.proves(edited, want)
}

// spliced is the file after the editor's splices, or nil if they overlap.
func (f *File) spliced(e *editor) []byte {
	edited, ok := e.apply()
	if !ok {
		return nil
	}
	if e.unended {
		edited = bytes.TrimSuffix(edited, []byte(e.eol))
	}
	return slices.Insert(edited, 0, f.mark...)
}

// Bytes is the file's text.
func (f *File) Bytes() []byte {
	return slices.Concat(f.mark, f.data)
}

func (f *File) proves(edited []byte, want map[int]any) bool {
	seen, same := 0, true
	err := eachDocument(edited, f.helm, nil, func(document *Document) {
		same = same && seen < len(f.Documents) && Equal(document.Value, f.wanted(want, seen))
		seen++
	})
	return err == nil && same && seen == len(f.Documents)
}

// editor walks a document beside the value that it should hold, and collects
// the splices that get it there.
type editor struct {
	*text
	style   style
	helm    bool
	aliased bool
	// anchors has the value that each surviving anchor will have.
	anchors map[*yaml.Node]any
	splices []splice
	// lost is nil unless the spellings are asked for.
	lost *losses
}

type splice struct {
	from, to int
	text     string
}

// slot is the place in which a node stands.
type slot struct {
	root, flow bool
	// In a block, after is the offset after the colon or dash, and column is
	// that of the key or dash.
	after, column int
	item          bool
}

func (e *editor) splice(from, to int, text string) {
	e.splices = append(e.splices, splice{from, to, text})
}

func (e *editor) apply() ([]byte, bool) {
	// Stable, so that an inner map's new keys come before its parent's.
	slices.SortStableFunc(e.splices, func(a, b splice) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	size := len(e.data)
	for _, s := range e.splices {
		size += len(s.text)
	}
	edited, done := make([]byte, 0, size), 0
	for _, s := range e.splices {
		if s.from < done || s.to < s.from || s.to > len(e.data) {
			return nil, false
		}
		edited = append(append(edited, e.data[done:s.from]...), s.text...)
		done = s.to
	}
	return append(edited, e.data[done:]...), true
}

func (e *editor) sync(node *yaml.Node, have, want any, at slot) {
	same := Equal(have, want)
	if same && !e.aliased {
		return
	}
	done := same
	switch node.Kind {
	case yaml.AliasNode:
		// An alias stays only while its anchor means what is wanted here.
		value, survives := e.anchors[node.Alias]
		done = survives && Equal(value, want)
	case yaml.MappingNode:
		fields, isMap := want.(map[string]any)
		done = isMap && e.syncMapping(node, have.(map[string]any), fields, at)
	case yaml.SequenceNode:
		items, isList := want.([]any)
		done = isList && e.syncSequence(node, have.([]any), items, at)
	default:
		text, isString := want.(string)
		if !same {
			e.noteChange(node, have, want, at)
		}
		done = done || isString && e.retype(node, text, at)
	}
	if !done {
		if node.Kind != yaml.ScalarNode {
			e.noteChange(node, have, want, at)
		}
		e.replace(node, want, at)
	}
	if node.Anchor != "" {
		e.anchors[node] = want
	}
}

// styleOf learns a document's indentation from its first nested map and list.
func (e *editor) styleOf(root *yaml.Node, quoted bool) style {
	s := style{dash: -1, eol: e.eol, quoted: quoted}
	if len(root.Content) > 0 && e.bracketed(root) && json.Valid(e.data[e.start(root):e.end(root)]) {
		s.json = true
		if first := root.Content[0]; first.Line > root.Line {
			s.unit = e.margin(e.start(first))
		}
		return s
	}
	e.learn(&s, root)
	s.step = cmp.Or(s.step, 2)
	if s.dash < 0 {
		s.dash = s.step
	}
	return s
}

func (e *editor) learn(s *style, node *yaml.Node) {
	for i, value := range node.Content {
		if len(value.Content) == 0 || value.Style&yaml.FlowStyle != 0 {
			continue
		}
		if node.Kind == yaml.MappingNode {
			depth := e.columnOf(value) - (node.Content[i&^1].Column - 1)
			if value.Kind == yaml.MappingNode && s.step == 0 {
				s.step = max(depth, 1)
			} else if value.Kind == yaml.SequenceNode && s.dash < 0 {
				s.dash = max(depth, 0)
			}
		}
		e.learn(s, value)
	}
}

// columnOf is the column, from 0, of a block's keys or dashes.
func (e *editor) columnOf(block *yaml.Node) int {
	if block.Kind == yaml.MappingNode {
		return block.Content[0].Column - 1
	}
	dash := e.body(block)
	return dash - e.lineStart(dash)
}
