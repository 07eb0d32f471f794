package yamldoc

import (
	"bytes"

	"go.yaml.in/yaml/v3"
)

// syncBlock edits a collection that is laid out by indentation, whole lines at a time.
func (e *editor) syncBlock(node *yaml.Node, members []member, add additions) {
	column := e.columnOf(node)
	for i, m := range members {
		start := e.memberStart(node, members, i)
		if m.drop {
			from, to := e.lineStart(start), e.nextLine(e.end(m.value))
			e.delete(m, members, splice{from, to, e.commentLines(column, e.comments(from, to, m.nodes()...))})
			continue
		}
		if len(m.before) > 0 {
			above := e.aboveComments(start, column)
			e.splice(above, above, e.style.items(m.before, column))
		}
		e.syncMember(m, e.blockSlot(node, members, i))
	}
	if lines := e.style.entries(add.fields, column) + e.style.items(add.items, column); lines != "" {
		at := e.belowComments(e.end(node), column)
		if last := members[len(members)-1]; last.key != nil && !last.drop && e.endsInOpenBlock(node) {
			at = e.aboveComments(e.start(last.key), column)
		}
		e.splice(at, at, lines)
	}
}

func (e *editor) blockSlot(node *yaml.Node, members []member, i int) slot {
	indicator := e.memberStart(node, members, i) // the dash or the colon
	if key := members[i].key; key != nil {
		indicator = e.skip(e.end(key), "")
	}
	return slot{after: min(indicator+1, len(e.data)), column: e.columnOf(node), item: members[i].key == nil}
}

// endsInOpenBlock says that the file ends, with no line break, in a block scalar
// of the node. A line after it would add a line break to its value.
func (e *editor) endsInOpenBlock(node *yaml.Node) bool {
	if !e.unended || e.nextLine(e.end(node)) < len(e.data) {
		return false
	}
	lastKey := node.Content[len(node.Content)-2]
	if !e.startsLine(e.start(lastKey)) {
		return false
	}
	for len(node.Content) > 0 {
		node = node.Content[len(node.Content)-1]
	}
	header := e.body(node)
	return isBlockScalar(node) && !bytes.ContainsRune(e.data[header:min(header+len("|2-"), e.lineEnd(header))], '-')
}

// memberStart is the offset of a member's key or dash.
func (e *editor) memberStart(node *yaml.Node, members []member, i int) int {
	switch {
	case members[i].key != nil:
		return e.start(members[i].key)
	case i == 0:
		return e.body(node)
	}
	return e.skip(e.end(members[i-1].value), "")
}

// aboveComments is the start of the offset's line, or of the comments that head it.
func (e *editor) aboveComments(offset, column int) int {
	line := e.lineStart(offset)
	for line > 0 {
		above := e.lineStart(line - 1)
		if !e.isComment(above) || len(e.margin(above)) != column {
			break
		}
		line = above
	}
	return line
}

// belowComments is the start of the next line that is not a comment indented
// beyond the column: those belong to the last member.
func (e *editor) belowComments(offset, column int) int {
	line := e.nextLine(offset)
	for e.isComment(line) && len(e.margin(line)) > column {
		line = e.nextLine(line)
	}
	return line
}
