package store

// These read past the caches, which lag each by its own amount.

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/cache"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
)

const kustomizeGroup = "kustomize.toolkit.fluxcd.io"

var kustomizationResource = schema.GroupVersionResource{
	Group: kustomizeGroup, Version: "v1", Resource: "kustomizations",
}

// LiveRelease reads a release with its status. It is nil if there is none.
func (s *Store) LiveRelease(ctx context.Context, name cache.ObjectName) (patchers.Object, error) {
	return s.read(ctx, ReleaseResource, name)
}

// LiveSource reads the object that holds a release's chart. It is nil if there is none.
func (s *Store) LiveSource(ctx context.Context, release patchers.Object) (patchers.Object, error) {
	source := cluster.SourceOf(release)
	kind, served := s.sources[source.Kind]
	if !served {
		return nil, nil
	}
	return s.read(ctx, kind.resource, cache.NewObjectName(source.Namespace, source.Name))
}

// ProfileIsCurrent says whether the profile of that name is in the cluster as it is among those given.
func (s *Store) ProfileIsCurrent(ctx context.Context, name string, given []*schemas.PatchProfile) (bool, error) {
	live, err := s.read(ctx, ProfileResource, cache.ObjectName{Name: name})
	i := slices.IndexFunc(given, func(profile *schemas.PatchProfile) bool { return profile.Name == name })
	if err != nil || live == nil || i < 0 {
		return live == nil && i < 0, err
	}
	object := unstructured.Unstructured{Object: live}
	return object.GetUID() == given[i].UID && object.GetGeneration() == given[i].Generation, nil
}

// KustomizationOf reads the Flux Kustomization that applies an object with these labels, or gives nil.
func (s *Store) KustomizationOf(ctx context.Context, labels map[string]string) (patchers.Object, error) {
	name := kustomizationName(labels)
	if name.Namespace == "" {
		return nil, nil
	}
	return s.read(ctx, kustomizationResource, name)
}

func kustomizationName(labels map[string]string) cache.ObjectName {
	return cache.NewObjectName(labels[kustomizeGroup+"/namespace"], labels[kustomizeGroup+"/name"])
}

// KustomizationsOfInputs reads those that apply a release's valuesFrom objects, and
// the profile if it follows one. It also says whether each object has one.
func (s *Store) KustomizationsOfInputs(
	ctx context.Context, in patchers.Input,
) (all []patchers.Object, whole bool, err error) {
	release, _ := schemas.DecodeRelease(in.Release)
	var inputs []metav1.ObjectMeta
	for _, entry := range release.Spec.ValuesFrom {
		held, err := s.values.get(ctx, id{entry.Kind, release.Metadata.Namespace, entry.Name}, Live)
		if err != nil {
			return nil, false, err
		}
		inputs = append(inputs, held.ObjectMeta)
	}
	for _, profile := range in.Profiles {
		if cluster.FollowsProfile(in.Release) && profile.Name == cluster.ProfileName(in.Release) {
			inputs = append(inputs, profile.ObjectMeta)
		}
	}
	whole = true
	read := map[cache.ObjectName]bool{}
	for _, input := range inputs {
		name := kustomizationName(input.Labels)
		if read[name] {
			continue
		}
		kustomization, err := s.KustomizationOf(ctx, input.Labels)
		if err != nil {
			return nil, false, err
		}
		if kustomization != nil {
			all = append(all, kustomization)
		}
		read[name], whole = true, whole && kustomization != nil
	}
	return all, whole, nil
}

func (s *Store) read(
	ctx context.Context, resource schema.GroupVersionResource, name cache.ObjectName,
) (patchers.Object, error) {
	// The name is the user's text, and not every text can go in a URL.
	if len(validation.IsDNS1123Subdomain(name.Name)) > 0 {
		return nil, nil
	}
	object, err := s.dynamic.Resource(resource).Namespace(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s %s: %w", resource.Resource, name, err)
	}
	return object.Object, nil
}
