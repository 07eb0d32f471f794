package installer

// A values file has no annotations, so its marks are comments at its top.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/reversible"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

var (
	markComment  = regexp.MustCompile(`(?m)^(\x{FEFF}?)# (farrier\.io/(?:profile|managed)): *(.*?)[ \t\r]*(?:\n|\z)`)
	allowComment = regexp.MustCompile(`(?m)^\x{FEFF}?# farrier\.io/allow: *(.*?)[ \t\r]*$`)
)

// ValuesFile is a plain file of one chart's values, for whoever runs Helm.
type ValuesFile struct {
	Chart  string
	Data   []byte
	Parsed *yamldoc.Values

	// Patched is the file as it should be.
	Patched []byte
}

// Read implements Installer.
func (f *ValuesFile) Read() *release.Release {
	f.Patched = f.Data
	locate := func(key schemas.Path) finding.Place {
		if len(key) == 0 {
			return finding.Place{}
		}
		return finding.Place{Path: key, Line: f.Parsed.Line(key)}
	}
	return &release.Release{
		Name:    f.Chart,
		Source:  release.Source{Name: f.Chart, Hints: []string{catalog.Rancher}},
		Marks:   commentedMarks(f.Data),
		Routes:  release.Routes{PostRender: release.ExternalPostRender},
		Layers:  []release.Layer{{Layer: values.Layer{Tree: f.Parsed.Tree}, Parsed: f.Parsed, Locate: locate}},
		Refusal: refuseEncrypted(f.Parsed.Tree, locate(schemas.Path{"sops"})),
	}
}

// Write implements Installer.
func (f *ValuesFile) Write(plan Plan) (bool, error) {
	data, err := f.edit(plan)
	if err != nil {
		return false, err
	}
	f.Patched = withCommentedMarks(data, plan)
	return !bytes.Equal(f.Patched, f.Data), nil
}

func (f *ValuesFile) edit(plan Plan) ([]byte, error) {
	tree := plan.Values.Layers[0].Tree
	switch _, edited := plan.Texts[0]; {
	case !edited:
		return f.Data, nil
	case plan.Undone == nil:
		return reversible.UndoValues(f.Parsed, tree)
	}
	return reversible.RedoValues(f.Parsed, plan.Undone.Layers[0].Tree, tree)
}

func commentedMarks(data []byte) release.Marks {
	var marks release.Marks
	for _, comment := range markComment.FindAllSubmatch(data, -1) {
		mark := release.Mark{Text: string(comment[3]), Present: true}
		if string(comment[2]) == schemas.PinAnnotation {
			marks.Pin = mark
		} else {
			marks.Record = mark
		}
	}
	if comment := allowComment.FindSubmatch(data); comment != nil {
		marks.Allow = release.Mark{Text: string(comment[1]), Present: true}
	}
	return marks
}

// withCommentedMarks writes the marks where they were, or else first. JSON has no comments, so it keeps no record.
func withCommentedMarks(data []byte, plan Plan) []byte {
	body := bytes.TrimPrefix(data, []byte("\uFEFF"))
	if json.Valid(body) {
		return data
	}
	eol, at := "\n", len(data)-len(body)
	if bytes.Contains(data, []byte("\r\n")) {
		eol = "\r\n"
	}
	if first := markComment.FindSubmatchIndex(data); first != nil {
		at = first[3]
	}
	var marks []byte
	if plan.Pin != "" {
		marks = fmt.Appendf(marks, "# %s: %s%s", schemas.PinAnnotation, plan.Pin, eol)
	}
	if plan.Record != nil {
		marks = fmt.Appendf(marks, "# %s: %s%s", schemas.ManagedAnnotation, plan.Record, eol)
	}
	data = markComment.ReplaceAll(data, []byte("$1"))
	return slices.Concat(data[:at], marks, data[at:])
}
