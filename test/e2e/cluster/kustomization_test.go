//go:build e2e

package cluster

import (
	"fmt"
	"testing"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

// apps is the Kustomization whose labels all applied objects have.
const apps = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec: {interval: 1h, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}`

// apply applies one commit.
func (w *world) apply(tb testing.TB, manifests ...any) {
	tb.Helper()
	cp.Must(tb, w.tryApply(tb, manifests...))
}

func (w *world) tryApply(tb testing.TB, manifests ...any) error {
	return w.commit(tb, func() error { return w.applyPart(tb, manifests...) })
}

func (w *world) applyPart(tb testing.TB, manifests ...any) error {
	_, err := w.TryApply(tb.Context(), texts(manifests)...)
	return err
}

// commit keeps the Kustomization's status as kustomize-controller does around an apply.
func (w *world) commit(tb testing.TB, apply func() error) error {
	w.commits++
	revision := fmt.Sprint("main@sha1:", w.commits)
	err := w.setStatus(tb, map[string]any{"lastAttemptedRevision": revision, "conditions": []any{
		condition("Ready", "Unknown", "Progressing", "Reconciliation in progress"),
		condition("Reconciling", "True", "Progressing", "Detecting drift for revision "+revision),
	}})
	if err == nil {
		err = apply()
	}
	if err != nil {
		_ = w.setStatus(tb, map[string]any{"conditions": []any{condition("Ready", "False", "ReconciliationFailed", "failed")}})
		return err
	}
	// Under wait: true, this is as far as it gets until the release is ready.
	checking := "Running health checks for revision " + revision
	return w.setStatus(tb, map[string]any{"conditions": []any{
		condition("Ready", "Unknown", "Progressing", "Reconciliation in progress"),
		condition("Reconciling", "True", "Progressing", checking),
		condition("Healthy", "Unknown", "Progressing", checking),
	}})
}

func (w *world) setStatus(tb testing.TB, status map[string]any) error {
	object := &kustomizev1.Kustomization{ObjectMeta: metav1.ObjectMeta{Namespace: "flux-system", Name: "apps"}}
	return w.Client.Status().Patch(tb.Context(), object, mergePatch(asJSON(map[string]any{"status": status})))
}

func condition(kind, status, reason, message string) map[string]any {
	return map[string]any{
		"type": kind, "status": status, "reason": reason, "message": message, "lastTransitionTime": "2026-01-01T00:00:00Z",
	}
}

func texts(manifests []any) []string {
	var all []string
	for _, manifest := range manifests {
		all = append(all, fmt.Sprint(manifest))
	}
	return all
}
