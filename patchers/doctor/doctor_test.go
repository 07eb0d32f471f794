package doctor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/patchers/doctor"
	"github.com/farrier-io/farrier/schemas"
)

// Each builder takes the insides of YAML flow maps.

func node(name, labels, taints string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {%s}}, spec: {taints: [%s]}}", name, labels, taints)
}

func workload(kind, metadata, spec, podLabels, podSpec string) string {
	group, template := "apps", fmt.Sprintf("template: {metadata: {labels: {%s}}, spec: {%s}}", podLabels, podSpec)
	if strings.HasSuffix(kind, "Job") {
		group = "batch"
	}
	if kind == "CronJob" {
		template = "jobTemplate: {spec: {" + template + "}}"
	}
	return fmt.Sprintf("{apiVersion: %s/v1, kind: %s, metadata: {%s}, spec: {%s, %s}}", group, kind, metadata, template, spec)
}

func pod(metadata, spec, status string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {%s}, spec: {%s}, status: {%s}}", metadata, spec, status)
}

func ownedBy(kind, name string) string {
	return fmt.Sprintf(", ownerReferences: [{kind: %s, name: %s, controller: true}]", kind, name)
}

const (
	web       = "name: web, namespace: a"
	webPod    = "name: web-5d-x, namespace: a, labels: {pod-template-hash: 5d}, ownerReferences: [{kind: ReplicaSet, name: web-5d, controller: true}]"
	infra     = "{key: dedicated, value: infra, effect: NoSchedule}"
	tolerant  = "tolerations: [" + infra + "]"
	returning = "tolerations: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]"
	anywhere  = "tolerations: [{operator: Exists}]"
)

type scenario struct {
	objects         []string
	taint, selector string
	// want has, for each finding, its code and then phrases of its message, parted by |.
	want []string
}

func run(t *testing.T, common []string, scenarios map[string]scenario) {
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			var q doctor.Question
			if s.taint != "" {
				taint, err := doctor.ParseTaint(s.taint)
				must(t, err)
				q.Taints = []corev1.Taint{taint}
				q.Selector, err = labels.Parse(s.selector)
				must(t, err)
			}
			expect(t, q, slices.Concat(common, s.objects), s.want)
		})
	}
}

// readAt is when every test's cluster was read.
var readAt = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func read(t *testing.T, objects []string) *doctor.Cluster {
	t.Helper()
	cluster := &doctor.Cluster{Time: readAt}
	must(t, cluster.ReadDump(strings.NewReader("---\n"+strings.Join(objects, "\n---\n"))))
	return cluster
}

// expect takes the objects for all that the cluster has, and leaves notes out.
func expect(t *testing.T, q doctor.Question, objects, want []string) doctor.Diagnosis {
	t.Helper()
	cluster := read(t, objects)
	for _, resource := range doctor.Resources() {
		cluster.SetAccess(resource, doctor.Read)
	}
	diagnosis, err := cluster.Examine(q)
	must(t, err)
	isNote := func(f schemas.Finding) bool { return f.Severity == schemas.SeverityInfo }
	compare(t, slices.DeleteFunc(slices.Clone(diagnosis.Findings), isNote), want)
	return diagnosis
}

// usual wants one finding with the code's usual severity.
func usual(code schemas.Code, phrases string) []string {
	return []string{fmt.Sprint(code.Severity(), " ", code, "|", phrases)}
}

