package yamldoc

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/farrier-io/farrier/patchers/limit"
)

// Mask covers parts of a text for display. Every line keeps its number.
type Mask struct {
	// Cover stands for what is covered.
	Cover string
	// Nodes chooses among the nodes of one document. It gives each the Cover,
	// or a scalar the text to show in its place.
	Nodes func(root Node) map[Node]string
	// Comment gives what to show for a comment.
	Comment func(string) string
}

// Apply returns the masked text. Its errors are those of ParseWithin, but a key may be repeated.
func (m Mask) Apply(data []byte, tally *limit.Tally) ([]byte, error) {
	file := unparsed(data, true)
	e := &editor{text: newText(file.data)}
	scanned := 0
	maskComments := func(to int, nodes ...*yaml.Node) {
		for _, start := range e.commentStarts(scanned, to, nodes...) {
			end := e.lineEnd(start)
			e.splice(start, end, m.Comment(string(e.data[start:end])))
		}
		scanned = max(scanned, to)
	}
	err := eachDocument(data, true, tally, func(document *Document) {
		if !isEmpty(document.root) {
			maskComments(e.end(document.root), document.root)
		}
		m.maskNodes(e, m.Nodes(nodeOf(document.root)))
	})
	if err != nil {
		return nil, err
	}
	maskComments(len(e.data))
	e.splices = outermost(e.splices)
	return file.spliced(e), nil
}

func (m Mask) maskNodes(e *editor, shown map[Node]string) {
	// In order, since finding an earlier column means counting its line again.
	inOrder := func(a, b Node) int { return cmp.Or(a.yaml.Line-b.yaml.Line, a.yaml.Column-b.yaml.Column) }
	for _, n := range slices.SortedFunc(maps.Keys(shown), inOrder) {
		from, to := e.start(n.yaml), e.end(n.yaml)
		// A password that starts with ! is read as a tag, in which , and ] may stand.
		for isEmpty(n.yaml) && to < len(e.data) && !isBlank(e.data[to]) {
			to++
		}
		text, source := shown[n], string(e.data[from:to])
		switch {
		case text == m.Cover:
			e.splice(from, to, m.cover(source))
		case n.yaml.Style&yaml.LiteralStyle != 0:
			from = min(e.nextLine(e.body(n.yaml)), to)
			e.splice(from, to, m.relined(string(e.data[from:to]), n.Text(), text))
		case strings.Contains(source, "\n"):
			e.splice(from, to, m.cover(source))
		default:
			e.splice(from, to, style{}.doubleQuoted(text))
		}
	}
}

// cover leaves only the indentation and the line ends.
func (m Mask) cover(source string) string {
	var covered strings.Builder
	for line := range strings.Lines(source) {
		if content := strings.TrimSpace(line); content != "" {
			line = strings.Replace(line, content, m.Cover, 1)
		}
		covered.WriteString(line)
	}
	return covered.String()
}

// relined gives the lines of a literal block another text, line for line.
func (m Mask) relined(source, have, want string) string {
	lines, haveLines, wantLines := strings.Split(source, "\n"), strings.Split(have, "\n"), strings.Split(want, "\n")
	if len(haveLines) != len(wantLines) || len(lines) > len(haveLines) {
		return m.cover(source)
	}
	for i, line := range lines {
		content := strings.TrimSuffix(line, "\r")
		margin, fits := strings.CutSuffix(content, haveLines[i])
		if !fits || strings.TrimSpace(margin) != "" {
			return m.cover(source)
		}
		lines[i] = margin + wantLines[i] + line[len(content):]
	}
	return strings.Join(lines, "\n")
}

// outermost drops what lies within another splice.
func outermost(splices []splice) []splice {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.from-b.from, b.to-a.to) })
	var kept []splice
	done := 0
	for _, s := range splices {
		if s.to > done {
			s.from = max(s.from, done)
			kept, done = append(kept, s), s.to
		}
	}
	return kept
}
