package render

import (
	"regexp"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

// Each change is applied to a whole object, so the work is the product of these two.
const (
	maxChanges    = 200
	maxPatchNodes = 20_000
)

// copyCost is how many more changes a patch counts for if it may copy, which adds nodes that its text lacks.
const copyCost = 10

var copyOperation = regexp.MustCompile(`copy["']?\s*([,}]|\n|$)`)

// RefuseLargePatches reports post-render patches that would take too long, or too much memory, to apply.
func RefuseLargePatches(patches []release.Patch) []finding.Finding {
	caps := limit.Command
	caps[limit.Nodes] = maxPatchNodes
	tally, changes := limit.NewTally(caps), 0
	for _, patch := range patches {
		changes += countChanges(patch.Patch.Patch, tally)
		if copyOperation.MatchString(patch.Patch.Patch) {
			changes += copyCost
		}
		if changes > maxChanges || tally.Add(limit.Nodes, 0) != nil {
			const problem = "the post-render patches hold more than %d operations or %d YAML nodes, " +
				"with aliases expanded, the limit for a release"
			f := finding.New(schemas.CodeRenderFailed, patch.At, problem, maxChanges, maxPatchNodes)
			return []finding.Finding{f.Do("move some of them to the values")}
		}
	}
	return nil
}

func countChanges(patch string, tally *limit.Tally) int {
	// Farrier's own are as large as the values that they repeat, and have few operations and no anchor.
	if release.OurPatch(patch) && !strings.Contains(patch, "&") {
		return strings.Count(patch, "op:")
	}
	file, err := yamldoc.ParseWithin([]byte(patch), tally)
	if err != nil {
		return 1
	}
	changes := 0
	for _, document := range file.Documents {
		changes += max(len(schemas.Path{}.List(document.Value)), 1)
	}
	return changes
}
