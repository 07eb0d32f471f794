//go:build e2e

package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

// sample is what version 0.1.0 stored for one release.
type sample struct {
	Git, Release unstructured.Unstructured
	ValuesFrom   string
	Secret       corev1.Secret
}

// TestArrivalOfFarrier installs the chart beside the releases that were there before it.
func TestArrivalOfFarrier(t *testing.T) {
	t.Parallel()
	w := bare(t)
	w.AddNamespaces(t, namespace)
	w.flux.start()
	names := []string{"inline", "configmap", "secret", "emptied", "repaired", "repaired-secret"}
	samples := map[string]sample{}
	for _, name := range append(names, "overruled") {
		samples[name] = w.restore(t, name)
		w.expectShown(t, name, "in sync")
	}
	early := release{name: "early", spec: []string{valuesFrom("Secret", "early-farrier"), inline(tolerating("own"))}}
	w.apply(t, early)
	w.expectShown(t, early.name, `secrets "early-farrier" not found`)
	w.farrier.Install(t)
	w.startReplicas(t)

	t.Run("a release that came early is installed patched", func(t *testing.T) {
		w.expect(t, early.name, "2.13.3 own")
	})
	for _, name := range names {
		t.Run("stored by 0.1.0: "+name, func(t *testing.T) { w.testStoredRelease(t, name, samples[name]) })
	}
	t.Run("a new error leaves a release as it runs, and its remedy upgrades nothing", func(t *testing.T) {
		w.expectHeld(t, "overruled", "ProfileNeeded", "or to default to switch it off")
		git := samples["overruled"].Git
		git.SetAnnotations(map[string]string{"farrier.io/profile": "default"})
		w.apply(t, asJSON(git.Object))
		w.expectShown(t, "overruled", "in sync")
		w.testStoredRelease(t, "overruled", sample{Git: git})
	})
}

// restore leaves a release as Flux and version 0.1.0 did.
func (w *world) restore(t *testing.T, name string) (s sample) {
	text, err := os.ReadFile(filepath.Join(binary.Root(), "patchers", "cluster", "testdata", "stored-v1", name+".yaml"))
	cp.Must(t, err)
	cp.Must(t, yaml.Unmarshal(text, &s))
	if s.ValuesFrom != "" {
		kind := schemas.Path{"spec", "valuesFrom", "0", "kind"}.Text(s.Git.Object)
		w.apply(t, valuesObject(kind, name, s.ValuesFrom))
	}
	cp.Must(t, w.Client.Create(t.Context(), &s.Release, client.FieldOwner("kustomize-controller")))
	s.Secret.OwnerReferences[0].UID = s.Release.GetUID()
	cp.Must(t, w.Client.Create(t.Context(), &s.Secret))
	return s
}

func (w *world) testStoredRelease(t *testing.T, name string, s sample) {
	w.expectEvent(t, name, "Normal Patched", "")
	cp.Eventually(t, "the old record to be replaced", func() error {
		if record := w.release(t, name).Annotations["farrier.io/applied"]; !strings.HasPrefix(record, `{"v":2`) || strings.Contains(record, "password") {
			return fmt.Errorf("it is %s", record)
		}
		return nil
	})
	w.apply(t, asJSON(s.Git.Object))
	// One more revision shows that Flux is done with all that came before it.
	w.apply(t, strings.Replace(asJSON(s.Git.Object), version, "2.13.4", 1))
	cp.Eventually(t, "the next commit to go out", func() error {
		revisions := w.flux.upgrades(name)
		if last := revisions[len(revisions)-1].chart.Metadata.Version; last != "2.13.4" {
			return fmt.Errorf("it is at %s", last)
		}
		return nil
	})
	revisions := w.flux.upgrades(name)
	// The plan of "emptied" wrote empty lists, and no longer does.
	if len(revisions) != 2 && name != "emptied" {
		t.Errorf("the upgrade of Farrier caused one of Rancher: %v", revisions)
	}
	for _, revision := range revisions {
		if !strings.Contains(asJSON(revision.values), "managed-system-upgrade-controller=false") {
			t.Errorf("Helm was given %v", revision.values)
		}
	}
}
