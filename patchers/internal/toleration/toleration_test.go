package toleration_test

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/patchers/internal/toleration"
	"github.com/farrier-io/farrier/patchers/internal/variables"
)

func TestIdentity(t *testing.T) {
	for list, distinct := range map[string]int{
		"[{key: a}, {key: a, operator: Equal}]":      1,
		"[{key: a}, {key: a, operator: Exists}]":     2,
		"[{key: a}, {key: a, value: b}]":             2,
		"[{key: a}, {key: a, effect: NoExecute}]":    2,
		"[{key: a}, {key: a, tolerationSeconds: 0}]": 2,
		`["${A}", "${B}", "${A}", {}]`:               3,
	} {
		if got := (toleration.List{}).Union(toleration.ReadList(fixture.Parse(t, list))); len(got) != distinct {
			t.Errorf("%s has %d", list, len(got))
		}
	}
}

func TestOnlyKnownTolerationsCount(t *testing.T) {
	typed := fixture.Parse(t, `[{key: "${K}", operator: Exists}, text, {key: a, tolerationSeconds: 5}]`)
	got := toleration.ReadList(variables.Set{}.Fill(typed)).Core()
	if len(got) != 1 || got[0].Key != "a" || *got[0].TolerationSeconds != 5 {
		t.Errorf("got %v", got)
	}
}
