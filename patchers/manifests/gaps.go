package manifests

// Builds that cannot be made as the cluster makes them.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/schemas"
)

// inDoubt says that the cluster may get the release otherwise than it was built.
func (s state) inDoubt() bool {
	return s.Build != nil && (s.Build.Failed() || slices.ContainsFunc(s.Build.Gaps(), func(gap build.Gap) bool { return !gap.Partial }))
}

// gaps are errors of check. They stop patch only where the build's own patches
// could clash with Farrier's, and there is no way to try them.
func (r *run) gaps(rel *release) (findings []finding.Finding) {
	if rel.Build == nil {
		return nil
	}
	atRisk := rel.Build.Failed() && !r.Remove && rel.Build.Patches(func(text []byte) bool {
		return inputs.Holds(text, helmReleaseKind, "/spec/values", "/spec/postRenderers")
	})
	own, hasOwn := rel.OwnPatch()
	for _, gap := range rel.Build.Gaps() {
		f := unchecked(rel.Build, gap, placeIn(rel.Object, gap.At))
		if hasOwn && rel.Build.Failed() {
			f = f.Do("if Farrier's own patch no longer fits, delete it from %s:%d and run farrier patch -w", own.File.Path, own.Line)
		} else if r.Check == nil && !atRisk {
			f = f.As(schemas.SeverityWarning)
		}
		findings = append(findings, f)
	}
	return findings
}

func unchecked(b *build.Build, gap build.Gap, at finding.Place) finding.Finding {
	return finding.New(schemas.CodeUnchecked, at, "the build %s cannot be made: %s", b.Name(), gap.Cause).Do("%s", gap.Remedy)
}

// unbuilt reports the builds that patch a release of ours, and cannot be made far enough to give it.
func (r *run) unbuilt(releases []*release) (findings []finding.Finding) {
	judged := map[*build.Build]bool{}
	for _, rel := range releases {
		judged[rel.Build] = true
	}
	patchesOurs := func(text []byte) bool {
		return inputs.Holds(text, helmReleaseKind) && inputs.Holds(text, patchers.Charts()...) && !inputs.Holds(text, `"kind":"Kustomization"`)
	}
	for _, b := range r.repo.Builds {
		if judged[b] || !b.Mentions(patchers.Charts()...) || !b.Patches(patchesOurs) {
			continue
		}
		for _, gap := range b.Gaps() {
			f := unchecked(b, gap, finding.Place{File: gap.At.File.Path, Line: gap.At.Line})
			if r.Check == nil {
				f = f.As(schemas.SeverityWarning)
			}
			findings = append(findings, f)
		}
	}
	return findings
}
