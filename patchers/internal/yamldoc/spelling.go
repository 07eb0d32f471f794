package yamldoc

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/farrier-io/farrier/schemas"
)

// Spelling is how a value was written, where editing it and editing it back would
// write it otherwise: as an alias, as ~, or folded over several lines.
// Users' files store it.
type Spelling struct {
	// Path may lead on into the values that a string holds.
	Path schemas.Path `json:"path"`
	// Text has LF for any line end.
	Text string `json:"text"`
	// Offset is set for an entry that was deleted. The text is then the whole
	// entry, and stood that many bytes after the first key that stayed.
	Offset *int `json:"offset,omitempty"`
}

// Spellings lists what Respell needs to undo the edit of a document byte for byte. Most edits need nothing.
func (f *File) Spellings(want map[int]any) map[int][]Spelling {
	e := &editor{text: newText(f.data), helm: f.helm, anchors: map[*yaml.Node]any{}}
	all := map[int][]Spelling{}
	for i, document := range f.Documents {
		if value, changed := want[i]; changed {
			e.aliased, e.style, e.lost = document.aliased, e.styleOf(document.root, false), &losses{}
			e.sync(document.root, document.Value, value, slot{root: true})
			if e.unended && i == len(f.Documents)-1 && !f.splices(want) {
				e.noteLastBlock(document.root)
			}
			if len(e.lost.spellings) > 0 {
				all[i] = e.lost.spellings
			}
		}
	}
	return all
}

// EditWithSpellings is Edit and Spellings, mostly in one pass.
func (f *File) EditWithSpellings(want map[int]any) ([]byte, map[int][]Spelling, error) {
	spellings := map[int][]Spelling{}
	if edited, ok := f.attempt(want, false, spellings); ok {
		return edited, spellings, nil
	}
	edited, err := f.Edit(want)
	return edited, f.Spellings(want), err
}

// splices says whether the edit needs no change of a block scalar's header.
func (f *File) splices(want map[int]any) bool {
	_, ok := f.attempt(want, false, nil)
	return ok
}

// noteLastBlock is for a block scalar that ends a file with no line break. Once text follows it, its header changes.
func (e *editor) noteLastBlock(root *yaml.Node) {
	var path schemas.Path
	for members := membersOf(root); len(members) > 0; members = membersOf(members[len(members)-1].value) {
		path = path.Child(members[len(members)-1].step())
	}
	noted := slices.ContainsFunc(e.lost.spellings, func(s Spelling) bool { return slices.Equal(s.Path, path) })
	if node, at := e.locate(root, path); node != nil && isBlockScalar(node) && !noted {
		from, to := e.span(node, at)
		e.lost.add(path, string(e.data[from:to]), nil)
	}
}

// losses follows an editor through a document.
type losses struct {
	path      schemas.Path
	spellings []Spelling
}

func (l *losses) add(below schemas.Path, text string, offset *int) {
	l.spellings = append(l.spellings, Spelling{l.path.Child(below...), strings.ReplaceAll(text, "\r\n", "\n"), offset})
}

// span is the stretch of a value that a Spelling stands for. In a block it starts right after the colon or dash.
func (e *editor) span(node *yaml.Node, at slot) (from, to int) {
	if at.flow || at.root {
		return e.start(node), e.end(node)
	}
	return at.after, max(e.end(node), at.after)
}

// noteChange is called for a scalar, an alias or a collection that is about to
// be written anew, as a map is that keeps no key.
func (e *editor) noteChange(node *yaml.Node, have, want any, at slot) {
	fields, _ := want.(map[string]any)
	if e.lost == nil || len(node.Content) > 0 && (node.Kind != yaml.MappingNode || len(fields) == 0) {
		return
	}
	haveText, _ := have.(string)
	wantText, _ := want.(string)
	from, to := e.span(node, at)
	source := string(e.data[from:to])
	if source == " "+haveText && isPlain(haveText, false) && isPlain(wantText, false) {
		return // the usual case, which needs no trial
	}
	if node.Kind == yaml.AliasNode || !e.comesBack(source, have, want, at) {
		e.lost.add(nil, source, nil)
	}
	before, after := embedded(haveText), embedded(wantText)
	if node.Kind != yaml.AliasNode && before != nil && after != nil {
		for _, inner := range before.Spellings(after.Tree) {
			e.lost.add(inner.Path, inner.Text, inner.Offset)
		}
	}
}

// embedded is nil for a string that holds no values.
func embedded(text string) *Values {
	values, err := ParseValues([]byte(text))
	if err != nil || text == "" {
		return nil
	}
	return values
}

// comesBack tries the edit and its inverse on the value alone.
func (e *editor) comesBack(source string, have, want any, at slot) bool {
	alone := spaces(at.column) + "k:" + source + e.eol
	switch {
	case e.style.json:
		alone = `{"k": ` + source + "}"
	case at.flow:
		alone = "{k: " + source + "}"
	case at.root:
		alone = "k: " + source + e.eol
	}
	text := []byte(alone)
	for _, value := range []any{want, have} {
		file, err := parse(text, e.helm, nil)
		if err == nil {
			text, err = file.Edit(map[int]any{0: map[string]any{"k": value}})
		}
		if err != nil {
			return false
		}
	}
	return string(text) == alone
}

// noteDeletion is called for a map's entry, of which a splice is about to leave only the comments.
func (e *editor) noteDeletion(m member, members []member, cut splice) {
	if e.lost == nil || m.key == nil {
		return
	}
	// The comment beside the entry stays in the file, so the text is what goes before it.
	removed, left := e.data[cut.from:cut.to], []byte(cut.text)
	margin := len(left) - len(bytes.TrimLeft(left, " "))
	text, fits := bytes.CutSuffix(removed, left[margin:])
	if !fits || !bytes.HasPrefix(text, left[:margin]) {
		return
	}
	for _, first := range members {
		if first.drop {
			continue
		}
		offset := cut.from + margin - e.start(first.key)
		if offset < 0 {
			offset += len(text) - margin
		}
		e.lost.add(schemas.Path{m.key.Value}, string(text[margin:]), &offset)
		return
	}
}
