package manifests

import (
	"maps"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/schemas"
)

const (
	provisioning, management, fleetAPI = "provisioning.cattle.io/v1", "management.cattle.io/v3", "fleet.cattle.io/v1alpha1"

	selective   = tolerant + ", nodeSelector: {pool: infra}"
	servers     = "{name: servers, controlPlaneRole: true, etcdRole: true}"
	infraTaint  = "taints: [{key: dedicated, value: infra, effect: NoSchedule}]"
	infraPool   = "{name: infra, workerRole: true, labels: {pool: infra}, " + infraTaint + "}"
	inInfraPool = "{key: pool, operator: In, values: [infra]}"
)

// clusterText is a Cluster. The name may be followed by further lines of metadata.
func clusterText(api, name, spec string) string {
	text := "apiVersion: " + api + "\nkind: Cluster\nmetadata:\n  name: " + name + "\n"
	if spec == "" {
		return text
	}
	return text + "spec:\n" + indent(spec, 2)
}

func withPools(pools ...string) string {
	return "rkeConfig:\n  machinePools:\n    - " + strings.Join(pools, "\n    - ") + "\n"
}

func edgeWith(pools ...string) tree {
	return tree{"edge.yaml": clusterText(provisioning, "edge", withPools(pools...))}
}

func forClusters(t tester, version, profile string) Request {
	return Request{Clusters: true, Options: patchers.Options{ChartVersion: version, Profile: profileOf(t, profile)}}
}

// vouched has the user's word that a cluster with no pools has nodes for the profile.
func vouched(request Request) Request {
	request.Allow = schemas.Consent{"unchecked"}
	return request
}

func underCheck(request Request, check patchers.Check) Request {
	request.Check = &check
	return request
}

func verdictsOf(report schemas.ReleaseReport) map[string]schemas.Verdict {
	verdicts := map[string]schemas.Verdict{}
	for _, row := range report.Coverage {
		verdicts[row.Workload] = row.Verdict
	}
	return verdicts
}

// expect wants a finding with the code that says some words, or with no words none with that code.
func expect(t *testing.T, report schemas.Report, code schemas.Code, says string) {
	t.Helper()
	if f, found := findingOf(report, code); found != (says != "") || !strings.Contains(f.Message, says) {
		t.Errorf("want %s saying %q, got %s", code, says, asJSON(findings(report)))
	}
}

func requiring(terms string) string {
	return "{nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}"
}

func TestClustersArePatchedWhenAskedOrPinned(t *testing.T) {
	files, request := edgeWith(servers, infraPool), forClusters(t, "2.13.3", tolerant)
	unasked := request
	unasked.Clusters = false
	if after, report := files.patch(t, unasked); !maps.Equal(after, files) || len(report.Releases) > 0 {
		t.Errorf("unasked, it becomes:\n%s", after)
	}
	patched, report := files.patch(t, request)
	fixture.Equal(t, report.Releases[0].Values, "{clusterAgentDeploymentCustomization: {appendTolerations: ["+infra+"]}, "+
		"fleetAgentDeploymentCustomization: {appendTolerations: ["+infra+"]}}")
	expect(t, report, schemas.CodeAgentsRedeployed, "redeploys cattle-cluster-agent and fleet-agent")
	again, report := patched.patch(t, unasked)
	if !maps.Equal(again, patched) || len(report.Releases) != 1 {
		t.Errorf("pinned, it becomes:\n%s", again)
	}
	expect(t, report, schemas.CodeAgentsRedeployed, "")

	_, report = patched.patch(t, forClusters(t, "2.15.0", tolerant))
	expect(t, report, schemas.CodeAgentsRedeployed, "redeploys rancher-webhook;")
	_, report = patched.patch(t, forClusters(t, "2.14.4", tolerant+", priorityClassName: high, disableSystemUpgradeController: true"))
	expect(t, report, schemas.CodeAgentsRedeployed, "")
	expect(t, report, schemas.CodeNoRoute, "cattle-cluster-agent")
	expect(t, report, schemas.CodeUpgradeControllerStays, "drain-rule")
}

