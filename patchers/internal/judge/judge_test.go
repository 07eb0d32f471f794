package judge_test

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/patchers/internal/judge"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/rules"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

type (
	given   = fixture.Release
	patches = []fixture.Patch
	lines   = []string
)

const (
	infra        = fixture.Infra
	taint        = "dedicated=infra:NoSchedule"
	controlPlane = "node-role.kubernetes.io/control-plane=true "
	atSpec       = "/spec/template/spec"
)

// testCase is a release as it stands, and one workload's verdict.
type testCase struct {
	name  string
	given given
	// Each node is its labels and taints, as kubectl takes them. With none, a node with the taint stands in.
	nodes    lines
	added    lines
	workload string
	want     schemas.Verdict
	// found is the finding about that workload, if any.
	found string
	// outOfDate says that patch would change the release.
	outOfDate bool
}

func nodeOf(t *testing.T, i int, text string) *corev1.Node {
	t.Helper()
	node := &corev1.Node{}
	node.Name, node.Labels = string(rune('a'+i)), map[string]string{}
	for word := range strings.FieldsSeq(text) {
		if taint, err := scheduling.ParseTaint(word); err == nil {
			node.Spec.Taints = append(node.Spec.Taints, taint)
		} else {
			key, value, _ := strings.Cut(word, "=")
			node.Labels[key] = value
		}
	}
	return node
}

func (c testCase) judge(t *testing.T) ([]schemas.Coverage, []finding.Finding) {
	t.Helper()
	var nodes []*corev1.Node
	for i, text := range c.nodes {
		nodes = append(nodes, nodeOf(t, i, text))
	}
	if nodes == nil {
		c.added = lines{taint}
	}
	cluster, err := scheduling.GiveNodes(nodes, c.added)
	if err != nil {
		t.Fatal(err)
	}
	target, draft := c.given.Resolve(t)
	manifest, _ := render.Render(target, render.Subject{Values: draft.Values, Patches: target.Release.Patches()})
	in := judge.Input{Target: target, Values: draft.Values, Manifest: manifest, Nodes: cluster, OutOfDate: c.outOfDate}
	return judge.Verdicts(in, rules.Coverage(target, draft.Values))
}

func testVerdicts(t *testing.T, cases []testCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			rows, findings := c.judge(t)
			if got := rows[slices.IndexFunc(rows, func(row schemas.Coverage) bool { return row.Workload == c.workload })].Verdict; got != c.want {
				t.Errorf("%s is %s, want %s", c.workload, got, c.want)
			}
			findings = slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Workload != c.workload })
			if c.found != "" {
				fixture.Found(t, findings[:min(len(findings), 1)], c.found)
			} else if passes := c.want == schemas.VerdictSchedules || c.want == schemas.VerdictAbsent; passes == (len(findings) > 0) {
				t.Errorf("%s has the findings %v", c.want, findings)
			}
		})
	}
}

const (
	schedules = schemas.VerdictSchedules
	pending   = schemas.VerdictPending
	unknown   = schemas.VerdictUnknown
	returns   = schemas.VerdictReturns
	absent    = schemas.VerdictAbsent
)

func fleet(version, values string, userPatches ...fixture.Patch) given {
	return given{Chart: "fleet", Version: version, Values: values, Patches: userPatches}
}

func TestMisplaced(t *testing.T) {
	const profile = "nodeSelector: {pool: a}, priorityClassName: high"
	const values = "{nodeSelector: {pool: a}, priorityClassName: high}"
	without := func(field string) fixture.Patch {
		return fixture.Patch{Target: "{kind: Deployment, name: gitjob}", Text: "- {op: remove, path: " + atSpec + "/" + field + "}"}
	}
	admission := resolve.Site{Admission: &resolve.Admission{}}
	other := resolve.Site{Admission: &resolve.Admission{Profile: fixture.Profile(t, "priorityClassName: high")}}
	for name, c := range map[string]struct {
		given given
		found lines
	}{
		"admission fills the gaps": {given: given{Site: admission, Patches: patches{without("nodeSelector")}}},
		"under another profile":    {given: given{Site: other}, found: lines{"warning misplaced: fleet-agent and gitrepo-job"}},
		"a patch takes the class": {
			given: given{Patches: patches{without("priorityClassName")}},
			found: lines{"warning misplaced: the nodeSelector", "warning misplaced: the priorityClassName of profile test does not get to gitjob"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.given.Chart, c.given.Version, c.given.Profile, c.given.Values = "fleet", "0.14.3", profile, values
			_, findings := testCase{given: c.given, nodes: lines{"pool=a"}}.judge(t)
			fixture.Found(t, findings, c.found...)
		})
	}
}

