package yamldoc

import (
	"strings"
	"testing"
)

func valueOf(t *testing.T, text string) any {
	t.Helper()
	file, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return file.Documents[0].Value
}

// Each case asks for the value of its expected text, and must get that very text.
var editCases = []struct{ name, before, after string }{
	{"a key goes after the last, above a trailing comment", "a: 1\n# end\n", "a: 1\nb: x\n# end\n"},
	{"a commented-out child stays with its parent", "a:\n  b: 1\n  # c: 2\n", "a:\n  b: 1\n  # c: 2\nd: 1\n"},
	{"inner keys come before outer ones", "a:\n  b: 1\n", "a:\n  b: 1\n  c: 2\nd: 3\n"},
	{"wide indentation is copied", "a:\n    b: 1\n", "a:\n    b: 1\nc:\n    d:\n        - e\n"},
	{"unindented lists are copied", "a:\n- 1\n", "a:\n- 1\nb:\n- name: x\n  value: \"false\"\n"},
	{"single quotes stay", "a: 'x'  # why\n", "a: 'x,y'  # why\n"},
	{"double quotes stay", "a: \"x\"\n", "a: \"y\"\n"},
	{"a plain string is quoted when it must be", "a: x\n", "a: \"true\"\n"},
	{"a folded string keeps its header", "a: >-\n  x,\n  y\nb: 1\n", "a: >-\n  x,y\nb: 1\n"},
	{"a literal keeps its header and blank lines", "a: | # v\n    x: 1\n  \n    y: 2\n\nb: 1\n", "a: | # v\n    x: 1\n  \n    y: 2\n    z: 3\n\nb: 1\n"},
	{"a kept literal keeps its tail", "a: |+\n  x\n\n", "a: |+\n  x\n\nb: 1\n"},
	{"an empty map becomes a list", "a: {} # none\nb: 1\n", "a: # none\n  - x\nb: 1\n"},
	{"null becomes a map", "a:\nb: 1\n", "a:\n  c: 1\nb: 1\n"},
	{"a list becomes empty", "a:\n  - x\nb: 1\n", "a: []\nb: 1\n"},
	{"the comment beside its key stays there", "a: # none\n  - x\nb: 1\n", "a: [] # none\nb: 1\n"},
	{"a deleted key leaves its comment", "a: 1 # why\nb: 2\n", "# why\nb: 2\n"},
	{"a hash in a deleted string is no comment", "a: 'x # y'\nb: 2\n", "b: 2\n"},
	{"an item goes above the comment of the first", "a:\n  # mine\n  - b: 1\n", "a:\n  - c: 2\n  # mine\n  - b: 1\n"},
	{"a middle item goes", "- a\n- b\n- c\n", "- a\n- c\n"},
	{"a flow map gains a key", "a: { b: 1 }\n", "a: { b: 1, c: [x] }\n"},
	{"a pair in a flow list gains braces", "a: ['b':  x, z]\n", "a: [{'b':  x, c: 1}, z]\n"},
	{"a flow list loses items", "a: [x, y1, z, w]\n", "a: [y1, z]\n"},
	{"a comma is quoted in a flow map", "a: {b: x}\n", "a: {b: \"x,y\"}\n"},
	{"JSON stays JSON", "{\n\t\"a\": {},\n\t\"b\": 1\n}\n", "{\n\t\"a\": {\n\t\t\"c\": [\n\t\t\t\"x\"\n\t\t]\n\t},\n\t\"b\": 1,\n\t\"d\": \"e\"\n}\n"},
	{"JSON's escapes stay", `{"a": "\ud83d\udc04", "\/": 1, "b": "x"}`, `{"a": "\ud83d\udc04", "\/": 1, "b": "z"}`},
	{"Windows line ends, a mark and no final one", "\uFEFFa: 1\r\nb: 2", "\uFEFFa: 1\r\nb: 2\r\nc:\r\n  - x"},
	{"text beyond ASCII does not shift columns", "é: {ü: 日本, a: x}\n", "é: {ü: 日本, a: z}\n"},
	{"an alias of a changed anchor keeps its value", "a: &t\n  - x\nb: *t\n", "a: &t\n  - x\n  - z\nb:\n  - x\n"},
	{"an alias that changes with its anchor stays", "a: &t\n  - x\nb: *t\n", "a: &t\n  - x\n  - z\nb: *t\n"},
	{"a changed alias leaves its anchor", "a: &t [x]\nb: *t\n", "a: &t [x]\nb:\n  - x\n  - z\n"},
	{"an alias of a deleted anchor is written out", "a: &t x\nb: *t\n", "b: x\n"},
	{"a merged key is overridden", "a: &m {x: 1}\nb:\n  <<: *m\n", "a: &m {x: 1}\nb:\n  <<: *m\n  x: 2\n"},
	{"a merge goes with its key", "a: &m {x: 1, z: 2}\nb:\n  <<: *m\n  w: 1\n", "a: &m {x: 1, z: 2}\nb:\n  w: 1\n  z: 2\n"},
	{"a literal at the end of the file gains no line break", "a: |\n  x", "b: 1\na: |\n  x"},
	{"nor does one in a list", "- |\n  x", "- x\n- 1"},
	{"a placeholder is left bare", "a: # none\n  b: 1\nc: 1\n", "a: # none\nc: 1\n"},
	{"an override goes when it is not needed", "a: &m {x: 1}\nb:\n  <<: *m\n  x: 2\n", "a: &m {x: 1}\nb:\n  <<: *m\n"},
	{"neighbouring documents are untouched", "a: 1\n---\n#  x\nb:   2\n...\n", "a: 1\nc: 1\n---\n#  x\nb:   2\n...\n"},
}

