package dump

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"
)

// pods makes enough to be read in several pieces, each with text that looks
// like the places where the reader cuts.
func pods(n int) []any {
	var items []any
	for i := range n {
		items = append(items, map[string]any{"apiVersion": "v1", "kind": "Pod", "metadata": map[string]any{
			"name":        fmt.Sprint("p", i),
			"annotations": map[string]any{"note": "---\napiVersion: v1\nitems:\n- é\nkind: List\n" + `"items": [{\"}], ` + strings.Repeat("x", 2000)},
		}})
	}
	return items
}

func asYAML(value any) string {
	text, _ := yaml.Marshal(value)
	return string(text)
}

func asJSON(value any) string {
	text, _ := json.MarshalIndent(value, "", "    ")
	return string(text) + "\n"
}

func list(items []any) map[string]any {
	return map[string]any{"apiVersion": "v1", "kind": "List", "items": items, "metadata": map[string]any{"resourceVersion": ""}}
}

func TestEveryWayOfSavingGivesTheSameObjects(t *testing.T) {
	items := pods(300)
	plain := asYAML(list(items))
	var documents, indented strings.Builder
	for _, item := range items {
		documents.WriteString("--- # next\n" + asYAML(item))
	}
	for line := range strings.Lines(asYAML(items)) {
		indented.WriteString("  " + line)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	oneLine, _ := json.Marshal(list(items))
	flow := strings.NewReplacer(`"items":`, "items: ", `"kind":`, "# it's a } [\n kind: ", `"v1"`, "v1", `"Pod"`, "'Pod'")
	for name, text := range map[string]string{
		"a List":               plain,
		"CRLF and a mark":      "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"PowerShell":           utf16,
		"no last newline":      strings.TrimSpace(plain),
		"documents":            "# saved on Monday\n" + documents.String() + "---\n",
		"through yq":           "kind: List\napiVersion: v1\nitems:\n# pods\n" + indented.String(),
		"appended":             asYAML(list(items[:200])) + asYAML(list([]any{})) + asYAML(items[200]) + asYAML(list(items[201:])),
		"JSON":                 "\uFEFF\r\n" + asJSON(list(items)),
		"JSON on one line":     string(oneLine),
		"appended JSON":        asJSON(list(items[:200])) + asJSON(items[200]) + asJSON(list(items[201:])),
		"JSON documents":       "---\n" + asJSON(list(items[:200])) + "---\n" + asJSON(list(items[200:])),
		"JSON after YAML":      asYAML(list(items[:200])) + asJSON(list(items[200:])),
		"flow style":           flow.Replace(string(oneLine)),
		"flow documents":       flow.Replace(asJSON(items[0])) + "---\n" + asYAML(list(items[1:])),
		"the API server's own": `{"kind":"PodList","apiVersion":"v1","items":` + strings.ReplaceAll(asJSON(items), `"kind": "Pod",`, "") + "}",
	} {
		var got []any
		err := Read(strings.NewReader(text), func(object map[string]any) error { got = append(got, object); return nil })
		if err != nil || asJSON(got) != asJSON(items) {
			t.Errorf("%s: read %d objects, with error %v", name, len(got), err)
		}
	}
}

func TestAwkwardFlowText(t *testing.T) {
	for text, want := range map[string]string{
		`{kind: Pod, note: 'it''s }'}`:                         "it's }",
		`{kind: Pod, note: it's "a#b"}`:                        `it's "a#b"`,
		`  {kind: Pod, note: "\\"} # {`:                        `\`,
		`{"kind":"Pod","note":"\"}'"}`:                         `"}'`,
		`{"kind":"Pod","note":"\/\ud83d\ude00` + "\x7f" + `"}`: "/😀\x7f",
		"kind: Pod\nnote:\n  {a: b}\n#":                        "",
	} {
		var got string
		err := Read(strings.NewReader(text), func(object map[string]any) error { got, _ = object["note"].(string); return nil })
		if err != nil || got != want {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

func TestErrorsNameTheLineAndCause(t *testing.T) {
	plain, inJSON := asYAML(list(pods(300))), asJSON(list(pods(300)))
	head, _, _ := strings.Cut(plain, "name: p290")
	headInJSON, _, _ := strings.Cut(inJSON, `"p290"`)
	late, lateInJSON := 1+strings.Count(head, "\n"), 1+strings.Count(headInJSON, "\n")
	for name, test := range map[string]struct {
		text string
		line int
		want string
	}{
		"a tab":           {strings.Replace(plain, "name: p290", "name: [\n\t@", 1), late + 1, "not valid YAML"},
		"refused":         {strings.Replace(plain, "name: p290", "name: refuse", 1), late - 11, "refused"},
		"cut short":       {head + "name: p2", late, "cut short"},
		"a table":         {"NAME STATUS\nn1 Ready\n", 1, "-o yaml"},
		"no kind":         {"a: b\n", 1, "no kind"},
		"bad JSON":        {strings.Replace(inJSON, `"p290"`, "@", 1), lateInJSON, "not valid YAML"},
		"JSON cut short":  {headInJSON, lateInJSON, "cut short"},
		"text after JSON": {`{"items": []}` + "\nWarning: deprecated\n", 2, "no kind"},
	} {
		err := Read(strings.NewReader(test.text), func(object map[string]any) error {
			if object["metadata"].(map[string]any)["name"] == "refuse" {
				return errors.New("refused")
			}
			return nil
		})
		if err == nil || !strings.HasPrefix(err.Error(), fmt.Sprintf("line %d: ", test.line)) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q at line %d", name, err, test.want, test.line)
		}
	}
}

// endless repeats its text for ever.
type endless string

func (e endless) Read(buffer []byte) (int, error) {
	return copy(buffer, slices.Repeat([]byte(e), max(1, len(buffer)/len(e)))), nil
}

func TestAnEndlessObjectIsRefused(t *testing.T) {
	for start, filling := range map[string]endless{`{"items": [{"a": "`: "x", "a: ": "x", "a:\n": endless(" - " + strings.Repeat("b", 200) + "\n")} {
		err := Read(io.MultiReader(strings.NewReader(start), filling), func(map[string]any) error { return nil })
		if err == nil || !strings.Contains(err.Error(), "over 32 MiB") {
			t.Errorf("%q: got %v", start, err)
		}
	}
}