func TestTaints(t *testing.T) {
	const own, forFleet = "extraTolerations: [" + infra + "]", "fleet: {tolerations: [" + infra + "]}"
	runs := resolve.Site{Admission: &resolve.Admission{Namespaces: lines{"cattle-system"}}}
	testVerdicts(t, []testCase{
		{name: "untolerated", workload: "rancher", want: pending, found: "error unschedulable: add the toleration to profile test, then run farrier patch -w --profile test"},
		{name: "tolerated", given: given{Values: own}, workload: "rancher", want: schedules},
		{name: "by a value that this version lacks", given: given{Version: "2.9.5", Values: own}, workload: "rancher", want: pending},
		{name: "by the chart's default", given: given{Chart: "fleet-agent", Version: "0.12.2"}, nodes: lines{"node.cloudprovider.kubernetes.io/uninitialized=true:NoSchedule"}, workload: "patch-fleet-sa", want: schedules},
		{name: "one node is enough", nodes: lines{taint, "pool=b"}, workload: "rancher", want: schedules},
		{name: "a cordon is not to be tolerated", nodes: lines{"node.kubernetes.io/unschedulable:NoSchedule"}, workload: "rancher", want: pending, found: "error unschedulable: uncordon"},
		{name: "Rancher's do not reach Fleet", given: given{Values: own}, workload: "gitjob", want: pending},
		{name: "Fleet's do", given: given{Values: forFleet}, workload: "gitjob", want: schedules},
		{name: "only in cattle-system", given: given{Values: forFleet, Profile: fixture.Tolerant, Spec: "targetNamespace: ui"}, workload: "gitjob", want: pending, found: "error unschedulable: install the chart in"},
		{name: "and not its agent", given: given{Values: forFleet}, workload: "fleet-agent", want: pending},
		{name: "admission gives the profile's", given: given{Profile: fixture.Tolerant, Site: runs}, workload: "helm-operation", want: schedules},
		{name: "and the release's own", given: given{Values: own, Site: runs}, workload: "helm-operation", want: schedules},
		{name: "of a namespace that it reads", given: given{Values: own, Site: resolve.Site{Admission: &resolve.Admission{}}}, workload: "helm-operation", want: pending},
		{
			name: "its profile may be another", workload: "helm-operation", want: pending,
			given: given{Profile: fixture.Tolerant, Site: resolve.Site{Admission: &resolve.Admission{Profile: fixture.Profile(t, "")}}},
		},
		{
			name: "Fleet takes its agent over", workload: "fleet-agent", want: pending, found: "error unschedulable: spec.agentTolerations",
			given: given{Chart: "fleet-agent", Version: "0.14.3", Profile: fixture.Tolerant, Values: "fleetAgent: {tolerations: [" + infra + "]}"},
		},
		{name: "a server that tolerates a cordon", given: given{Values: "extraTolerations: [{operator: Exists}]"}, workload: "rancher", want: returns, found: "warning returns-to-cordoned"},
		{name: "a job may", given: fleet("0.14.3", "tolerations: [{operator: Exists}]"), workload: "gitrepo-job", want: schedules},
	})
}

