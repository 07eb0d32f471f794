package manifests

// One written release, and what each build makes of it.

import (
	"reflect"
	"regexp"
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/schemas"
)

// approach is one way to patch a family.
type approach struct {
	// undoesBase plans from the files as they were before any patch. patchesBase writes to the base.
	undoesBase, patchesBase bool
	// inlines leaves shared values as they are, and overrides them in each build's own patch.
	inlines bool
}

// approaches are tried in turn.
var approaches = []approach{
	{undoesBase: true, patchesBase: true},
	{undoesBase: true},
	{patchesBase: true}, // for an overlay that has come to depend on the patch of its base
	{undoesBase: true, inlines: true},
}

// family is the releases that builds make of one base. An edit of the base reaches
// them all, so they are patched together or not at all.
type family struct {
	// base is nil if no file is known to hold it.
	base     *inputs.Object
	releases []*release

	// tried counts the approaches that have failed, and firstFault is why the first did.
	tried      int
	firstFault *fault
	// settled says that nothing is to be tried. It is failed if that is because nothing works.
	settled, failed bool
	// edited says that the run changes files for it.
	edited bool
}

// fault is why an approach fails, as a finding for one of the releases.
type fault struct {
	release *release
	finding finding.Finding
}

// writtenFields are all that a plan changes in a release.
var writtenFields = []schemas.Path{atAnnotations, atValues, atPostRenderers}

// rendererIndex finds a patch or a replacement that counts post-renderers.
var rendererIndex = regexp.MustCompile(`postRenderers[/.]\d`)

func groupBySource(releases []*release) (families []*family) {
	byBase := map[*inputs.Object]*family{}
	for _, rel := range releases {
		f := byBase[rel.Source()]
		if f == nil || rel.Source() == nil {
			f = &family{base: rel.Source()}
			byBase[f.base], families = f, append(families, f)
		}
		rel.family, f.releases = f, append(f.releases, rel)
	}
	usesIndexes := func(rel *release) bool { return rel.Build != nil && rel.Build.Patches(rendererIndex.Match) }
	for _, f := range families {
		// Indexes that were written with Farrier's entry in front must go on counting it.
		keep := f.base == nil || !startsWithOurRenderer(f.base.Manifest)
		keep = keep && slices.ContainsFunc(f.releases, usesIndexes)
		for _, rel := range f.releases {
			rel.input.KeepRendererIndexes = keep
		}
	}
	return families
}

func startsWithOurRenderer(base inputs.Manifest) bool {
	return len(base.List(atPostRenderers...)) > 1 && isOurRenderer(base.List(atPostRenderers...)[0])
}

// withOurs drops the releases that turned out to be another chart's.
func withOurs(families []*family) []*family {
	return slices.DeleteFunc(families, func(f *family) bool {
		f.releases = slices.DeleteFunc(f.releases, func(rel *release) bool { return !rel.plan.Ours })
		return len(f.releases) == 0
	})
}

func (f *family) approach() approach {
	return approaches[f.tried]
}

// isLoose says that the release is its file, so that its plan needs no proof.
func (f *family) isLoose() bool {
	return f.releases[0].Build == nil
}

// model is the release whose build the base is patched for: one that leaves the chart as the base has it.
func (f *family) model() *release {
	for _, rel := range f.releases {
		if rel.plan.Report.Chart != "" && reflect.DeepEqual(rel.Map("spec", "chart"), f.base.Map("spec", "chart")) {
			return rel
		}
	}
	return f.releases[0]
}

// isPlaceholder says that the builds give the base its chart, so a patch has no place there.
func (f *family) isPlaceholder() bool {
	if f.base == nil || !namesChart(f.base.Manifest) {
		return true
	}
	return f.base.Text(atChartName...) != f.model().Text(atChartName...)
}

// asBase is a state's input, with the fields that a plan changes as the base has them.
func asBase(s state, base inputs.Manifest) patchers.Input {
	in := s.input
	in.Check = nil
	for _, at := range writtenFields {
		if value, exists := at.In(base.Value); exists {
			in.Release = at.With(in.Release, value)
		} else {
			in.Release = at.Without(in.Release)
		}
	}
	return in
}

// write gives the base the fields of a planned release.
func (f *family) write(edits *inputs.Edits, planned patchers.Object) {
	for _, at := range writtenFields {
		if value, exists := at.In(planned); exists {
			edits.Set(f.base, at, value)
		} else {
			edits.Delete(f.base, at)
		}
	}
}

// fail gives up the present approach.
func (f *family) fail(why *fault, last bool) {
	if f.firstFault == nil {
		f.firstFault = why
	}
	f.tried++
	if last || f.tried == len(approaches) {
		f.settled, f.failed = true, true
		f.firstFault.release.findings = append(f.firstFault.release.findings, f.firstFault.finding)
	}
}

// failOverSharedValues goes straight to the last approach, which only a build has.
func (f *family) failOverSharedValues(why *fault) {
	f.firstFault = why
	if f.approach().inlines || !f.releases[0].provable() {
		f.fail(why, true)
		return
	}
	f.tried = len(approaches) - 1
}

// leave settles a family over the errors of one of its releases, and tells the others why.
func (f *family) leave(refused *release) {
	f.settled = true
	for _, rel := range f.releases {
		if rel != refused && rel.plan.Report.Changed && rel.input.Check == nil {
			rel.findings = append(rel.findings, finding.New(schemas.CodeOverlayOverrides, rel.input.Locate(nil),
				"left as it is, since the build %s has errors for the same release", refused.BuildName()).
				Do("correct those").As(schemas.SeverityWarning))
		}
	}
}

func unprovable(rel *release, b *build.Build, cause, remedy string) *fault {
	at := placeIn(rel.Object, b.Start())
	f := finding.New(schemas.CodeOverlayOverrides, at, "left as it is: in the build %s, %s", b.Name(), cause)
	return &fault{rel, f.Do("%s", remedy)}
}
