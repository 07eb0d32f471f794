package store

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
)

// InputWithoutValues is enough to tell whose chart a release has. It reads no
// ConfigMap or Secret.
func (s *Store) InputWithoutValues(document patchers.Object) patchers.Input {
	source, _ := s.source(document)
	site := patchers.Site{Profiles: s.Profiles(), PriorityClasses: s.classes.GetStore().ListKeys()}
	return patchers.Input{Release: document, Source: source, Site: site}
}

// Input gathers what the core needs to know of a release in a release
// namespace, but for its chart. An error is a failure of the API server.
func (s *Store) Input(ctx context.Context, document patchers.Object, freshness Freshness) (patchers.Input, error) {
	release, _ := schemas.DecodeRelease(document)
	in := s.InputWithoutValues(document)
	var stored schemas.HelmRelease
	if freshness == Cached && len(release.Spec.ValuesFrom) > 0 {
		name := cache.NewObjectName(release.Metadata.Namespace, release.Metadata.Name)
		stored, _ = schemas.DecodeRelease(s.Release(name))
	}
	for _, entry := range release.Spec.ValuesFrom {
		// Anyone who reaches the webhook can make a release up, and aim a Secret's data
		// at a key that comes back. So a new entry waits until the API server has stored it.
		if freshness == Cached && !slices.Contains(stored.Spec.ValuesFrom, entry) {
			in.References = append(in.References, patchers.Reference{State: patchers.Unread})
			continue
		}
		object := id{entry.Kind, release.Metadata.Namespace, entry.Name}
		held, err := s.values.get(ctx, object, freshness)
		if err != nil {
			return in, fmt.Errorf("reading %s: %w", object, err)
		}
		reference := patchers.Reference{State: patchers.Missing}
		if data, found := held.data[entry.Key()]; found {
			reference = patchers.Reference{State: patchers.Read, Data: data}
		}
		in.References = append(in.References, reference)
	}
	return in, nil
}

// ValuesSecret reads the Secret that has the name of the release's values Secret.
// It is nil if there is none.
func (s *Store) ValuesSecret(
	ctx context.Context, release cache.ObjectName, freshness Freshness,
) (*corev1.Secret, error) {
	object := valuesSecretOf(release)
	held, err := s.values.get(ctx, object, freshness)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", object, err)
	}
	if held.ResourceVersion == "" {
		return nil, nil
	}
	return &corev1.Secret{ObjectMeta: held.ObjectMeta, Data: held.data}, nil
}

// HasValuesSecret says whether a Secret has the name of the release's values Secret.
func (s *Store) HasValuesSecret(release cache.ObjectName) bool {
	return s.values.version(valuesSecretOf(release)) != ""
}

func valuesSecretOf(release cache.ObjectName) id {
	return id{secretKind, release.Namespace, cluster.ValuesSecretName(release.Name)}
}