func TestRanchersCopyOfTheTaints(t *testing.T) {
	rke2 := lines{controlPlane + taint}
	testVerdicts(t, []testCase{
		{name: "for each operation", nodes: rke2, workload: "helm-operation", want: schedules},
		{name: "with a new taint", nodes: rke2, added: lines{"new:NoSchedule"}, workload: "helm-operation", want: schedules},
		{name: "but not for an uninstall", given: given{Profile: fixture.Disabling}, nodes: rke2, workload: "helm-operation", want: unknown},
		{name: "whose remedy has those taints", given: given{Profile: fixture.Disabling}, nodes: rke2, workload: "helm-operation", want: unknown, found: "error unchecked: add the toleration"},
		{name: "which 2.10 does not do", given: given{Version: "2.10.12", Profile: fixture.Disabling}, nodes: rke2, workload: "helm-operation", want: schedules},
		{name: "never a worker's", nodes: lines{controlPlane + "node.kubernetes.io/unschedulable:NoSchedule pool=a", taint}, workload: "gitjob", want: pending},
		{name: "not from kubeadm's label", nodes: lines{"node-role.kubernetes.io/control-plane= " + taint}, workload: "helm-operation", want: pending},
		{name: "not on 2.9", given: given{Version: "2.9.12"}, nodes: rke2, workload: "helm-operation", want: pending},
		{name: "from RKE1's label on 2.11", given: given{Version: "2.11.0"}, nodes: lines{"node-role.kubernetes.io/controlplane=true " + taint}, workload: "helm-operation", want: schedules},
		{name: "not on 2.10", given: given{Version: "2.10.12"}, nodes: lines{"node-role.kubernetes.io/controlplane=true " + taint}, workload: "helm-operation", want: pending},
		{name: "once for a chart", nodes: rke2, workload: "gitjob", want: unknown, found: "error unchecked: when Rancher installed it"},
		{name: "so not a new taint", nodes: rke2, added: lines{"new:NoSchedule"}, workload: "gitjob", want: pending},
		{name: "nor beside a list", given: given{Values: "fleet: {tolerations: []}"}, nodes: rke2, workload: "gitjob", want: pending},
		{name: "admission keeps a cordon from the agent", given: given{Site: resolve.Site{Admission: &resolve.Admission{}}}, nodes: rke2, workload: "fleet-agent", want: schedules},
		{name: "the agent will get a cordon", nodes: rke2, workload: "fleet-agent", want: returns},
	})
}

func TestSelectors(t *testing.T) {
	const inPool = "nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [b]}]}]}}"
	const terms = "extraNodeSelectorTerms: [{key: pool, operator: In, values: [b]}]"
	poolA, windows := lines{"pool=a"}, lines{"pool=a", "kubernetes.io/os=windows"}
	testVerdicts(t, []testCase{
		{name: "one that fits", given: given{Values: "fleet: {nodeSelector: {pool: a}}"}, nodes: poolA, workload: "gitjob", want: schedules},
		{name: "one that does not", given: given{Values: "fleet: {nodeSelector: {pool: b}}"}, nodes: poolA, workload: "gitjob", want: pending, found: "error unschedulable: fits no node"},
		{name: "a null clears an entry", given: given{Values: "fleet: 'nodeSelector: {pool: null}'"}, nodes: poolA, workload: "gitjob", want: schedules},
		{name: "the webhook's", given: given{Values: "webhook: 'nodeSelector: {pool: b}'"}, nodes: poolA, workload: "rancher-webhook", want: pending},
		{name: "a stand-in has any label", given: fleet("0.14.3", "{nodeSelector: {pool: b}, tolerations: ["+infra+"]}"), workload: "gitjob", want: schedules},
		{name: "a shard's", given: fleet("0.14.3", "shards: [{id: x, nodeSelector: {pool: b}}]"), nodes: poolA, workload: "gitjob", want: pending, found: "error unschedulable: gitjob-shard-x"},
		{name: "the worst shard's", given: fleet("0.14.3", "shards: [{id: x, nodeSelector: {pool: b}}, {id: z}]"), nodes: poolA, workload: "gitjob", want: pending},
		{name: "one in doubt", given: fleet("0.14.3", `shards: [{id: x, nodeSelector: {pool: "${P}"}}]`), nodes: poolA, workload: "gitjob", want: unknown},
		{name: "is not the worst", given: fleet("0.14.3", `shards: [{id: x, nodeSelector: {pool: b}}, {id: z, nodeSelector: {pool: "${P}"}}]`), nodes: poolA, workload: "gitjob", want: pending},
		{name: "but is worse than a return", given: fleet("0.14.3", `{tolerations: [{operator: Exists}], shards: [{id: x, nodeSelector: {pool: "${P}"}}]}`), nodes: poolA, workload: "gitjob", want: unknown},
		{name: "an affinity", given: fleet("0.14.0", "affinity: {"+inPool+"}"), nodes: poolA, workload: "gitjob", want: pending},
		{name: "before Fleet reads it", given: fleet("0.13.15", "affinity: {"+inPool+"}"), nodes: poolA, workload: "gitjob", want: schedules},
		{name: "a built-in one", given: given{Version: "2.13.3"}, nodes: lines{"kubernetes.io/os=darwin"}, workload: "gitjob", want: pending},
		{name: "Rancher's terms", given: given{Version: "2.10.7", Values: terms}, nodes: poolA, workload: "rancher", want: pending},
		{name: "before it reads them", given: given{Version: "2.10.6", Values: terms}, nodes: poolA, workload: "rancher", want: schedules},
		{name: "a GitRepo's job copies it", given: fleet("0.15.2", "nodeSelector: {pool: b}"), nodes: poolA, workload: "gitrepo-job", want: pending},
		{name: "Windows takes a hook", nodes: windows, workload: "rancher-pre-upgrade", want: unknown, found: "error windows-node"},
		{name: "unless it is tainted", nodes: lines{"pool=a", "kubernetes.io/os=windows " + taint}, workload: "rancher-pre-upgrade", want: schedules},
		{name: "and never Rancher", nodes: windows, workload: "rancher", want: schedules},
	})
}

