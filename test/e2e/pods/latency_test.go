//go:build e2e

package pods_test

import (
	"slices"
	"testing"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/farrier-io/farrier/test/internal/controlplane"
)

// BenchmarkPodCreation compares the median time to create a pod with and
// without the webhooks. The two take turns, so that noise falls on both.
func BenchmarkPodCreation(b *testing.B) {
	c := start(b)
	c.serve(b, c.installAlone(b, "control-plane"))
	kinds := []struct {
		name  string
		pod   *corev1.Pod
		limit float64
		times map[bool][]time.Duration
	}{
		{"matched", agentPod(), 2, map[bool][]time.Duration{}},
		{"unrelated", newPod("team-a", "", nil), 1.15, map[bool][]time.Duration{}},
		// An unrelated pod in a system namespace is stopped only by the match conditions.
		{"neighbour", newPod("cattle-system", "", nil), 1.15, map[bool][]time.Duration{}},
	}
	var configuration registrationv1.MutatingWebhookConfiguration
	must(b, c.Client.Get(b.Context(), client.ObjectKey{Name: controlplane.Name}, &configuration))
	webhooks := map[bool][]registrationv1.MutatingWebhook{true: configuration.DeepCopy().Webhooks}
	// With the label, the pod needs no repair when the webhook is off.
	kinds[0].pod.Labels[drainLabel] = "skip"
	kinds[0].pod.Spec.NodeName, kinds[1].pod.Spec.NodeName, kinds[2].pod.Spec.NodeName = "n", "n", "n"
	c.AddNode(b, "n", nil)
	c.AddNamespaces(b, "team-a")
	for b.Loop() {
		for round := range 20 {
			on := round%2 == 0
			configuration.Webhooks = slices.Clone(webhooks[on])
			must(b, c.Client.Update(b.Context(), &configuration))
			c.waitForWebhook(b, on)
			for range 30 {
				for _, kind := range kinds {
					kind.times[on] = append(kind.times[on], c.timeCreation(b, kind.pod.DeepCopy()))
				}
			}
		}
	}
	for _, kind := range kinds {
		with, without := median(kind.times[true]), median(kind.times[false])
		b.ReportMetric(with*1000, kind.name+"-ms")
		b.ReportMetric(with/without, kind.name+"-ratio")
		if with/without > kind.limit {
			b.Errorf("the %s pod takes %.2f times as long, and the limit is %.2f", kind.name, with/without, kind.limit)
		}
	}
}

func (c cluster) timeCreation(b *testing.B, pod *corev1.Pod) time.Duration {
	// What the last pod set off must not count against this one.
	time.Sleep(5 * time.Millisecond)
	start := time.Now()
	must(b, c.Client.Create(b.Context(), pod))
	return time.Since(start)
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds()
}
