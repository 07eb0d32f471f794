//go:build e2e

package cluster

import (
	"fmt"
	"strings"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

func TestChart(t *testing.T) {
	t.Parallel()
	w := bare(t)
	t.Run("FreshCluster", w.testFreshCluster)
	w.farrier.Install(t)
	w.flux.start()
	w.startReplicas(t)
	t.Run("Pods", w.testPods)
	t.Run("Example", w.testExample)
	t.Run("Upgrades", w.testUpgrades)
	t.Run("UninstalledByAccident", w.testUninstalledByAccident)
}

func (w *world) helmChart(t *testing.T, verb string, args ...string) (string, error) {
	// The only conflict is with this test's own route to loopback.
	return w.Helm(t, append([]string{verb, cp.Name, cp.ChartDir(), "--namespace", cp.Namespace, "--force-conflicts"}, args...)...)
}

func (w *world) uninstall(t *testing.T) {
	t.Helper()
	_, err := w.Helm(t, "uninstall", cp.Name, "--namespace", cp.Namespace, "--timeout=30s")
	cp.Must(t, err)
}

// isolated lists the pods that the chart's NetworkPolicy in flux-system selects.
func (w *world) isolated(t *testing.T) string {
	var policy networkingv1.NetworkPolicy
	err := w.Client.Get(t.Context(), client.ObjectKey{Namespace: "flux-system", Name: cp.Name}, &policy)
	cp.Must(t, client.IgnoreNotFound(err))
	return metav1.FormatLabelSelector(&policy.Spec.PodSelector)
}

func (w *world) testFreshCluster(t *testing.T) {
	notes, err := w.helmChart(t, "install", "--create-namespace")
	cp.Must(t, err)
	if !strings.Contains(notes, "NOTES:") || !strings.Contains(notes, "farrier.io/enabled") {
		t.Errorf("Helm printed %s", notes)
	}
	if selected := w.isolated(t); selected != "<none>" {
		t.Errorf("Flux has no NetworkPolicy, and the chart isolates %s", selected)
	}
	t.Log("no pod has ever run, and it uninstalls, leaving Rancher's namespace")
	w.uninstall(t)
	var kept corev1.Namespace
	cp.Must(t, w.Client.Get(t.Context(), client.ObjectKey{Name: namespace}, &kept))
	if kept.DeletionTimestamp != nil {
		t.Error("the namespace is being deleted")
	}
}

func (w *world) testPods(t *testing.T) {
	for _, name := range []string{"a", "b"} {
		w.AddNode(t, name, nil, corev1.Taint{Key: "node-role.kubernetes.io/control-plane", Effect: corev1.TaintEffectNoSchedule})
	}
	var pods corev1.PodList
	cp.Eventually(t, "two pods to have different nodes", func() error {
		cp.Must(t, w.Client.List(t.Context(), &pods, client.InNamespace(cp.Namespace)))
		nodes := map[string]bool{"": true}
		for _, pod := range pods.Items {
			nodes[pod.Spec.NodeName] = true
		}
		if len(nodes) != 3 {
			return fmt.Errorf("they have %v", nodes)
		}
		return nil
	})
	lax := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: cp.Namespace, Name: "lax"}, Spec: *pods.Items[0].Spec.DeepCopy()}
	lax.Spec.SecurityContext = nil
	if err := w.Client.Create(t.Context(), lax, client.DryRunAll); err == nil || !strings.Contains(err.Error(), "PodSecurity") {
		t.Errorf("the restricted level is not enforced: %v", err)
	}
}

func (w *world) testUpgrades(t *testing.T) {
	w.apply(t, release{name: "served"})
	w.expect(t, "served", "2.13.3")
	_, err := w.helmChart(t, "upgrade", "--reuse-values", "--set", "releaseNamespaces={default}")
	if err == nil || !strings.Contains(err.Error(), "Add cattle-system to releaseNamespaces") {
		t.Errorf("an upgrade that leaves an opted-in release out gives %v", err)
	}

	_, err = w.helmChart(t, "upgrade", "--reuse-values", "--set", "releaseNamespaces={default},controller.enabled=false")
	if err == nil || !strings.Contains(err.Error(), "keep its tolerations from pod admission") {
		t.Errorf("one that leaves out a release which pod admission reads gives %v", err)
	}

	t.Log("an upgrade keeps the certificate and the webhooks, and lets Farrier through Flux's own NetworkPolicy")
	cp.Must(t, w.Client.Create(t.Context(), &networkingv1.NetworkPolicy{
		ObjectMeta: metav1.ObjectMeta{Namespace: "flux-system", Name: "allow-egress"},
	}))
	before := w.trust(t)
	_, err = w.helmChart(t, "upgrade", "--reuse-values", "--set", "replicaCount=3")
	cp.Must(t, err)
	w.farrier.RouteToLoopback(t)
	if after := w.trust(t); after != before {
		t.Errorf("%s became %s", before, after)
	}
	if selected := w.isolated(t); selected != "app in (source-controller,source-watcher)" {
		t.Errorf("the chart's NetworkPolicy selects %s", selected)
	}
	cp.Eventually(t, "the webhook to answer", func() error { return w.probe(t) })
}

// trust is the certificate, followed by each configuration's caBundle.
func (w *world) trust(t *testing.T) string {
	var mutating registrationv1.MutatingWebhookConfiguration
	var validating registrationv1.ValidatingWebhookConfiguration
	cp.Must(t, w.Client.Get(t.Context(), client.ObjectKey{Name: cp.Name}, &mutating))
	cp.Must(t, w.Client.Get(t.Context(), client.ObjectKey{Name: cp.Name}, &validating))
	return fmt.Sprintf("%s%s%s", w.tlsSecret(t).Data["tls.crt"],
		mutating.Webhooks[0].ClientConfig.CABundle, validating.Webhooks[0].ClientConfig.CABundle)
}

func (w *world) testUninstalledByAccident(t *testing.T) {
	r := release{name: "orphan", pin: "kept", version: "2.13.x", spec: []string{inline(ownValues...)}}
	w.apply(t, profile{name: "kept"}, r)
	w.expect(t, r.name, "2.13.3 own")
	w.stopReplicas(t)
	w.uninstall(t)

	t.Log("the release stays as it is")
	w.expectRefused(t, "has not passed its webhook", r)
	w.flux.moveRange(r.name, "2.13.4")
	w.expectShown(t, r.name, "failed calling webhook")
	w.expectDiagnosis(t, "webhook-missing", "no MutatingWebhookConfiguration")

	t.Log("installing again is all that it takes")
	_, err := w.helmChart(t, "install", "--set", "controller.sourceController.url="+w.farrier.Source.URL)
	cp.Must(t, err)
	w.farrier.RouteToLoopback(t)
	w.startReplicas(t)
	w.expect(t, r.name, "2.13.3 own", "2.13.4 own")
}