func TestReplicas(t *testing.T) {
	apart := func(more string) given { return given{Values: "{antiAffinity: required, " + more + "}"} }
	adding := func(field, value string) given {
		return given{Patches: patches{{Target: "{kind: Deployment}", Text: "- {op: add, path: " + atSpec + "/" + field + ", value: " + value + "}"}}}
	}
	spreading := func(when string) given {
		return adding("topologySpreadConstraints", "[{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: "+when+"}]")
	}
	spread := spreading("DoNotSchedule")
	relabelled := patches{{Target: "{kind: Deployment}", Text: "- {op: replace, path: " + atSpec + "/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/0/labelSelector/matchLabels/app, value: other}"}}
	testVerdicts(t, []testCase{
		{name: "three by default", given: apart(""), nodes: lines{"", ""}, workload: "rancher", want: pending, found: "error unschedulable: only 2 would take one"},
		{name: "as many as nodes", given: apart("replicas: 2"), nodes: lines{"", ""}, workload: "rancher", want: schedules},
		{name: "that take them", given: apart("replicas: 2"), nodes: lines{"", taint}, workload: "rancher", want: pending},
		{name: "by zone", given: apart("replicas: 2, topologyKey: zone"), nodes: lines{"zone=a", "zone=a"}, workload: "rancher", want: pending},
		{name: "a node in no zone takes any", given: apart("topologyKey: zone"), nodes: lines{"zone=a", ""}, workload: "rancher", want: schedules},
		{name: "apart from other pods", given: given{Values: "antiAffinity: required", Patches: relabelled}, nodes: lines{""}, workload: "rancher", want: schedules},
		{name: "a variable counts them", given: apart(`replicas: "${N}"`), nodes: lines{""}, workload: "rancher", want: unknown, found: "error unchecked: more replicas"},
		{name: "a variable may part them", given: given{Values: `antiAffinity: "${A}"`}, nodes: lines{""}, workload: "rancher", want: unknown},
		{name: "with room to", given: given{Values: `antiAffinity: "${A}"`}, nodes: lines{"", "", ""}, workload: "rancher", want: schedules},
		{name: "a Secret may", given: given{Version: "2.10.6", Values: "extraTolerations: []", From: []fixture.From{{Entry: "{kind: Secret, name: s}"}}}, nodes: lines{""}, workload: "rancher", want: unknown},
		{name: "a host port each", given: given{Values: "hostPort: 8443"}, nodes: lines{"", ""}, workload: "rancher", want: pending, found: "error unschedulable: a port of their node"},
		{name: "the host's network", given: given{Values: "hostNetwork: true"}, nodes: lines{""}, workload: "rancher", want: pending},
		{name: "before the chart reads it", given: given{Version: "2.13.1", Values: "hostNetwork: true"}, nodes: lines{""}, workload: "rancher", want: schedules},
		{name: "no host port", given: given{Values: "{hostPort: 0, hostNetwork: false}"}, nodes: lines{""}, workload: "rancher", want: schedules},
		{name: "a stand-in has room for any", given: given{Values: "{hostPort: 8443, extraTolerations: [" + infra + "]}"}, workload: "rancher", want: schedules},
		{name: "as many ports as replicas", given: given{Values: "{hostPort: 8443, replicas: 2}"}, nodes: lines{"", ""}, workload: "rancher", want: schedules},
		{name: "a variable for the topology", given: apart(`replicas: 2, topologyKey: "${T}"`), nodes: lines{"", ""}, workload: "rancher", want: unknown},
		{name: "one in no zone, whatever the variable", given: given{Values: `{antiAffinity: "${A}", topologyKey: zone}`}, nodes: lines{""}, workload: "rancher", want: schedules},
		{name: "two nodes with one hostname", given: apart("replicas: 2"), nodes: lines{"kubernetes.io/hostname=a", "kubernetes.io/hostname=a"}, workload: "rancher", want: pending},
		{name: "a gate", given: adding("schedulingGates", "[{name: a}]"), nodes: lines{""}, workload: "rancher", want: unknown},
		{name: "a spread over no zone", given: spread, nodes: lines{""}, workload: "rancher", want: unknown},
		{name: "over a tainted one", given: spread, nodes: lines{"zone=a", "zone=b " + taint}, workload: "rancher", want: unknown},
		{name: "over two that take it", given: spread, nodes: lines{"zone=a", "zone=b"}, workload: "rancher", want: schedules},
		{name: "one node of each is enough", given: spread, nodes: lines{"zone=a", "zone=a " + taint}, workload: "rancher", want: schedules},
		{name: "over too few", given: spreading("DoNotSchedule, minDomains: 3"), nodes: lines{"zone=a", "zone=b"}, workload: "rancher", want: unknown},
		{name: "over just enough", given: spreading("DoNotSchedule, minDomains: 2"), nodes: lines{"zone=a", "zone=b"}, workload: "rancher", want: schedules},
		{name: "one that is only wished for", given: spreading("ScheduleAnyway"), nodes: lines{""}, workload: "rancher", want: schedules},
		{name: "over a stand-in", given: given{Values: "extraTolerations: [" + infra + "]", Patches: spread.Patches}, workload: "rancher", want: schedules},
		{name: "only preferred", nodes: lines{""}, workload: "rancher", want: schedules},
	})
}

