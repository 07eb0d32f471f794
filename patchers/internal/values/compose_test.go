package values

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/chartutil"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "3000")
	os.Exit(m.Run())
}

// configMaps is as much of a client as Flux's function uses.
type configMaps struct {
	client.Client
	data map[string]string
}

func (c configMaps) Get(_ context.Context, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	*object.(*corev1.ConfigMap) = corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: key.Name}, Data: map[string]string{"values.yaml": c.data[key.Name]}}
	return nil
}

func trees(depth int) *rapid.Generator[Tree] {
	choices := []*rapid.Generator[any]{rapid.SampledFrom([]any{"x", "", int64(1), true, nil})}
	if depth > 0 {
		inner := trees(depth - 1).AsAny()
		choices = append(choices, inner, inner, rapid.SliceOfN(inner, 0, 2).AsAny())
	}
	return rapid.MapOfN(rapid.SampledFrom([]string{"a", "b", "c"}), rapid.OneOf(choices...), 0, 3)
}

func asJSON(tree map[string]any) string {
	text, _ := json.Marshal(tree)
	return string(text)
}

// drawLayers gives the same random references to Farrier and to Flux.
func drawLayers(t *rapid.T) (stack Stack, references []meta.ValuesReference, data map[string]string, err error) {
	data = map[string]string{}
	for i := range rapid.IntRange(0, 4).Draw(t, "references") {
		entry := schemas.ValuesReference{Kind: "ConfigMap", Name: fmt.Sprint("c", i)}
		layer := Layer{Reference: entry}
		if rapid.Bool().Draw(t, "targeted") {
			entry.TargetPath = rapid.SampledFrom([]string{"a", "a.b", "a.b.c", "b[0]", "b[0].a", "b[2].c", `c\.d`}).Draw(t, "path")
			entry.Literal = rapid.Bool().Draw(t, "literal")
			data[entry.Name] = rapid.SampledFrom([]string{"v", "7", "true", "null", `"7"`, "'", "v\n", "p=1,q=2", "{p,q}", `a\,b`, "", "p,q"}).Draw(t, "text")
			var failure error
			if layer, failure = Targeted(entry, data[entry.Name]); failure != nil {
				err = failure
			}
		} else {
			data[entry.Name] = asJSON(trees(2).Draw(t, "tree"))
			if rapid.IntRange(0, 5).Draw(t, "spelling") == 0 {
				data[entry.Name] = "a: yes\nb: {c: off, a: '1'}\nc: 2001-01-01\n"
			}
			parsed, failure := yamldoc.ParseValues([]byte(data[entry.Name]))
			if failure != nil {
				t.Fatal(failure)
			}
			layer.Tree = parsed.Tree
		}
		stack = append(stack, layer)
		references = append(references, meta.ValuesReference{Kind: entry.Kind, Name: entry.Name, TargetPath: entry.TargetPath, Literal: entry.Literal})
	}
	return append(stack, Layer{Tree: trees(2).Draw(t, "inline")}), references, data, err
}

func TestComposeAgreesWithFlux(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		stack, references, data, err := drawLayers(t)
		inline := stack[stack.Inline()].Tree
		before := asJSON(inline)
		var got Tree
		if err == nil {
			got, err = stack.Compose()
		}
		if asJSON(inline) != before {
			t.Fatalf("Compose changed its input")
		}
		want, fluxErr := chartutil.ChartValuesFromReferences(ctx, logr.Discard(), configMaps{data: data}, "ns", Clone(inline), references...)
		if (err != nil) != (fluxErr != nil) || err == nil && asJSON(got) != asJSON(want) {
			t.Fatalf("Farrier: %s, %v\nFlux:    %s, %v", asJSON(got), err, asJSON(want), fluxErr)
		}
	})
}

func TestWritingToTheOwnerTakesEffectAndMasksNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var stack Stack
		for _, tree := range rapid.SliceOfN(trees(2), 1, 4).Draw(t, "layers") {
			stack = append(stack, Layer{Tree: tree})
		}
		key := Key(rapid.SampledFrom([]string{"a", "a.b"}).Draw(t, "key"))
		before, _ := stack.Compose()
		owner := stack.Owner(before, key)
		if _, set := key.In(before); owner == Nobody && set {
			t.Fatalf("nobody owns %s, which is set in %v", key, before)
		} else if owner == Nobody {
			owner = stack.Inline()
		}
		tree, err := Set(stack[owner].Tree, key, []any{"new"})
		if err != nil { // a string that is not YAML
			return
		}
		stack[owner].Tree = tree
		after, _ := stack.Compose()
		if got, _ := Get(after, key); fmt.Sprint(got) != "[new]" {
			t.Fatalf("%s is %v after writing to layer %d", key, got, owner)
		}
	})
}

func TestCouldSet(t *testing.T) {
	for _, c := range []struct {
		target, key    string
		setAbove, want bool
	}{
		{"", "features", false, true},
		{"", "features", true, false},
		{"bootstrapPassword", "features", false, false},
		{"features", "features", true, false},
		{"fleet", "fleet.tolerations", false, true},
		{"fleet.debug", "fleet.tolerations", false, false},
		{"extraEnv[0].value", "extraEnv", true, true},
	} {
		if got := CouldSet(schemas.ValuesReference{TargetPath: c.target}, Key(c.key), c.setAbove); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
