// Package releases carries out cluster mode. The webhook rewrites a release and
// closes its gate; the controller checks it and opens the gate.
package releases

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/server/internal/store"
)

// Facts is what a decision needs of the cluster. A *store.Store has it.
type Facts interface {
	Watches(namespace string) bool
	Input(context.Context, patchers.Object, store.Freshness) (patchers.Input, error)
	Chart(context.Context, patchers.Object) (patchers.Chart, error)
}

// Decider is shared by the webhook and the controller, which must agree.
type Decider struct {
	Facts        Facts
	FluxVersion  string
	PodAdmission bool
}

// gather takes a stripped release.
func (d Decider) gather(ctx context.Context, release patchers.Object, freshness store.Freshness) (cluster.Input, error) {
	var in cluster.Input
	if !d.Facts.Watches((&unstructured.Unstructured{Object: release}).GetNamespace()) {
		in.Release, in.Unwatched = release, true
		return in, nil
	}
	var err error
	if in.Input, err = d.Facts.Input(ctx, release, freshness); err != nil {
		return in, err
	}
	in.FluxVersion = d.FluxVersion
	if d.PodAdmission {
		in.Admission = &patchers.Admission{}
	}
	in.Chart, in.ChartError = d.Facts.Chart(ctx, release)
	return in, nil
}
