package manifests

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

func TestWhatShowsThatAClusterHasTheProfilesNodes(t *testing.T) {
	const zoned = "{name: zoned, workerRole: true, labels: {topology.kubernetes.io/zone: a}}"
	own := func(expression string) string {
		return clusterText(fleetAPI, "edge", "agentAffinity: "+requiring("{matchExpressions: [{"+expression+"}]}"))
	}
	for name, c := range map[string]struct {
		text, selector string
		code           schemas.Code
		says           string
	}{
		"a pool's label":             {edgeWith(zoned)["edge.yaml"], "topology.kubernetes.io/zone: a", schemas.CodeUnchecked, ""},
		"with another value":         {edgeWith(zoned)["edge.yaml"], "topology.kubernetes.io/zone: b", schemas.CodeUnschedulable, "fits no machine pool"},
		"a label of Kubernetes' own": {edgeWith(zoned)["edge.yaml"], "a.k8s.io/b: c", schemas.CodeUnchecked, "--allow unchecked"},
		"a role that no pool has": {
			edgeWith(zoned)["edge.yaml"], "node-role.kubernetes.io/etcd: 'true'", schemas.CodeUnschedulable, "--allow unschedulable",
		},
		"the agent's own affinity": {own("key: pool, operator: In, values: [a]"), "pool: a, kubernetes.io/os: linux", schemas.CodeUnchecked, ""},
		"that allows more":         {own("key: pool, operator: In, values: [a, b]"), "pool: a", schemas.CodeUnchecked, "pool=a"},
		"on another label":         {own("key: zone, operator: In, values: [a]"), "pool: a", schemas.CodeUnchecked, "pool=a"},
		"linux, of another label":  {clusterText(fleetAPI, "edge", ""), "os: linux", schemas.CodeUnchecked, "os=linux"},
	} {
		t.Run(name, func(t *testing.T) {
			_, report := tree{"edge.yaml": c.text}.patch(t, forClusters(t, "2.13.3", "nodeSelector: {"+c.selector+"}"))
			expect(t, report, c.code, c.says)
		})
	}
}

func TestAClustersPoolsBeatTheNodesGiven(t *testing.T) {
	request := underCheck(forClusters(t, "2.13.3", selective), patchers.Check{Nodes: []*corev1.Node{{}}})
	_, report := edgeWith(infraPool).patch(t, request)
	expect(t, report, schemas.CodeOutOfDate, "--clusters")
	if report.Releases[0].Cluster != "provisioning.cattle.io" {
		t.Errorf("got %q", report.Releases[0].Cluster)
	}

	_, report = edgeWith("{name: a, workerRole: true, machineOS: windows}").patch(t, underCheck(forClusters(t, "2.13.3", ""), patchers.Check{}))
	expect(t, report, schemas.CodeUnchecked, "no machine pool runs Linux")
}

func TestWhatAProfileLeavesUndoneInACluster(t *testing.T) {
	const taintedServers = "{name: servers, controlPlaneRole: true, labels: {pool: infra}, taints: [{key: a, effect: NoSchedule}]}"
	custom, registered := clusterText(provisioning, "edge", "rkeConfig: {}"), clusterText(management, "c-ab123", "")
	const off = "disableSystemUpgradeController: true"
	for name, c := range map[string]struct {
		text, profile string
		code          schemas.Code
		says          string
	}{
		"no class":                      {custom, tolerant, schemas.CodeNoRoute, ""},
		"the controller is left on":     {custom, tolerant, schemas.CodeUpgradeControllerStays, ""},
		"Rancher does not provision it": {registered, off, schemas.CodeUpgradeControllerStays, ""},
		"nor add its workers":           {registered, selective, schemas.CodeAgentOnWorkers, ""},
		"a custom cluster":              {custom, selective, schemas.CodeAgentOnWorkers, "off the control plane"},
		"whose control plane is meant":  {custom, "nodeSelector: {node-role.kubernetes.io/control-plane: 'true'}", schemas.CodeAgentOnWorkers, ""},
		"taints are beside the point":   {edgeWith(taintedServers, infraPool)["edge.yaml"], selective, schemas.CodeAgentOnWorkers, ""},
	} {
		t.Run(name, func(t *testing.T) {
			_, report := tree{"edge.yaml": c.text}.patch(t, vouched(forClusters(t, "2.13.3", c.profile)))
			expect(t, report, c.code, c.says)
		})
	}
}