func TestAClusterTakesTheNearestRanchersVersion(t *testing.T) {
	cluster := edgeWith(servers)["edge.yaml"]
	files := tree{
		"a/rancher.yaml": releaseText("rancher", "2.13.3", ""), "a/clusters/edge.yaml": cluster,
		"b/rancher.yaml": releaseText("rancher", "2.15.0", ""), "b/edge.yaml": cluster, "edge.yaml": cluster,
	}
	after, report := files.patch(t, forClusters(t, "", tolerant))
	got := map[string]string{}
	for _, release := range report.Releases[2:] {
		got[release.File] = release.Version
	}
	if want := map[string]string{"a/clusters/edge.yaml": "2.13.3", "b/edge.yaml": "2.15.0", "edge.yaml": ""}; !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	expect(t, report, schemas.CodeVersionUnknown, "--chart-version")
	if after["edge.yaml"] != cluster {
		t.Errorf("with no version it becomes:\n%s", after["edge.yaml"])
	}
}

func TestOnlyTheSourceOfAClusterIsPatched(t *testing.T) {
	const imported = "c-m-abcd1234\n  annotations: {provisioning.cattle.io/administrated: 'false'}"
	for _, c := range []struct{ api, name, spec, version, source string }{
		{provisioning, "edge", "rkeConfig: {}", "2.13.3", ""},
		{provisioning, "local", "", "2.13.3", "management.cattle.io"},
		{provisioning, "c-ab123", "", "2.10.12", "management.cattle.io"},
		{provisioning, "imported", "", "2.10.12", ""},
		{provisioning, "imported", "", "2.11.0", "management.cattle.io"},
		{management, "local", "", "2.13.3", ""},
		{management, "c-ab123", "", "2.13.3", ""},
		{management, "c-m-abcd1234", "", "2.13.3", "provisioning.cattle.io"},
		{management, imported, "", "2.10.12", "provisioning.cattle.io"},
		{management, imported, "", "2.11.0", ""},
		{fleetAPI, "edge", "", "", ""},
		{fleetAPI, "edge\n  labels: {management.cattle.io/cluster-name: c-m-abcd1234}", "", "", "provisioning.cattle.io"},
	} {
		files := tree{"cluster.yaml": clusterText(c.api, c.name, c.spec)}
		after, report := files.patch(t, forClusters(t, c.version, tolerant))
		expect(t, report, schemas.CodeClusterGenerated, c.source)
		if maps.Equal(after, files) != (c.source != "") {
			t.Errorf("%+v becomes:\n%s", c, after)
		}
		if _, report = after.patch(t, underCheck(forClusters(t, c.version, tolerant), patchers.Check{})); report.HasError() != (c.source != "") {
			t.Errorf("%+v: check finds %s", c, asJSON(findings(report)))
		}
	}

	request := forClusters(t, "2.13.3", tolerant)
	request.Allow = schemas.Consent{"cluster-generated"}
	seeded, _ := tree{"cluster.yaml": clusterText(provisioning, "imported", "")}.patch(t, request)
	_, report := seeded.patch(t, underCheck(forClusters(t, "2.13.3", tolerant), patchers.Check{}))
	if !strings.Contains(seeded["cluster.yaml"], "appendTolerations") || report.HasError() {
		t.Errorf("with consent it becomes:\n%s\n%s", seeded, asJSON(findings(report)))
	}
}

func TestASelectorNarrowsEachTermOfAnAgentsAffinity(t *testing.T) {
	const zone, named = "{key: zone, operator: Exists}", "matchFields: [{key: metadata.name, operator: In, values: [a]}]"
	const preferred = "preferredDuringSchedulingIgnoredDuringExecution: " +
		`[{weight: 1, preference: {matchExpressions: [{key: fleet.cattle.io/agent, operator: In, values: ["true"]}]}}]`
	alone := requiring("{matchExpressions: [" + inInfraPool + "]}")
	for own, want := range map[string]string{
		"null": strings.Replace(alone, "{required", "{"+preferred+", required", 1),
		"{}":   alone,
		alone:  alone,
		requiring("{matchExpressions: [" + zone + "]}, {" + named + "}, {}"): requiring(
			"{matchExpressions: [" + zone + ", " + inInfraPool + "]}, {" + named + ", matchExpressions: [" + inInfraPool + "]}, {}"),
	} {
		files := tree{"cluster.yaml": clusterText(fleetAPI, "edge", "agentAffinity: "+own)}
		_, report := files.patch(t, vouched(forClusters(t, "", "nodeSelector: {pool: infra}")))
		fixture.Equal(t, report.Releases[0].Values, "agentAffinity: "+want)
	}

	files := tree{"cluster.yaml": clusterText(fleetAPI, "edge", "agentAffinity: "+requiring("{matchExpressions: [{key: pool, operator: DoesNotExist}]}"))}
	after, report := files.patch(t, forClusters(t, "", selective))
	if expect(t, report, schemas.CodePlacementConflict, "agentAffinity chooses other nodes"); !maps.Equal(after, files) {
		t.Errorf("it becomes:\n%s", after)
	}
}

