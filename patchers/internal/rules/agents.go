package rules

// What a plan for a Cluster object sets off, and what its fields cannot do.

import (
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

func agents(in Input, planned Planned) []finding.Finding {
	findings := redeployment(in, planned)
	i := slices.IndexFunc(in.Workloads, func(w catalog.Workload) bool { return w.Role == catalog.RoleClusterAgent })
	if in.Release.Cluster == nil || i < 0 {
		return findings
	}
	agent, profile := in.Workloads[i], in.Profile.Spec
	if len(profile.NodeSelector) > 0 && keptToWorkers(in, agent, planned) {
		const problem = "the selector keeps %s off the control plane, " +
			"and Rancher adds no worker while that agent is down"
		findings = append(findings, finding.New(schemas.CodeAgentOnWorkers, in.Release.At(), problem, agent.Name).
			Do("create the cluster before it gets this profile, "+
				"and if the pool is ever lost, give its labels to a control-plane node"))
	}
	if profile.PriorityClassName != "" {
		f := finding.New(schemas.CodeNoRoute, in.Release.At(), "no field names a PriorityClass for %s", agent.Name)
		findings = append(findings, f.Do("have Rancher make one, with schedulingCustomization"))
	}
	if profile.DisableSystemUpgradeController && in.Release.Cluster.Provisioned {
		f := finding.New(schemas.CodeUpgradeControllerStays, in.Release.At(),
			"a cluster that Rancher provisions always runs system-upgrade-controller")
		findings = append(findings, f.Fix(finding.To(finding.ApplyDrainRule)))
	}
	return findings
}

// keptToWorkers takes a custom cluster, whose nodes are not known, to have no such labels on its control plane.
func keptToWorkers(in Input, agent catalog.Workload, planned Planned) bool {
	cluster := in.Release.Cluster
	spec := render.Placement(render.PredictSpec(agent, planned.Values.Filled()))
	spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	controlPlane := slices.DeleteFunc(slices.Clone(cluster.Nodes), func(n *corev1.Node) bool {
		return n.Labels[scheduling.RoleControlPlane] == ""
	})
	if len(controlPlane) == 0 {
		node := &corev1.Node{}
		node.Labels = map[string]string{scheduling.RoleControlPlane: "true", corev1.LabelOSStable: string(corev1.Linux)}
		controlPlane = append(controlPlane, node)
	}
	return cluster.Provisioned && !scheduling.Place(&spec, controlPlane).Schedules
}

// redeployment names the agents whose fields change. It also serves a removal, which knows no version.
func redeployment(in Input, planned Planned) []finding.Finding {
	if in.Release.Cluster == nil {
		return nil
	}
	changed := map[string]bool{}
	for _, row := range in.Release.Source.Product.Rows {
		for _, feed := range row.FedBy {
			if !reflect.DeepEqual(in.Given.Get(feed.Key), planned.Values.Get(feed.Key)) {
				changed[row.Name] = true
			}
		}
	}
	if len(changed) == 0 {
		return nil
	}
	return []finding.Finding{finding.New(schemas.CodeAgentsRedeployed, in.Release.At(),
		"this change redeploys %s", finding.Sentence(slices.Sorted(maps.Keys(changed)))).
		Do("apply it when the cluster can be out of reach for a moment")}
}
