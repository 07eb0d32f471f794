package rules

// Pod admission reaches what neither a value nor a post-renderer does.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/schemas"
)

func admission(in Input, planned Planned) []finding.Finding {
	var names []string
	absent := absence(in.Target, planned.Values)
	for _, w := range in.Workloads {
		if needsAdmission(in, w, planned.Wishes) && !in.Admits(w) && absent(w) == "" {
			names = append(names, w.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []finding.Finding{finding.New(schemas.CodeNeedsAdmission, in.Release.At(),
		"only pod admission can give the profile to %s", finding.Sentence(names)).Fix(in.AdmissionRemedy())}
}

func needsAdmission(in Input, w catalog.Workload, wishes []placement.Wish) bool {
	spec := in.Profile.Spec
	return w.Role == catalog.RoleHelmOperation && spec.HelmOperations.TolerateControlPlaneTaints ||
		w.Role == catalog.RoleFleetAgent && spec.Drain.SkipFleetAgent ||
		slices.ContainsFunc(wishes, func(wish placement.Wish) bool {
			return w.TakenOver != nil || in.Route(w, wish.Field()) == schemas.RouteAdmission
		})
}
