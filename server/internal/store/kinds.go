package store

import (
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/cache"

	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
)

// The resources that the controller acts on.
var (
	ProfileResource = schema.GroupVersionResource{Group: schemas.Group, Version: "v1alpha1", Resource: "patchprofiles"}
	ReleaseResource = schema.GroupVersionResource{
		Group: "helm.toolkit.fluxcd.io", Version: "v2", Resource: "helmreleases",
	}
)

// The kinds. Flux's objects are kept unstructured, as the core reads them, and
// so that fields newer than this program count.
const (
	ReleaseKind   = "HelmRelease"
	secretKind    = "Secret"
	configMapKind = "ConfigMap"
)

// sourceKinds are looked for in each version, as OCIRepository reached v1 only in Flux 2.6.
var (
	sourceKinds    = []string{"HelmChart", "OCIRepository", "ExternalArtifact"}
	sourceVersions = []string{"v1", "v1beta2"}
)

func (s *Store) watchFlux(config Config) error {
	helm, err := served(config.Client.Discovery(), ReleaseResource.GroupVersion())
	if err != nil || helm[ReleaseKind] == "" {
		return err
	}
	if s.releases, err = s.watch(ReleaseResource, ReleaseKind, s.trimRelease); err != nil {
		return err
	}
	if err := s.releases.AddIndexers(cache.Indexers{byDependency: s.dependencies}); err != nil {
		return err
	}
	for _, version := range sourceVersions {
		group := schema.GroupVersion{Group: "source.toolkit.fluxcd.io", Version: version}
		if err := s.watchSources(config.Client.Discovery(), group); err != nil {
			return err
		}
	}
	s.values, err = newValueCache(config, s.notify)
	return err
}

func (s *Store) watchSources(client discovery.DiscoveryInterface, version schema.GroupVersion) error {
	resources, err := served(client, version)
	if err != nil {
		return err
	}
	for _, kind := range sourceKinds {
		_, watched := s.sources[kind]
		if watched || resources[kind] == "" {
			continue
		}
		resource := version.WithResource(resources[kind])
		informer, err := s.watch(resource, kind, dropManagedFields)
		if err != nil {
			return err
		}
		s.sources[kind] = sourceKind{resource, informer}
	}
	return nil
}

// served gives the resource of each kind in a group's version.
func served(client discovery.DiscoveryInterface, version schema.GroupVersion) (map[string]string, error) {
	list, err := client.ServerResourcesForGroupVersion(version.String())
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	resources := map[string]string{}
	for _, resource := range list.APIResources {
		if !strings.Contains(resource.Name, "/") {
			resources[resource.Kind] = resource.Name
		}
	}
	return resources, nil
}

func (s *Store) watch(
	resource schema.GroupVersionResource, kind string, trim cache.TransformFunc,
) (cache.SharedIndexInformer, error) {
	informer, err := s.factory.ForResourceKind(resource, kind, kind != schemas.ProfileKind)
	if err != nil {
		return nil, err
	}
	_, err = informer.AddEventHandler(onChange(kind, s.notify))
	return informer, errors.Join(err, informer.SetTransform(trim))
}

func dropManagedFields(object any) (any, error) {
	object.(metav1.Object).SetManagedFields(nil)
	return object, nil
}

// trimRelease keeps no more than the metadata of a release that is not read.
func (s *Store) trimRelease(object any) (any, error) {
	release := object.(*unstructured.Unstructured)
	release.Object["status"] = cluster.TrimStatus(release.Object)
	if !s.Watches(release.GetNamespace()) {
		delete(release.Object, "spec")
	}
	return dropManagedFields(release)
}
