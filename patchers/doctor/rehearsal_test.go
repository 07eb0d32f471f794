package doctor_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/patchers/doctor"
	"github.com/farrier-io/farrier/schemas"
)

const (
	ready    = `phase: Running, conditions: [{type: Ready, status: "True"}]`
	unready  = "phase: Running"
	byOne    = "maxUnavailable: 1"
	emptyDir = "volumes: [{name: tmp, emptyDir: {}}]"
	apart    = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
		"[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}"
)

// host is a node with so many cores.
func host(name string, cores int, metadata, spec string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {kubernetes.io/hostname: %[1]s, pool: p%d}, %s}, "+
		"spec: {%s}, status: {allocatable: {cpu: %[2]d, memory: 8Gi, pods: 110}}}", name, cores, metadata, spec)
}

func cordoned(name string) string {
	return host(name, 4, "", "unschedulable: true")
}

func unreachable(node string) string {
	return with(node, "status: {", "status: {conditions: [{type: Ready, status: Unknown}], ")
}

func cpu(cores int) string {
	return fmt.Sprintf("containers: [{resources: {requests: {cpu: %d}}}]", cores)
}

// member is a pod of the ReplicaSet that its name starts with.
func member(name, node, spec, status string) string {
	app, _, _ := strings.Cut(name, "-")
	return pod(fmt.Sprintf("name: %s, namespace: a, labels: {app: %s}", name, app)+ownedBy("ReplicaSet", app),
		fmt.Sprintf("nodeName: %q, %s", node, spec), status)
}

// replicas are ready pods of a ReplicaSet, one for each node named.
func replicas(app, spec string, nodes ...string) string {
	var pods []string
	for i, node := range nodes {
		pods = append(pods, member(fmt.Sprint(app, "-", i), node, spec, ready))
	}
	return strings.Join(pods, "\n---\n")
}

func budget(name, spec, status string) string {
	if !strings.Contains(spec, "selector") {
		spec += ", selector: {matchLabels: {app: web}}"
	}
	return fmt.Sprintf("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s, namespace: a, generation: 2}, "+
		"spec: {%s}, status: {%s}}", name, spec, status)
}

func rule(name, behavior, spec string) string {
	return fmt.Sprintf("{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDrainRule, metadata: {name: %s, namespace: m}, "+
		"spec: {drain: {behavior: %s}, %s}}", name, behavior, spec)
}

// with replaces text in an object.
func with(object string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(object)
}

type rehearsal struct {
	objects []string
	// outcome has each drain's verdict, and then its pods' fates, with >NODE for a replacement.
	outcome string
	want    []string
}

// rehearse has n1 with 8 cores and n2 with 4, unless the objects say otherwise.
func rehearse(t *testing.T, q doctor.Question, rehearsals map[string]rehearsal) {
	for name, r := range rehearsals {
		t.Run(name, func(t *testing.T) {
			diagnosis := expect(t, q, slices.Concat([]string{host("n1", 8, "", ""), host("n2", 4, "", "")}, r.objects), r.want)
			var drains []string
			for _, drain := range diagnosis.Drains {
				text := string(drain.Verdict) + ":"
				for _, pod := range drain.Pods {
					text += " " + strings.TrimSuffix(string(pod.Fate)+">"+pod.Replacement, ">")
				}
				drains = append(drains, text)
			}
			if got := strings.Join(drains, "; "); got != r.outcome {
				t.Errorf("got %q, want %q", got, r.outcome)
			}
		})
	}
}

var drainN1 = doctor.Question{Drain: []string{"n1"}}

func TestBudgetSelectors(t *testing.T) {
	for selector, holds := range map[string]bool{
		"{matchLabels: {app: web}}": true, "{matchLabels: {app: db}}": false, "{}": true, "null": false,
		"{matchExpressions: [{key: app, operator: In, values: [db, web]}]}":                       true,
		"{matchExpressions: [{key: app, operator: NotIn, values: [db]}]}":                         true,
		"{matchExpressions: [{key: app, operator: Exists}]}":                                      true,
		"{matchExpressions: [{key: app, operator: DoesNotExist}]}":                                false,
		"{matchLabels: {app: web}, matchExpressions: [{key: tier, operator: In, values: [one]}]}": false,
	} {
		r := rehearsal{objects: []string{replicas("web", "", "n1"), budget("keep", "minAvailable: 1, selector: "+selector, "")}}
		r.outcome = "finishes: evicted>n2"
		if holds {
			r.outcome, r.want = "blocks: blocks", []string{"error blocks-drain|drain of n1 blocks|keep|needs 1 ready and has 1|maxUnavailable: 1"}
		}
		rehearse(t, drainN1, map[string]rehearsal{selector: r})
	}
}