func TestEdit(t *testing.T) {
	for _, c := range editCases {
		t.Run(c.name, func(t *testing.T) {
			file, err := Parse([]byte(c.before))
			if err != nil {
				t.Fatal(err)
			}
			got, err := file.Edit(map[int]any{0: valueOf(t, c.after)})
			if err != nil || string(got) != c.after {
				t.Errorf("got %q, %v\nwant %q", got, err, c.after)
			}
		})
	}
}

func TestEditValuesWithNoDocument(t *testing.T) {
	for before, after := range map[string]string{"": "a: 1\n", "# none": "# none\na: 1", "---\n": "---\na: 1\n", "{}\n": "a: 1\n"} {
		values, err := ParseValues([]byte(before))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := values.Edit(map[string]any{"a": int64(1)}); err != nil || string(got) != after {
			t.Errorf("%q gave %q, %v; want %q", before, got, err, after)
		}
	}
}

func TestEditOneOfSeveralJSONValues(t *testing.T) {
	file, err := Parse([]byte(`{"a":1} {"b":2}` + "\n" + `{"c":3}`))
	if err != nil {
		t.Fatal(err)
	}
	got, err := file.Edit(map[int]any{1: map[string]any{"b": "x"}, 2: map[string]any{"c": true}})
	if want := `{"a":1} {"b":"x"}` + "\n" + `{"c":true}`; err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEditNamesLoneCarriageReturns(t *testing.T) {
	file, err := Parse([]byte("a:\r  b: 1\rc: 1\r"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := file.Edit(map[int]any{0: valueOf(t, "{a: {b: 1, d: 1}, c: 1}")}); err == nil || !strings.Contains(err.Error(), "carriage return") {
		t.Errorf("got %v", err)
	}
}

func TestParseRefuses(t *testing.T) {
	bomb := "a: &a [x, x, x, x, x, x, x, x, x]\n"
	for _, name := range "bcdefghij" {
		bomb += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 9) + "]\n"
	}
	for name, c := range map[string]struct{ text, want string }{
		"a tab":           {"a:\n\tb: 1\n", "line 2: not valid YAML: found character that cannot start any token; indent with spaces"},
		"a false space":   {"a: 1\nb:\u00A01\nc: 1\n", "line 2: there is a no-break space"},
		"a false indent":  {"a:\n\u00A0\u00A0b: 1\n", "line 2: there is a no-break space"},
		"a repeated key":  {"a: 1\nb: 1\na: 2\n", `line 3: the key "a" is given twice`},
		"a starred value": {"a: 1\npassword: *hunter2\n", "line 2: not valid YAML: an alias has no anchor"},
		"a template":      {"a: {{ .Values.x }}\n", "line 1: a key is not plain text"},
		"UTF-16":          {"\xff\xfea\x00", "line 1: the text is not UTF-8"},
		"Latin-1":         {"a: 1\n# caf\xe9\n", "line 2: the text is not UTF-8"},
		"101 levels":      {strings.Repeat("[", 102) + strings.Repeat("]", 102), "nested more than 100 levels"},
		"20,000 levels":   {strings.Repeat("[", 20000), "nested more than 100 levels"},
		"a cycle":         {"a: &a [*a]\n", "nested more than 100 levels"},
		"an alias bomb":   {bomb, "aliases expand to too much data"},
	} {
		if _, err := Parse([]byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