func TestRemoveKeepsWhatTheUserChangedInAnAffinity(t *testing.T) {
	own := requiring("{matchExpressions: [" + inInfraPool + "]}, {matchExpressions: [{key: zone, operator: In, values: [north]}]}")
	patched, _ := tree{"cluster.yaml": clusterText(fleetAPI, "edge", "agentAffinity: "+own)}.patch(t, vouched(forClusters(t, "", selective)))
	at := strings.LastIndex(patched["cluster.yaml"], "north")
	edited := tree{"cluster.yaml": patched["cluster.yaml"][:at] + "south" + patched["cluster.yaml"][at+len("north"):]}
	_, report := edited.patch(t, Request{Options: patchers.Options{Remove: true}})
	fixture.Equal(t, report.Releases[0].Values, "agentAffinity: "+strings.Replace(own, "north", "south", 1))
	expect(t, report, schemas.CodeAgentsRedeployed, "fleet-agent")
}

func TestUndoOfAClusterIsExact(t *testing.T) {
	affinities := []string{"", " {}", " " + requiring("{matchExpressions: ["+inInfraPool+"]}, {matchExpressions: [{key: a, operator: Exists}]}"),
		"\n    podAntiAffinity: {} # mine"}
	rapid.Check(t, func(t *rapid.T) {
		sample := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "spelling") }
		text := clusterText(provisioning, sample("edge", "edge\n  annotations: {}", "edge\n  annotations:\n    a: b"), sample("", "\n",
			"clusterAgentDeploymentCustomization: {}\n", "clusterAgentDeploymentCustomization:\n",
			"clusterAgentDeploymentCustomization:\n  overrideAffinity:"+sample(affinities...)+"\n",
			"fleetAgentDeploymentCustomization:\n  appendTolerations:"+sample(" []", " ["+edge+"]", "\n    # ours\n    - "+infra)+"\n",
		)+"rkeConfig: {}")
		if rapid.Bool().Draw(t, "Fleet's") {
			text = clusterText(fleetAPI, "edge", "") + sample("", "spec: {}\n", "spec:\n", "spec:\n  agentAffinity:"+sample(affinities...)+"\n")
		}
		files := tree{"cluster.yaml": text}
		if rapid.IntRange(0, 19).Draw(t, "built") == 7 {
			files["kustomization.yaml"] = "resources: [cluster.yaml]\n"
		}
		draw := func() Request {
			return vouched(forClusters(t, sample("2.13.3", "2.15.0"), sample("", tolerant, selective, "nodeSelector: {pool: infra, a.io/b: 'true'}")))
		}
		a, b := draw(), draw()
		afterA, _ := files.patch(t, a)
		both, report := afterA.patch(t, b)
		if alone, _ := files.patch(t, b); report.HasError() || !maps.Equal(both, alone) {
			t.Fatalf("A then B:\n%s\n%s", both, asJSON(findings(report)))
		}
		if twice, _ := both.patch(t, b); !maps.Equal(twice, both) {
			t.Fatalf("once:\n%s\ntwice:\n%s", both, twice)
		}
		if removed, _ := both.patch(t, Request{Options: patchers.Options{Remove: true}}); !maps.Equal(removed, files) {
			t.Fatalf("original:\n%s\npatched:\n%s\nremoved:\n%s", files, both, removed)
		}
	})
}