func TestBudgets(t *testing.T) {
	one, two := replicas("web", "", "n1"), replicas("web", "", "n1", "n1")
	sick := member("web-9", "n1", "", unready)
	rehearse(t, drainN1, map[string]rehearsal{
		"one at a time":          {[]string{two, budget("keep", byOne, "")}, "finishes: evicted>n2 evicted>n2", nil},
		"another namespace's":    {[]string{one, with(budget("keep", "minAvailable: 1", ""), "namespace: a", "namespace: b")}, "finishes: evicted>n2", nil},
		"a percentage rounds up": {[]string{one, budget("keep", "minAvailable: 1%", "")}, "blocks: blocks", []string{"blocks-drain"}},
		"the status counts pods that the dump lacks": {
			[]string{one, budget("keep", "minAvailable: 1", "currentHealthy: 2, desiredHealthy: 1, expectedPods: 2")}, "finishes: evicted>n2", nil,
		},
		"a status that is out of date does not": {
			[]string{one, budget("keep", "minAvailable: 1", "observedGeneration: 1, currentHealthy: 1, expectedPods: 1")},
			"blocks: blocks", []string{"blocks-drain"},
		},
		"two on one pod": {
			[]string{one, budget("keep", byOne, ""), budget("also", "minAvailable: 0", "")},
			"blocks: blocks", []string{"blocks-drain|also and keep|more than one"},
		},
		"Kubernetes cannot count": {
			[]string{one, budget("keep", byOne, `conditions: [{type: DisruptionAllowed, status: "False", reason: SyncFailed, message: no scale}]`)},
			"blocks: blocks", []string{"blocks-drain|no scale|whole number"},
		},
		"nor could it for a Job": {
			[]string{with(one, "ReplicaSet", "Job"), budget("keep", byOne, "")}, "blocks: blocks", []string{"blocks-drain|a Job has no scale"},
		},
		"an operator's": {
			[]string{one, with(budget("keep", "maxUnavailable: 0", ""), "generation: 2", "generation: 2"+ownedBy("Cluster", "pg"))},
			"blocks: blocks", []string{"blocks-drain|belongs to Cluster pg"},
		},
		"spent on a pod elsewhere": {
			[]string{one, member("web-1", "n2", "", unready), budget("keep", byOne, "")},
			"blocks: blocks", []string{"blocks-drain|waits on pod web-1, which is not ready"},
		},
		"spent on one that is starting": {
			[]string{one, member("web-1", "n2", "", "phase: Pending"), budget("keep", byOne, "")},
			"may-block: may-block>n2", []string{"error blocks-drain|may block|until pod web-1 is ready"},
		},
		"spent on one that fits nowhere": {
			[]string{one, member("web-1", "", cpu(9), refusedFor("no cpu")), budget("keep", byOne, "")},
			"blocks: blocks", []string{"stranded|no cpu", "blocks-drain|waits on pod web-1, which no node takes"},
		},
		"pods that do not run are not guarded": {
			[]string{member("web-0", "n1", "", "phase: Pending"), member("web-1", "n1", "", "phase: Failed"), budget("keep", "minAvailable: 5", "")},
			"finishes: evicted>n2 evicted", nil,
		},
		"an unready pod stays while the budget is short": {
			[]string{sick, budget("keep", "minAvailable: 1", "")}, "blocks: blocks", []string{"blocks-drain|AlwaysAllow"},
		},
		"or desires nothing and has nothing": {[]string{sick, budget("keep", byOne, "")}, "blocks: blocks", []string{"blocks-drain|AlwaysAllow"}},
		"it goes once the budget is met": {
			[]string{sick, replicas("web", "", "n2"), budget("keep", "minAvailable: 1", "")}, "finishes: evicted>n2", nil,
		},
		"or under AlwaysAllow": {
			[]string{sick, budget("keep", "minAvailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow", "")}, "finishes: evicted>n2", nil,
		},
	})
}

