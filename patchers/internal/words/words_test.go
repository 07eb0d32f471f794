package words

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestInAgreesWithASearchForEachWord(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := func(n int) string {
		text := make([]byte, n)
		for i := range text {
			text[i] = "abc\xff"[random.IntN(4)]
		}
		return string(text)
	}
	for range 5000 {
		list := make([]string, random.IntN(65))
		for i := range list {
			list[i] = letters(3 + random.IntN(5))
		}
		set, text := Of(list...), letters(random.IntN(12))
		want := slices.ContainsFunc(list, func(word string) bool { return strings.Contains(text, word) })
		if In(text, set) != want || In([]byte(text), set) != want {
			t.Fatalf("%q in %q: want %v", list, text, want)
		}
	}
}
