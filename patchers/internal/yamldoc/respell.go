package yamldoc

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/farrier-io/farrier/schemas"
)

// maxTrials bounds the search for the spellings that no longer fit. Each trial parses the file.
const maxTrials = 16

// placed is a Spelling with the index of its document.
type placed struct {
	Spelling
	document int
}

// Respell writes values as the spellings have them. One that no longer fits,
// since the user has changed the value, is left out: no value changes.
func (f *File) Respell(spellings map[int][]Spelling) *File {
	var inner, values, entries []placed
	for _, document := range slices.Sorted(maps.Keys(spellings)) {
		for _, spelling := range spellings[document] {
			switch s := (placed{spelling, document}); {
			case f.stringOn(s) >= 0:
				inner = append(inner, s)
			case s.Offset == nil:
				values = append(values, s)
			default:
				entries = append(entries, s)
			}
		}
	}
	f = f.withInner(inner).withMost(values, (*File).withValues)
	if len(entries) == 0 {
		return f
	}
	// A block scalar that ended the file fits again only once the entry after it has moved back.
	return f.withMost(entries, (*File).withEntries).withMost(values, (*File).withValues)
}

// withMost applies all the spellings at once, or else each half.
func (f *File) withMost(all []placed, apply func(*File, []placed) []byte) *File {
	batches := [][]placed{all}
	for trial := 0; trial < maxTrials && len(batches) > 0 && len(all) > 0; trial++ {
		batch := batches[0]
		batches = batches[1:]
		if text := apply(f, batch); text != nil && f.proves(text, nil) {
			f = f.reread(text)
		} else if half := len(batch) / 2; half > 0 {
			batches = append(batches, batch[:half], batch[half:])
		}
	}
	return f
}

// reread parses a text that has been proved.
func (f *File) reread(text []byte) *File {
	file, _ := parse(text, f.helm, nil)
	return file
}

// stringOn is how many steps of the path lead to a string with more steps after them, or -1.
func (f *File) stringOn(s placed) int {
	for steps := range len(s.Path) {
		if s.Path[:steps].Text(f.Documents[s.document].Value) != "" {
			return steps
		}
	}
	return -1
}

// withInner respells the values that strings hold.
func (f *File) withInner(spellings []placed) *File {
	want := map[int]any{}
	for _, s := range spellings {
		document, isMap := f.wanted(want, s.document).(map[string]any)
		steps := f.stringOn(s)
		if values := embedded(s.Path[:steps].Text(document)); isMap && values != nil {
			text := values.Respell([]Spelling{{s.Path[steps:], s.Text, s.Offset}})
			want[s.document] = s.Path[:steps].With(document, string(text))
		}
	}
	if len(want) == 0 {
		return f
	}
	if text, err := f.Edit(want); err == nil {
		return f.reread(text)
	}
	return f
}

func (f *File) withValues(spellings []placed) []byte {
	e := &editor{text: newText(f.data)}
	for _, s := range spellings {
		node, at := e.locate(f.Documents[s.document].root, s.Path)
		if node == nil {
			return nil
		}
		from, to := e.span(node, at)
		if len(e.comments(from, to, node)) > 0 {
			// A comment beside the key stays there. One further in is the user's, and would be lost.
			beside := e.lineEnd(from)
			if at.flow || len(e.comments(e.nextLine(from), to, node)) > 0 || isBlockScalar(node) {
				return nil
			}
			e.splice(beside, to, "")
			to = from
		}
		e.splice(from, to, strings.ReplaceAll(s.Text, "\n", e.eol))
	}
	return f.spliced(e)
}

// withEntries moves entries back to where they stood.
func (f *File) withEntries(spellings []placed) []byte {
	want := map[int]any{}
	for _, s := range spellings {
		document, isMap := f.wanted(want, s.document).(map[string]any)
		if !isMap || len(s.Path) == 0 {
			return nil
		}
		want[s.document] = s.Path.Without(document)
	}
	text, err := f.Edit(want)
	if err != nil {
		return nil
	}
	without := f.reread(text)
	e := &editor{text: newText(without.data)}
	eol := newText(f.data).eol // one line that is left may show none
	for _, s := range spellings {
		parent, _ := e.locate(without.Documents[s.document].root, s.Path[:len(s.Path)-1])
		if parent == nil || len(parent.Content) == 0 {
			return nil
		}
		at := e.start(parent.Content[0]) + *s.Offset
		e.splice(at, at, strings.ReplaceAll(s.Text, "\n", eol))
	}
	return without.spliced(e)
}

// locate finds the node that is written at a path, through no alias or merge.
func (e *editor) locate(node *yaml.Node, path schemas.Path) (*yaml.Node, slot) {
	at := slot{root: true}
	for _, step := range path {
		members := membersOf(node)
		i := len(members) - 1
		for i >= 0 && members[i].step() != step {
			i--
		}
		if i < 0 {
			return nil, at
		}
		if at = (slot{flow: at.flow || node.Style&yaml.FlowStyle != 0}); !at.flow {
			at = e.blockSlot(node, members, i)
		}
		node = members[i].value
	}
	return node, at
}

func membersOf(node *yaml.Node) []member {
	var members []member
	for i, value := range node.Content {
		if node.Kind == yaml.SequenceNode {
			members = append(members, member{index: i, value: value})
		} else if i%2 == 1 {
			members = append(members, member{key: node.Content[i-1], value: value})
		}
	}
	return members
}

func (m member) step() string {
	if m.key == nil {
		return strconv.Itoa(m.index)
	}
	return m.key.Value
}