func TestABudgetThatWaitsOnAReplacement(t *testing.T) {
	keep := budget("keep", byOne, "")
	claim := "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
	ordered := func(object string) string { return with(object, "ReplicaSet", "StatefulSet") }
	rehearse(t, drainN1, map[string]rehearsal{
		"that fits nowhere": {
			[]string{host("n1", 16, "", ""), replicas("web", cpu(5), "n1", "n1"), keep},
			"blocks: evicted blocks", []string{"blocks-drain|replacement of web-0, which no node takes|cpu", "stranded"},
		},
		"the last one need not fit": {
			[]string{replicas("web", cpu(3), "n1", "n1"), keep}, "finishes: evicted>n2 evicted", []string{"stranded|web-1"},
		},
		"but the last but one must": {
			[]string{host("n1", 16, "", ""), replicas("web", cpu(3), "n1", "n1", "n1"), keep},
			"blocks: evicted>n2 evicted blocks", []string{"blocks-drain|pod web-2", "stranded|web-1"},
		},
		"whose room another pod may take": {
			[]string{replicas("web", cpu(1), "n1", "n1"), replicas("worker", cpu(4), "n1"), keep},
			"may-block: evicted>n2 may-block>n2 evicted", []string{"error blocks-drain|may block|may take first", "stranded|worker-0"},
		},
		"though not on two nodes at once": {
			[]string{host("n3", 4, "", ""), replicas("web", cpu(1), "n1", "n1"), replicas("big", cpu(4), "n1"), keep},
			"finishes: evicted>n2 evicted>n3 evicted>n3", nil,
		},
		"that nothing makes": {
			[]string{with(replicas("web", "", "n1", "n1"), ownedBy("ReplicaSet", "web"), ""), budget("keep", "minAvailable: 1", "")},
			"blocks: blocks blocks", []string{"blocks-drain|--force", "blocks-drain|which nothing makes"},
		},
		"that a StatefulSet holds back": {
			[]string{ordered(member("web-0", "n2", "", unready)), ordered(member("web-1", "n1", "", ready)), ordered(member("web-2", "n1", "", ready)),
				budget("keep", "minAvailable: 1", "")},
			"may-block: evicted>n2 may-block>n2", []string{"blocks-drain|until web-0 is ready"},
		},
		"whose volume was not read": {
			[]string{replicas("web", claim, "n1", "n1"), keep}, "unknown: evicted>n2 may-block>n2", []string{"error unchecked|PersistentVolume|unchecked:a/web"},
		},
		"whose PriorityClass is gone": {
			[]string{replicas("web", "priorityClassName: high", "n1", "n1"), keep}, "blocks: evicted blocks",
			[]string{`stranded|no PriorityClass "high"`, "blocks-drain|replacement of web-0, which is refused"},
		},
		"whose controller fails to make pods": {
			[]string{replicas("web", "", "n1", "n1"), failing(workload("ReplicaSet", web, "replicas: 2", "", "")), keep},
			"unknown: evicted>n2 may-block>n2", []string{"stranded|quota", "unchecked|failed to make a pod"},
		},
		"that may preempt": {
			[]string{replicas("web", cpu(1)+", priority: 9", "n1", "n1"), replicas("db", cpu(4), "n2"), keep},
			"may-block: evicted may-block", []string{"blocks-drain|unless it preempts", "stranded|may preempt"},
		},
		"that may go to a node which is down": {
			[]string{replicas("web", anywhere, "n1", "n1"), unreachable(host("n3", 1, "", "")), keep},
			"may-block: evicted>n1 may-block>n2", []string{"blocks-drain|n3, though that node is down", "returns-to"},
		},
		"that an operator makes": {
			[]string{with(replicas("web", "", "n1", "n1"), "ReplicaSet", "PodSet"), keep},
			"unknown: evicted>n2 may-block>n2", []string{"error unchecked|up to its PodSet"},
		},
	})
}

