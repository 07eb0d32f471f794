package rules

import (
	"fmt"
	"slices"
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/schemas"
)

func TestCoverage(t *testing.T) {
	local := func(patched bool) resolve.Site {
		return resolve.Site{LocalCluster: &resolve.LocalCluster{Patched: patched}}
	}
	for _, c := range []struct {
		given given
		want  schemas.Coverage
	}{
		{given{}, schemas.Coverage{Workload: "gitjob", Route: schemas.RouteValues, Detail: "fleet.tolerations"}},
		{given{Values: "fleet: {gitops: {enabled: false}}"}, schemas.Coverage{Workload: "gitjob", Route: schemas.RouteValues, Detail: "switched off in the values"}},
		{given{Values: "features: continuous-delivery=false"}, schemas.Coverage{Workload: "gitjob", Route: schemas.RouteValues, Detail: "switched off by a feature flag"}},
		{given{Spec: "targetNamespace: ui"}, schemas.Coverage{Workload: "gitjob", Route: schemas.RouteAdmission, Detail: "fleet.tolerations is read only in cattle-system"}},
		{given{}, schemas.Coverage{Workload: "rancher-pre-upgrade", Route: schemas.RoutePostRender, Detail: "a hook; admission also reaches it"}},
		{given{}, schemas.Coverage{Workload: "cattle-cluster-agent", Route: schemas.RouteNone, Detail: "downstream clusters only"}},
		{given{}, schemas.Coverage{Workload: "system-upgrade-controller", Route: schemas.RouteNone, Detail: "tolerates every taint"}},
		{given{}, schemas.Coverage{Workload: "dashboard-shell", Route: schemas.RouteAdmission, Detail: "only when used"}},
		{given{}, schemas.Coverage{Workload: "helm-operation", Route: schemas.RouteAdmission}},
		{given{Version: "2.9.5"}, schemas.Coverage{Workload: "rancher", Route: schemas.RoutePostRender}},
		{given{Site: local(true)}, schemas.Coverage{Workload: "fleet-agent", Route: schemas.RouteCluster, Detail: "Rancher's local Cluster"}},
		{given{Site: local(false)}, schemas.Coverage{Workload: "fleet-agent", Route: schemas.RouteAdmission}},
		{given{Site: local(true), Spec: "kubeConfig: {secretRef: {name: a}}"}, schemas.Coverage{Workload: "fleet-agent", Route: schemas.RouteAdmission}},
		{
			given{Chart: "fleet-agent", Version: "0.14.3"},
			schemas.Coverage{Workload: "fleet-agent", Route: schemas.RouteValues, Detail: "fleetAgent.tolerations at first; admission once Fleet redeploys it"},
		},
	} {
		if got := rowOf(t, c.given, c.want.Workload); got.Route != c.want.Route || got.Detail != c.want.Detail {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
	}
}

func TestCoverageOfTheOtherFields(t *testing.T) {
	const both = "nodeSelector: {a: b}, priorityClassName: "
	for _, c := range []struct{ profile, workload, want string }{
		{tolerant, "rancher", "map[]"},
		{"nodeSelector: {a: b}", "gitjob", "map[nodeSelector:{values fleet.nodeSelector}]"},
		{both + "high", "rancher", "map[nodeSelector:{values extraNodeSelectorTerms} priorityClassName:{values priorityClassName}]"},
		{both + "high", "rancher-post-delete", "map[nodeSelector:{post-render } priorityClassName:{post-render }]"},
		// The chart's own class is gone when that hook runs.
		{both + "rancher-critical", "rancher-post-delete", "map[nodeSelector:{post-render } priorityClassName:{admission }]"},
		{"priorityClassName: rancher-critical", "rancher", "map[priorityClassName:{values priorityClassName}]"},
		{"priorityClassName: high", "fleet-agent", "map[priorityClassName:{admission }]"},
	} {
		if got := fmt.Sprint(rowOf(t, given{Profile: c.profile}, c.workload).Fields); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAbsentWorkloads(t *testing.T) {
	for workload, absent := range map[string]bool{"gitjob": true, "cattle-cluster-agent": true, "fleet-controller": false} {
		if row := rowOf(t, given{Values: "fleet: {gitops: {enabled: false}}"}, workload); row.Absent != absent {
			t.Errorf("got %+v", row)
		}
	}
}

func rowOf(t *testing.T, r given, workload string) schemas.Coverage {
	in, _ := inputOf(t, r)
	rows := Coverage(in.Target, in.Values)
	return rows[slices.IndexFunc(rows, func(row schemas.Coverage) bool { return row.Workload == workload })]
}
