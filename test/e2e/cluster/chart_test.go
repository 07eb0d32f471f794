//go:build e2e

package cluster

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

func TestChart(t *testing.T) {
	w := start(t)
	w.apply(t, profile{name: "kept"}, release{name: "rancher"})
	w.expect(t, "rancher", "2.13.3")

	t.Log("the pods pass the restricted Pod Security level, and spread over control-plane nodes")
	for _, name := range []string{"a", "b"} {
		w.AddNode(t, name, nil, corev1.Taint{Key: "node-role.kubernetes.io/control-plane", Effect: corev1.TaintEffectNoSchedule})
	}
	var pods []corev1.Pod
	cp.Eventually(t, "two pods to have nodes", func() error {
		if pods = w.pods(t, "service"); len(pods) != 2 || pods[0].Spec.NodeName == "" || pods[1].Spec.NodeName == "" {
			return fmt.Errorf("there are %v", pods)
		}
		return nil
	})
	if pods[0].Spec.NodeName == pods[1].Spec.NodeName {
		t.Error("they share a node")
	}
	lax := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: cp.Namespace, Name: "lax"}, Spec: *pods[0].Spec.DeepCopy()}
	lax.Spec.SecurityContext = nil
	if err := w.Client.Create(t.Context(), lax, client.DryRunAll); err == nil || !strings.Contains(err.Error(), "PodSecurity") {
		t.Errorf("the level is not enforced: %v", err)
	}

	t.Log("uninstalling is refused while a release is opted in")
	if log, err := w.guarded(t, "uninstall", cp.Name); err == nil || !strings.Contains(log, "releases are opted in: cattle-system/rancher") {
		t.Fatalf("got %v; the guard said %q", err, log)
	}
	w.apply(t, release{name: "rancher", version: "2.13.4"})
	w.expect(t, "rancher", "2.13.3", "2.13.4")

	w.apply(t, release{name: "rancher", optedOut: true})
	w.expectNoValuesSecret(t, "rancher")

	t.Log("a rollback undoes the refused uninstall, and an upgrade keeps the certificate and its caBundle")
	w.stopReplicas(t)
	before := w.trust(t)
	for _, command := range [][]string{{"rollback", cp.Name, "1"}, {"upgrade", cp.Name, cp.ChartDir(), "--set", "replicaCount=3"}} {
		// The conflict is with this test's own route to loopback.
		_, err := w.Helm(t, append(command, "--namespace", cp.Namespace, "--force-conflicts")...)
		cp.Must(t, err)
	}
	if after := w.trust(t); after != before {
		t.Errorf("%s became %s", before, after)
	}

	t.Log("uninstalling works once no release is opted in, and keeps the profiles")
	if log, err := w.guarded(t, "uninstall", cp.Name); err != nil {
		t.Fatalf("%v; the guard said %q", err, log)
	}
	if err := w.Client.Get(t.Context(), client.ObjectKey{Namespace: cp.Namespace, Name: cp.Name}, &appsv1.Deployment{}); !apierrors.IsNotFound(err) {
		t.Errorf("reading the Deployment gives %v", err)
	}
	if status := w.profileStatus(t, "kept"); !strings.Contains(status, "digest") {
		t.Errorf("the profile has %s", status)
	}
}

func TestGuardWithTheControllerOff(t *testing.T) {
	t.Parallel()
	w := &world{Cluster: cp.Start(t)}
	w.AddNode(t, "a", nil)
	w.InstallFarrier(t, "--set", "controller.enabled=false")

	t.Log("an upgrade works in a cluster without Flux")
	// The conflict is with this test's own route to loopback.
	if log, err := w.guarded(t, "upgrade", cp.Name, cp.ChartDir(), "--set", "controller.enabled=false", "--force-conflicts"); err != nil {
		t.Fatalf("%v; the guard said %q", err, log)
	}

	t.Log("a rollback to a revision with no controller is refused while a release is opted in")
	w.InstallFlux(t)
	w.apply(t, release{name: "rancher"})
	if log, err := w.guarded(t, "rollback", cp.Name, "1"); err == nil || !strings.Contains(log, "releases are opted in: cattle-system/rancher") {
		t.Fatalf("got %v; the guard said %q", err, log)
	}
}

// trust is the certificate, followed by a webhook's caBundle.
func (w *world) trust(t *testing.T) string {
	var configuration registrationv1.MutatingWebhookConfiguration
	cp.Must(t, w.Client.Get(t.Context(), client.ObjectKey{Name: cp.Name}, &configuration))
	return string(w.tlsSecret(t).Data["tls.crt"]) + string(configuration.Webhooks[0].ClientConfig.CABundle)
}

func (w *world) pods(t *testing.T, component string) []corev1.Pod {
	var list corev1.PodList
	cp.Must(t, w.Client.List(t.Context(), &list, client.InNamespace(cp.Namespace), client.MatchingLabels{"app.kubernetes.io/component": component}))
	return list.Items
}

// guarded runs Helm, and the guard's pod as a kubelet would. It returns what
// the guard printed, and Helm's error.
func (w *world) guarded(t *testing.T, args ...string) (string, error) {
	done := make(chan error, 1)
	go func() {
		_, err := w.Helm(t, append(args, "--namespace", cp.Namespace)...)
		done <- err
	}()
	var pod corev1.Pod
	cp.Eventually(t, "the guard's pod", func() error {
		var job batchv1.Job
		if err := w.Client.Get(t.Context(), client.ObjectKey{Namespace: cp.Namespace, Name: "farrier-guard"}, &job); err != nil {
			return err
		}
		for _, pod = range w.pods(t, "guard") {
			if metav1.IsControlledBy(&pod, &job) && pod.Spec.NodeName != "" && pod.Status.Phase == corev1.PodPending {
				return nil
			}
		}
		return errors.New("none has a node")
	})
	hook, phase := w.StartPod(t, pod.Spec), corev1.PodSucceeded
	if hook.Wait() != 0 {
		phase = corev1.PodFailed
	}
	cp.Must(t, w.Client.Status().Patch(t.Context(), &pod, mergePatch(`{"status": {"phase": "`+string(phase)+`"}}`)))
	return hook.Log(), <-done
}
