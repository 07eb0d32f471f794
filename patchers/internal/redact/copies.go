package redact

import (
	"regexp"

	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
)

// Copies are the open places that share a secret by an anchor and an alias.
// Only a file shows them: in values, they look like any other.
type Copies map[copied]bool

// copied names a place by its key and text, since a build may move it.
// The text is empty for a number or a boolean, which a build may respell.
type copied struct {
	key, text string
}

var (
	anchor = regexp.MustCompile(`&[\w-]`)
	alias  = regexp.MustCompile(`\*[\w-]`)
)

// Find adds the copies in a file.
func (c Copies) Find(data []byte) {
	if anchor.Match(data) && alias.Match(data) && mentionsSecret(string(data)) {
		r := newReader()
		r.copies = c
		_, _ = r.file(data) // a file that does not parse gives no values
	}
}

func (r *reader) addCopy(key string, node yamldoc.Node) {
	switch {
	case r.copies == nil:
	case node.IsString():
		r.copies[copied{key, r.embedded(node.Text())}] = true // as Values leaves it
	default:
		r.copies[copied{key, ""}] = true
	}
}

// Hide takes the copies out of what Values has returned.
func (c Copies) Hide(tree values.Tree) values.Tree {
	if len(c) == 0 {
		return tree
	}
	return c.hide("", tree).(values.Tree)
}

func (c Copies) hide(key string, given any) any {
	switch v := given.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = c.hide(key, item)
		}
		return items
	case values.Tree:
		fields := make(values.Tree, len(v))
		for key, field := range v {
			fields[key] = c.hide(key, field)
		}
		return fields
	}
	if text, _ := given.(string); c[copied{key, text}] {
		return values.Redacted
	}
	return given
}
