package store

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/cache"

	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
)

const byDependency = "dependency"

// id identifies an object.
type id struct {
	kind, namespace, name string
}

func (i id) String() string {
	return i.kind + " " + i.key()
}

func (i id) key() string {
	return cache.NewObjectName(i.namespace, i.name).String()
}

// Subscribe calls changed, until ctx ends, for each release in the release
// namespaces that has changed, or whose profile, values, source or chart has.
// It must not block.
func (s *Store) Subscribe(ctx context.Context, changed func(namespace, name string)) {
	s.subscribers.Store(&changed, changed)
	context.AfterFunc(ctx, func() { s.subscribers.Delete(&changed) })
}

// ReleasesOf lists the opted-in releases that name a profile, as namespace/name.
func (s *Store) ReleasesOf(profile string) []string {
	var names []string
	for _, release := range s.dependents(id{kind: schemas.ProfileKind, name: profile}) {
		if cluster.OptedIn(release.Object) {
			names = append(names, cache.MetaObjectToName(release).String())
		}
	}
	slices.Sort(names)
	return names
}

// StoredIn lists the releases in the release namespaces, in either mode, that Helm records there.
func (s *Store) StoredIn(storage cluster.Storage) []cache.ObjectName {
	var names []cache.ObjectName
	for _, release := range s.dependents(storageID(storage)) {
		names = append(names, cache.MetaObjectToName(release))
	}
	return names
}

func storageID(storage cluster.Storage) id {
	return id{"storage", storage.Namespace, storage.Name}
}

func (s *Store) dependents(object id) []*unstructured.Unstructured {
	if !s.HasFlux() {
		return nil
	}
	// The only error is an unknown index.
	releases, _ := s.releases.GetIndexer().ByIndex(byDependency, object.String())
	return typed[*unstructured.Unstructured](releases)
}

func (s *Store) notify(object id) {
	for _, changed := range s.subscribers.Range {
		changed := changed.(func(namespace, name string))
		if object.kind == ReleaseKind && s.Watches(object.namespace) {
			changed(object.namespace, object.name)
		}
		for _, release := range s.dependents(object) {
			changed(release.GetNamespace(), release.GetName())
		}
	}
}

func (s *Store) dependencies(object any) ([]string, error) {
	document := object.(*unstructured.Unstructured)
	if !s.Watches(document.GetNamespace()) {
		return nil, nil
	}
	release, _ := schemas.DecodeRelease(document.Object)
	keys := []string{
		id{kind: schemas.ProfileKind, name: cluster.ProfileName(document.Object)}.String(),
		valuesSecretOf(cache.MetaObjectToName(document)).String(), sourceOf(document.Object).String(),
	}
	storage, reached := cluster.StorageOf(document.Object)
	if reached {
		keys = append(keys, storageID(storage).String())
	}
	for _, reference := range release.Spec.ValuesFrom {
		keys = append(keys, id{reference.Kind, release.Metadata.Namespace, reference.Name}.String())
	}
	return keys, nil
}

func onChange(kind string, notify func(id)) cache.ResourceEventHandler {
	changed := func(object any) {
		if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
			notify(id{kind, name.Namespace, name.Name})
		}
	}
	return cache.ResourceEventHandlerFuncs{AddFunc: changed, DeleteFunc: changed, UpdateFunc: func(old, object any) {
		// A profile's status follows its releases, which must not follow it in turn.
		if profile, ok := object.(*schemas.PatchProfile); ok && profile.Pin() == old.(*schemas.PatchProfile).Pin() {
			return
		}
		changed(object)
	}}
}
