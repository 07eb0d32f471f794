package yamldoc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/farrier-io/farrier/schemas"
)

// style writes new text in the manner of the document that takes it.
type style struct {
	step int // how far a nested map is indented
	dash int // how far a list is indented under its key
	eol  string
	json bool
	// unit is JSON's indentation, and empty for JSON on one line.
	unit string
	// quoted forbids block scalars.
	quoted bool
}

func sortedKeys(fields map[string]any) []string {
	keys := slices.AppendSeq(make([]string, 0, len(fields)), maps.Keys(fields))
	slices.SortFunc(keys, schemas.CompareKeys)
	return keys
}

// Marshal writes a non-empty map or list as YAML, in a new file's style.
func Marshal(value any) string {
	s := style{step: 2, dash: 2, eol: "\n"}
	if items, isList := value.([]any); isList {
		return s.items(items, 0)
	}
	fields, _ := value.(map[string]any)
	return s.entries(fields, 0)
}

func spaces(n int) string {
	return strings.Repeat(" ", n)
}

// entries writes whole lines, with the keys at the column.
func (s style) entries(fields map[string]any, column int) string {
	w := blockWriter{style: s}
	w.entries(fields, column, column)
	return w.lines.String()
}

// items writes whole lines, with the dashes at the column.
func (s style) items(items []any, column int) string {
	w := blockWriter{style: s}
	w.items(items, column, column)
	return w.lines.String()
}

// block writes the value of a key at the column: what follows the colon, and
// the lines under it.
func (s style) block(value any, column int) (head, body string) {
	w := blockWriter{style: s}
	w.value(value, column)
	head, body, _ = strings.Cut(w.lines.String(), s.eol)
	return head, body
}

// blockWriter gathers the lines of all levels in one place, so that none is copied for each level above it.
type blockWriter struct {
	style style
	lines strings.Builder
}

func (w *blockWriter) write(margin int, parts ...string) {
	if w.lines.Cap() == 0 {
		w.lines.Grow(512) // or a short block is copied half a dozen times as it grows
	}
	w.lines.WriteString(spaces(margin))
	for _, part := range parts {
		w.lines.WriteString(part)
	}
}

// entries puts the margin before its first key, which may follow a dash.
func (w *blockWriter) entries(fields map[string]any, column, margin int) {
	for _, key := range sortedKeys(fields) {
		w.write(margin, w.style.text(key, false), ":")
		w.value(fields[key], column)
		margin = column
	}
}

func (w *blockWriter) items(items []any, column, margin int) {
	for _, item := range items {
		w.write(margin, "-")
		if fields, _ := item.(map[string]any); len(fields) > 0 {
			w.entries(fields, column+2, 1)
		} else if nested, _ := item.([]any); len(nested) > 0 {
			w.items(nested, column+2, 1)
		} else {
			w.value(item, column)
		}
		margin = column
	}
}

// value ends the line of a key or dash at the column, and writes the lines under it.
func (w *blockWriter) value(value any, column int) {
	s := w.style
	fields, _ := value.(map[string]any)
	items, _ := value.([]any)
	text, isString := value.(string)
	switch {
	case len(fields) > 0:
		w.write(0, s.eol)
		w.entries(fields, column+s.step, column+s.step)
	case len(items) > 0:
		w.write(0, s.eol)
		w.items(items, column+s.dash, column+s.dash)
	case !isString:
		w.write(1, s.flow(value, ""), s.eol)
	case strings.Contains(text, "\n") && s.fitsBlock(text):
		w.literal(text, column+s.step)
	default:
		w.write(1, s.text(text, false), s.eol)
	}
}

func (w *blockWriter) literal(text string, column int) {
	header := "|-"
	if strings.HasSuffix(text, "\n") {
		header = "|"
	}
	w.write(1, header, w.style.eol)
	for line := range strings.Lines(text) {
		if line == "\n" {
			w.write(0, w.style.eol)
		} else {
			w.write(column, strings.TrimSuffix(line, "\n"), w.style.eol)
		}
	}
}

func indented(line string, column int) string {
	if line == "" {
		return ""
	}
	return spaces(column) + line
}

func (s style) fitsBlock(text string) bool {
	first := strings.TrimLeft(text, "\n")
	return !s.quoted && first != "" && !isBlank(first[0]) && !strings.HasSuffix(text, "\n\n") &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && !strconv.IsPrint(r) })
}

func printable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
}

// flow writes a value in brackets, on a line that starts with the margin.
func (s style) flow(value any, margin string) string {
	var parts []string
	brackets := "[]"
	switch v := value.(type) {
	case map[string]any:
		brackets = "{}"
		for _, key := range sortedKeys(v) {
			parts = append(parts, s.flowEntry(key, v[key], margin+s.unit))
		}
	case []any:
		for _, item := range v {
			parts = append(parts, s.flow(item, margin+s.unit))
		}
	default:
		return s.scalar(value, true)
	}
	if s.unit == "" || len(parts) == 0 {
		return brackets[:1] + strings.Join(parts, ", ") + brackets[1:]
	}
	newline := s.eol + margin
	return brackets[:1] + newline + s.unit + strings.Join(parts, ","+newline+s.unit) + newline + brackets[1:]
}

func (s style) flowEntry(key string, value any, margin string) string {
	return s.scalar(key, true) + ": " + s.flow(value, margin)
}

// isPlain says whether a string that is no keyword needs no quotes. Only a block allows commas and inner colons.
func isPlain(text string, inFlow bool) bool {
	for i := range len(text) {
		switch c := text[i]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', c == '_', c == '/':
		case i == 0:
			return false
		case '0' <= c && c <= '9', strings.IndexByte(".=@+-", c) >= 0:
		case !inFlow && (c == ',' || c == ':' && i < len(text)-1):
		default:
			return false
		}
	}
	return text != ""
}

func (s style) scalar(value any, inFlow bool) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case float64:
		number := strconv.FormatFloat(v, 'g', -1, 64)
		if !strings.ContainsAny(number, ".e") {
			number += ".0"
		}
		return number
	case string:
		return s.text(v, inFlow)
	}
	return fmt.Sprint(value)
}

func (s style) text(text string, inFlow bool) string {
	switch {
	case s.json:
		return s.doubleQuoted(text)
	case !isKeyword(text) && isPlain(text, inFlow):
		return text
	case !inFlow && bringsItsQuotes(text):
		return text
	case strings.Contains(text, `"`) && printable(text):
		return singleQuoted(text)
	}
	return s.doubleQuoted(text)
}

var variablesOnly = regexp.MustCompile(`^(\$\{[^{}\s]+\})(?:[-\w./]|\$\{[^{}\s]+\})*$`)

// bringsItsQuotes says whether a string is quoted once Flux has substituted in it,
// as ${quote}${X}${quote} and ${X:="1"} are. Further quotes would become part of it.
func bringsItsQuotes(text string) bool {
	if !strings.HasPrefix(text, "${") {
		return false
	}
	parts := variablesOnly.FindStringSubmatch(text)
	return parts != nil && (strings.ContainsAny(text, `"'`) || strings.HasSuffix(text[len(parts[1]):], parts[1]))
}

func isKeyword(text string) bool {
	if len(text) > len("false") {
		return false
	}
	_, boolean := yaml11Booleans[text]
	spells := func(word string) bool { return strings.EqualFold(text, word) }
	return boolean || spells("true") || spells("false") || spells("null")
}

func singleQuoted(text string) string {
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

func (s style) doubleQuoted(text string) string {
	if !s.json {
		return strconv.Quote(text) // Go's escapes are all YAML's too
	}
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(quoted.String(), "\n")
}
