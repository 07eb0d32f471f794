//go:build e2e

package drain_test

import (
	"os"
	"path/filepath"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/farrier-io/farrier/test/internal/binary"
	"github.com/farrier-io/farrier/test/internal/expect"
)

// initReadsTheNodes takes one live node, which Cluster API runs, from among the others.
func (p *plane) initReadsTheNodes(t *testing.T) {
	node := p.AddNode(t, "machine", map[string]string{"pool": "first"}, corev1.Taint{Key: "first", Effect: corev1.TaintEffectNoExecute})
	annotated := node.DeepCopy()
	annotated.Annotations = map[string]string{"cluster.x-k8s.io/machine": "m"}
	must(t, p.Client.Patch(t.Context(), annotated, client.MergeFrom(node)))

	dir := t.TempDir()
	result := binary.Run(t, dir, "", "init", "--kubeconfig", p.Kubeconfig, "--selector", "pool=first")
	expect.Holds(t, result.Stdout+result.Stderr, "first:NoExecute, on 1 of 1 nodes", "kubectl get nodes -o yaml --kubeconfig ")
	profile, err := os.ReadFile(filepath.Join(dir, "farrier", "profiles", "infra.yaml"))
	must(t, err)
	expect.Holds(t, string(profile), "key: first", "disableSystemUpgradeController: true")
	expect.Lacks(t, string(profile), "dedicated", "node.kubernetes.io")
}