func TestAClusterIsJudgedAgainstItsPools(t *testing.T) {
	const schedules, pending, unknown = schemas.VerdictSchedules, schemas.VerdictPending, schemas.VerdictUnknown
	const workers = "{name: workers, workerRole: true"
	affinity := func(expression string) string {
		return "fleetAgentDeploymentCustomization: {overrideAffinity: " + requiring("{matchExpressions: ["+expression+"]}") + "}\n"
	}
	const inZone = "{key: topology.kubernetes.io/zone, operator: In, values: [a]}"
	forRole := func(key string) string {
		return "fleetAgentDeploymentCustomization: {appendTolerations: [{operator: Exists, key: node-role.kubernetes.io/" + key + "}]}\n"
	}
	for name, c := range map[string]struct {
		spec           string
		cluster, fleet schemas.Verdict
	}{
		"tainted workers":          {withPools(servers, infraPool), schedules, pending},
		"free workers":             {withPools(servers, workers+"}"), schedules, schedules},
		"a pool of none":           {withPools(servers, workers+", quantity: 0}"), schedules, pending},
		"one that scales from 0":   {withPools(servers, workers+", quantity: 0, autoscalingMaxSize: 3}"), schedules, schedules},
		"Windows workers":          {withPools(servers, workers+", machineOS: windows}"), schedules, pending},
		"all roles":                {withPools(workers + ", controlPlaneRole: true, etcdRole: true}"), schedules, schedules},
		"all roles, tainted":       {withPools(workers + ", controlPlaneRole: true, " + infraTaint + "}"), schedules, pending},
		"etcd's taint":             {forRole("control-plane") + withPools(servers), schedules, pending},
		"K3s leaves etcd's out":    {"kubernetesVersion: v1.33.5+k3s1\n" + forRole("control-plane") + withPools(servers), schedules, schedules},
		"a role's label":           {affinity(`{key: node-role.kubernetes.io/worker, operator: Exists}`) + withPools(servers, workers+"}"), schedules, schedules},
		"a label of the cloud's":   {affinity(inZone) + withPools(servers, workers+"}"), schedules, unknown},
		"and one that no pool has": {affinity(inZone+", "+inInfraPool) + withPools(servers, workers+"}"), schedules, pending},
	} {
		t.Run(name, func(t *testing.T) {
			files := tree{"edge.yaml": clusterText(provisioning, "edge", c.spec)}
			_, report := files.patch(t, underCheck(forClusters(t, "2.13.3", ""), patchers.Check{Taints: []string{"other:NoSchedule"}}))
			if got := verdictsOf(report.Releases[0]); got["cattle-cluster-agent"] != c.cluster || got["fleet-agent"] != c.fleet {
				t.Errorf("got %v", got)
			}
			expect(t, report, schemas.CodeOutOfDate, "farrier patch -w --clusters")
		})
	}
	_, report := edgeWith(servers, workers+`, quantity: "${N}"}`).patch(t, underCheck(forClusters(t, "2.13.3", ""), patchers.Check{}))
	expect(t, report, schemas.CodeUnchecked, "machinePools[1].quantity")
}

func TestPatchStrandsNoAgent(t *testing.T) {
	request := forClusters(t, "2.15.0", selective)
	for _, pool := range []string{
		"{name: unlabelled, workerRole: true}", `{name: unlabelled, workerRole: true, quantity: "${N}"}`,
		strings.Replace(infraPool, "dedicated", "other", 1),
	} {
		files := edgeWith(servers, pool)
		after, report := files.patch(t, request)
		if expect(t, report, schemas.CodeUnschedulable, "cattle-cluster-agent may schedule now"); !maps.Equal(after, files) {
			t.Errorf("with %s it becomes:\n%s", pool, after)
		}
	}

	zoned := forClusters(t, "2.15.0", tolerant+", nodeSelector: {topology.kubernetes.io/zone: a}")
	_, report := edgeWith(servers, infraPool).patch(t, zoned)
	expect(t, report, schemas.CodeUnchecked, "topology.kubernetes.io/zone=a")
	doubtful, _ := edgeWith(servers, infraPool).patch(t, vouched(zoned))
	_, stranding := doubtful.patch(t, forClusters(t, "2.15.0", tolerant+", nodeSelector: {pool: none}"))
	expect(t, stranding, schemas.CodeUnschedulable, "cattle-cluster-agent may schedule now")

	patched, report := edgeWith(servers, infraPool).patch(t, request)
	expect(t, report, schemas.CodeAgentOnWorkers, "Rancher adds no worker")
	if _, report = patched.patch(t, underCheck(request, patchers.Check{})); report.HasError() {
		t.Errorf("check finds %s", asJSON(findings(report)))
	}
	_, report = patched.patch(t, forClusters(t, "2.15.0", ""))
	expect(t, report, schemas.CodeUnschedulable, "fleet-agent may schedule now")
	_, report = edgeWith(strings.Replace(infraPool, "workerRole", "controlPlaneRole", 1)).patch(t, request)
	expect(t, report, schemas.CodeAgentOnWorkers, "")

	allowed := request
	allowed.Allow = schemas.Consent{"unschedulable"}
	if patched, report = edgeWith(servers).patch(t, allowed); !report.Releases[0].Changed {
		t.Errorf("with consent, patch finds %s", asJSON(findings(report)))
	}
	if _, report = patched.patch(t, request); report.Releases[0].Changed || report.HasError() {
		t.Errorf("the next patch finds %s", asJSON(findings(report)))
	}
}

