//go:build e2e

package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/chartutil"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

// flux stands in for helm-controller, at its most awkward: it acts at once on a
// change to any ConfigMap or Secret, and stalls on each revision that is refused.
type flux struct {
	tb      testing.TB
	cluster *cp.Cluster
	charts  *charts
	queue   workqueue.TypedRateLimitingInterface[string]
	// digestTracking puts an OCI artifact's digest in the chart's version.
	digestTracking atomic.Bool
	// sameNamespaceOnly is --no-cross-namespace-refs.
	sameNamespaceOnly atomic.Bool

	mu       sync.Mutex
	releases map[string]*helmv2.HelmRelease
	// history has every revision that Helm has recorded.
	history map[string][]upgrade
	// deployed and stalled identify the last attempt that worked, and that was refused.
	deployed, stalled map[string]string
	refusals          map[string]string
}

func newFlux(tb testing.TB, c *cp.Cluster, source *cp.Source) *flux {
	return &flux{
		tb: tb, cluster: c, charts: newCharts(tb, c.Client, source),
		queue:    workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[string](50*time.Millisecond, time.Second)),
		releases: map[string]*helmv2.HelmRelease{}, history: map[string][]upgrade{},
		deployed: map[string]string{}, stalled: map[string]string{}, refusals: map[string]string{},
	}
}

func (f *flux) start() {
	var running sync.WaitGroup
	f.tb.Cleanup(running.Wait)
	context.AfterFunc(f.tb.Context(), f.queue.ShutDown)
	for _, list := range []client.ObjectList{
		&helmv2.HelmReleaseList{}, &corev1.SecretList{}, &corev1.ConfigMapList{},
		&sourcev1.OCIRepositoryList{}, &sourcev1.ExternalArtifactList{},
	} {
		running.Go(func() {
			wait.UntilWithContext(f.tb.Context(), func(ctx context.Context) { f.follow(ctx, list) }, 100*time.Millisecond)
		})
	}
	for range 4 {
		running.Go(f.work)
	}
}

// follow returns when the watch breaks, and a new watch starts with all objects.
func (f *flux) follow(ctx context.Context, list client.ObjectList) {
	watch, err := f.cluster.Client.Watch(ctx, list, client.InNamespace(namespace), fromCache())
	if err != nil {
		return
	}
	defer watch.Stop()
	for event := range watch.ResultChan() {
		f.mu.Lock()
		switch object := event.Object.(type) {
		case *helmv2.HelmRelease:
			if trigger(f.releases[object.Name]) != trigger(object) {
				f.queue.Add(object.Name)
			}
			f.releases[object.Name] = object
		case client.Object:
			for _, release := range f.releases {
				if refersTo(release, object.GetName()) {
					f.queue.Add(release.Name)
				}
			}
		}
		f.mu.Unlock()
	}
}

func trigger(release *helmv2.HelmRelease) string {
	if release == nil {
		return ""
	}
	return fmt.Sprint(release.UID, release.Generation, release.Annotations[meta.ReconcileRequestAnnotation])
}

func refersTo(release *helmv2.HelmRelease, name string) bool {
	return release.Spec.ChartRef != nil && release.Spec.ChartRef.Name == name ||
		slices.ContainsFunc(release.Spec.ValuesFrom, func(r helmv2.ValuesReference) bool { return r.Name == name })
}

// fromCache starts a watch as an informer's list does. With an old etcd, the API
// server cannot tell that a quiet kind is up to date, and would refuse.
func fromCache() client.ListOption {
	return &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}
}

func (f *flux) work() {
	for {
		name, ended := f.queue.Get()
		if ended {
			return
		}
		if err := f.reconcile(f.tb.Context(), name); err != nil {
			f.queue.AddRateLimited(name)
		} else {
			f.queue.Forget(name)
		}
		f.queue.Done(name)
	}
}

func (f *flux) reconcile(ctx context.Context, name string) error {
	release := &helmv2.HelmRelease{}
	err := f.cluster.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, release)
	if err != nil || release.Spec.Suspend {
		return client.IgnoreNotFound(err)
	}
	if f.sameNamespaceOnly.Load() && release.Spec.Chart.GetNamespace(namespace) != namespace {
		return f.report(ctx, release, metav1.ConditionFalse, "cross-namespace references are not allowed")
	}
	chart, err := f.charts.of(ctx, release, f.digestTracking.Load())
	if chart == nil {
		return err
	}
	values, err := chartutil.ChartValuesFromReferences(ctx, logr.Discard(), f.cluster.Client, namespace,
		release.GetValues(), release.Spec.ValuesFrom...)
	if _, unresolved := err.(*chartutil.ErrValuesReference); unresolved { //nolint:errorlint // it is never wrapped
		return f.report(ctx, release, metav1.ConditionFalse, err.Error())
	}
	if err != nil {
		return err
	}
	return f.release(ctx, release, upgrade{chart: chart, values: values, postRenderers: release.Spec.PostRenderers})
}

func (f *flux) release(ctx context.Context, release *helmv2.HelmRelease, next upgrade) error {
	wanted := asJSON([]any{next.chart.Metadata.Version, next.values, next.postRenderers})
	attempt := fmt.Sprint(wanted, release.Generation, release.Annotations[helmv2.ResetRequestAnnotation])
	f.mu.Lock()
	inSync, stalled := f.deployed[release.Name] == wanted, f.stalled[release.Name] == attempt
	f.mu.Unlock()
	switch {
	case inSync:
		return f.report(ctx, release, metav1.ConditionTrue, "in sync")
	case stalled:
		return f.report(ctx, release, metav1.ConditionFalse, f.stalledOn(release.Name))
	}
	if err := f.report(ctx, release, metav1.ConditionUnknown, "running Helm"); err != nil {
		return err
	}
	err := f.helm(release, next).run(ctx)
	if err != nil && !strings.Contains(err.Error(), "webhook") {
		return err
	}
	f.mu.Lock()
	if err == nil {
		f.deployed[release.Name] = wanted
	} else {
		f.stalled[release.Name], f.refusals[release.Name] = attempt, "chart "+next.chart.Metadata.Version+": "+err.Error()
	}
	f.mu.Unlock()
	return f.release(ctx, release, next)
}

func (f *flux) stalledOn(name string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.refusals[name]
}

func (f *flux) report(ctx context.Context, release *helmv2.HelmRelease, status metav1.ConditionStatus, message string) error {
	ready := metav1.Condition{
		Type: meta.ReadyCondition, Status: status, Reason: "Reported", Message: message, LastTransitionTime: release.CreationTimestamp,
	}
	fields := map[string]any{"conditions": []any{ready}, "observedGeneration": release.Generation}
	if status == metav1.ConditionUnknown {
		fields["lastAttemptedGeneration"] = release.Generation
	}
	return f.cluster.Client.Status().Patch(ctx, release.DeepCopy(), mergePatch(asJSON(map[string]any{"status": fields})))
}

func (f *flux) upgrades(name string) []upgrade {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.history[name])
}
