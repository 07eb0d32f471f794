package doctor_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/patchers/doctor"
	"github.com/farrier-io/farrier/schemas"
)

const podsPerNode = 30

// shape describes a large cluster of Deployments, each with a budget. A pod asks for a tenth of a core.
type shape struct {
	// pools of nodes are selected by the pods on them.
	pools, replicas int
	millicores      int
	// taint is on all but the last tenth of the nodes.
	taint string
	// rule is a line of each pod's spec, with @app@ for its Deployment.
	rule     string
	question doctor.Question
	// stranded is the least share of the Deployments that must be reported so. With none, every drain must finish.
	stranded float64
}

const ownPods = "labelSelector: {matchLabels: {app.kubernetes.io/instance: @app@}}"

var (
	roll     = doctor.Question{Roll: true}
	newTaint = doctor.Question{
		Taints: []corev1.Taint{{Key: "t", Effect: "NoSchedule"}}, Selector: labels.Set{"pool": "pool-9"}.AsSelector(),
	}
	antiAffinity = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
		"[{topologyKey: kubernetes.io/hostname, " + ownPods + "}]}}"
	hostSpread = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, " +
		"whenUnsatisfiable: DoNotSchedule, " + ownPods + "}]"
	wideSpread = with(hostSpread, "maxSkew: 1", "maxSkew: 3, nodeTaintsPolicy: Honor")
)

var shapes = []struct {
	name string
	shape
}{
	{"taint", shape{pools: 10, replicas: 5, millicores: 8000, question: newTaint, stranded: 0.1}},
	{"roll", shape{pools: 1, replicas: 10, millicores: 8000, question: roll}},
	{"roll-apart", shape{pools: 1, replicas: 10, millicores: 8000, rule: antiAffinity, question: roll}},
	{"roll-spread", shape{pools: 1, replicas: 10, millicores: 8000, rule: hostSpread, question: roll}},
	{"roll-wide", shape{pools: 1, replicas: 1000, millicores: 8000, rule: wideSpread, question: roll}},
	{"roll-full", shape{pools: 1, replicas: 3, millicores: 3000, rule: hostSpread, question: roll, stranded: 0.9}},
	{"stranded", shape{pools: 10, replicas: 1, millicores: 8000, taint: infra, stranded: 0.9}},
	{"roll-stranded", shape{pools: 10, replicas: 1, millicores: 8000, taint: infra, question: roll, stranded: 0.9}},
}

// dump puts the pods of each Deployment on neighbouring nodes, one on each.
func (s shape) dump(b *testing.B, nodes int) []byte {
	text, err := os.ReadFile("testdata/pod.yaml")
	must(b, err)
	_, item, _ := strings.Cut(string(text), "\n")
	item = with(item, "    dnsPolicy", "    "+s.rule+"\n    dnsPolicy")
	dump := bytes.NewBufferString("apiVersion: v1\nitems:\n")
	for n := range nodes {
		name, pool, taint := fmt.Sprintf("node-%04d", n), fmt.Sprint("pool-", n*s.pools/nodes), s.taint
		if n >= nodes*9/10 {
			taint = ""
		}
		room := fmt.Sprintf("status: {allocatable: {cpu: %dm, memory: 32Gi, pods: 110}}, spec:", s.millicores)
		fmt.Fprintln(dump, "-", with(node(name, "kubernetes.io/hostname: "+name+", pool: "+pool, taint), "spec:", room))
		for p := range podsPerNode {
			app := fmt.Sprintf("app-%d-%d", n/s.replicas, p)
			if n%s.replicas == 0 {
				fmt.Fprintln(dump, "-", workload("Deployment", "namespace: shop, name: "+app,
					fmt.Sprint("replicas: ", min(s.replicas, nodes-n)), "", "nodeSelector: {pool: "+pool+"}"))
				keep := budget(app, byOne+", selector: {matchLabels: {app.kubernetes.io/instance: "+app+"}}", "")
				fmt.Fprintln(dump, "-", with(keep, "namespace: a", "namespace: shop"))
			}
			dump.WriteString(with(item, "@app@", app, "@id@", fmt.Sprint(n), "@node@", name, "@pool@", pool))
		}
	}
	dump.WriteString("kind: List\n")
	return dump.Bytes()
}

func (s shape) verify(b *testing.B, diagnosis doctor.Diagnosis) {
	counts := map[schemas.Code]int{}
	for _, f := range diagnosis.Findings {
		counts[f.Code]++
	}
	if float64(counts[schemas.CodeStranded]) < s.stranded*float64(diagnosis.Workloads) ||
		s.stranded == 0 && counts[schemas.CodeBlocksDrain] > 0 ||
		s.question.Roll && len(diagnosis.Drains) != diagnosis.Nodes {
		b.Fatalf("got %v, for %d workloads and %d drains", counts, diagnosis.Workloads, len(diagnosis.Drains))
	}
}

// BenchmarkDump reads a dump and asks a question of it. The two together may take twice
// the time of reading, and the time for each pod must not grow with the cluster.
func BenchmarkDump(b *testing.B) {
	for _, s := range shapes {
		var smallest float64
		for _, nodes := range []int{250, 1000} {
			b.Run(fmt.Sprintf("%s/nodes=%d", s.name, nodes), func(b *testing.B) {
				dump := s.dump(b, nodes)
				var reading time.Duration
				for b.Loop() {
					var cluster doctor.Cluster
					start := time.Now()
					must(b, cluster.ReadDump(bytes.NewReader(dump)))
					reading += time.Since(start)
					diagnosis, err := cluster.Examine(s.question)
					must(b, err)
					s.verify(b, diagnosis)
				}
				each := float64(b.Elapsed().Microseconds()) / float64(b.N*podsPerNode*nodes)
				ratio := b.Elapsed().Seconds() / reading.Seconds()
				b.ReportMetric(each, "µs/pod")
				b.ReportMetric(ratio, "×reading")
				if smallest == 0 {
					smallest = each
				}
				if ratio > 2 || each > 1.5*smallest {
					b.Errorf("it takes %.2f times the reading, and %.0f µs a pod against %.0f in the smallest dump",
						ratio, each, smallest)
				}
			})
		}
	}
}
