package controlplane

import (
	"bytes"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/farrier-io/farrier/test/internal/binary"
)

// Where the chart goes, and the name of its release and main objects.
const (
	Namespace = "farrier-system"
	Name      = "farrier"
)

// ChartDir is the chart's folder.
func ChartDir() string {
	return filepath.Join(binary.Root(), "charts", "farrier")
}

// Helm runs Helm 4 on the cluster, and returns what it printed.
func (c *Cluster) Helm(tb testing.TB, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(tb.Context(), setting(tb, "HELM4"), args...)
	cmd.Env, cmd.Stderr = []string{"KUBECONFIG=" + c.Kubeconfig, "HOME=" + c.dir}, &stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("helm %s: %w: %s", args[0], err, &stderr)
	}
	return string(output), err
}

// Installation is the installed chart. No replica runs until a test starts one.
type Installation struct {
	// Source and Watcher stand in for the file servers of source-controller and source-watcher.
	Source, Watcher *Source

	cluster *Cluster
	service *service
}

// InstallFarrier installs the chart in a cluster that has Rancher's, Fleet's and Flux's namespaces.
func (c *Cluster) InstallFarrier(tb testing.TB, helmArgs ...string) *Installation {
	tb.Helper()
	c.AddNamespaces(tb, "cattle-system", "cattle-fleet-system", "flux-system")
	i := c.NewInstallation(tb)
	i.Install(tb, helmArgs...)
	return i
}

// NewInstallation makes the chart's namespace, at the restricted Pod Security level.
func (c *Cluster) NewInstallation(tb testing.TB) *Installation {
	tb.Helper()
	Must(tb, c.Client.Create(tb.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: Namespace, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}))
	return &Installation{Source: startSource(tb), Watcher: startSource(tb), cluster: c, service: startService(tb)}
}

// Install installs the chart, with further arguments for Helm such as --set.
func (i *Installation) Install(tb testing.TB, helmArgs ...string) {
	tb.Helper()
	_, err := i.cluster.Helm(tb, append([]string{"install", Name, ChartDir(), "--namespace", Namespace,
		"--set", "controller.sourceController.url=" + i.Source.URL,
		"--set", "controller.sourceController.watcherUrl=" + i.Watcher.URL}, helmArgs...)...)
	Must(tb, err)
	i.RouteToLoopback(tb)
}

// RouteToLoopback does what a cluster's network would, until Helm next writes the
// Service. The API server still checks the certificate against the Service's name.
func (i *Installation) RouteToLoopback(tb testing.TB) {
	ctx, c := tb.Context(), i.cluster.Client
	var service corev1.Service
	Must(tb, c.Get(ctx, client.ObjectKey{Namespace: Namespace, Name: Name}, &service))
	service.Spec = corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: loopback, Ports: service.Spec.Ports}
	Must(tb, c.Update(ctx, &service))

	Must(tb, retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var webhooks admissionv1.MutatingWebhookConfiguration
		Must(tb, c.Get(ctx, client.ObjectKey{Name: Name}, &webhooks))
		for _, webhook := range webhooks.Webhooks {
			webhook.ClientConfig.Service.Port = new(int32(i.service.listener.Addr().(*net.TCPAddr).Port))
		}
		return c.Update(ctx, &webhooks)
	}))
}

// StartPod runs the built binary as a pod's first container, with the rights
// of the pod's service account. Further arguments override the container's.
func (c *Cluster) StartPod(tb testing.TB, pod corev1.PodSpec, args ...string) *Process {
	tb.Helper()
	token, err := c.Clientset.CoreV1().ServiceAccounts(Namespace).CreateToken(tb.Context(), pod.ServiceAccountName,
		&authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	Must(tb, err)
	env := []string{"KUBECONFIG=" + c.writeKubeconfig(tb, token.Status.Token, Namespace)}
	for _, variable := range pod.Containers[0].Env {
		if variable.ValueFrom == nil {
			env = append(env, variable.Name+"="+variable.Value)
		}
	}
	return StartProcess(tb, binary.Path(tb), env, append(pod.Containers[0].Args, args...)...)
}
