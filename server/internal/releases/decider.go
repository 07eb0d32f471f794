// Package releases carries out cluster mode. The webhook rewrites a release and
// closes its gate; the controller checks it and opens the gate.
package releases

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/cache"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/server/internal/store"
)

// Facts is what a decision needs of the cluster. A *store.Store has it.
type Facts interface {
	Watches(namespace string) bool
	Release(cache.ObjectName) patchers.Object
	Input(context.Context, patchers.Object, store.Freshness) (patchers.Input, error)
	ValuesSecret(context.Context, cache.ObjectName, store.Freshness) (*corev1.Secret, error)
	Chart(context.Context, patchers.Object) (patchers.Chart, error)
}

// Decider is shared by the webhook and the controller, which must agree.
type Decider struct {
	Facts        Facts
	FluxVersion  string
	FluxGates    []string
	PodAdmission bool
}

// gather takes a stripped release. It also returns the values Secret, if that exists and is Farrier's.
func (d Decider) gather(
	ctx context.Context, release patchers.Object, freshness store.Freshness,
) (cluster.Input, *corev1.Secret, error) {
	var in cluster.Input
	name := cache.MetaObjectToName(&unstructured.Unstructured{Object: release})
	if !d.Facts.Watches(name.Namespace) {
		in.Release, in.Unwatched = release, true
		return in, nil, nil
	}
	secret, err := d.Facts.ValuesSecret(ctx, name, freshness)
	if err != nil {
		return in, nil, err
	}
	in.Input, err = d.Facts.Input(ctx, release, freshness)
	if err != nil {
		return in, nil, err
	}
	in.FluxVersion, in.FluxGates = d.FluxVersion, d.FluxGates
	if d.PodAdmission {
		in.Admission = &patchers.Admission{Namespaces: []string{name.Namespace}}
	}
	in.Chart, in.ChartError = d.Facts.Chart(ctx, release)
	in.NameTaken = secret != nil && !belongsTo(secret, name.Name)
	if secret == nil || in.NameTaken {
		return in, nil, nil
	}
	in.Stored, in.Remembered = secret.Data, cluster.Remembered(secret.Annotations)
	in.FlagsOut = cluster.FlagsOut(secret.Annotations, secret.Data, d.Facts.Release(name))
	return in, secret, nil
}
