package patchers

// Coverage names the route to each workload.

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