func TestWhatIsSwitchedOff(t *testing.T) {
	const controller, turtles = "system-upgrade-controller", "rancher-turtles-controller-manager"
	const settingOff = "extraEnv: [" + fixture.SettingOff + "]"
	onRancher := func(text string) patches { return patches{{Target: "{kind: Deployment}", Text: text}} }
	wiped := onRancher("- {op: replace, path: " + atSpec + "/containers/0/env, value: []}")
	indexed := onRancher("- {op: remove, path: " + atSpec + "/containers/0/env/9}")
	testVerdicts(t, []testCase{
		{name: "the controller runs", workload: controller, want: returns, found: "warning returns-to-cordoned"},
		{name: "against the profile", given: given{Profile: fixture.Disabling}, workload: controller, want: returns, found: "error returns-to-cordoned"},
		{name: "its Setting is off", given: given{Values: settingOff}, workload: controller, want: absent},
		{name: "its flag is not enough", given: given{Version: "2.11.0", Values: "features: " + fixture.FlagOff}, workload: controller, want: returns},
		{name: "but for 2.10", given: given{Version: "2.10.12", Values: "features: " + fixture.FlagOff}, workload: controller, want: absent},
		{name: "in a sound string", given: given{Version: "2.10.12", Values: "features: nope=true," + fixture.FlagOff}, workload: controller, want: returns},
		{name: "a patch takes the switch away", given: given{Profile: fixture.Disabling, Values: settingOff, Patches: wiped}, workload: controller, want: returns},
		{name: "or may", given: given{Profile: fixture.Disabling, Values: settingOff, Patches: indexed}, workload: controller, want: unknown},
		{name: "its Setting is a variable", given: given{Profile: fixture.Disabling, Values: `extraEnv: [{name: CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT, value: "${V}"}]`}, workload: controller, want: unknown},
		{name: "or may be in a Secret", given: given{Profile: fixture.Disabling, From: []fixture.From{{Entry: "{kind: Secret, name: s}"}}}, workload: controller, want: unknown},
		{name: "on 2.10 its flag is a variable", given: given{Version: "2.10.12", Profile: fixture.Disabling, Values: `features: "fleet=true,${F}"`}, workload: controller, want: unknown},
		{name: "on 2.9 the profile cannot mean it", given: given{Version: "2.9.12", Profile: fixture.Disabling}, workload: controller, want: returns, found: "warning returns-to-cordoned"},
		{name: "by a value", given: fleet("0.14.3", "gitops: {enabled: false}"), workload: "gitjob", want: absent},
		{name: "by a bundled chart's", given: given{Values: "fleet: {helmops: {enabled: false}}"}, workload: "helmops", want: absent},
		{name: "by a flag", given: given{Values: "features: turtles=false"}, workload: turtles, want: absent},
		{name: "that a patch may change", given: given{Values: "features: turtles=false", Patches: indexed}, workload: turtles, want: pending},
		{name: "that Rancher ignores", given: given{Values: "features: turtles=false,nope=true"}, workload: turtles, want: pending},
		{name: "by a flag for Fleet's value", given: given{Values: "features: continuous-delivery=false"}, workload: "gitrepo-job", want: absent},
		{name: "Fleet comes back on", given: given{Values: "features: fleet=false"}, workload: "fleet-controller", want: pending},
		{name: "unless Rancher manages no cluster", given: given{Values: "features: fleet=false,multi-cluster-management=false"}, workload: "fleet-controller", want: absent},
	})
}

