package yamldoc

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// text finds nodes in a file's bytes. The parser tells only where they start.
type text struct {
	data  []byte // always ends a line
	lines []int  // offsets at which the parser's lines start
	eol   string
	// unended says that the file itself does not end its last line.
	unended bool
	// The last position looked up, so that one long line is not counted again and again.
	line, column, offset int
}

func newText(data []byte) *text {
	t := &text{data: data, lines: make([]int, 1, bytes.Count(data, []byte{'\n'})+2), eol: "\n"}
	if first := bytes.IndexByte(data, '\n'); first > 0 && data[first-1] == '\r' {
		t.eol = "\r\n"
	}
	if !bytes.HasSuffix(data, []byte{'\n'}) {
		t.data, t.unended = slices.Concat(data, []byte(t.eol)), true
	}
	for i, r := range string(t.data) {
		if r == '\n' || r == '\r' && t.at(i+1) != '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' {
			t.lines = append(t.lines, i+utf8.RuneLen(r))
		}
	}
	return t
}

// at is the byte at an offset, and 0 past the end.
func (t *text) at(offset int) byte {
	if offset >= len(t.data) {
		return 0
	}
	return t.data[offset]
}

func isBlank(b byte) bool {
	return b == ' ' || b == '\t' || b == '\r' || b == '\n'
}

func (t *text) lineStart(offset int) int {
	return bytes.LastIndexByte(t.data[:offset], '\n') + 1
}

func (t *text) nextLine(offset int) int {
	if i := bytes.IndexByte(t.data[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(t.data)
}

// lineEnd is where the line break after the offset starts.
func (t *text) lineEnd(offset int) int {
	return offset + len(bytes.TrimRight(t.data[offset:t.nextLine(offset)], "\r\n"))
}

// margin is the white space that starts the offset's line.
func (t *text) margin(offset int) string {
	line := t.data[t.lineStart(offset):]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (t *text) startsLine(offset int) bool {
	return t.lineStart(offset)+len(t.margin(offset)) == offset
}

func (t *text) isComment(lineStart int) bool {
	return t.at(lineStart+len(t.margin(lineStart))) == '#'
}

// skip passes over white space, comments and the given punctuation.
func (t *text) skip(offset int, punctuation string) int {
	for offset < len(t.data) {
		switch b := t.data[offset]; {
		case b == '#':
			offset = t.nextLine(offset)
		case isBlank(b) || strings.IndexByte(punctuation, b) >= 0:
			offset++
		default:
			return offset
		}
	}
	return offset
}

// start is where a node starts, with its anchor and tag.
func (t *text) start(node *yaml.Node) int {
	if node.Line > len(t.lines) {
		return len(t.data)
	}
	if node.Line != t.line || node.Column < t.column {
		t.line, t.column, t.offset = node.Line, 1, t.lines[node.Line-1]
	}
	for ; t.column < node.Column; t.column++ {
		_, size := utf8.DecodeRune(t.data[t.offset:])
		t.offset += size
	}
	return t.offset
}

// body is where a node starts, after its anchor and tag.
func (t *text) body(node *yaml.Node) int {
	offset := t.start(node)
	if node.Anchor == "" && node.Style&yaml.TaggedStyle == 0 {
		return offset
	}
	for range 2 {
		next := t.skip(offset, "")
		if t.at(next) != '&' && t.at(next) != '!' {
			break
		}
		offset = next
		for offset < len(t.data) && !isBlank(t.at(offset)) && !strings.ContainsRune(",]}", rune(t.at(offset))) {
			offset++
		}
	}
	if isEmpty(node) {
		return offset
	}
	return t.skip(offset, "")
}

func isEmpty(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Value == "" && node.Style&^yaml.TaggedStyle == 0
}

func isBlockScalar(node *yaml.Node) bool {
	return node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
}

// bracketed tells a flow collection from a block, and from the pair in [a: b].
func (t *text) bracketed(node *yaml.Node) bool {
	first := t.at(t.body(node))
	return node.Style&yaml.FlowStyle != 0 && (first == '{' || first == '[')
}

// end is the offset after a node's last character.
func (t *text) end(node *yaml.Node) int {
	switch node.Kind {
	case yaml.AliasNode:
		return t.start(node) + len("*") + len(node.Value)
	case yaml.ScalarNode:
		return t.scalarEnd(node)
	}
	offset := t.body(node) + 1
	bracketed := t.bracketed(node)
	if len(node.Content) > 0 {
		offset = t.end(node.Content[len(node.Content)-1])
	}
	if bracketed {
		offset = t.skip(offset, ",:") + 1
	}
	return min(offset, len(t.data))
}

func (t *text) scalarEnd(node *yaml.Node) int {
	offset := t.body(node)
	switch {
	case node.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		return t.quoteEnd(offset)
	case !isBlockScalar(node):
		return t.after(offset, node.Value)
	}
	offset = t.lineEnd(t.after(t.lineEnd(offset), node.Value))
	blankTail := node.Value[len(strings.TrimRight(node.Value, " \t\n")):]
	for range strings.Count(strings.TrimSuffix(blankTail, "\n"), "\n") {
		offset = t.lineEnd(t.nextLine(offset))
	}
	return offset
}

func (t *text) quoteEnd(offset int) int {
	quote := t.at(offset)
	for offset++; offset < len(t.data); offset++ {
		switch b := t.data[offset]; {
		case quote == '"' && b == '\\', quote == '\'' && b == quote && t.at(offset+1) == quote:
			offset++
		case b == quote:
			return offset + 1
		}
	}
	return len(t.data)
}

// after passes over an unquoted value, whose source differs from it only in
// white space.
func (t *text) after(offset int, value string) int {
	for i := range len(value) {
		if !isBlank(value[i]) {
			offset += bytes.IndexByte(t.data[offset:], value[i]) + 1
		}
	}
	return offset
}

// comments returns the comments between two offsets, which enclose the nodes.
func (t *text) comments(from, to int, nodes ...*yaml.Node) []string {
	var found []string
	for _, start := range t.commentStarts(from, to, nodes...) {
		found = append(found, string(t.data[start:t.lineEnd(start)]))
	}
	return found
}

func (t *text) commentStarts(from, to int, nodes ...*yaml.Node) []int {
	var found []int
	scanTo := func(limit int) {
		for from < limit {
			if t.data[from] == '#' {
				found = append(found, from)
				from = t.lineEnd(from)
			}
			from++
		}
	}
	var visit func(nodes []*yaml.Node)
	visit = func(nodes []*yaml.Node) {
		for _, node := range nodes {
			if node.Kind != yaml.ScalarNode {
				visit(node.Content)
				continue
			}
			if body := t.body(node); isBlockScalar(node) {
				scanTo(t.lineEnd(body))
			} else {
				scanTo(body)
			}
			from = max(from, t.end(node))
		}
	}
	visit(nodes)
	scanTo(to)
	return found
}
