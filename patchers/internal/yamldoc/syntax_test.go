package yamldoc

import (
	"strings"
	"testing"
)

func TestASyntaxErrorNamesTheLineAtFault(t *testing.T) {
	// Each fault is on line 5, in a block that starts on line 2, with lines after it.
	const above, below = "spec:\n  a: 1\n  b:\n    c: 1\n", "\n  y: \"quoted\"\n  z: 'quoted'\n"
	for fault, says := range map[string]string{
		"   d: 1":            "line it up",
		"     d: 1":          "line it up",
		"    d: a: b":        "quote a value that holds",
		"    d 1":            "put a colon",
		"    d: \"open":      "a quote is left open",
		"    d: 'open":       "a quote is left open",
		"    d: [1, 2":       "close the bracket",
		"    d: {e: 1":       "close the bracket",
		"    - d":            "line it up",
		"\td: 1":             "spaces, not tabs",
		"    d: @hunter2":    "quote a value that starts with @",
		"    d: *hunter2":    "an alias has no anchor",
		"    d: \"C:\\dir\"": "backslash",
	} {
		for _, eol := range []string{"\n", "\r\n"} {
			_, err := Parse([]byte(strings.ReplaceAll(above+fault+below, "\n", eol)))
			if err == nil || !strings.HasPrefix(err.Error(), "line 5:") || !strings.Contains(err.Error(), says) ||
				strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%q: got %v, want line 5 and %q", fault, err, says)
			}
		}
	}
}

func TestASyntaxErrorInOtherLayouts(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  \"a\": 1,\n  \"b\": [1]\n  \"c\": 1\n}\n":        "line 4: not valid YAML: did not find expected ',' or '}'",
		"a: 1\nb: \"open\nc: 1\n":                              "line 2: not valid YAML: found unexpected end of stream",
		"```yaml\na: 1\n```\n":                                 "line 1: not valid YAML: there is a Markdown fence",
		"// note\n{\n  \"a\": 1\n}\n":                          "line 1: not valid YAML: // starts no comment",
		"a: 1\n---\nb:\n  c: 1\n d: 1\n":                       "line 5: not valid YAML",
		"a: \"two\n  lines\"\nb:\n  c: 1\n d: \"x\"\n":         "line 5: not valid YAML",
		"apiVersion: v2\nkind: A\n\napiVersion: v1\nkind: B\n": "line 4: a second apiVersion starts another object; add a line with ---",
		"a:\n  kind: A\n  kind: B\n":                           `line 3: the key "kind" is given twice; keep one`,
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
