package reversible

import (
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) *yamldoc.File {
	return must(yamldoc.Parse([]byte(text)))
}

// documents takes indexes and texts in turn.
func documents(pairs ...any) map[int]any {
	all := map[int]any{}
	for i := 0; i < len(pairs); i += 2 {
		all[pairs[i].(int)] = parse(pairs[i+1].(string)).Documents[0].Value
	}
	return all
}

func TestEachDocumentKeepsItsOwnNote(t *testing.T) {
	const original = "\uFEFF# head\r\na: ~\r\n---\r\nb: &b [x]\r\nc: *b\r\n"
	patched := string(must(Edit(parse(original), documents(0, "a: x", 1, "{b: [x], c: [x, z]}"))))
	// Later releases must read this.
	const stored = "\uFEFF# head\r\n" + `# farrier.io/spelling: [{"path":["a"],"text":" ~"}]` + "\r\na: x\r\n---\r\n" +
		`# farrier.io/spelling: [{"path":["c"],"text":" *b"}]` + "\r\nb: &b [x]\r\nc:\r\n  - x\r\n  - z\r\n"
	if patched != stored {
		t.Errorf("got %q", patched)
	}
	half := string(must(Undo(parse(stored), documents(1, "{b: [x], c: [x]}"))))
	if strings.Count(half, notePrefix) != 1 {
		t.Errorf("got %q", half)
	}
	if back := string(must(Undo(parse(half), documents(0, "a:")))); back != original {
		t.Errorf("got %q", back)
	}
}

func TestWhatGetsNoNote(t *testing.T) {
	for original, want := range map[string]string{
		"a: x\n":                    "a: 'x,z'",
		`{"a": { }}`:                "a: {b: 1}",
		"a: 'password: x'\n":        `a: "password: x\nb: 1"`,
		"a: 'b: http://c:d@host'\n": `a: "b: http://c:d@host\nc: 1"`,
	} {
		if patched := must(Edit(parse(original), documents(0, want))); hasNotes(patched) {
			t.Errorf("got %q", patched)
		}
	}
}

func TestRedoForgetsTheEarlierPatch(t *testing.T) {
	const original = "a: ~\ntext: |\n  b: 1\n"
	first := must(Edit(parse(original), documents(0, `{a: x, z: 1, text: "b: 1\nz: 1\n"}`)))
	alone := must(Edit(parse(original), documents(0, `{a: null, c: 1, z: 1, text: "b: 1\nc: 1\nz: 1\n"}`)))
	second := documents(0, `{a: null, c: 1, z: 1, text: "b: 1\nz: 1\nc: 1\n"}`)
	if got := must(Redo(parse(string(first)), documents(0, original), second)); string(got) != string(alone) {
		t.Errorf("got %q, want %q", got, alone)
	}
}

func TestValuesComeBack(t *testing.T) {
	read := func(text []byte) *yamldoc.Values { return must(yamldoc.ParseValues(text)) }
	for _, original := range []string{"", "# none\n", "a: ~\n", "a: b,\n  c\nd: yes"} {
		file := read([]byte(original))
		patched := must(EditValues(file, must(values.Set(file.Tree, values.Key("a"), "x"))))
		if back := must(UndoValues(read(patched), file.Tree)); string(back) != original {
			t.Errorf("%q became %q, and then %q", original, patched, back)
		}
	}
}

func TestABlockThatEndsTheFileComesBack(t *testing.T) {
	for _, original := range []string{"a: >\r\n  b: 2", "a: |\n  b: 2", "a: |\n  b: 2\n  c: 3"} {
		for _, value := range []any{parse(original).Documents[0].Value.(values.Tree)["a"], "b: 2\nd: 4"} {
			patched := must(Edit(parse(original), map[int]any{0: values.Tree{"a": value, "z": int64(1)}}))
			if back := must(Undo(parse(string(patched)), documents(0, original))); string(back) != original {
				t.Errorf("%q became %q, and then %q", original, patched, back)
			}
		}
	}
}
