package doctor

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/drain"
	"github.com/farrier-io/farrier/schemas"
)

// lostNodes finds the deleted pods that wait for a kubelet which does not answer.
func (e *examination) lostNodes() []schemas.Finding {
	terminating := map[string][]string{}
	for _, w := range e.workloads {
		for _, pod := range w.ended {
			if !pod.deleted.IsZero() && !pod.finished() {
				terminating[pod.spec.NodeName] = append(terminating[pod.spec.NodeName], pod.subject())
			}
		}
	}
	var findings []schemas.Finding
	for _, node := range e.now.all {
		pods, health := terminating[node.Name], drain.HealthOf(node)
		down := health == drain.Lost || health == drain.NotReady
		if len(pods) == 0 || !down || !e.first(schemas.CodeStuckDeleting, node.Name) {
			continue
		}
		slices.Sort(pods)
		problem := "is unreachable, so these pods will never finish terminating"
		if health == drain.NotReady {
			problem = "is not ready, so these pods may never finish terminating"
		}
		f := schemas.CodeStuckDeleting.Finding("node %s %s, and a StatefulSet does not replace them: %s. %s",
			node.Name, problem, some(pods), lostNodeRemedy(node.Name))
		findings = append(findings, e.Allow.Admit(f, node.Name))
	}
	return findings
}

func lostNodeRemedy(node string) string {
	return fmt.Sprintf("Bring the node back. Or, once it is certain to be switched off, delete the Node or run: "+
		"kubectl taint nodes %s %s=nodeshutdown:NoExecute", node, corev1.TaintNodeOutOfService)
}