// compare takes a phrase that starts with ! for one that must be absent.
func compare(t *testing.T, findings []schemas.Finding, want []string) {
	t.Helper()
	if len(findings) != len(want) {
		t.Fatalf("got %v, want %q", findings, want)
	}
	for i, finding := range findings {
		got := fmt.Sprint(finding.Severity, " ", finding.Code, " ", finding.Message)
		for phrase := range strings.SplitSeq(want[i], "|") {
			if text, absent := strings.CutPrefix(phrase, "!"); strings.Contains(got, text) == absent {
				t.Errorf("%q is at odds with %q", got, phrase)
			}
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestATaintWithNothingToTryItOn(t *testing.T) {
	run(t, []string{node("n1", "", "")}, map[string]scenario{"only nodes": {taint: "a:NoExecute", want: []string{"warning option-ignored|a dump must include them"}}})
}

func TestStranded(t *testing.T) {
	run(t, []string{node("n1", "", infra)}, map[string]scenario{
		"a Deployment, once for all its pods": {
			objects: []string{
				workload("Deployment", web, "", "", ""), workload("ReplicaSet", "name: web-5d, namespace: a"+ownedBy("Deployment", "web"), "", "", ""),
				pod(webPod, "", ""), pod(strings.Replace(webPod, "-x", "-y", 1), "", ""),
			},
			want: []string{`error stranded|pod web-5d-x of Deployment a/web|dedicated=infra:NoSchedule|{key: dedicated, value: "infra", effect: NoSchedule}`},
		},
		"running, in a dump with no ReplicaSets": {
			objects: []string{workload("Deployment", web, "", "", ""), pod(webPod, "nodeName: n1", "")},
			want:    []string{"stranded|Deployment a/web|cannot be replaced"},
		},
		"admission gives what the template lacks": {objects: []string{workload("Deployment", web, "", "", ""), pod(webPod, tolerant, "")}},
		"a pod older than its mended template": {
			objects: []string{workload("StatefulSet", web, "", "", tolerant), pod("name: web-0, namespace: a"+ownedBy("StatefulSet", "web"), "", "")},
			want:    []string{"stranded|pod web-0|delete the pod"},
		},
		"what wants no pods": {objects: []string{
			workload("Deployment", web, "replicas: 0", "", ""), workload("CronJob", web, "suspend: true", "", ""),
			strings.Replace(workload("Job", web, "", "", ""), "{", `{status: {conditions: [{type: Complete, status: "True"}]}, `, 1),
			pod(web, "", "phase: Failed"), pod("name: bare, namespace: a", "nodeName: n1", ""),
		}},
		"a template that names its node": {objects: []string{workload("Job", web, "", "", "nodeName: n1")}},
		"a selector that fits nothing":   {objects: []string{pod(web, "nodeSelector: {gpu: x}", "")}, want: []string{"stranded|Pod a/web|selector gpu=x fits no node"}},
		"DaemonSets": {
			objects: []string{workload("DaemonSet", web, "", "", ""), workload("DaemonSet", "name: win, namespace: a", "", "", "nodeSelector: {os: windows}")},
			want:    []string{"stranded|DaemonSet a/web"},
		},
		"a cordon is not to be tolerated": {
			objects: []string{cordoned("n1"), pod(web, "", ""), workload("DaemonSet", web, "", "", "")},
			want:    []string{"stranded|Pod a/web|uncordon"},
		},
		"the scheduler's word, where taints are not the cause": {
			objects: []string{pod(webPod, tolerant, refusedFor("1 Insufficient cpu."))},
			want:    []string{`error stranded|pod web-5d-x|says: "1 Insufficient cpu."`},
		},
		"and beside the remedy where they are": {
			objects: []string{pod(webPod, "", refusedFor("1 untolerated taint"))},
			want:    []string{"stranded|1 untolerated taint|Give it the toleration"},
		},
		"a DaemonSet's pod that has no room": {
			objects: []string{workload("DaemonSet", web, "", "", tolerant), pod(web+ownedBy("DaemonSet", "web"), tolerant, refusedFor("Too many pods"))},
			want:    []string{"stranded|DaemonSet a/web|Too many pods"},
		},
		"a controller that cannot make pods": {
			objects: []string{failing(workload("Deployment", web, "", "", tolerant))},
			want:    usual(schemas.CodeStranded, `Deployment a/web has failed to make a pod|"exceeded quota"`),
		},
		"a pod that waits at a gate": {
			objects: []string{pod(webPod, tolerant, `conditions: [{type: PodScheduled, status: "False", reason: SchedulingGated}]`)},
		},
		"a toleration that compares numbers": {objects: []string{
			node("n1", "", `{key: sla, value: "950", effect: NoSchedule}`), pod(webPod, `tolerations: [{key: sla, operator: Gt, value: "900"}]`, ""),
		}},
	})
}

func failing(controller string) string {
	const status = `{status: {conditions: [{type: ReplicaFailure, status: "True", message: exceeded quota}]}, `
	return status + controller[1:]
}

func refusedFor(message string) string {
	return fmt.Sprintf(`phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: %q}]`, message)
}

func TestForecast(t *testing.T) {
	running := func(spec string) []string {
		return []string{workload("Deployment", web, "", "", spec), pod(webPod, "nodeName: cp, "+spec, "")}
	}
	daemon := []string{workload("DaemonSet", web, "", "", ""), pod(web+ownedBy("DaemonSet", "web"), "nodeName: cp", "")}
	bare := []string{pod(web, "nodeName: cp", "")}
	run(t, []string{
		node("cp", "role: cp", ""), node("worker", "", ""),
		pod("name: etcd-cp, namespace: kube-system, annotations: {kubernetes.io/config.mirror: x}", "nodeName: cp", ""),
		pod("name: proxy-cp, namespace: kube-system"+ownedBy("Node", "cp"), "nodeName: cp", ""),
	}, map[string]scenario{
		"static pods are not affected":   {taint: "t:NoExecute"},
		"another node remains":           {running(""), "t:NoSchedule", "role=cp", nil},
		"NoExecute moves it there":       {running(""), "t:NoExecute", "role=cp", usual(schemas.CodeWouldEvict, "Deployment a/web")},
		"no other node remains":          {running(""), "t:NoSchedule", "", []string{"error stranded|Deployment a/web|t:NoSchedule|would stay"}},
		"it selects only those nodes":    {running("nodeSelector: {role: cp}"), "t:NoExecute", "role=cp", []string{"stranded|would be evicted"}},
		"a preference strands nothing":   {running(""), "t:PreferNoSchedule", "", nil},
		"it tolerates the taint":         {running("tolerations: [{key: t}]"), "t:NoExecute", "", nil},
		"for a while":                    {running("tolerations: [{key: t, effect: NoExecute, tolerationSeconds: 9}]"), "t:NoExecute", "", []string{"would-evict"}},
		"a DaemonSet loses those nodes":  {daemon, "t:NoSchedule", "role=cp", []string{"error stranded|DaemonSet a/web would stop scheduling on cp:|would stay"}},
		"and with NoExecute, its pods":   {daemon, "t:NoExecute", "", []string{"stranded|on cp, worker:|would be evicted"}},
		"a bare pod outlives NoSchedule": {bare, "t:NoSchedule", "", nil},
		"and is lost to NoExecute":       {bare, "t:NoExecute", "role=cp", []string{"stranded|Pod a/web|nothing would replace it"}},
		"the new taint is blamed": {
			append(running(""), node("cp", "", infra), node("worker", "role: w", "")), "t:NoSchedule", "role=w", []string{"stranded|tolerate t:NoSchedule."},
		},
		"a new value replaces the old": {
			[]string{node("cp", "role: cp", infra), workload("Job", web, "", "", tolerant+", nodeSelector: {role: cp}")},
			"dedicated=gpu:NoSchedule", "role=cp", []string{"stranded|tolerate dedicated=gpu:NoSchedule."},
		},
	})
}

func TestBlocksDrain(t *testing.T) {
	agent := func(labels, spec string) string {
		return pod("name: fleet-agent-0, namespace: cattle-fleet-system, labels: {app: fleet-agent, "+labels+"}"+ownedBy("StatefulSet", "fleet-agent"),
			"serviceAccountName: fleet-agent, nodeName: n1, "+spec, "")
	}
	template := workload("StatefulSet", "name: fleet-agent, namespace: cattle-fleet-system", "", "", returning)
	run(t, []string{node("n1", "", ""), node("n2", "", infra)}, map[string]scenario{
		"fleet-agent":            {objects: []string{agent("", returning)}, want: usual(schemas.CodeBlocksDrain, "pod fleet-agent-0|come back to n1|--pod-admission")},
		"labelled to be skipped": {objects: []string{agent("cluster.x-k8s.io/drain: Skip", returning)}, want: usual(schemas.CodeDrainLabelOnly, "kubectl drain ignores")},
		"admission has cured it": {objects: []string{template, agent("", "")}},
		"a template alone":       {objects: []string{template}, want: []string{"blocks-drain|StatefulSet cattle-fleet-system/fleet-agent"}},
		"a toleration of all":    {objects: []string{pod(webPod, "nodeName: n1, "+anywhere, "")}, want: []string{"blocks-drain|no key|Replace that toleration"}},
		"a template that names its node": {
			objects: []string{workload("Deployment", web, "", "", "nodeName: n1")}, want: []string{"blocks-drain|names its node|Delete nodeName"},
		},
		"a rule has it skipped": {objects: []string{agent("", returning), rule("skip", "Skip", "pods: [{selector: {matchLabels: {app: fleet-agent}}}]")}},
		"what does not come back": {objects: []string{
			pod("name: d, namespace: a"+ownedBy("DaemonSet", "d"), "nodeName: n1, "+anywhere, ""),
			pod("name: static, namespace: a"+ownedBy("Node", "n1"), "nodeName: n1, "+anywhere, ""),
			pod("name: bare, namespace: a", "nodeName: n1, "+anywhere, ""),
			pod("name: done, namespace: a"+ownedBy("Job", "done"), "nodeName: n1, "+anywhere, "phase: Succeeded"),
			pod(webPod, "nodeName: n2, "+returning, ""),
		}},
	})
}

func TestAPodThatComesBackLoopsOnlyUnderClusterAPI(t *testing.T) {
	annotated := func(annotation string) []string { return []string{host("n1", 1, "annotations: {"+annotation+"}", "")} }
	blocks, returns := usual(schemas.CodeBlocksDrain, "may never end"), usual(schemas.CodeReturnsToCordoned, "finishes")
	returner, plain := pod(webPod, "nodeName: n1, "+anywhere, ""), annotated(`node.alpha.kubernetes.io/ttl: "0"`)
	run(t, []string{returner}, map[string]scenario{
		"a Machine's node":               {objects: annotated("cluster.x-k8s.io/machine: m1"), want: blocks},
		"another node":                   {objects: plain, want: returns},
		"one cut down so as not to tell": {objects: []string{host("n1", 1, "", "")}, want: blocks},
	})
	expect(t, doctor.Question{Drainer: schemas.DrainerClusterAPI}, append(plain, returner), blocks)
}

func TestWhatCannotBeJudgedIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		pod(web, "", ""):                                   "no nodes",
		node("n1", "", ""):                                 "selects none of the 1 nodes",
		node(`"n1; reboot"`, "", ""):                       "line 2: Node \"n1; reboot\"",
		with(node("n1", "", ""), "Node", "NODE"):           "is spelled Node",
		with(node("n1", "", ""), "Node", "Node."):          "kind is not valid",
		with(budget("keep", byOne, ""), "policy/v1", "v1"): "names no group",
		pod(web, "tolerations: {a: b}", ""):                "wrong type",
	} {
		var cluster doctor.Cluster
		err := cluster.ReadDump(strings.NewReader("---\n" + text))
		if err == nil {
			_, err = cluster.Examine(doctor.Question{Selector: labels.Set{"a": "b"}.AsSelector()})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