func TestASelectorNeedsConsentWhereTheNodesAreNotKnown(t *testing.T) {
	request := forClusters(t, "2.13.3", selective)
	for _, text := range []string{
		clusterText(provisioning, "custom", "rkeConfig: {}"), clusterText(management, "c-ab123", ""), clusterText(fleetAPI, "edge", ""),
	} {
		files := tree{"cluster.yaml": text}
		after, report := files.patch(t, request)
		if expect(t, report, schemas.CodeUnchecked, "nodes with pool=infra"); !maps.Equal(after, files) || !report.HasError() {
			t.Errorf("it becomes:\n%s", after)
		}
		patched, _ := files.patch(t, vouched(request))
		if again, report := patched.patch(t, request); maps.Equal(patched, files) || !maps.Equal(again, patched) || report.HasError() {
			t.Errorf("with consent it becomes:\n%s\n%s", patched, asJSON(findings(report)))
		}
	}

	own := "agentAffinity: " + requiring("{matchExpressions: ["+inInfraPool+"]}")
	for text, profile := range map[string]string{
		clusterText(management, "local", ""): selective,
		clusterText(fleetAPI, "edge", ""):    "nodeSelector: {kubernetes.io/os: linux}",
		clusterText(fleetAPI, "edge", own):   "nodeSelector: {kubernetes.io/os: linux, pool: infra}",
	} {
		if _, report := (tree{"cluster.yaml": text}).patch(t, forClusters(t, "2.13.3", profile)); report.HasError() {
			t.Errorf("%s: got %s", text, asJSON(findings(report)))
		}
	}

	for pool, says := range map[string]string{"infra": "", "apps": "fleet-agent may schedule now"} {
		node := &corev1.Node{}
		node.Labels = map[string]string{"pool": pool}
		_, report := tree{"cluster.yaml": clusterText(fleetAPI, "edge", "")}.patch(t, underCheck(request, patchers.Check{Nodes: []*corev1.Node{node}}))
		expect(t, report, schemas.CodeUnschedulable, says)
		expect(t, report, schemas.CodeUnchecked, "")
	}
}

func TestTheOlderWebhookNeedsAdmissionDownstream(t *testing.T) {
	request := forClusters(t, "2.14.4", tolerant)
	files, _ := edgeWith(servers, infraPool).patch(t, request)
	_, report := files.patch(t, underCheck(request, patchers.Check{}))
	expect(t, report, schemas.CodeUnchecked, "when Rancher installed it; run pod admission")
	if _, report = files.patch(t, underCheck(request, patchers.Check{Admission: true})); report.HasError() {
		t.Errorf("with it, got %s", asJSON(findings(report)))
	}
}

func TestAClusterWithNoPoolsTakesTheNodesThatCanBeItsOwn(t *testing.T) {
	request := underCheck(forClusters(t, "", ""), patchers.Check{Nodes: []*corev1.Node{{}}})
	files := tree{"cluster.yaml": clusterText(fleetAPI, "edge", "")}
	if _, report := files.patch(t, request); verdictsOf(report.Releases[0])["fleet-agent"] != schemas.VerdictSchedules {
		t.Errorf("alone, got %v", report.Releases[0].Coverage)
	}
	files["fleet.yaml"] = releaseText("fleet", "0.14.3", "")
	_, report := files.patch(t, request)
	expect(t, report, schemas.CodeUnchecked, "check it by itself")
}

