package page

import (
	"slices"
	"testing"

	"github.com/farrier-io/farrier/patchers/manifests"
)

func TestALineOfThePatchedTextLeadsToThePostedOne(t *testing.T) {
	got := newLineMap(&manifests.Change{Before: []byte("a\nb\nc\nd\ne"), After: []byte("a\nnew\nb\nC\nC2\nd\ne")})
	if want := (lineMap{1, 1, 2, 3, 3, 4, 5}); !slices.Equal(got, want) || got.before(0)+got.before(8) != 0 {
		t.Errorf("got %v, want %v", got, want)
	}
}
