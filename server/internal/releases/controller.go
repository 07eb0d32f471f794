package releases

import (
	"context"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/rancher/wrangler/v3/pkg/generic"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"

	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/server/internal/revisions"
	"github.com/farrier-io/farrier/server/internal/store"
)

const workers = 8

// Controller writes values Secrets, Events and the status of profiles. It never
// writes a release's spec. Its writes go through client-go, since wrangler's
// clients take no context and no field manager.
type Controller struct {
	Decider Decider
	Store   *store.Store
	Client  kubernetes.Interface
	Dynamic dynamic.Interface
	// Scope is the revision webhook's, which must cover a release before it is approved.
	Scope revisions.Scope
	Log   *slog.Logger
	// States is from NewStates.
	States *prometheus.GaugeVec
}

// NewStates makes the metric of releases by state.
func NewStates(metrics prometheus.Registerer) *prometheus.GaugeVec {
	return promauto.With(metrics).NewGaugeVec(prometheus.GaugeOpts{
		Name: "farrier_releases",
		Help: "Opted-in releases by state (patched, unpatched, waiting or held). Only the leader reports them.",
	}, []string{"state"})
}

// term is the controller during one term as leader.
type term struct {
	Controller
	releases *generic.Controller[*unstructured.Unstructured, *unstructured.UnstructuredList]
	profiles *generic.NonNamespacedController[*schemas.PatchProfile, *schemas.PatchProfileList]
	journal  *journal
	coverage *revisions.Coverage
}

// Lead runs the controller until ctx ends.
func (c Controller) Lead(ctx context.Context) error {
	// The default allowance of 25 could use itself up before the Event that matters.
	// The journal drops repeats, so the recorder need remember few.
	events := record.NewBroadcaster(record.WithContext(ctx),
		record.WithCorrelatorOptions(record.CorrelatorOptions{BurstSize: 200, QPS: 0.1, LRUCacheSize: 256}))
	events.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: c.Client.CoreV1().Events("")})
	defer events.Shutdown()

	recorder := events.NewRecorder(scheme.Scheme, corev1.EventSource{Component: cluster.FieldManager})
	factory := c.Store.Controllers()
	t := &term{
		Controller: c,
		releases: generic.NewController[*unstructured.Unstructured, *unstructured.UnstructuredList](
			store.ReleaseResource.GroupVersion().WithKind(store.ReleaseKind), store.ReleaseResource.Resource,
			true, factory),
		profiles: generic.NewNonNamespacedController[*schemas.PatchProfile, *schemas.PatchProfileList](
			store.ProfileResource.GroupVersion().WithKind(schemas.ProfileKind), store.ProfileResource.Resource,
			factory),
		journal: newJournal(recorder, c.Log, c.States),
	}
	defer t.journal.close()
	t.releases.OnChange(ctx, "release", func(
		key string, release *unstructured.Unstructured,
	) (*unstructured.Unstructured, error) {
		return nil, t.reconcile(ctx, key, release)
	})
	t.profiles.OnChange(ctx, "profile", func(_ string, profile *schemas.PatchProfile) (*schemas.PatchProfile, error) {
		return nil, t.reportProfile(ctx, profile)
	})
	// Plain Enqueue would count each change as a failure, and back off.
	enqueue := func(namespace, name string) { t.releases.EnqueueAfter(namespace, name, 0) }
	t.coverage = c.Scope.Keep(ctx, enqueue)
	c.Store.Subscribe(ctx, enqueue)
	if err := factory.Start(ctx, workers); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}