func TestAClusterUnderOverlays(t *testing.T) {
	overlay := func(operation string) tree {
		return tree{
			"base/edge.yaml": clusterText(provisioning, "edge", "kubernetesVersion: v1.33.5+rke2r1"), "base/kustomization.yaml": "resources: [edge.yaml]\n",
			"a/kustomization.yaml": "resources: [../base]\npatches:\n  - target: {kind: Cluster}\n    patch: |\n" +
				"      - {op: add, path: /spec/rkeConfig, value: {machinePools: [" + servers + ", " + infraPool + "]}}\n      " + operation + "\n",
		}
	}
	request := forClusters(t, "2.13.3", selective)
	files := overlay("")
	patched, _ := files.patch(t, request)
	_, report := patched.patch(t, underCheck(request, patchers.Check{}))
	if verdictsOf(report.Releases[0])["fleet-agent"] != schemas.VerdictSchedules || strings.Contains(patched["base/edge.yaml"], "rkeConfig") {
		t.Errorf("got %s from:\n%s", asJSON(findings(report)), patched)
	}
	if removed, _ := patched.patch(t, Request{Options: patchers.Options{Remove: true}}); !maps.Equal(removed, files) {
		t.Errorf("--remove leaves:\n%s", removed)
	}

	files = overlay("- {op: add, path: /spec/fleetAgentDeploymentCustomization, value: {appendTolerations: [" + edge + "]}}")
	after, report := files.patch(t, request)
	if expect(t, report, schemas.CodeOverlayOverrides, "an overlay changes"); !maps.Equal(after, files) || report.Releases[0].Changed {
		t.Errorf("it becomes:\n%s", after)
	}

	files = overlay("- {op: add, path: /metadata/annotations, value: {farrier.io/profile: test}}")
	files["b/kustomization.yaml"], request.Clusters = "resources: [../base]\n", false
	if after, report = files.patch(t, request); !maps.Equal(after, files) || !report.HasError() {
		t.Errorf("with a pin in one build, it becomes:\n%s", after)
	}
}

func TestTheLocalClusterPlacesRanchersOwnAgent(t *testing.T) {
	request := forClusters(t, "", tolerant)
	check := underCheck(request, patchers.Check{Taints: []string{"dedicated=infra:NoSchedule"}})
	files, report := tree{"rancher.yaml": releaseText("rancher", "2.13.3", "")}.patch(t, request)
	expect(t, report, schemas.CodeNeedsAdmission, "to place fleet-agent without it, keep Rancher's management.cattle.io Cluster local")
	if _, report = files.patch(t, check); verdictsOf(report.Releases[0])["fleet-agent"] != schemas.VerdictPending {
		t.Errorf("without it, got %v", report.Releases[0].Coverage)
	}

	files["local.yaml"] = clusterText(management, "local", "internal: true")
	files, report = files.patch(t, request)
	if f, _ := findingOf(report, schemas.CodeNeedsAdmission); strings.Contains(f.Message, "fleet-agent") {
		t.Errorf("got %s", f.Message)
	}
	fixture.Equal(t, report.Releases[1].Values, "fleetAgentDeploymentCustomization: {appendTolerations: ["+infra+"]}")
	_, report = files.patch(t, check)
	for _, release := range report.Releases {
		if verdictsOf(release)["fleet-agent"] != schemas.VerdictSchedules {
			t.Errorf("with it, %s has %v", release.Name, release.Coverage)
		}
	}
}

func TestABadClusterIsLeftAlone(t *testing.T) {
	for spec, code := range map[string]schemas.Code{
		"agentTolerations: dedicated":            schemas.CodeSchemaInvalid,
		"agentAffinity: [a]":                     schemas.CodeSchemaInvalid,
		"agentAffinity: " + requiring("a"):       schemas.CodeSchemaInvalid,
		"agentTolerations: [{operator: Exists}]": schemas.CodeTolerationUnsafe,
		`agentAffinity: "${AFFINITY}"`:           schemas.CodeValuesFromUnresolved,
		"- a":                                    schemas.CodeSchemaInvalid,
	} {
		files := tree{"cluster.yaml": clusterText(fleetAPI, "edge", spec)}
		after, report := files.patch(t, forClusters(t, "", selective))
		if f, _ := findingOf(report, code); f.Severity != schemas.SeverityError || f.Line < 5 || !maps.Equal(after, files) {
			t.Errorf("%s: got %s", spec, asJSON(findings(report)))
		}
	}
}