func TestRoomForTheReplacement(t *testing.T) {
	const (
		port   = "containers: [{ports: [{hostPort: 80}]}]"
		spread = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, " +
			"labelSelector: {matchLabels: {app: web}}}]"
		volume = "{apiVersion: v1, kind: PersistentVolume, metadata: {name: v}, spec: {claimRef: {namespace: a, name: data}, nodeAffinity: " +
			"{required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [n1]}]}]}}}}"
	)
	refused := func(why string, objects ...string) rehearsal {
		return rehearsal{objects, "finishes: evicted", []string{"error stranded|after the drain of n1|" + why}}
	}
	taken := func(objects ...string) rehearsal { return rehearsal{objects, "finishes: evicted>n2", nil} }
	web := func(spec string) string { return replicas("web", spec, "n1") }
	near := with(apart, "podAntiAffinity", "podAffinity", "app: web", "app: db")
	rehearse(t, drainN1, map[string]rehearsal{
		"a taint":              refused("taint dedicated=infra|Give it the toleration", web(""), host("n2", 4, "", "taints: ["+infra+"]")),
		"a selector":           refused("node selector", web("nodeSelector: {pool: p8}")),
		"cpu in use":           refused("too little free cpu", web(cpu(2)), replicas("db", cpu(3), "n2")),
		"by a finished pod":    taken(web(cpu(2)), member("db-0", "n2", cpu(3), "phase: Succeeded")),
		"an init container":    refused("cpu", web(with(cpu(5), "containers", "initContainers"))),
		"a sidecar adds":       refused("cpu", web(cpu(3)+", initContainers: [{restartPolicy: Always, resources: {requests: {cpu: 2}}}]")),
		"a device":             refused("example.com/gpu", web("containers: [{resources: {requests: {example.com/gpu: 1}}}]")),
		"the count of pods":    refused("free pods", web(""), replicas("db", "", "n2"), with(host("n2", 4, "", ""), "110", "1")),
		"a host port":          refused("host port", web(port), replicas("db", port, "n2")),
		"of another protocol":  taken(web(port), replicas("db", with(port, "80", "80, protocol: UDP"), "n2")),
		"its anti-affinity":    refused("anti-affinity", replicas("web", apart, "n1", "n2")),
		"another's":            refused("anti-affinity", web(""), replicas("db", apart, "n2")),
		"in another namespace": taken(web(""), with(replicas("db", apart, "n2"), "namespace: a", "namespace: b")),
		"for every namespace": refused("anti-affinity", web(""),
			with(replicas("db", apart, "n2"), "namespace: a", "namespace: b", "topologyKey", "namespaceSelector: {}, topologyKey")),
		"affinity":                       refused("pod affinity", web(near)),
		"that is met":                    taken(web(near), replicas("db", "", "n2")),
		"the cordoned node's spread":     refused("topology spread", replicas("web", spread, "n1", "n2")),
		"unless it honours its taint":    taken(replicas("web", with(spread, "maxSkew", "nodeTaintsPolicy: Honor, maxSkew"), "n1", "n2")),
		"a local volume":                 refused("volume's node affinity", web("volumes: [{persistentVolumeClaim: {claimName: data}}]"), volume),
		"a node that has just gone down": refused("unreachable", web(""), unreachable(host("n2", 4, "", ""))),
		"a node of unknown size": {
			[]string{web(cpu(5)), node("n2", "", "")}, "finishes: evicted>n2", []string{"warning resource-unread|status.allocatable for n2"},
		},
	})
}

