package controlplane

import (
	"context"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/normalize"
	"github.com/fluxcd/pkg/ssa/utils"
)

// Apply applies a YAML stream as kustomize-controller does: a dry run of each
// object, then a forced server-side apply of those that would change.
func (c *Cluster) Apply(tb testing.TB, manifests ...string) *ssa.ChangeSet {
	tb.Helper()
	changes, err := c.TryApply(tb.Context(), manifests...)
	Must(tb, err)
	return changes
}

// TryApply is Apply for a stream that may be refused.
func (c *Cluster) TryApply(ctx context.Context, manifests ...string) (*ssa.ChangeSet, error) {
	objects, err := utils.ReadObjects(strings.NewReader(strings.Join(manifests, "\n---\n")))
	if err != nil {
		return nil, err
	}
	if err := normalize.UnstructuredList(objects); err != nil {
		return nil, err
	}
	manager := ssa.NewResourceManager(c.Client, nil, ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"})
	manager.SetOwnerLabels(objects, "apps", "flux-system")
	return manager.ApplyAll(ctx, objects, ssa.DefaultApplyOptions())
}