func TestPatchesWithoutTheChart(t *testing.T) {
	const tolerates = "tolerations: [" + infra + "]"
	on := func(target string, operations ...string) fixture.Patch {
		return fixture.Patch{Target: target, Text: "- " + strings.Join(operations, "\n- ")}
	}
	const gives, wipes = "{op: add, path: " + atSpec + "/tolerations, value: [" + infra + "]}", "{op: remove, path: " + atSpec + "/tolerations}"
	const unrelated = "{op: add, path: " + atSpec + "/containers/0/image, value: a}"
	hook := func(flux string) given {
		return given{Patches: patches{on("{kind: Job}", gives)}, Site: resolve.Site{Flux: resolve.Flux{Version: flux}}}
	}
	config := given{Values: "fleet: {" + tolerates + "}", Patches: patches{on("{kind: ConfigMap}", "{op: replace, path: /data/fleet, value: 'a: b'}")}}
	testVerdicts(t, []testCase{
		{name: "one gives the toleration", given: fleet("0.14.3", "", on("{name: gitjob}", gives)), workload: "gitjob", want: schedules},
		{name: "one takes it away", given: fleet("0.14.3", tolerates, on("{name: gitjob}", unrelated, wipes)), workload: "gitjob", want: pending},
		{name: "and from what copies it", given: fleet("0.14.3", tolerates, on("{name: fleet-controller}", wipes)), workload: "gitrepo-job", want: pending},
		{name: "one has nothing to do with it", given: fleet("0.14.3", tolerates, on("{labelSelector: a=b}", unrelated)), workload: "gitjob", want: schedules},
		{name: "one selects by label", given: fleet("0.14.3", tolerates, on("{labelSelector: a=b}", wipes)), workload: "gitjob", want: unknown, found: "error unchecked: --chart"},
		{name: "one only tests", given: fleet("0.14.3", tolerates, on("{labelSelector: a=b}", "{op: test, path: "+atSpec+"/tolerations, value: []}")), workload: "gitjob", want: schedules},
		{name: "one moves it away", given: fleet("0.14.3", tolerates, on("{name: gitjob}", "{op: move, from: "+atSpec+"/tolerations, path: /a}")), workload: "gitjob", want: pending},
		{name: "one copies", given: fleet("0.14.3", tolerates, on("{name: gitjob}", "{op: copy, from: /a, path: "+atSpec+"/tolerations}")), workload: "gitjob", want: unknown},
		{name: "a doubt follows what copies it", given: fleet("0.14.3", tolerates, on("{name: fleet-controller, labelSelector: a=b}", wipes)), workload: "gitrepo-job", want: unknown},
		{name: "and no other", given: fleet("0.14.3", tolerates, on("{name: fleet-controller, labelSelector: a=b}", wipes)), workload: "gitjob", want: schedules},
		{name: "a doubt over rancher-config", given: given{Values: config.Values, Patches: patches{on("{kind: ConfigMap, labelSelector: a=b}", "{op: remove, path: /data/fleet}")}}, workload: "gitjob", want: unknown},
		{name: "not over another object", given: given{Values: config.Values, Patches: patches{on("{kind: Deployment, labelSelector: a=b}", wipes)}}, workload: "gitjob", want: schedules},
		{name: "nor for what it does not feed", given: given{Values: "extraTolerations: [" + infra + "]", Patches: patches{on("{kind: ConfigMap, labelSelector: a=b}", "{op: remove, path: /data/fleet}")}}, workload: "rancher", want: schedules},
		{name: "one is only about the environment", given: given{Values: "extraTolerations: [" + infra + "]", Patches: patches{on("{kind: Deployment}", "{op: remove, path: "+atSpec+"/containers/0/env/9}")}}, workload: "rancher", want: schedules},
		{name: "one selects by API group", given: fleet("0.14.3", "", on("{group: apps}", gives)), workload: "gitjob", want: schedules},
		{name: "which a Job is not in", given: fleet("0.14.3", tolerates, on("{group: apps}", wipes)), workload: "fleet-cleanup-clusterregistrations", want: schedules},
		{name: "a variable names its target", given: fleet("0.14.3", "", on(`{name: "${N:=gitjob}"}`, gives)), workload: "gitjob", want: schedules},
		{name: "a merge", given: fleet("0.14.3", tolerates, fixture.Patch{Text: "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: gitjob}\nspec: {template: {spec: {tolerations: []}}}"}), workload: "gitjob", want: pending},
		{name: "one fails", given: fleet("0.14.3", tolerates, on("{name: gitjob}", "{op: remove, path: "+atSpec+"/affinity/a}")), workload: "gitjob", want: unknown},
		{name: "Rancher is in no namespace", given: given{Patches: patches{on("{kind: Deployment, namespace: cattle-system}", gives)}}, workload: "rancher", want: pending},
		{name: "one replaces rancher-config", given: config, workload: "gitjob", want: pending},
		{name: "a hook under Flux 2.9", given: hook("2.9"), workload: "rancher-pre-upgrade", want: schedules},
		{name: "under 2.8", given: hook("2.8"), workload: "rancher-pre-upgrade", want: pending},
		{name: "under any", given: hook(""), workload: "rancher-pre-upgrade", want: unknown, found: "error unchecked: --flux-version"},
	})
}

