// Package store is each replica's view of the cluster: releases, and the
// profiles, sources, charts and values that they depend on.
package store

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	lassocache "github.com/rancher/lasso/pkg/cache"
	lassoclient "github.com/rancher/lasso/pkg/client"
	"github.com/rancher/lasso/pkg/controller"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// Config says what to watch.
type Config struct {
	REST    *rest.Config
	Client  kubernetes.Interface
	Dynamic dynamic.Interface
	// Namespaces are those whose releases are read, with their values.
	Namespaces []string
	Servers    Servers
	Log        *slog.Logger
}

// Store holds the caches. Callers must not change the objects that they get.
type Store struct {
	namespaces []string
	dynamic    dynamic.Interface
	factory    lassocache.SharedCacheFactory
	profiles   cache.SharedIndexInformer
	classes    cache.SharedIndexInformer
	// releases is nil, and sources empty, in a cluster without Flux.
	releases cache.SharedIndexInformer
	sources  map[string]sourceKind
	values   *valueCache
	charts   *chartCache

	subscribers sync.Map
}

// New asks the cluster which of Flux's kinds it has, and prepares their caches.
func New(config Config) (*Store, error) {
	types := runtime.NewScheme()
	types.AddKnownTypes(ProfileResource.GroupVersion(), &schemas.PatchProfile{}, &schemas.PatchProfileList{})
	metav1.AddToGroupVersion(types, ProfileResource.GroupVersion())
	metav1.AddToGroupVersion(types, schema.GroupVersion{Version: "v1"})
	clients, err := lassoclient.NewSharedClientFactory(config.REST,
		&lassoclient.SharedClientFactoryOptions{Scheme: types})
	if err != nil {
		return nil, err
	}
	s := &Store{
		namespaces: config.Namespaces, dynamic: config.Dynamic,
		factory: lassocache.NewSharedCachedFactory(clients, nil), sources: map[string]sourceKind{},
	}
	s.charts = newChartCache(config.Servers, s.notify, config.Log)
	if s.profiles, err = s.watch(ProfileResource, schemas.ProfileKind, dropManagedFields); err != nil {
		return nil, err
	}
	if err := s.watchClasses(config.Client); err != nil {
		return nil, err
	}
	if err := s.watchFlux(config); err != nil {
		return nil, fmt.Errorf("looking for Flux: %w", err)
	}
	return s, nil
}

// Start fills the caches, which then follow the cluster until ctx ends.
func (s *Store) Start(ctx context.Context) error {
	if err := s.factory.Start(ctx); err != nil {
		return err
	}
	if s.HasFlux() {
		s.values.start(ctx)
	}
	go s.classes.RunWithContext(ctx)
	cache.WaitForCacheSync(ctx.Done(), s.classes.HasSynced)
	s.factory.WaitForCacheSync(ctx)
	return ctx.Err()
}

// HasFlux says whether the cluster served HelmReleases when the store was made.
func (s *Store) HasFlux() bool {
	return s.releases != nil
}

// Watches says whether a namespace is one of the release namespaces.
func (s *Store) Watches(namespace string) bool {
	return slices.Contains(s.namespaces, namespace)
}

// Controllers makes a factory of wrangler controllers over these caches. One
// serves a single term as leader, and is started by its caller.
func (s *Store) Controllers() controller.SharedControllerFactory {
	return controller.NewSharedControllerFactory(s.factory, nil)
}

// Profiles lists the cluster's profiles, by name.
func (s *Store) Profiles() []*schemas.PatchProfile {
	profiles := typed[*schemas.PatchProfile](s.profiles.GetStore().List())
	slices.SortFunc(profiles, func(a, b *schemas.PatchProfile) int { return strings.Compare(a.Name, b.Name) })
	return profiles
}

// ReleaseNames lists the releases in the release namespaces, in either mode.
func (s *Store) ReleaseNames() []cache.ObjectName {
	if !s.HasFlux() {
		return nil
	}
	var names []cache.ObjectName
	for _, release := range typed[*unstructured.Unstructured](s.releases.GetStore().List()) {
		if s.Watches(release.GetNamespace()) {
			names = append(names, cache.MetaObjectToName(release))
		}
	}
	return names
}

// Release returns a release with little of its status, or nil. It needs Flux.
func (s *Store) Release(name cache.ObjectName) patchers.Object {
	return lookUp(s.releases, name.String())
}

func lookUp(informer cache.SharedIndexInformer, key string) patchers.Object {
	held, found, _ := informer.GetStore().GetByKey(key)
	if !found {
		return nil
	}
	return held.(*unstructured.Unstructured).Object
}

func typed[T any](objects []any) []T {
	result := make([]T, len(objects))
	for i, object := range objects {
		result[i] = object.(T)
	}
	return result
}
