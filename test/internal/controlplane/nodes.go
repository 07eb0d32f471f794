package controlplane

import (
	"context"
	"maps"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// AddNode adds a ready Linux node with no machine behind it.
func (c *Cluster) AddNode(tb testing.TB, name string, labels map[string]string, taints ...corev1.Taint) *corev1.Node {
	tb.Helper()
	room := corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("64"), corev1.ResourceMemory: resource.MustParse("256Gi"),
		corev1.ResourcePods: resource.MustParse("5000"),
	}
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: name, corev1.LabelOSStable: "linux"}},
		Spec:       corev1.NodeSpec{Taints: taints},
		Status: corev1.NodeStatus{
			Capacity: room, Allocatable: room,
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}
	maps.Copy(node.Labels, labels)
	Must(tb, c.Client.Create(tb.Context(), node))
	return node
}

// AddNamespaces makes sure of namespaces, and waits until they can take pods.
func (c *Cluster) AddNamespaces(tb testing.TB, names ...string) {
	tb.Helper()
	for _, name := range names {
		Must(tb, client.IgnoreAlreadyExists(c.Client.Create(tb.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})))
	}
	for _, name := range names {
		Eventually(tb, "the default service account of "+name, func() error {
			return c.Client.Get(tb.Context(), client.ObjectKey{Namespace: name, Name: "default"}, &corev1.ServiceAccount{})
		})
	}
}

// RunKubelet stands in for the kubelets until the test ends. A pod that has a
// node becomes ready, or succeeds if it is not meant to run for ever, and a
// deleted one goes. No container runs.
func (c *Cluster) RunKubelet(tb testing.TB) {
	go wait.UntilWithContext(tb.Context(), func(ctx context.Context) {
		// What fails now is tried again in the next round.
		var pods corev1.PodList
		_ = c.Client.List(ctx, &pods)
		for i := range pods.Items {
			_ = c.advance(ctx, &pods.Items[i])
		}
	}, 200*time.Millisecond)
}

func (c *Cluster) advance(ctx context.Context, pod *corev1.Pod) error {
	switch {
	case pod.Spec.NodeName == "":
		return nil
	case pod.DeletionTimestamp != nil:
		return c.Client.Delete(ctx, pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})
	case pod.Status.Phase != corev1.PodPending:
		return nil
	case pod.Spec.RestartPolicy != corev1.RestartPolicyAlways:
		pod.Status.Phase = corev1.PodSucceeded
	default:
		pod.Status.Phase = corev1.PodRunning
		pod.Status.Conditions = append(pod.Status.Conditions,
			corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()})
	}
	return c.Client.Status().Update(ctx, pod)
}
