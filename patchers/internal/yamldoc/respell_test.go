package yamldoc

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Ways in which people write the value of a key. The first kind can stand in braces too.
var (
	scalarsAndFlows = []string{
		`""`, "''", "~", "null", "{}", "[]", "{ }", "[ ]", "a=b", "'a=b'", `"a=b"`, `"a\u003db"`, `"a=b, c=d"`, "a b",
		"[x]", "[ x, z ]", "[x,]", "{a: 1}", "{ a: {b: x} }", "{a: x, b: [], c: {}}", "*list", "*map", "*text", "{<<: *map}", "!!str 1",
	}
	blocks = []string{
		"", " # none", "   {}", " {} # none", " a=b # why", " a=b, c=d", " a=b,\n  c=d", " \"a=b,\n  c=d\"", "\n  a=b", "\n  # none",
		" >-\n  a=b,\n  c=d", " >\n  a=b", " |\n  a=b", " |- # why\n  a=b", " |+\n  a=b\n",
		"\n  - x", "\n- x\n- z", "\n  # first\n  - a: 1 # why\n    b: x\n\n  # last", "\n  a: x\n\n  # b: 1", "\n    a:\n        b: x",
		"\n  <<: *map", "\n  <<: [*map]\n  z: x", " [\n  x,\n  z,\n ]", " {\n  a: x, # why\n  b: x\n }", " *map # why",
	}
)

func pick[T any](random *rand.Rand, all []T) T {
	return all[random.IntN(len(all))]
}

func drawText(random *rand.Rand) string {
	text := pick(random, []string{"", "", "---\n", "# head\n\n"}) + "list: &list [x]\nmap: &map\n  a: [x]\ntext: &text x\n"
	var lines, inFlow []string
	for i := range 1 + random.IntN(3) {
		inFlow = append(inFlow, fmt.Sprintf("k%d: %s", i, pick(random, scalarsAndFlows)))
		lines = append(lines, pick(random, []string{inFlow[i], fmt.Sprintf("k%d:%s", i, pick(random, blocks))}))
	}
	if random.IntN(4) == 0 {
		text += "values: {" + strings.Join(inFlow, ", ") + "}"
	} else {
		text += "values:" + strings.ReplaceAll("\n"+strings.Join(lines, "\n"), "\n", "\n  ")
	}
	text += pick(random, []string{"", "\n", "\n", "\n\n# end\n", "\nlast: 1\n", "\n---\nother: 1\n"})
	if random.IntN(4) == 0 {
		text = "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// patched makes a change of the kinds that plans make: it adds, fills a placeholder, or changes a string.
func patched(random *rand.Rand, value any) any {
	fresh := []any{"e=f,g=h", []any{map[string]any{"key": "k"}}, map[string]any{"tolerations": []any{"t"}}}
	switch v := value.(type) {
	case map[string]any:
		v = maps.Clone(v)
		key := pick(random, append(slices.Sorted(maps.Keys(v)), "added"))
		v[key] = patched(random, v[key])
		return v
	case []any:
		return slices.Insert(slices.Clone(v), pick(random, []int{0, len(v)}), pick(random, fresh))
	case string:
		if v != "" {
			return strings.Replace(v+"$", "$", ",e=f", 1)
		}
	}
	return pick(random, fresh)
}

// thereAndBack edits a text and edits it back, with the spellings stored in between.
func thereAndBack(t *testing.T, text string, want any) (back string, spellings map[int][]Spelling) {
	t.Helper()
	file, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	stored, _ := json.Marshal(file.Spellings(map[int]any{0: want}))
	_ = json.Unmarshal(stored, &spellings)
	for _, value := range []any{want, file.Documents[0].Value} {
		edited, err := file.Edit(map[int]any{0: value})
		if err != nil {
			t.Fatalf("%v in:\n%s", err, file.Bytes())
		}
		file = file.reread(edited)
	}
	return string(file.Respell(spellings).Bytes()), spellings
}

func TestAnEditIsUndoneByteForByte(t *testing.T) {
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 1))
		text := drawText(random)
		want := maps.Clone(valueOf(t, text).(map[string]any))
		for range 1 + random.IntN(3) {
			key := pick(random, []string{"values", "values", "values", "values", "list", "map", "text", "added"})
			want[key] = patched(random, want[key])
		}
		if back, spellings := thereAndBack(t, text, want); back != text {
			t.Fatalf("seed %d: for %v, with %v\nwant %q\n got %q", seed, want, spellings, text, back)
		}
	}
}

