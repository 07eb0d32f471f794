package manifests

// Builds that cannot be made as the cluster makes them.

import (
	"path"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/schemas"
)

// inDoubt says that the cluster may get the release otherwise than it was built.
func (s state) inDoubt() bool {
	isTotal := func(gap build.Gap) bool { return !gap.Partial }
	return s.Build != nil && (s.Build.Failed() || slices.ContainsFunc(s.Build.Gaps(), isTotal))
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
			const remedy = "if Farrier's own patch no longer fits, delete it from %s:%d and run farrier patch -w"
			f = f.Do(remedy, own.File.Path, own.Line)
		} else if r.Check == nil && !atRisk {
			f = f.As(schemas.SeverityWarning)
		}
		findings = append(findings, f)
	}
	return findings
}

func unchecked(b *build.Build, gap build.Gap, at finding.Place) finding.Finding {
	f := finding.New(schemas.CodeUnchecked, at, "the build %s cannot be made: %s", b.Name(), gap.Cause)
	return f.Do("%s", gap.Remedy)
}

// unbuilt reports the builds that seem to hold a release of ours, and cannot be made far enough to give it.
func (r *run) unbuilt(releases []*release) (findings []finding.Finding) {
	judged := map[*build.Build]bool{}
	for _, rel := range releases {
		judged[rel.Build] = true
	}
	// In a stream of all that a cluster has, a Flux Kustomization stands beside what it has built.
	lacksOurs := func(gap build.Gap) bool {
		chart := chartNamedBy(gap.Lacks)
		return chart != "" && !slices.ContainsFunc(releases, func(rel *release) bool {
			return rel.Build == nil && rel.plan.Report.Chart == chart && rel.file() == gap.At.File.Path
		})
	}
	for _, b := range r.repo.Builds {
		if judged[b] {
			continue
		}
		gaps := slices.DeleteFunc(b.WrittenGaps(), func(gap build.Gap) bool { return !lacksOurs(gap) })
		if len(gaps) == 0 && b.Mentions(patchers.Charts()...) && b.Patches(patchesOurs) {
			gaps = b.Gaps()
		}
		for _, gap := range gaps {
			findings = append(findings, r.unbuiltOver(b, gap))
		}
	}
	return findings
}

func patchesOurs(text []byte) bool {
	return inputs.Holds(text, helmReleaseKind) && inputs.Holds(text, patchers.Charts()...) &&
		!inputs.Holds(text, `"kind":"Kustomization"`)
}

// chartNamedBy finds one of our charts at the end of a path or URL, as in apps/rancher/base.
// A name further up is more often an organisation's or a repository's.
func chartNamedBy(entry string) string {
	entry, _, _ = strings.Cut(entry, "?")
	steps := strings.Split(strings.TrimSuffix(path.Clean(entry), path.Ext(entry)), "/")
	if last := steps[len(steps)-1]; len(steps) > 1 && slices.Contains([]string{"app", "base"}, last) {
		steps = steps[:len(steps)-1]
	}
	if last := steps[len(steps)-1]; slices.Contains(patchers.Charts(), last) {
		return last
	}
	return ""
}

// blind reports the gaps of a run with no release, if every build has one: any of them may hold it.
func (r *run) blind() (findings []finding.Finding) {
	if slices.ContainsFunc(r.findings, func(f finding.Finding) bool { return f.Code == schemas.CodeUnchecked }) {
		return nil
	}
	for _, b := range r.repo.Builds {
		gaps := b.WrittenGaps()
		if len(gaps) == 0 {
			return nil
		}
		findings = append(findings, r.unbuiltOver(b, gaps[0]))
	}
	return findings
}

func (r *run) unbuiltOver(b *build.Build, gap build.Gap) finding.Finding {
	f := unchecked(b, gap, finding.Place{File: gap.At.File.Path, Line: gap.At.Line})
	if r.Check == nil {
		return f.As(schemas.SeverityWarning)
	}
	return f
}
