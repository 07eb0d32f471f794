package revisions

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes"

	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/server/internal/single"
	"github.com/farrier-io/farrier/server/internal/store"
)

const (
	// gathering lets one write take in a burst of releases. It grows with their
	// number, as do the cost of a look at them all and the API server's of a write.
	gathering, gatheringEach = 20 * time.Millisecond, time.Millisecond
	retry                    = 2 * time.Second
)

// Scope is the set of releases for which the API server calls the webhook. The
// chart installs the ValidatingWebhookConfiguration empty, and the leader fills it.
type Scope struct {
	Client kubernetes.Interface
	Store  *store.Store
	// Name is that of both webhook configurations.
	Name string
	Log  *slog.Logger
}

// Coverage is what the configuration held when the leader last saw it.
type Coverage struct {
	last atomic.Pointer[state]
}

type state struct {
	storages map[cluster.Storage]bool
	problem  string
}

// Covers says whether the API server calls the webhook for those revisions.
func (c *Coverage) Covers(storage cluster.Storage) bool {
	return c.last.Load().storages[storage]
}

// Problem says why the webhooks cannot guard any release, or is empty.
func (c *Coverage) Problem() string {
	return c.last.Load().problem
}

// keeper is the scope during one term as leader.
type keeper struct {
	Scope
	coverage   Coverage
	changed    func(namespace, name string)
	mutating   *single.Object[*registrationv1.MutatingWebhookConfiguration]
	validating *single.Object[*registrationv1.ValidatingWebhookConfiguration]
}

// Keep keeps the configuration in step with the releases until ctx ends. It calls
// changed for each release whose coverage has changed.
func (s Scope) Keep(ctx context.Context, changed func(namespace, name string)) *Coverage {
	wake := single.NewSignal()
	api := s.Client.AdmissionregistrationV1().RESTClient()
	k := &keeper{
		Scope: s, changed: changed,
		mutating: single.Watch[registrationv1.MutatingWebhookConfiguration](
			ctx, api, "mutatingwebhookconfigurations", "", s.Name, wake),
		validating: single.Watch[registrationv1.ValidatingWebhookConfiguration](
			ctx, api, "validatingwebhookconfigurations", "", s.Name, wake),
	}
	k.coverage.last.Store(&state{})
	s.Store.Subscribe(ctx, func(string, string) { wake.Send() })
	go k.run(ctx, wake)
	return &k.coverage
}

func (k *keeper) run(ctx context.Context, wake single.Signal) {
	k.mutating.Sync(ctx)
	k.validating.Sync(ctx)
	for ctx.Err() == nil {
		err := k.sync(ctx)
		// A conflict is a write that the watch has yet to bring.
		if err != nil && !apierrors.IsConflict(err) && ctx.Err() == nil {
			k.Log.Error("the revision webhook's configuration is not up to date", "error", err)
			time.AfterFunc(retry, wake.Send)
		}
		select {
		case <-ctx.Done():
		case <-wake:
			time.Sleep(gathering + gatheringEach*time.Duration(len(k.coverage.last.Load().storages)))
		}
	}
}

func (k *keeper) sync(ctx context.Context) error {
	stored := k.validating.Get()
	if stored == nil {
		k.publish(state{problem: k.gone("ValidatingWebhookConfiguration")})
		return nil
	}
	// What the watch has brought, the API server's own watch has too.
	now := state{storages: storagesIn(stored)}
	client, found := k.clientConfig()
	if !found {
		now.problem = k.gone("MutatingWebhookConfiguration")
	}
	k.publish(now)
	if !found && len(stored.Webhooks) == 0 {
		return nil
	}
	if !found {
		client = stored.Webhooks[0].ClientConfig
	}
	wanted := stored.DeepCopy()
	wanted.Webhooks = webhooksFor(k.wanted(), client)
	if equality.Semantic.DeepEqual(wanted, stored) {
		return nil
	}
	options := metav1.UpdateOptions{FieldManager: cluster.FieldManager}
	_, err := k.Client.AdmissionregistrationV1().ValidatingWebhookConfigurations().Update(ctx, wanted, options)
	return err
}

func (k *keeper) gone(kind string) string {
	return fmt.Sprintf("the %s %s is gone; upgrade Farrier's chart to put it back", kind, k.Name)
}

// clientConfig is that of the other webhooks, whose caBundle every replica keeps.
func (k *keeper) clientConfig() (client registrationv1.WebhookClientConfig, found bool) {
	other := k.mutating.Get()
	if other == nil || len(other.Webhooks) == 0 || other.Webhooks[0].ClientConfig.Service == nil {
		return client, false
	}
	client = *other.Webhooks[0].ClientConfig.DeepCopy()
	client.Service.Path = new("/" + Path)
	return client, true
}

func (k *keeper) wanted() map[cluster.Storage]bool {
	storages := map[cluster.Storage]bool{}
	for _, name := range k.Store.ReleaseNames() {
		release := unstructured.Unstructured{Object: k.Store.Release(name)}
		storage, reached := cluster.StorageOf(release.Object)
		if reached && cluster.OptedIn(release.Object) && release.GetDeletionTimestamp() == nil {
			storages[storage] = true
		}
	}
	return storages
}

func (k *keeper) publish(now state) {
	before := k.coverage.last.Swap(&now)
	for _, name := range k.Store.ReleaseNames() {
		storage, _ := cluster.StorageOf(k.Store.Release(name))
		if now.problem != before.problem || now.storages[storage] != before.storages[storage] {
			k.changed(name.Namespace, name.Name)
		}
	}
}

func (s Scope) lists(ctx context.Context, storage cluster.Storage) (bool, error) {
	configurations := s.Client.AdmissionregistrationV1().ValidatingWebhookConfigurations()
	stored, err := configurations.Get(ctx, s.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil && storagesIn(stored)[storage], err
}
