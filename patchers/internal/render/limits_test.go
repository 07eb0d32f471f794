package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/kustomize"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/schemas"
)

func TestLargePatchesAreRefused(t *testing.T) {
	const operation = "- {op: add, path: /a, value: b}\n"
	bomb := "a0: &a0 x\n"
	for i := range 10 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 10))
	}
	for name, c := range map[string]struct {
		patch   string
		times   int
		refused bool
	}{
		"at the limit":            {operation, maxChanges, false},
		"one patch more":          {operation, maxChanges + 1, true},
		"in one patch":            {strings.Repeat(operation, maxChanges+1), 1, true},
		"copies":                  {"[{op: copy, from: /a, path: /a/b}]", 20, true},
		"aliases":                 {bomb, 1, true},
		"aliases under our mark":  {release.PatchMark + bomb, 1, true},
		"our own, however large":  {release.PatchMark + "- op: add\n  value: [" + strings.Repeat("a,", maxPatchNodes) + "]", 1, false},
		"large only all together": {"a: [" + strings.Repeat("a,", maxPatchNodes/2) + "]", 2, true},
	} {
		patches := slices.Repeat([]release.Patch{{Patch: schemas.Patch{Patch: c.patch}}}, c.times)
		if refused := RefuseLargePatches(patches) != nil; refused != c.refused {
			t.Errorf("%s: refused is %v", name, refused)
		}
	}
}

func TestCopiesCannotDoubleAnObjectWithoutEnd(t *testing.T) {
	patch := schemas.Patch{Target: &schemas.Target{Kind: "Pod"}}
	for i := range 17 {
		patch.Patch += fmt.Sprintf("- {op: copy, from: /spec, path: /spec/copy%d}\n", i)
	}
	pod := Object{"apiVersion": "v1", "kind": "Pod", "metadata": Object{"name": "a"}, "spec": Object{}}
	if _, err := kustomize.ApplyPatch([]Object{pod}, patch); err == nil || !strings.Contains(err.Error(), "exceeding the limit") {
		t.Errorf("got %v", err)
	}
}