func TestWhatEachDrainerDoes(t *testing.T) {
	bare := pod(web, "nodeName: n1, "+emptyDir, ready)
	labelled := func(value, object string) string {
		return with(object, "labels: {", "labels: {cluster.x-k8s.io/drain: "+value+", ")
	}
	one := replicas("web", "", "n1")
	left := []string{
		workload("DaemonSet", "name: agent, namespace: a", "", "", ""), with(member("agent-0", "n1", emptyDir, ready), "ReplicaSet", "DaemonSet"),
		pod("name: etcd, namespace: a, annotations: {kubernetes.io/config.mirror: x}", "nodeName: n1", ready),
	}
	lost := unreachable(host("n1", 8, "", ""))
	deleted := func(at, more string) string {
		return with(one, "namespace: a", `namespace: a, deletionTimestamp: "`+at+`"`+more)
	}

	rehearse(t, drainN1, map[string]rehearsal{
		"DaemonSets and static pods": {left, "finishes: skipped skipped", nil},
		"a DaemonSet that is gone":   {left[1:2], "blocks: blocks", []string{"--delete-emptydir-data", "--force"}},
		"local data and no controller": {
			[]string{bare}, "blocks: blocks", []string{"error blocks-drain|--delete-emptydir-data", "error blocks-drain|--force"},
		},
		"but not once it has finished": {[]string{with(bare, "Running", "Succeeded")}, "finishes: evicted", nil},
		"the label is ignored":         {[]string{labelled("skip", one)}, "finishes: evicted>n2", nil},
		"a pod that comes back":        {[]string{replicas("web", cpu(1)+", "+anywhere, "n1")}, "finishes: evicted>n1", []string{"warning returns-to-cordoned"}},
		"a lost node":                  {[]string{lost, one}, "blocks: blocks>n2", []string{"blocks-drain|unreachable|out-of-service"}},
		"a pod on its way out":         {[]string{deleted("2026-03-01T11:59:00Z", "")}, "finishes: evicted", nil},
		"a finalizer that keeps it": {
			[]string{deleted("2026-03-01T10:00:00Z", ", finalizers: [example.com/keep]")}, "blocks: blocks", []string{"blocks-drain|example.com/keep"},
		},
	})
	rehearse(t, doctor.Question{Drain: []string{"n1"}, Force: true, DeleteEmptyDirData: true}, map[string]rehearsal{
		"kubectl's flags": {[]string{bare}, "finishes: evicted", []string{"warning would-evict|a/web"}},
	})
	rehearse(t, doctor.Question{Drain: []string{"n1"}, Drainer: schemas.DrainerClusterAPI}, map[string]rehearsal{
		"DaemonSets and static pods":   {left, "finishes: skipped skipped", nil},
		"local data and no controller": {[]string{bare}, "finishes: evicted", []string{"warning would-evict"}},
		"skip beats a budget":          {[]string{labelled("Skip", one), budget("keep", "minAvailable: 1", "")}, "finishes: skipped", nil},
		"an unknown label":             {[]string{labelled("later", one)}, "finishes: evicted>n2", nil},
		"waiting for a server":         {[]string{labelled("wait-completed", one)}, "blocks: blocks", []string{"error blocks-drain|never completes"}},
		"waiting for a Job": {
			[]string{labelled("wait-completed", with(one, "ReplicaSet", "Job"))}, "waits: awaited", usual(schemas.CodeDrainWaits, "completed"),
		},
		"whose pod stays when it is done": {
			[]string{labelled("WaitCompleted", with(one, "Running", "Succeeded"))}, "may-block: may-block", []string{"blocks-drain|until it is deleted"},
		},
		"a pod that comes back": {
			[]string{replicas("web", cpu(1)+", "+anywhere, "n1")}, "blocks: blocks>n1", []string{"error blocks-drain|for ever|no key"},
		},
		"a lost node": {[]string{lost, one}, "finishes: evicted>n2", nil},
	})
}

func TestMachineDrainRules(t *testing.T) {
	const annotations = "annotations: {cluster.x-k8s.io/machine: m1, cluster.x-k8s.io/cluster-namespace: m, cluster.x-k8s.io/cluster-name: c}"
	common := []string{
		host("n1", 8, annotations, ""), replicas("web", "", "n1"), machine("labels: {role: worker}", ""),
		"{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: c, namespace: m, labels: {stage: test}}}",
		"{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {team: x}}}",
	}
	const skipped, evicted = "finishes: skipped", "finishes: evicted>n2"
	for name, test := range map[string]struct{ objects, outcome string }{
		"for all":                 {rule("r", "Skip", ""), skipped},
		"another namespace's":     {with(rule("r", "Skip", ""), "namespace: m", "namespace: other"), evicted},
		"the first by name":       {rule("b", "Skip", "") + "\n---\n" + rule("a", "Drain", ""), evicted},
		"other pods":              {rule("r", "Skip", "pods: [{selector: {matchLabels: {app: db}}}]"), evicted},
		"a namespace's labels":    {rule("r", "Skip", "pods: [{namespaceSelector: {matchLabels: {team: x}}}]"), skipped},
		"another's labels":        {rule("r", "Skip", "pods: [{namespaceSelector: {matchLabels: {team: z}}}]"), evicted},
		"its Machine and Cluster": {rule("r", "Skip", "machines: [{selector: {matchLabels: {role: worker}}, clusterSelector: {matchLabels: {stage: test}}}]"), skipped},
		"other Machines":          {rule("r", "Skip", "machines: [{selector: {matchLabels: {role: etcd}}}]"), evicted},
		"other Clusters":          {rule("r", "Skip", "machines: [{clusterSelector: {matchLabels: {stage: live}}}]"), evicted},
		"the label beats a rule": {
			rule("r", "WaitCompleted", "") + "\n---\n" + with(replicas("web", "", "n1"), "labels: {", "labels: {cluster.x-k8s.io/drain: skip, "), skipped,
		},
		"a Machine that is not drained": {machine(`annotations: {machine.cluster.x-k8s.io/exclude-node-draining: ""}`, ""), skipped},
	} {
		rehearse(t, drainN1, map[string]rehearsal{name: {objects: append(slices.Clone(common), test.objects), outcome: test.outcome}})
	}
}

