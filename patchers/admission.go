package patchers

// Pod admission reaches what neither a value nor a post-renderer does. It trusts
// the chart's pods, and what they ask for, only in the chart's usual namespace.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/schemas"
)

// remote says whether Flux installs the release in another cluster.
func (p *planner) remote() bool {
	kubeConfig, _ := schemas.Path{"spec", "kubeConfig"}.In(p.Release)
	return kubeConfig != nil
}

// admissionRuns says whether the pod webhook is known to run where the chart is installed.
func (p *planner) admissionRuns() bool {
	return p.PodAdmission && !p.remote() || p.Check != nil && p.Check.Admission
}

// admissionSeesChart says whether the chart's pods are in a namespace that the webhook trusts.
func (p *planner) admissionSeesChart() bool {
	return slices.Contains(p.workloads[0].Match.Namespaces, p.releaseNamespace())
}

// admissionSees says whether the webhook would recognise the workload's pods.
func (p *planner) admissionSees(w catalog.Workload) bool {
	return p.admissionSeesChart() || !slices.ContainsFunc(p.workloads, func(own catalog.Workload) bool {
		return own.Origin == catalog.Chart && (own.Name == w.Name || w.Match != nil && slices.Contains(w.Match.Requesters, own.Name))
	})
}

func (p *planner) needsAdmission(w catalog.Workload) bool {
	return !disabled(w, p.composed) && ((w.Route == schemas.RouteAdmission || w.TakenOver) && len(p.tolerations) > 0 ||
		w.Role == catalog.RoleHelmOperation && p.profile.HelmOperations.TolerateControlPlaneTaints ||
		w.Role == catalog.RoleFleetAgent && p.profile.Drain.SkipFleetAgent)
}

func (p *planner) explainAdmission() {
	var names []string
	for _, w := range p.workloads {
		if p.needsAdmission(w) && (!p.admissionRuns() || !p.admissionSees(w)) {
			names = append(names, w.Name)
		}
	}
	remedy := "run farrier serve --pod-admission in the cluster"
	if p.admissionRuns() {
		remedy = p.moveForAdmission()
	}
	if len(names) > 0 {
		p.find(atValues, schemas.CodeNeedsAdmission, "only pod admission can give the profile to %s; %s", sentence(names), remedy)
	}
}

func (p *planner) moveForAdmission() string {
	return "install the chart in " + p.product.Namespace + ", where pod admission trusts it"
}
