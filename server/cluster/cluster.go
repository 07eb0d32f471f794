// Package cluster is the part of the service that works in a cluster: the
// webhooks on every replica, and the controller on the leader.
package cluster

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/server/internal/admission"
	"github.com/farrier-io/farrier/server/internal/certs"
	"github.com/farrier-io/farrier/server/internal/leader"
	"github.com/farrier-io/farrier/server/internal/store"
)

// name is that of the Service, the Lease and the webhook configurations.
const name = "farrier"

// Config says what to run, and where.
type Config struct {
	REST *rest.Config
	// Namespace is the service's own.
	Namespace string
	// WebhookAddress is where the webhooks listen.
	WebhookAddress string
	// TLSSecret names a Secret with a certificate to use as it is. Without it,
	// one is issued into the Secret farrier-tls.
	TLSSecret string
	// ClientCA, if set, is a PEM file. A caller of the webhooks must then show a
	// certificate that it has signed, with one of ClientNames if there are any.
	ClientCA    string
	ClientNames []string
	// ReleaseNamespaces are those in which releases and their values are read.
	ReleaseNamespaces []string

	// Controller switches on the controller and the release webhook.
	Controller bool
	// SourceController and SourceWatcher are the only URLs under which charts are fetched.
	SourceController, SourceWatcher string
	// FluxVersion is that of Flux, if known, and FluxGates are helm-controller's feature gates that are on.
	FluxVersion string
	FluxGates   []string

	// PodAdmission switches on the pod webhook and the repair of pods.
	PodAdmission bool
	// PodProfile names their profile: one in the cluster, or a built-in one.
	PodProfile string

	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Service is one replica's work in the cluster.
type Service struct {
	config  Config
	client  kubernetes.Interface
	dynamic dynamic.Interface
	store   *store.Store
	certs   *certs.Keeper
	tls     *tls.Config

	// Each part of the service adds its caches, its webhooks and the leader's duties.
	caches   []func(context.Context) error
	webhooks *admission.Router
	duties   []leader.Duty

	listening atomic.Bool
}

// New prepares the service. It asks the cluster what it serves, and writes nothing.
func New(config Config) (*Service, error) {
	config.REST = rest.CopyConfig(config.REST)
	config.REST.QPS = -1 // The API server's own fairness sets the pace.
	client, err := kubernetes.NewForConfig(config.REST)
	if err != nil {
		return nil, fmt.Errorf("connecting to the cluster: %w", err)
	}
	untyped, err := dynamic.NewForConfig(config.REST)
	if err != nil {
		return nil, fmt.Errorf("connecting to the cluster: %w", err)
	}
	s := &Service{config: config, client: client, dynamic: untyped}
	s.webhooks = admission.NewRouter(config.Log, config.Metrics)
	s.certs = certs.New(certs.Config{
		Client: client, Namespace: config.Namespace, Name: name, Provided: config.TLSSecret,
		Log: config.Log, Metrics: config.Metrics,
	})
	s.tls = &tls.Config{GetCertificate: s.certs.GetCertificate}
	if config.ClientCA != "" {
		if err := requireClients(s.tls, config.ClientCA, config.ClientNames); err != nil {
			return nil, err
		}
	}
	s.store, err = store.New(store.Config{
		REST: config.REST, Client: client, Dynamic: untyped, Namespaces: config.ReleaseNamespaces, Log: config.Log,
		Servers: store.Servers{Controller: config.SourceController, Watcher: config.SourceWatcher},
	})
	if err != nil {
		return nil, err
	}
	s.caches = append(s.caches, s.store.Start)
	if config.PodAdmission {
		if err := s.addPodAdmission(); err != nil {
			return nil, err
		}
	}
	if config.Controller {
		if err := s.addController(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Run works until ctx ends, then finishes the admission requests in hand and
// gives up the lead. It may be called once.
func (s *Service) Run(ctx context.Context) error {
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error {
		s.certs.Run(running)
		return nil
	})
	group.Go(func() error {
		// A webhook that answered from empty caches would undo its own edits.
		for _, start := range s.caches {
			if err := start(running); err != nil {
				return err
			}
		}
		group.Go(func() error { return s.serveWebhooks(running) })
		election := leader.Election{
			Client: s.client, Namespace: s.config.Namespace, Name: name, Log: s.config.Log, Metrics: s.config.Metrics,
		}
		return election.Run(running, s.duties...)
	})
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// Ready says whether the caches are synced and the webhooks can be called.
func (s *Service) Ready() bool {
	return s.listening.Load() && s.certs.Ready()
}

// Profiles lists the cluster's profiles, by name. Callers must not change them.
func (s *Service) Profiles() []*schemas.PatchProfile {
	return s.store.Profiles()
}