func TestWhichNodesAreDrained(t *testing.T) {
	held := []string{replicas("web", "", "n1"), budget("keep", "minAvailable: 1", "")}
	rehearse(t, doctor.Question{}, map[string]rehearsal{
		"none":         {objects: held},
		"the cordoned": {append(held, cordoned("n1")), "blocks: blocks", []string{"blocks-drain|drain of n1|keep"}},
	})
	rehearse(t, doctor.Question{Drain: []string{"n2", "n1"}}, map[string]rehearsal{
		"several are cordoned together": {
			[]string{host("n3", 1, "", ""), replicas("web", cpu(2), "n1", "n2"), budget("keep", byOne, "")},
			"finishes: evicted; blocks: blocks", []string{"blocks-drain|drain of n2", "stranded"},
		},
	})
	rehearse(t, doctor.Question{Roll: true, Selector: labels.Set{"pool": "p4"}.AsSelector()}, map[string]rehearsal{
		"a roll of some": {objects: held, outcome: "finishes:"},
	})
	_, err := read(t, []string{host("n1", 1, "", "")}).Examine(doctor.Question{Drain: []string{"n9"}})
	if err == nil || !strings.Contains(err.Error(), `no node "n9" to drain; the nodes are n1`) {
		t.Errorf("got %v", err)
	}
}

