package yamldoc

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// retype gives a string new text in the quoting that it has, if that can hold it.
func (e *editor) retype(node *yaml.Node, want string, at slot) bool {
	var text string
	switch {
	case isEmpty(node) || node.Style&yaml.TaggedStyle != 0:
		return false
	case isBlockScalar(node):
		return e.retypeBlock(node, want)
	case node.Style&yaml.DoubleQuotedStyle != 0:
		text = e.style.doubleQuoted(want)
	case node.Style&yaml.SingleQuotedStyle != 0 && printable(want):
		text = singleQuoted(want)
	case !strings.Contains(want, "\n"):
		text = e.style.scalar(want, at.flow)
	default:
		return false
	}
	e.splice(e.body(node), e.end(node), text)
	return true
}

// retypeBlock rewrites the lines under a | or >, and leaves the header.
func (e *editor) retypeBlock(node *yaml.Node, want string) bool {
	haveBody, wantBody := strings.TrimRight(node.Value, "\n"), strings.TrimRight(want, "\n")
	if !e.style.fitsBlock(wantBody) || !e.style.fitsBlock(haveBody) ||
		len(node.Value)-len(haveBody) != len(want)-len(wantBody) ||
		node.Style&yaml.FoldedStyle != 0 && strings.Contains(wantBody, "\n") {
		return false
	}
	from := e.nextLine(e.body(node))
	to := e.lineEnd(e.after(from, haveBody))
	column := len(e.margin(e.after(from, strings.TrimLeft(haveBody, "\n")[:1])))

	// A line that looks empty may have spaces that are not in the value.
	var blanks []string
	for line := range strings.SplitSeq(string(e.data[from:to]), e.eol) {
		if len(line) <= column {
			blanks = append(blanks, line)
		}
	}
	lines := strings.Split(wantBody, "\n")
	for i, line := range lines {
		if lines[i] = indented(line, column); line == "" && len(blanks) > 0 {
			lines[i], blanks = blanks[0], blanks[1:]
		}
	}
	e.splice(from, to, strings.Join(lines, e.eol))
	return true
}

// replace writes a value anew. The node's anchor and comments stay.
func (e *editor) replace(node *yaml.Node, want any, at slot) {
	from, to := e.start(node), e.end(node)
	anchor := ""
	if node.Anchor != "" {
		anchor = " &" + node.Anchor
	}
	if at.flow || e.style.json || len(node.Content) > 0 && e.bracketed(node) {
		e.replaceInFlow(node, anchor+" "+e.style.flow(want, e.margin(from)))
		return
	}
	if at.root {
		at.after, at.column = from, -e.style.step
	}
	style := e.style
	if at.item || at.root {
		style.dash = style.step
	}
	head, body := style.block(want, at.column)
	if want == nil && !at.root {
		head = "" // as placeholders are mostly written
	}
	if head = anchor + head; at.root {
		head = strings.TrimPrefix(head, " ")
	}
	from, to = at.after, max(to, at.after)
	inner := from
	// A comment beside the key stays beside it.
	end := e.lineEnd(from)
	if !at.root && end < to && strings.HasPrefix(strings.TrimSpace(string(e.data[from:end])), "#") {
		head, inner = head+string(e.data[from:end]), end
	}
	body += e.commentLines(max(at.column, 0), e.comments(inner, to, node))
	if next := e.nextLine(to); at.root && head == "" && e.startsLine(from) && to == e.lineEnd(to) {
		e.splice(from, next, body)
	} else {
		e.splice(from, to, head)
		e.splice(next, next, body)
	}
}

func (e *editor) replaceInFlow(node *yaml.Node, text string) {
	from, to := e.start(node), e.end(node)
	if !isEmpty(node) {
		text = strings.TrimPrefix(text, " ")
	}
	e.splice(from, to, text+e.flowComments(from, to, node))
}

func (e *editor) commentLines(column int, comments []string) string {
	var lines strings.Builder
	for _, comment := range comments {
		lines.WriteString(spaces(column) + comment + e.eol)
	}
	return lines.String()
}

// flowComments keeps the comments of a stretch inside brackets that goes away.
func (e *editor) flowComments(from, to int, nodes ...*yaml.Node) string {
	var kept strings.Builder
	for _, comment := range e.comments(from, to, nodes...) {
		kept.WriteString(" " + comment + e.eol + e.margin(to))
	}
	return kept.String()
}
