package yamldoc

import (
	"encoding/json"
	"testing"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/farrier-io/farrier/schemas"
)

func TestValuesTakeTheLastOfARepeatedKey(t *testing.T) {
	const text = "a: {b: 1}\nc: x\na: {d: 2}\n"
	values, err := ParseValues([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	helm, _ := chartutil.ReadValues([]byte(text))
	got, _ := json.Marshal(values.Tree)
	want, _ := json.Marshal(helm)
	if line := values.Line(schemas.Path{"a"}); string(got) != string(want) || line != 3 {
		t.Errorf("got %s with a on line %d; Helm reads %s", got, line, want)
	}
	for wanted, want := range map[string]string{
		"{a: {d: 3}, c: x}": "a: {b: 1}\nc: x\na: {d: 3}\n",
		"{c: x}":            "c: x\n",
	} {
		if got, err := values.Edit(valueOf(t, wanted).(map[string]any)); err != nil || string(got) != want {
			t.Errorf("for %s got %q, %v", wanted, got, err)
		}
	}
}
