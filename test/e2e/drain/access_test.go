//go:build e2e

package drain_test

import (
	"errors"
	"path/filepath"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/farrier-io/farrier/test/internal/binary"
	"github.com/farrier-io/farrier/test/internal/controlplane"
	"github.com/farrier-io/farrier/test/internal/expect"
)

// budgetsAreForbidden reads the live cluster as a user who may list all but them.
func (p *plane) budgetsAreForbidden(t *testing.T, node string) {
	config, err := clientcmd.LoadFromFile(p.Kubeconfig)
	must(t, err)
	config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo].Impersonate = "operator"
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(*config, kubeconfig))

	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "operator"}, Rules: []rbacv1.PolicyRule{
		{Verbs: []string{"list"}, APIGroups: []string{"", "apps", "batch"}, Resources: []string{"*"}},
	}}
	must(t, p.Client.Create(t.Context(), role))
	must(t, p.Client.Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: role.Name}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: "operator"}},
	}))
	var result binary.Result
	controlplane.Eventually(t, "the role to take effect", func() error {
		result = binary.Run(t, "", "", "doctor", "--kubeconfig", kubeconfig, "--drain", node)
		if result.Exit == 2 {
			return errors.New(result.Stderr)
		}
		return nil
	})
	expect.Holds(t, result.Stdout, "error: you may not list poddisruptionbudgets.policy", "--verb list --resource poddisruptionbudgets.policy")
	expect.Lacks(t, result.Stdout, "kubectl finishes")
}
