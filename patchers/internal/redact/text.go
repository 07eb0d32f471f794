package redact

import (
	"regexp"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

// maxNesting is how deep YAML in a string in YAML is followed. Each level is parsed anew.
const maxNesting = 4

var (
	// ownComment is a pin, a record or the mark of a patch.
	ownComment = regexp.MustCompile(`^# ` + regexp.QuoteMeta(schemas.Group) +
		`/(managed|managed(\(.*?\))?: \{.*\}|profile(\(.*?\))?: \S+)\s*$`)
	// structure tells what may be YAML from a word or a sentence.
	structure   = regexp.MustCompile(`\n|:\s|^\s*[\[{]`)
	lineContent = regexp.MustCompile(`\S.*\S|\S`)
)

// Text returns a file of YAML as it is fit for a report. Every line keeps its number.
// Comments are hidden too: they hold old passwords, in any words.
func Text(data []byte) []byte {
	shown, err := newReader().file(data)
	if err != nil {
		return lineContent.ReplaceAllLiteral(data, []byte(values.Redacted))
	}
	return shown
}

// reader finds the secret places of a text.
type reader struct {
	nesting int
	// tally bounds the parsing of strings, all together. Past it they are hidden whole.
	tally *limit.Tally
	// copies, unless nil, collects the open places to which an alias copies a secret.
	copies Copies
}

func newReader() *reader {
	return &reader{tally: limit.NewTally(limit.Request)}
}

func (r *reader) file(data []byte) ([]byte, error) {
	mask := yamldoc.Mask{Cover: values.Redacted, Nodes: r.document, Comment: comment}
	return mask.Apply(data, limit.NewTally(limit.Command))
}

func comment(text string) string {
	if ownComment.MatchString(text) {
		return text
	}
	return "# " + values.Redacted
}

func (r *reader) document(root yamldoc.Node) map[yamldoc.Node]string {
	shown := map[yamldoc.Node]string{}
	walk(root, "", open, func(node yamldoc.Node, _ string, at place) {
		if at == secret && !node.IsPlaceholder() {
			shown[node] = values.Redacted
		}
	})
	walk(root, "", open, func(node yamldoc.Node, key string, at place) {
		switch {
		case at == secret || node.Text() == "":
		case shown[node] == values.Redacted:
			r.addCopy(key, node)
		default:
			if text := r.embedded(node.Text()); text != node.Text() {
				shown[node] = text
			}
		}
	})
	return shown
}

// walk visits each node with its place, and with its key or that of its list.
func walk(node yamldoc.Node, key string, at place, visit func(yamldoc.Node, string, place)) {
	visit(node, key, at)
	previous := ""
	for item := range node.Items() {
		walk(item, key, at.after(previous), visit)
		previous = item.Text()
	}
	sibling := remembering(node.Field)
	for key, entry := range node.Entries() {
		walk(entry, key, at.enter(key, entry.Text(), sibling), visit)
	}
}

// remembering keeps a map that repeats a key from being searched once for each.
func remembering(find siblings) siblings {
	var found map[string]string
	return func(path ...string) string {
		key := strings.Join(path, ".")
		if _, known := found[key]; !known {
			if found == nil {
				found = map[string]string{}
			}
			found[key] = find(path...)
		}
		return found[key]
	}
}

// embedded looks into a string: a values file, a patch, a template, or kubectl's copy of an object.
func (r *reader) embedded(text string) string {
	isWord := !strings.ContainsAny(text, "\n:[{") // most are, and have no structure
	if isWord || !mentionsSecret(text) && !hasComment(text) || !structure.MatchString(text) {
		return Message(text)
	}
	if r.nesting < maxNesting {
		inner := &reader{nesting: r.nesting + 1, tally: r.tally, copies: r.copies}
		if shown, isYAML := inner.maskCollections(text); isYAML {
			return shown
		}
	}
	return values.Redacted
}

// hasComment leaves out the mark of Farrier's patches, which saves parsing each.
func hasComment(text string) bool {
	return strings.Contains(strings.TrimPrefix(text, "# "+schemas.ManagedAnnotation+"\n"), "#")
}

// maskCollections is false for a text that is no YAML, or is read as one long string, as a script is.
func (r *reader) maskCollections(text string) (string, bool) {
	isYAML := true
	nodes := func(root yamldoc.Node) map[yamldoc.Node]string {
		if root.Text() != "" {
			isYAML = false
			return nil
		}
		return r.document(root)
	}
	shown, err := yamldoc.Mask{Cover: values.Redacted, Nodes: nodes, Comment: comment}.Apply([]byte(text), r.tally)
	return string(shown), err == nil && isYAML
}
