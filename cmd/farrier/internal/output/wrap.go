package output

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	// terminalWidth is as long as a line is easy to read.
	terminalWidth = 120
	// logWidth is for a pipe or a log, where a phrase is more often searched for than read.
	logWidth = 160
)

// span is text in one colour.
type span struct {
	colour colour
	text   string
}

// paragraph wraps the spans at spaces. The first line starts with lead, which may be in colour and
// is leadWidth columns wide, and the others with hang spaces. A word is never broken.
func (p Printer) paragraph(lead string, leadWidth, hang int, spans ...span) {
	var text strings.Builder
	text.WriteString(lead)
	column, first := leadWidth, true
	for _, s := range spans {
		for word := range strings.FieldsSeq(oneLine(s.text)) {
			width := utf8.RuneCountInString(word)
			switch {
			case first:
				first = false
			case column+1+width > p.width:
				text.WriteString("\n" + strings.Repeat(" ", hang))
				column = hang
			default:
				text.WriteString(" ")
				column++
			}
			text.WriteString(p.paint(s.colour, word))
			column += width
		}
	}
	fmt.Fprintln(p, text.String())
}

// Say writes wrapped text.
func (p Printer) Say(text string) {
	p.paragraph("", 0, 2, span{plain, text})
}

// Notes writes an indented list.
func (p Printer) Notes(notes []string) {
	for _, note := range notes {
		p.labelled("-", note)
	}
}

// labelled writes wrapped text under a label.
func (p Printer) labelled(label, text string) {
	lead := "  " + label + " "
	p.paragraph(p.paint(faint, lead), len(lead), len(lead), span{plain, text})
}

// verbatim writes indented lines that are to be copied, so it does not wrap them.
func (p Printer) verbatim(indent int, text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(p, strings.Repeat(" ", indent)+oneLine(strings.TrimSuffix(line, "\n")))
	}
}

// Next ends the output with what to do, and the commands that do it.
func (p Printer) Next(text string, commands ...string) {
	p.paragraph("", 0, 2, span{bold, "Next:"}, span{plain, text})
	for _, command := range commands {
		fmt.Fprintln(p, "  "+p.paint(bold, oneLine(command)))
	}
}

// cutCommand parts text from the kubectl command that ends it, which must stay on one line.
func cutCommand(text string) (prose, command string) {
	prose, arguments, found := strings.Cut(text, ": kubectl ")
	if !found {
		return text, ""
	}
	return prose + ":", "kubectl " + arguments
}
