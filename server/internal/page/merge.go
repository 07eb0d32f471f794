package page

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/farrier-io/farrier/patchers/manifests"
	"github.com/farrier-io/farrier/schemas"
)

// merge gives what a check finds after the patch, and what only the patch itself had to say.
// All lines are those of the text as it was posted.
func merge(patch, after schemas.Report, change *manifests.Change) schemas.Report {
	lines := newLineMap(change)
	join := func(patched, checked []schemas.Finding) []schemas.Finding {
		type cause struct {
			code           schemas.Code
			workload, text string
		}
		joined, said := slices.Clone(checked), map[cause]bool{}
		for i, f := range joined {
			said[cause{f.Code, f.Workload, f.Cause}] = true
			if change != nil && (f.File == "" || f.File == change.Path) {
				joined[i].Line = lines.before(f.Line)
			}
		}
		for _, f := range patched {
			// Only a check is told whether pod admission runs.
			onAdmission := f.Step == schemas.StepRunAdmission
			if !said[cause{f.Code, f.Workload, f.Cause}] && !onAdmission {
				joined = append(joined, f)
			}
		}
		return joined
	}
	merged := schemas.Report{Releases: slices.Clone(after.Releases), Findings: join(patch.Findings, after.Findings)}
	for i, release := range after.Releases {
		merged.Releases[i].Findings = join(nth(patch, i).Findings, release.Findings)
	}
	return merged
}

// lineMap has, for each line of a changed text, the line that it was or was put after.
type lineMap []int

func newLineMap(change *manifests.Change) (lines lineMap) {
	if change == nil {
		return nil
	}
	text, offset, line := string(change.Before), 0, 0
	keepUntil := func(end int) {
		for range strings.Lines(text[offset:end]) {
			line++
			lines = append(lines, line)
		}
	}
	for _, edit := range udiff.Lines(text, string(change.After)) {
		keepUntil(edit.Start)
		replaced := strings.Count(text[edit.Start:edit.End], "\n")
		for range strings.Lines(edit.New) {
			lines = append(lines, line+min(replaced, 1))
		}
		offset, line = edit.End, line+replaced
	}
	keepUntil(len(text))
	return lines
}

func (m lineMap) before(line int) int {
	if line < 1 || line > len(m) {
		return 0
	}
	return m[line-1]
}
