package manifests

// Making each build again, to see that it gives what was planned and that nothing else has changed.

import (
	"reflect"
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/parallel"
	neutral "github.com/farrier-io/farrier/patchers/internal/release"
)

const overlayRemedy = "move that change to the base, or use cluster mode"

// rebuilt is the release with the edits so far, and whether it meets its goal.
func (t *trial) rebuilt(rel *release) (s state, met bool, why *fault) {
	s, exists := rel.again(t.repo)
	if !exists {
		return s, false, unprovable(rel, rel.Build, "the patch would break it: "+t.failureOf(rel.Build), overlayRemedy)
	}
	return s, rel.goal.isMetBy(s, func() bool {
		plan := patchers.Decide(s.input)
		return !plan.Report.Changed && !plan.Refused
	}), nil
}

func (t *trial) prove() {
	t.each(func(rel *release) *fault {
		if !rel.provable() {
			return nil
		}
		_, met, why := t.rebuilt(rel)
		if why == nil && !met {
			const cause = "a replacement, a transformer or an annotation that it sets overrides Farrier's patch"
			why = unprovable(rel, rel.Build, cause, overlayRemedy)
		}
		return why
	})
	if !t.spoilt {
		t.proveOthersUnchanged()
	}
}

// proveOthersUnchanged looks at what else is built from each base: another chart's release, say.
func (t *trial) proveOthersUnchanged() {
	planned := map[*build.Object]bool{}
	var builds []*build.Build
	var owners []*release
	for _, f := range t.families {
		for _, rel := range f.releases {
			planned[rel.Object] = true
		}
		if f.base != nil {
			for _, b := range t.run.repo.Holders(f.base.File) {
				builds, owners = append(builds, b), append(owners, f.releases[0])
			}
		}
	}
	faults := make([]*fault, len(builds))
	parallel.Each(len(builds), func(i int) {
		if b := builds[i]; !b.Failed() {
			faults[i] = t.changeToOthers(owners[i], b, planned)
		}
	})
	if i := slices.IndexFunc(faults, func(why *fault) bool { return why != nil }); i >= 0 {
		t.fail(faults[i])
	}
}

func (t *trial) changeToOthers(rel *release, b *build.Build, planned map[*build.Object]bool) *fault {
	if again := t.repo.Build(b.Name()); again == nil || again.Failed() {
		return unprovable(rel, b, "the patch would break it: "+t.failureOf(b), overlayRemedy)
	}
	for _, o := range b.Objects(helmReleaseKind) {
		if again := t.repo.Again(o); !planned[o] && (again == nil || !sameIn(goalFields, o.Value, again.Value)) {
			cause := "the patch would also change the release " + o.Name()
			return unprovable(rel, b, cause, "give each release a file of its own")
		}
	}
	return nil
}

func (t *trial) proveRemoval() {
	t.each(func(rel *release) *fault {
		rel.goal = newGoal(rel.state, rel.plan)
		rel.goal.differs = rel.plan.Report.Changed || rel.hasOwnPatch()
		if !rel.provable() {
			return nil
		}
		_, why := t.undone(rel)
		return why
	})
	// Patches for releases that are gone, or whose builds fail, go too once no release is held back.
	if !slices.ContainsFunc(t.all, (*family).isHeldBack) {
		t.edits.Undo(t.run.repo.RemoveOwnPatches)
	}
}

func (f *family) isHeldBack() bool {
	return f.failed || slices.ContainsFunc(f.releases, func(rel *release) bool { return rel.plan.Refused })
}

// sameRenderers compares the user's post-renderers.
func sameRenderers(a, b inputs.Manifest) bool {
	users := func(m inputs.Manifest) []any {
		return slices.DeleteFunc(slices.Clone(m.List(atPostRenderers...)), isOurRenderer)
	}
	same := slices.EqualFunc(users(a), users(b), reflect.DeepEqual)
	return same || slices.ContainsFunc(a.List(atPostRenderers...), isMixedRenderer)
}

func isOurRenderer(entry any) bool {
	return neutral.OurPatch(inputs.Text(entry, "kustomize", "patches", "0", "patch"))
}

// isMixedRenderer finds Farrier's entry with something of the user's in it, which stays behind.
func isMixedRenderer(entry any) bool {
	fields, _ := entry.(map[string]any)
	kustomize := inputs.Manifest{Value: fields}.Map("kustomize")
	patches, _ := kustomize["patches"].([]any)
	ours := 0
	for _, patch := range patches {
		if neutral.OurPatch(inputs.Text(patch, "patch")) {
			ours++
		}
	}
	return ours > 0 && (ours < len(patches) || len(kustomize) > 1)
}