func TestRoll(t *testing.T) {
	keep := budget("keep", byOne, "")
	pinned := member("web-0", "n1", "nodeSelector: {kubernetes.io/hostname: n1}", ready)
	rehearse(t, doctor.Question{Roll: true, Force: true}, map[string]rehearsal{
		"a pod moves again": {[]string{replicas("web", "", "n1"), keep}, "finishes: evicted>n2; finishes: evicted>n1", nil},
		"a pod waits for its node": {
			[]string{replicas("web", apart, "n1", "n2"), keep}, "finishes: evicted; finishes: evicted", []string{"warning stranded|until the node is back"},
		},
		"which is an outage if it is alone": {[]string{pinned}, "finishes: evicted; finishes:", []string{"error stranded"}},
		"a lost pod spends the budget for good": {
			[]string{with(replicas("web", "", "n1", "n2"), ownedBy("ReplicaSet", "web"), ""), budget("keep", "minAvailable: 1", "")},
			"finishes: evicted; blocks: blocks", []string{"blocks-drain|drain of n2", "would-evict"},
		},
		"a pod that does not start is not mended by moving": {
			[]string{member("web-0", "n1", "", "phase: Pending"), member("web-1", "n2", "", ready), keep},
			"finishes: evicted>n2; may-block: may-block>n1 may-block>n1",
			[]string{"error blocks-drain|counts on pod web-0, which is not ready now"},
		},
		"unless the budget can do without it": {
			[]string{member("web-0", "n1", "", "phase: Pending"), member("web-1", "n2", "", ready),
				budget("keep", "maxUnavailable: 2", "")},
			"finishes: evicted>n2; finishes: evicted>n1 evicted>n1", nil,
		},
		"one cause is one message": {
			[]string{replicas("web", "", "n1", "n2"), budget("keep", "maxUnavailable: 0", "")},
			"blocks: blocks; blocks: blocks", []string{"blocks-drain|The same holds a/web-1|The nodes are n1, n2"},
		},
	})
	// The first replacement can go only to n3, and nothing shows that it runs there.
	rehearse(t, doctor.Question{Roll: true, Selector: labels.Set{"pool": "p4"}.AsSelector()}, map[string]rehearsal{
		"a later drain counts on an operator's replacement": {
			[]string{host("n1", 4, "", ""), host("n3", 64, "", ""), keep,
				with(replicas("web", cpu(3), "n1", "n2"), "ReplicaSet", "PodSet")},
			"finishes: evicted>n3; unknown: may-block>n3", []string{"error unchecked|counts on the replacement of web-0"},
		},
		"or, to let an unready pod go, on one that never started": {
			[]string{host("n1", 4, "", ""), host("n3", 64, "", ""), budget("keep", "minAvailable: 1", ""),
				member("web-0", "n1", "", "phase: Pending"), member("web-1", "n2", "", unready)},
			"finishes: evicted>n3; may-block: may-block>n1", []string{"blocks-drain|drain of n2|counts on pod web-0"},
		},
		"or on one that its StatefulSet holds back": {
			[]string{host("n1", 4, "", ""), host("n3", 64, "", ""), budget("keep", "minAvailable: 1", ""), with(
				replicas("web", cpu(3), "n3", "n1", "n2")+"\n---\n"+member("web-0", "n3", "", unready),
				"ReplicaSet", "StatefulSet")},
			"finishes: evicted>n3; may-block: may-block>n3", []string{"blocks-drain|may not make until web-0 is ready"},
		},
	})
	// n3 is likely to get web-0, but n2 may, and its drain then waits on a replacement.
	rehearse(t, doctor.Question{Roll: true, Selector: labels.Set{"pool": "p8"}.AsSelector()}, map[string]rehearsal{
		"an unlucky roll gathers a budget's pods": {
			[]string{host("n1", 8, "", "taints: ["+infra+"]"), host("n2", 8, "", ""), host("n3", 3, "", ""), keep,
				replicas("web", cpu(1), "n1", "n2"), replicas("worker", cpu(3), "n2")},
			"finishes: evicted>n3; may-block: may-block>n3 evicted",
			[]string{"blocks-drain|if earlier drains move pods here", "stranded|worker-0"},
		},
	})
	rehearse(t, doctor.Question{Roll: true, Drainer: schemas.DrainerClusterAPI}, map[string]rehearsal{
		"a new machine has another name": {
			[]string{pinned, member("web-1", "n2", "", ready), keep},
			"finishes: evicted; blocks: blocks", []string{"blocks-drain|web-0, which no node takes", "error stranded"},
		},
	})
}

func TestConsent(t *testing.T) {
	objects := []string{replicas("web", emptyDir, "n1"), replicas("db", emptyDir, "n1"), budget("keep", "minAvailable: 1", "")}
	for allowed, severities := range map[string][2]string{
		"": {}, "blocks-drain": {"warning", "warning"}, "blocks-drain:a/web": {"", "warning"}, "blocks-drain:web": {"", "warning"},
		"blocks-drain:db": {}, "stranded": {},
	} {
		rehearse(t, doctor.Question{Drain: []string{"n1"}, Allow: schemas.Consent{allowed}}, map[string]rehearsal{allowed: {
			objects, "blocks: blocks>n2 blocks", []string{cmp.Or(severities[0], "error") + "|emptyDir", cmp.Or(severities[1], "error") + "|keep"},
		}})
	}
}

