package yamldoc

import (
	"cmp"
	"errors"
	"strings"

	"github.com/farrier-io/farrier/patchers/limit"
)

// punctuation stands for a text's nodes until it is parsed, since the parser
// builds a whole document before it shows any. A text has at most two nodes for
// each mark, and its lines take memory too.
func punctuation[Text string | []byte](text Text) int {
	marks, lines := 0, 0
	for i := range len(text) {
		switch text[i] {
		case ':', ',', '[', '{', '?':
			marks++
		case '-':
			if i+1 == len(text) || text[i+1] <= ' ' || text[i+1] > '~' {
				marks++
			}
		case '\n':
			lines++
		}
	}
	return max(marks, lines)
}

// CountValues adds a release's values, or a part of them, to the tally.
// A string counts as the YAML that it may hold.
func CountValues(tally *limit.Tally, value any) error {
	c := counter{tally: tally}
	c.add(value)
	return cmp.Or(c.err, tally.Add(limit.Values, c.nodes), tally.Add(limit.Bytes, c.bytes))
}

type counter struct {
	tally        *limit.Tally
	nodes, bytes int
	err          error
}

func (c *counter) add(value any) {
	c.nodes++
	switch v := value.(type) {
	case map[string]any:
		for key, field := range v {
			c.nodes, c.bytes = c.nodes+1, c.bytes+len(key)
			c.add(field)
		}
	case []any:
		for _, item := range v {
			c.add(item)
		}
	case string:
		c.addText(v)
	}
}

func (c *counter) addText(text string) {
	c.nodes, c.bytes = c.nodes+punctuation(text), c.bytes+len(text)
	// Only the parser knows what aliases expand to.
	if c.err != nil || !strings.Contains(text, "&") || !strings.Contains(text, "*") {
		return
	}
	err := eachDocument([]byte(text), true, c.tally, func(document *Document) {
		if document.aliased {
			c.add(document.Value)
		}
	})
	if errors.As(err, new(*limit.Error)) {
		c.err = err
	}
}
