//go:build e2e

package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

const manyReleases, manySecrets, profileEdits, storages = 1000, 10_000, 20, 20

// BenchmarkScale applies 1,000 opted-in releases in a namespace that has 10,000
// other Secrets, edits the profile of one, and starts the service cold. Memory is
// the most that any replica ever had resident. Run it on Linux with -benchtime 1x.
func BenchmarkScale(b *testing.B) {
	for b.Loop() {
		w := install(b)
		inParallel(b, manySecrets, func(i int) error {
			return w.Client.Create(b.Context(), &corev1.Secret{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("unrelated-", i)},
				Data:       map[string][]byte{"release": make([]byte, 4<<10)},
			})
		})
		w.flux.start()
		w.startReplicas(b)
		converge := timed(func() { w.applyMany(b) })
		edits := w.timeProfileEdits(b)
		peak := w.stopAndWeigh(b)
		cold := timed(func() { w.startReplicas(b); w.awaitAllPatched(b) })
		peak = max(peak, w.stopAndWeigh(b))

		slowest := slices.Max(edits)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(converge.Seconds(), "converge-s")
		b.ReportMetric(cold.Seconds(), "cold-start-s")
		b.ReportMetric(peak, "peak-MiB")
		b.ReportMetric(slices.Sorted(slices.Values(edits))[len(edits)/2].Seconds()*1000, "edit-median-ms")
		b.ReportMetric(slowest.Seconds()*1000, "edit-max-ms")
		if peak >= 150 || slowest >= time.Second {
			b.Errorf("%.0f MiB at the peak (want under 150), and a profile edit took %s (want under 1s)", peak, slowest)
		}
	}
}

// applyMany keeps a third of the values inline, a third in ConfigMaps and a
// third in Secrets. The first release follows a profile of its own.
func (w *world) applyMany(b *testing.B) {
	shared := profile{name: "shared", taints: []string{"infra"}}
	w.apply(b, shared, profile{name: "edited"})
	for i := range storages {
		w.AddNamespaces(b, fmt.Sprint("storage-", i))
	}
	inParallel(b, manyReleases, func(i int) error {
		r := release{name: fmt.Sprint("rancher-", i), pin: shared.pin(), spec: []string{inline(ownValues...)}}
		if i == 0 {
			r.pin = "edited"
		}
		var commit []string
		if kind := []string{"", "ConfigMap", "Secret"}[i%3]; kind != "" {
			r.spec, commit = []string{valuesFrom(kind, r.name)}, []string{valuesObject(kind, r.name, ownValues...)}
		}
		// Helm lists its storage namespace for each action.
		r.spec = append(r.spec, fmt.Sprint("storageNamespace: storage-", i%storages))
		_, err := w.TryApply(b.Context(), append(commit, r.String())...)
		return err
	})
	w.awaitAllPatched(b)
	for i := 1; i < manyReleases; i++ {
		w.expect(b, fmt.Sprint("rancher-", i), "2.13.3 own infra")
	}
}

func (w *world) awaitAllPatched(b *testing.B) {
	leader := w.leader(b)
	cp.Must(b, wait.PollUntilContextTimeout(b.Context(), 250*time.Millisecond, 10*time.Minute, true, func(context.Context) (bool, error) {
		return metric(leader, `farrier_releases{state="patched"}`) == manyReleases, nil
	}))
}

// timeProfileEdits times each from the start of its apply until a watch sees it in the values Secret.
func (w *world) timeProfileEdits(b *testing.B) (times []time.Duration) {
	ctx, cancel := context.WithTimeout(b.Context(), 2*time.Minute)
	defer cancel()
	secret, err := w.Client.Watch(ctx, &corev1.SecretList{}, client.InNamespace(namespace),
		client.MatchingFields{"metadata.name": "rancher-0-farrier"}, fromCache())
	cp.Must(b, err)
	defer secret.Stop()
	for i := range profileEdits {
		taint := fmt.Sprintf("edit-%02d", i)
		times = append(times, timed(func() {
			w.apply(b, profile{name: "edited", taints: []string{taint}})
			for event := range secret.ResultChan() {
				if secret, ok := event.Object.(*corev1.Secret); ok && strings.Contains(fmt.Sprintf("%s", secret.Data), taint) {
					return
				}
			}
			b.Fatalf("%s did not reach the values Secret", taint)
		}))
	}
	return times
}

// stopAndWeigh gives the peak resident memory of the larger replica, in MiB.
func (w *world) stopAndWeigh(b *testing.B) (peak float64) {
	for _, replica := range w.replicas {
		peak = max(peak, peakMemory(b, replica))
	}
	w.stopReplicas(b)
	return peak
}

func inParallel(b *testing.B, count int, do func(int) error) {
	var group errgroup.Group
	group.SetLimit(4)
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	cp.Must(b, group.Wait())
}

func timed(do func()) time.Duration {
	start := time.Now()
	do()
	return time.Since(start)
}
