package doctor_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/patchers/doctor"
)

// largeDump has, on each node, three Deployments of ten pods. They select one
// of ten pools of nodes.
func largeDump(b *testing.B, nodes int) []byte {
	text, err := os.ReadFile("testdata/pod.yaml")
	must(b, err)
	_, item, _ := strings.Cut(string(text), "\n")
	dump := bytes.NewBufferString("apiVersion: v1\nitems:\n")
	for n := range nodes {
		name, pool := fmt.Sprint("node-", n), fmt.Sprint("pool-", n*10/nodes)
		fmt.Fprintln(dump, "-", node(name, "pool: "+pool, ""))
		for p := range 30 {
			app := fmt.Sprintf("app-%d-%d", n, p/10)
			if p%10 == 0 {
				fmt.Fprintln(dump, "-", workload("Deployment", "namespace: shop, name: "+app, "", "", "nodeSelector: {pool: "+pool+"}"))
			}
			dump.WriteString(strings.NewReplacer("@app@", app, "@id@", fmt.Sprint(p), "@node@", name, "@pool@", pool).Replace(item))
		}
	}
	dump.WriteString("kind: List\n")
	return dump.Bytes()
}

// BenchmarkDump reads a dump and asks what a taint on one pool would strand.
// The time for each pod must not grow with the cluster.
func BenchmarkDump(b *testing.B) {
	question := doctor.Question{Taints: []corev1.Taint{{Key: "t", Effect: "NoSchedule"}}, Selector: labels.Set{"pool": "pool-9"}.AsSelector()}
	var smallest float64
	for _, nodes := range []int{250, 500, 1000} {
		b.Run(fmt.Sprintf("nodes=%d,pods=%d", nodes, 30*nodes), func(b *testing.B) {
			dump := largeDump(b, nodes)
			b.SetBytes(int64(len(dump)))
			for b.Loop() {
				var cluster doctor.Cluster
				must(b, cluster.ReadDump(bytes.NewReader(dump)))
				diagnosis, err := cluster.Examine(question)
				must(b, err)
				if want := 3 * nodes / 10; len(diagnosis.Findings) != want {
					b.Fatalf("got %d findings, want %d", len(diagnosis.Findings), want)
				}
			}
			each := float64(b.Elapsed().Microseconds()) / float64(b.N*30*nodes)
			b.ReportMetric(each, "µs/pod")
			if smallest == 0 {
				smallest = each
			} else if each > 1.5*smallest {
				b.Errorf("a pod takes %.0f µs, against %.0f µs in the smallest dump", each, smallest)
			}
		})
	}
}

func FuzzDump(f *testing.F) {
	f.Add("---\n" + node("n1", "", infra) + "\n---\n" + pod(webPod, returning, "") + "\n---\n" + workload("DaemonSet", web, "", "", ""))
	f.Add("items:\n- " + node("n1", "", "") + "\n- " + rancher("v2.10.6", bothOff) + "\n- " + managed("name: c", "driver: imported, provider: k3s") + "\nkind: List")
	f.Add(`{"kind": "NodeList", "apiVersion": "v1", "items": [{"metadata": {"name": "n"}, "spec": {"unschedulable": true}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var cluster doctor.Cluster
		if err := cluster.ReadDump(strings.NewReader(text)); err != nil {
			if !strings.HasPrefix(err.Error(), "line ") {
				t.Errorf("the error names no line: %v", err)
			}
			return
		}
		// Its one error is for a dump with no nodes.
		diagnosis, err := cluster.Examine(doctor.Question{Taints: []corev1.Taint{{Key: "t", Effect: "NoExecute"}}})
		if (err != nil) != (diagnosis.Nodes == 0) {
			t.Errorf("%d nodes, and error %v", diagnosis.Nodes, err)
		}
	})
}
