package rules

// A post-render patch that finds one of Rancher's variables by its position changes
// another once that has moved. The chart puts the features value near the top of
// the environment, so giving it or taking it away moves all the rest.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/kustomize"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// envIndexes compares with the values as they came, since the user's patch works with those now.
func envIndexes(in Input, planned Planned) []finding.Finding {
	patches := in.Release.UserPatches()
	if len(patches) == 0 {
		return nil
	}
	moved, moves := firstMoved(in.Given.Typed, planned.Values.Typed)
	if !moves {
		return nil
	}
	countsOnIt := func(c render.Change) bool {
		index, counts := c.EnvIndex()
		return counts && index >= moved && kustomize.Matches(c.Target.Kind, "Deployment")
	}
	var findings []finding.Finding
	for _, patch := range patches {
		if changes, _ := render.Changes(patch.Patch); slices.ContainsFunc(changes, countsOnIt) {
			findings = append(findings, finding.New(schemas.CodePatchOverrides, patch.At,
				"this patch finds a variable by its position, which the edit would move").As(schemas.SeverityError).
				Do("set that variable in %s", catalog.EnvKey).Do("name it in a strategic-merge patch"))
		}
	}
	return findings
}

// firstMoved is the lowest position that may come to hold another variable.
func firstMoved(before, after values.Tree) (int, bool) {
	rancher := catalog.Find(catalog.Rancher)
	if (atFeatures.Text(before) == "") != (atFeatures.Text(after) == "") {
		return len(rancher.Env.Leading), true
	}
	planned := render.PredictEnv(rancher, after)
	for i, entry := range render.PredictEnv(rancher, before) {
		if i >= len(planned) || env.Name(planned[i]) != env.Name(entry) {
			return i, true
		}
	}
	return 0, false
}
