package doctor_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/doctor"
)

func FuzzDump(f *testing.F) {
	f.Add("---\n" + node("n1", "", infra) + "\n---\n" + pod(webPod, returning, "") + "\n---\n" + workload("DaemonSet", web, "", "", ""))
	f.Add("items:\n- " + node("n1", "", "") + "\n- " + rancher("v2.10.6", bothOff) + "\n- " + managed("name: c", "driver: imported, provider: k3s") + "\nkind: List")
	f.Add(`{"kind": "NodeList", "apiVersion": "v1", "items": [{"metadata": {"name": "n"}, "spec": {"unschedulable": true}}]}`)
	f.Add(strings.Join([]string{
		host("n1", 2, "", ""), host("n2", 1, "", ""), replicas("web", cpu(1)+", "+apart, "n1", "n1"), budget("keep", byOne, ""),
	}, "\n---\n"))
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
		if rolled, _ := cluster.Examine(doctor.Question{Roll: true}); len(rolled.Drains) != diagnosis.Nodes {
			t.Errorf("%d nodes, and %d drains", diagnosis.Nodes, len(rolled.Drains))
		}
	})
}