func TestWhatIsNotKnownMattersOnlyWhereItCould(t *testing.T) {
	const own, variable = "extraTolerations: [" + infra + "]", `{key: "${K}", operator: Exists}`
	unread := []fixture.From{{Entry: "{kind: Secret, name: s}"}}
	elsewhere := given{Metadata: "namespace: apps", Spec: "targetNamespace: cattle-system", Values: own}
	elsewhere.Options.Check = &resolve.Check{Admission: true}
	from := func(key string) []fixture.From {
		return []fixture.From{{Entry: "{kind: Secret, name: s, targetPath: " + key + "}"}}
	}
	declared := func(r given) given {
		r.Options.Check = elsewhere.Options.Check
		return r
	}
	testVerdicts(t, []testCase{
		{name: "a Secret could have the list", given: given{From: unread}, workload: "rancher", want: unknown, found: "error unchecked: Secret/s/values.yaml"},
		{name: "the release's beats it", given: given{From: unread, Values: own}, workload: "rancher", want: schedules},
		{name: "it could have a selector", given: given{From: unread, Values: own}, nodes: lines{taint}, workload: "rancher", want: unknown},
		{name: "it feeds no such pod", given: given{From: unread}, workload: "helm-operation", want: pending},
		{name: "a variable could be the key", given: given{Values: "extraTolerations: [" + variable + "]"}, workload: "rancher", want: unknown},
		{name: "another toleration will do", given: given{Values: "extraTolerations: [" + variable + ", " + infra + "]"}, workload: "rancher", want: schedules},
		{name: "a default counts", given: given{Values: `extraTolerations: [{key: "${K:=dedicated}", operator: Exists}]`}, workload: "rancher", want: schedules},
		{name: "a variable for all of Fleet's", given: given{Values: `fleet: "${FLEET}"`}, workload: "gitjob", want: unknown},
		{name: "a Secret for Fleet's, which Rancher does not read there", given: given{From: unread, Spec: "targetNamespace: ui"}, workload: "gitjob", want: pending},
		{name: "admission may not read the release", given: elsewhere, workload: "helm-operation", want: unknown, found: "error unchecked: release namespaces"},
		{name: "in a selector", given: given{Values: `fleet: {nodeSelector: {pool: "${P}"}}`}, nodes: lines{"pool=a"}, workload: "gitjob", want: unknown},
		{name: "a Secret could have Fleet's selector", given: given{From: unread, Values: "fleet: {affinity: {a: b}, tolerations: []}"}, nodes: lines{""}, workload: "rancher-webhook", want: unknown},
		{name: "or only its affinity", given: given{Chart: "fleet", Version: "0.14.3", From: from("affinity.a")}, nodes: lines{""}, workload: "gitjob", want: unknown},
		{name: "or only a label", given: given{Chart: "fleet", Version: "0.14.3", From: from("nodeSelector.a")}, nodes: lines{""}, workload: "gitjob", want: unknown},
		{name: "admission reads the usual namespace", given: declared(given{Values: own}), workload: "helm-operation", want: schedules},
		{name: "which one with none is in", given: declared(given{Values: own, Metadata: "namespace: ''"}), workload: "helm-operation", want: schedules},
		{name: "and no release for another cluster", given: declared(given{Values: own, Spec: "kubeConfig: {secretRef: {name: a}}"}), workload: "helm-operation", want: pending},
	})
}

