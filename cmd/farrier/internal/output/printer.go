// Package output writes reports for people and for programs.
package output

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// Printer writes to one stream, in colour if that is a terminal.
type Printer struct {
	io.Writer
	// Terminal says that a person is reading.
	Terminal bool
	colour   bool
	width    int
}

// NewPrinter honours NO_COLOR, TERM=dumb and COLUMNS.
func NewPrinter(w io.Writer) Printer {
	file, isFile := w.(*os.File)
	terminal := isFile && term.IsTerminal(int(file.Fd()))
	p := Printer{Writer: w, Terminal: terminal, width: logWidth}
	if terminal {
		p.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		columns, _, _ := term.GetSize(int(file.Fd()))
		p.width = min(cmp.Or(columns, terminalWidth), terminalWidth)
	}
	if columns, _ := strconv.Atoi(os.Getenv("COLUMNS")); columns > 0 {
		p.width = columns
	}
	return p
}

type colour string

const (
	plain  colour = ""
	bold   colour = "1"
	faint  colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	cyan   colour = "36"
)

func (p Printer) paint(c colour, text string) string {
	if !p.colour || c == plain {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// oneLine keeps a user's text from breaking a line or steering the terminal.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return ' '
		}
		return r
	}, text)
}

// JSON writes a document, indented.
func JSON[T any](w io.Writer, document T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// Diff writes a unified diff.
func (p Printer) Diff(diff string) error {
	if !p.Terminal {
		_, err := fmt.Fprint(p, diff)
		return err
	}
	for i, line := range strings.Split(strings.TrimSuffix(diff, "\n"), "\n") {
		c := map[byte]colour{'+': green, '-': red, '@': cyan}[(line + " ")[0]]
		if i < 2 {
			c = bold
		}
		fmt.Fprintln(p, p.paint(c, oneLine(line)))
	}
	return nil
}

// Count spells a number of things, as in "1 file" and "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Line writes a line that may have a user's text in it.
func (p Printer) Line(text string) {
	fmt.Fprintln(p, oneLine(text))
}
