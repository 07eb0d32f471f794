package cluster

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSpansGiveTheOriginalBack(t *testing.T) {
	texts := rapid.StringOfN(rapid.SampledFrom([]rune("ab é:\n,")), 1, 40, -1)
	lists := rapid.SliceOfN(rapid.SampledFrom([]any{"a", "1", int64(1), nil, map[string]any{"b": "c"}}), 1, 12)
	rapid.Check(t, func(t *rapid.T) {
		for _, values := range []*rapid.Generator[any]{texts.AsAny(), lists.AsAny()} {
			was, now := values.Draw(t, "was"), values.Draw(t, "now")
			if got, fits := rebuild(spansOf(was, now), now); !fits || !reflect.DeepEqual(got, was) {
				t.Fatalf("got %q, %v", got, fits)
			}
		}
	})
}

func TestForgedSpansAreRefused(t *testing.T) {
	whole := span{Kept: [2]int{0, 1}}
	for name, spans := range map[string][]span{
		"before the start": {{Kept: [2]int{-1, 1}}},
		"past the end":     {{Kept: [2]int{0, 2}}},
		"backwards":        {{Kept: [2]int{1, 0}}},
		"multiplying":      {whole, whole, whole, whole},
	} {
		if _, fits := rebuild(spans, []any{strings.Repeat("x", maxRecord)}); fits {
			t.Errorf("%s: they fit", name)
		}
	}
}