func TestFindingsOnTheReleaseAsAWhole(t *testing.T) {
	for name, c := range map[string]struct {
		testCase
		found lines
	}{
		"none":                 {testCase{given: fleet("0.14.3", ""), nodes: lines{""}}, nil},
		"a newer chart":        {testCase{given: fleet("0.14.99", ""), nodes: lines{""}}, lines{"error unchecked: may have other pods"}},
		"an unknown namespace": {testCase{given: given{Spec: `targetNamespace: "${NS}"`}, nodes: lines{""}}, lines{"error unchecked: its namespace"}},
		"a name that admission misses": {
			testCase{given: given{Spec: "releaseName: ui", Values: "nameOverride: ui", Site: resolve.Site{Admission: &resolve.Admission{}}}, nodes: lines{""}},
			lines{"error unchecked: by the name ui"},
		},
		"optional workloads":            {testCase{}, lines{"warning may-not-schedule: give --admission"}},
		"with no admission, any name":   {testCase{given: given{Spec: "releaseName: ui", Values: "nameOverride: ui"}, nodes: lines{""}}, nil},
		"optional ones, with admission": {testCase{given: given{Site: resolve.Site{Admission: &resolve.Admission{}}}}, lines{"warning may-not-schedule: the profile fits"}},
		"that does not trust them": {
			testCase{given: given{Spec: "targetNamespace: ui", Site: resolve.Site{Admission: &resolve.Admission{}}}}, lines{"warning may-not-schedule: install the chart in"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, findings := c.judge(t)
			fixture.Found(t, slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Workload != "" }), c.found...)
		})
	}
}

func TestRepeatedEnv(t *testing.T) {
	for values, found := range map[string]lines{
		"{proxy: a, extraEnv: [{name: TZ}]}":                          nil,
		"{proxy: a, extraEnv: [{name: NO_PROXY}]}":                    {"error render-failed: NO_PROXY twice"},
		"extraEnv: [{name: TZ}, {name: TZ}, {name: TZ}]":              {"error render-failed: TZ twice"},
		"{features: fleet=true, extraEnv: [{name: CATTLE_FEATURES}]}": {"error features-invalid"},
	} {
		target, draft := given{Values: values}.Resolve(t)
		manifest, _ := render.Render(target, render.Subject{Values: draft.Values})
		fixture.Found(t, judge.RepeatedEnv(target, manifest), found...)
	}
}

func TestAPatchThatKustomizeCannotRead(t *testing.T) {
	for text, found := range map[string]lines{
		`[{"op": "add", "path": "/a", "value": 1}]`: nil,
		"[{op: add, path: /a, value: 1}]":           {"error render-failed: strict JSON"},
		"a: b: c":                                   {"error render-failed: cannot read"},
		"[${OPERATIONS}]":                           nil,
	} {
		target, draft := given{Patches: patches{{Target: "{kind: Job}", Text: text}}}.Resolve(t)
		_, findings := render.Render(target, render.Subject{Values: draft.Values, Patches: target.Release.Patches()})
		fixture.Found(t, findings, found...)
	}
}
