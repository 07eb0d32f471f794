//go:build e2e

package cluster

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/polling"
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/utils"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/farrier-io/farrier/test/internal/binary"
	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

func example(t *testing.T, path string) string {
	folder := filepath.Join(binary.Root(), "docs", "examples", "flux", path)
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), folder)
	cp.Must(t, err)
	text, err := built.AsYaml()
	cp.Must(t, err)
	return string(text)
}

func (w *world) testExample(t *testing.T) {
	infrastructure, rancher := example(t, "infrastructure/farrier"), example(t, "apps/rancher")
	w.apply(t, example(t, "clusters/management"), infrastructure)
	manager := ssa.NewResourceManager(w.Client, polling.NewStatusPoller(w.Client, w.Client.RESTMapper(), polling.Options{}), ssa.Owner{})

	t.Run("it needs no cross-namespace reference", func(t *testing.T) {
		w.flux.sameNamespaceOnly.Store(true)
		defer w.flux.sameNamespaceOnly.Store(false)
		w.apply(t, rancher)
		w.expect(t, "rancher", "2.13.3 dedicated")
		var own helmv2.HelmRelease
		cp.Must(t, w.Client.Get(t.Context(), client.ObjectKey{Namespace: cp.Namespace, Name: cp.Name}, &own))
		if source := own.Spec.Chart.GetNamespace(own.Namespace); source != own.Namespace {
			t.Errorf("Farrier's source is in %s", source)
		}
	})

	t.Run("a hold does not keep Flux from the next commit", func(t *testing.T) {
		held := w.Apply(t, strings.Replace(rancher, "harvester=false", "typo=false", 1))
		w.expectEvent(t, "rancher", "Warning FeaturesInvalid", "typo")
		w.expectDiagnosis(t, "release-held", "features-invalid")
		var kustomization kustomizev1.Kustomization
		cp.Must(t, w.Client.Get(t.Context(), client.ObjectKey{Namespace: "flux-system", Name: "rancher"}, &kustomization))
		if kustomization.Spec.Wait {
			cp.Must(t, manager.WaitForSet(held.ToObjMetadataSet(), ssa.WaitOptions{Interval: time.Second, Timeout: time.Minute, FailFast: true}))
		}
		w.apply(t, strings.Replace(rancher, "2.13.3", "2.13.4", 1))
		w.expect(t, "rancher", "2.13.3 dedicated", "2.13.4 dedicated")
	})

	t.Run("a prune leaves Farrier alone", func(t *testing.T) {
		objects, err := utils.ReadObjects(strings.NewReader(infrastructure))
		cp.Must(t, err)
		options := ssa.DefaultDeleteOptions()
		options.Exclusions = map[string]string{"kustomize.toolkit.fluxcd.io/prune": "disabled"}
		changes, err := manager.DeleteAll(t.Context(), objects, options)
		cp.Must(t, err)
		for _, change := range changes.Entries {
			if change.Action != ssa.SkippedAction {
				t.Error(change)
			}
		}
	})
}
