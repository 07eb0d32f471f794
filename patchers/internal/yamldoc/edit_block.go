package yamldoc

import "go.yaml.in/yaml/v3"

// syncBlock edits a collection that is laid out by indentation, whole lines at a time.
func (e *editor) syncBlock(node *yaml.Node, members []member, add additions) {
	column := e.columnOf(node)
	for i, m := range members {
		start := e.memberStart(node, members, i)
		if m.drop {
			from, to := e.lineStart(start), e.nextLine(e.end(m.value))
			e.splice(from, to, e.commentLines(column, e.comments(from, to, m.nodes()...)))
			continue
		}
		if len(m.before) > 0 {
			above := e.aboveComments(start, column)
			e.splice(above, above, e.style.items(m.before, column))
		}
		indicator := start // the dash or the colon
		if m.key != nil {
			indicator = e.skip(e.end(m.key), "")
		}
		e.syncMember(m, slot{after: min(indicator+1, len(e.data)), column: column, item: m.key == nil})
	}
	if lines := e.style.entries(add.fields, column) + e.style.items(add.items, column); lines != "" {
		below := e.belowComments(e.end(node), column)
		e.splice(below, below, lines)
	}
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