func TestUsualEditsNeedNoSpelling(t *testing.T) {
	for text, after := range map[string]string{
		"a: x # why\n":                 "{a: 'x,z', b: [1]}",
		"a: 'x'\nb: \"x\"\n":           "{a: 'x,z', b: 'x,z'}",
		"a:\nb: {}\nc: []\nd: \"\"\n":  "{a: [1], b: {e: 1}, c: [1], d: {e: 1}}",
		"a: &m {x: 1}\nb:\n  <<: *m\n": "{a: {x: 1}, b: {x: 2}}",
		"a: |\n  b: x\n":               `{a: "b: z\nc: 1\n"}`,
		`{"a": "x", "b": {}}`:          "{a: 'x,z', b: {c: 1}}",
	} {
		if back, spellings := thereAndBack(t, text, valueOf(t, after)); back != text || len(spellings) > 0 {
			t.Errorf("%q came back as %q, with %v", text, back, spellings)
		}
	}
}

func TestADeletedEntryReturnsToItsPlace(t *testing.T) {
	for _, text := range []string{
		"gone: x\na: 1\nb: 1\n",
		"# head\ngone: 'x'   # why\n\na: 1\n",
		"a: 1\r\n# above\r\ngone: >-\r\n  x\r\nb: 1",
		"a: 1\nb: 1\n\ngone: x # why\n",
		"a: 1\ngone:  x",
		"{gone: x, a: 1}\n",
		"{a: 1,  gone: x,  b: 1}\n",
		"{a: 1,gone: x}\n",
	} {
		want := maps.Clone(valueOf(t, text).(map[string]any))
		delete(want, "gone")
		if back, spellings := thereAndBack(t, text, want); back != text || strings.Contains(fmt.Sprint(spellings), "why") {
			t.Errorf("%q came back as %q, with %v", text, back, spellings)
		}
	}
}

func TestRespellLeavesWhatTheUserHasChanged(t *testing.T) {
	far := 1 << 20
	file, _ := Parse([]byte("a: mine\nb:\nc:\n  # mine\n  - x\nd: |\n  e:\nf: &f [x]\ng:\n  # mine\n  - x\n"))
	got := file.Respell(map[int][]Spelling{0: {
		{Path: []string{"a"}, Text: " 'theirs'"},
		{Path: []string{"b"}, Text: " ~"},
		{Path: []string{"d", "e"}, Text: " ~"},
		{Path: []string{"g"}, Text: " *f"},
		{Path: []string{"absent", "0"}, Text: " x"},
		{Path: []string{"c"}, Text: "c: [x]\n", Offset: &far},
	}})
	if want := "a: mine\nb: ~\nc:\n  # mine\n  - x\nd: |\n  e: ~\nf: &f [x]\ng:\n  # mine\n  - x\n"; string(got.Bytes()) != want {
		t.Errorf("got %q", got.Bytes())
	}
}

func TestEmptyValuesComeBack(t *testing.T) {
	for _, text := range []string{"", "\n", "# none\n", "# none", "---\n", "{}\n", "{}", "null\n", "# none\n{ }\n"} {
		tree := map[string]any{"a": "x"}
		values, _ := ParseValues([]byte(text))
		spellings := values.Spellings(tree)
		for _, want := range []map[string]any{tree, {}} {
			edited, err := values.Edit(want)
			if err != nil {
				t.Fatal(err)
			}
			values, _ = ParseValues(edited)
		}
		if back := string(values.Respell(spellings)); back != text {
			t.Errorf("%q came back as %q", text, back)
		}
	}
}
