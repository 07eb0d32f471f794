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
	remedies := []finding.Remedy{in.AdmissionRemedy()}
	absent := absence(in.Target, planned.Values)
	for _, w := range in.Workloads {
		if needsAdmission(in, w, planned.Wishes) && !in.Admits(w) && absent(w) == "" {
			names = append(names, w.Name)
			if localClusterHelps(in, w, planned.Wishes) {
				remedies = append(remedies, finding.To(finding.PatchLocalCluster, "to place "+w.Name+" without it, "))
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []finding.Finding{finding.New(schemas.CodeNeedsAdmission, in.Release.At(),
		"only pod admission can give the profile to %s", finding.Sentence(names)).Fix(remedies...)}
}

// localClusterHelps says whether a field of Rancher's local Cluster would give the workload a wish that it lacks.
func localClusterHelps(in Input, w catalog.Workload, wishes []placement.Wish) bool {
	agent, isAgent := in.LocalAgent(w)
	return isAgent && slices.ContainsFunc(wishes, func(wish placement.Wish) bool {
		return in.Route(w, wish.Field()) == schemas.RouteAdmission && agent.Route(wish.Field()) == schemas.RouteValues
	})
}

func needsAdmission(in Input, w catalog.Workload, wishes []placement.Wish) bool {
	spec := in.Profile.Spec
	return w.Role == catalog.RoleHelmOperation && spec.HelmOperations.TolerateControlPlaneTaints ||
		w.Role == catalog.RoleFleetAgent && spec.Drain.SkipFleetAgent ||
		slices.ContainsFunc(wishes, func(wish placement.Wish) bool {
			return w.TakenOver != nil || in.Route(w, wish.Field()) == schemas.RouteAdmission
		})
}
