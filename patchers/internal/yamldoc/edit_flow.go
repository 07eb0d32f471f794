package yamldoc

import "strings"

// syncFlow edits a collection in brackets, JSON among them. At least one member stays.
func (e *editor) syncFlow(members []member, add additions) {
	lastKept := len(members) - 1
	for members[lastKept].drop {
		lastKept--
	}
	for i, m := range members {
		switch {
		case !m.drop:
			for _, item := range m.before {
				start := e.start(m.value)
				e.splice(start, start, e.style.flow(item, e.margin(start))+e.separator(start))
			}
			e.syncMember(m, slot{flow: true})
		case i < lastKept:
			e.cut(e.start(m.nodes()[0]), e.start(members[i+1].nodes()[0]), m, members)
		default:
			e.cut(e.end(members[i-1].value), e.end(m.value), m, members)
		}
	}
	if len(add.fields)+len(add.items) > 0 {
		e.appendFlow(members[len(members)-1], add)
	}
}

func (e *editor) cut(from, to int, m member, members []member) {
	e.delete(m, members, splice{from, to, e.flowComments(from, to, m.nodes()...)})
}

func (e *editor) appendFlow(last member, add additions) {
	start := e.start(last.nodes()[0])
	separator, margin := e.separator(start), e.margin(start)
	var text strings.Builder
	for _, key := range sortedKeys(add.fields) {
		text.WriteString(separator + e.style.flowEntry(key, add.fields[key], margin))
	}
	for _, item := range add.items {
		text.WriteString(separator + e.style.flow(item, margin))
	}
	end := e.end(last.value)
	if isEmpty(last.value) {
		e.splice(end, end, " ") // "a:," would be one word
	}
	e.splice(end, end, text.String())
}

// separator goes between members laid out like the one at the offset.
func (e *editor) separator(offset int) string {
	if e.startsLine(offset) {
		return "," + e.eol + e.margin(offset)
	}
	return ", "
}
