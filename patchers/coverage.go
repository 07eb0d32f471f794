package patchers

// Coverage names the route to each workload. Admission reaches those that
// neither a value nor a post-renderer does.

import (
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/schemas"
)

func (p *planner) listCoverage() {
	for _, w := range p.workloads {
		row := schemas.Coverage{Workload: w.Name, Route: w.Route, Detail: w.Value}
		switch {
		case disabled(w, p.composed):
			row.Detail = "switched off in the values"
		case w.Origin == catalog.Downstream:
			row.Detail = "downstream clusters only"
		case w.Role == catalog.RoleUpgradeController:
			row.Detail = "tolerates every taint"
		case w.TakenOver:
			row.Detail += " at first; admission once Fleet redeploys it"
		case w.Route == schemas.RoutePostRender && w.Hook:
			row.Detail = "a hook; admission also reaches it"
		case w.Route == schemas.RouteAdmission && w.Optional:
			row.Detail = "only when used"
		}
		p.report.Coverage = append(p.report.Coverage, row)
	}
}

// admissionRuns says whether the pod webhook is known to run where the chart is installed.
func (p *planner) admissionRuns() bool {
	return p.PodAdmission && !p.remote() || p.Check != nil && p.Check.Admission
}

func (p *planner) explainAdmission() {
	if p.admissionRuns() {
		return
	}
	var names []string
	for _, w := range p.workloads {
		needed := (w.Route == schemas.RouteAdmission || w.TakenOver) && len(p.tolerations) > 0 ||
			w.Role == catalog.RoleHelmOperation && p.profile.HelmOperations.TolerateControlPlaneTaints ||
			w.Role == catalog.RoleFleetAgent && p.profile.Drain.SkipFleetAgent
		if needed && !disabled(w, p.composed) {
			names = append(names, w.Name)
		}
	}
	if len(names) > 0 {
		p.find(atValues, schemas.CodeNeedsAdmission, "only pod admission can give the profile to %s; run farrier serve --pod-admission in the cluster", sentence(names))
	}
}
