package installer

// Where a document has no annotations, its marks are comments at the top of its file.
// A scope in brackets says which of the file's releases they are for.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/schemas"
)

var markComment = regexp.MustCompile(
	`(?m)^(\x{FEFF}?)# (farrier\.io/(?:profile|managed|allow))(?:\((.*?)\))?: *(.*?)[ \t\r]*(?:\n|\z)`)

// marks say where a release's marks are kept.
type marks struct {
	document *Document
	// annotations is nil where they are comments.
	annotations schemas.Path
	scope       string
}

func (m marks) read() release.Marks {
	if m.annotations != nil {
		return annotatedMarks(m.document.Value, m.annotations, m.document.Locate)
	}
	own, common := m.commented(m.scope), m.commented("")
	own.Pin, own.Allow = firstPresent(own.Pin, common.Pin), firstPresent(own.Allow, common.Allow)
	return own
}

func (m marks) commented(scope string) release.Marks {
	data, nowhere := m.document.Data, release.Mark{At: finding.Place{File: m.document.File}}
	found := release.Marks{Pin: nowhere, Record: nowhere, Allow: nowhere}
	byName := map[string]*release.Mark{
		schemas.PinAnnotation:     &found.Pin,
		schemas.ManagedAnnotation: &found.Record,
		schemas.AllowAnnotation:   &found.Allow,
	}
	for _, comment := range markComments(data) {
		if string(comment[3]) == scope {
			*byName[string(comment[2])] = release.Mark{Text: string(comment[4]), Present: true, At: nowhere.At}
		}
	}
	return found
}

func markComments(data []byte) (comments [][][]byte) {
	for line := range bytes.Lines(data) {
		if bytes.Contains(line, []byte("# "+schemas.Group+"/")) {
			comments = append(comments, markComment.FindAllSubmatch(line, 1)...)
		}
	}
	return comments
}

// Comments are the marks that a release is to have in its file.
type Comments struct {
	Document           *Document
	scope, pin, record string
}

func (m marks) comments(plan Plan) *Comments {
	if m.annotations != nil {
		return nil
	}
	c := &Comments{Document: m.document, scope: m.scope, pin: plan.Pin}
	if plan.Record != nil {
		c.record = plan.Record.String()
	} else if m.scope != "" && plan.Pin == m.commented("").Pin.Text { // it came from there
		c.pin = ""
	}
	return c
}

// Clash says whether the two would write other marks in the same place.
func (c *Comments) Clash(other *Comments) bool {
	return c.scope == other.scope && *c != *other
}

// Differ says whether the file has other marks.
func (c *Comments) Differ() bool {
	return c != nil && !bytes.Equal(c.Into(c.Document.Data), c.Document.Data)
}

// IsJSON goes by the file's name, since YAML may be written as JSON. Only without one does the content decide.
func IsJSON(name string, data []byte) bool {
	body := bytes.TrimPrefix(data, []byte("\uFEFF"))
	switch strings.ToLower(path.Ext(name)) {
	case ".yaml", ".yml":
		return false
	case ".json":
		return json.Valid(body)
	}
	return json.Valid(body) && bytes.Contains(body, []byte(":"))
}

// Into puts the marks where they were, or else first. JSON has no comments, so it keeps no record.
func (c *Comments) Into(data []byte) []byte {
	body := bytes.TrimPrefix(data, []byte("\uFEFF"))
	if IsJSON(c.Document.File, data) {
		return data
	}
	eol, scope := "\n", ""
	if bytes.Contains(data, []byte("\r\n")) {
		eol = "\r\n"
	}
	if c.scope != "" {
		scope = "(" + c.scope + ")"
	}
	var lines []byte
	for _, mark := range [][2]string{{schemas.PinAnnotation, c.pin}, {schemas.ManagedAnnotation, c.record}} {
		if mark[1] != "" {
			lines = fmt.Appendf(lines, "# %s%s: %s%s", mark[0], scope, mark[1], eol)
		}
	}
	var rest []byte
	at := -1
	for line := range bytes.Lines(body) {
		found := markComments(line)
		if len(found) == 0 || string(found[0][3]) != c.scope || string(found[0][2]) == schemas.AllowAnnotation {
			rest = append(rest, line...)
		} else if at < 0 {
			at = len(rest)
		}
	}
	at = max(at, 0)
	return slices.Concat(data[:len(data)-len(body)], rest[:at], lines, rest[at:])
}