func TestPodsThatComeBackUnseen(t *testing.T) {
	const inFleet = "namespace: cattle-fleet-system, labels: {app: fleet-agent}"
	agent := func(replicas string) string {
		return workload("StatefulSet", "name: fleet-agent, "+inFleet, replicas, "app: fleet-agent", "serviceAccountName: fleet-agent, "+cpu(1)+", "+returning)
	}
	agentPod := func(metadata, spec string) string {
		return pod("name: fleet-agent-0, "+inFleet+metadata+ownedBy("StatefulSet", "fleet-agent"), "nodeName: n1, "+cpu(1)+", "+spec, ready)
	}
	terminating := agentPod(`, deletionTimestamp: "2026-03-01T12:00:20Z"`, returning)
	farrier := workload("Deployment", "name: farrier, namespace: f", "", "", "containers: [{args: [serve, --pod-admission]}]")
	provisioned := with(host("n2", 4, "", ""), "labels: {", "labels: {rke.cattle.io/machine: m, ")
	rancher := func(version string) string {
		return workload("Deployment", "name: c, namespace: cattle-system", "", "app: cattle-cluster-agent",
			"serviceAccountName: cattle, containers: [{image: 'rancher/rancher-agent:"+version+"'}]")
	}
	skipped := with(replicas("web", cpu(1)+", "+anywhere, "n1"), "labels: {", "labels: {cluster.x-k8s.io/drain: skip, ")
	loops := []string{"error blocks-drain|for ever"}
	rehearse(t, doctor.Question{Drain: []string{"n1"}, Drainer: schemas.DrainerClusterAPI}, map[string]rehearsal{
		"caught while it terminates":  {[]string{agent("replicas: 1"), terminating}, "blocks: blocks>n1", loops},
		"unless it is scaled away":    {[]string{agent("replicas: 0"), terminating}, "finishes: evicted", nil},
		"once admission has stopped":  {[]string{agent("replicas: 1"), agentPod("", "")}, "blocks: blocks>n1", loops},
		"but not while it still runs": {[]string{agent("replicas: 1"), agentPod("", ""), farrier}, "finishes: evicted>n2", nil},
		"with a label that Rancher 2.10 does not know": {
			[]string{skipped, provisioned, rancher("v2.10.3")}, "blocks: blocks>n1", []string{loops[0] + "|drainBeforeDeleteTimeout|!label its pods"},
		},
		"and 2.11 does":              {[]string{skipped, provisioned, rancher("v2.11.0")}, "finishes: skipped", nil},
		"as may another Cluster API": {[]string{skipped, rancher("v2.10.3")}, "finishes: skipped", nil},
	})
}

func TestPodsThatShareAVolume(t *testing.T) {
	pods, keep := replicas("web", "volumes: [{persistentVolumeClaim: {claimName: data}}]", "n1", "n1"), budget("keep", byOne, "")
	const volume = "{apiVersion: v1, kind: PersistentVolume, metadata: {name: v}, spec: {claimRef: {namespace: a, name: data}, accessModes: [ReadWriteOnce]}}"
	rehearse(t, drainN1, map[string]rehearsal{
		"of one node":    {[]string{pods, keep, volume}, "unknown: evicted>n2 may-block>n2", []string{"error unchecked|ReadWriteOnce"}},
		"with no budget": {[]string{pods, volume}, "finishes: evicted>n2 evicted>n2", nil},
		"of many":        {[]string{pods, keep, with(volume, "Once", "Many")}, "finishes: evicted>n2 evicted>n2", nil},
		"in a zone, by a label": {
			[]string{pods, keep, with(with(volume, "Once", "Many"), "name: v", "name: v, labels: {topology.kubernetes.io/zone: a}")},
			"unknown: evicted>n2 may-block>n2", []string{"error unchecked|to a zone"},
		},
	})
}

func TestMoreReplicasAreAdvisedOnlyIfTheyHelp(t *testing.T) {
	for spec, advice := range map[string]string{
		"minAvailable: 1": "Run more", "maxUnavailable: 0": "!Run more", "maxUnavailable: 0%": "!Run more", "minAvailable: 100%": "!Run more",
	} {
		objects := []string{replicas("web", "", "n1"), budget("keep", spec, "")}
		rehearse(t, drainN1, map[string]rehearsal{spec: {objects, "blocks: blocks", []string{"blocks-drain|" + advice}}})
	}
}

func TestADumpOfOneNamespace(t *testing.T) {
	live, one := with(host("n2", 4, "", ""), "status: {", "status: {nodeInfo: {kubeletVersion: v1.34.1}, "), replicas("web", "", "n1")
	rehearse(t, drainN1, map[string]rehearsal{
		"proves nothing": {[]string{live, one}, "unknown: evicted>n2", []string{"warning resource-unread|namespace a|-A"}},
		"unlike one of all": {
			[]string{live, one, with(replicas("dns", "", "n2"), "namespace: a", "namespace: kube-system")}, "finishes: evicted>n2", nil,
		},
	})
}
