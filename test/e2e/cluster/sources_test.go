//go:build e2e

package cluster

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

func (w *world) testSources(t *testing.T) {
	flagged := profile{name: "flagged", features: map[string]bool{"embedded-cluster-api": false}}
	w.apply(t, flagged)
	artifact := w.flux.charts.artifact

	t.Run("the version of an OCIRepository is in its artifact", func(t *testing.T) {
		w.apply(t, release{name: "oci", pin: flagged.pin(), chartRef: "oci"})
		w.expectEvent(t, "oci", "Normal Waiting", "OCIRepository cattle-system/oci does not exist")
		w.publish(t, "oci", artifact("rancher", "2.13.3"))
		w.expect(t, "oci", "2.13.3")
		w.expectEvent(t, "oci", "Normal Patched", "rancher 2.13.3")

		w.publish(t, "oci", artifact("rancher", "2.14.1"))
		w.expectHeld(t, "oci", "FeaturesInvalid", "embedded-cluster-api")
	})

	t.Run("a digest in the chart's version would make a label that cannot be", func(t *testing.T) {
		w.flux.digestTracking.Store(true)
		defer w.flux.digestTracking.Store(false)
		w.publish(t, "tracked", artifact("rancher", "2.13.3"))
		w.apply(t, release{name: "tracked", chartRef: "tracked"})
		w.expectShown(t, "tracked", "DisableChartDigestTracking")
		w.expectEvent(t, "tracked", "Warning Refused", "DisableChartDigestTracking")
		w.flux.digestTracking.Store(false)
		w.flux.queue.Add("tracked")
		w.expect(t, "tracked", "2.13.3")
	})

	t.Run("source-watcher serves an ExternalArtifact", func(t *testing.T) {
		// No replica has this version from elsewhere.
		path := artifact("rancher", "2.13.2").Path
		external := &sourcev1.ExternalArtifact{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "external"}}
		cp.Must(t, w.Client.Create(t.Context(), external))
		external.Status.Artifact = w.farrier.Watcher.Store("external/"+path, "latest", w.flux.charts.archive(path))
		external.Status.Artifact.Path = path
		cp.Must(t, w.Client.Status().Update(t.Context(), external))
		w.apply(t, release{name: "external", chartKind: sourcev1.ExternalArtifactKind, chartRef: "external"})
		w.expect(t, "external", "2.13.2")
	})

	t.Run("an artifact that does not match its digest is not used", func(t *testing.T) {
		wrong := artifact("rancher", "2.13.1")
		wrong.Digest = "sha256:" + strings.Repeat("0", 64)
		w.publish(t, "wrong", wrong)
		w.apply(t, release{name: "wrong", chartRef: "wrong"})
		w.expectEvent(t, "wrong", "Normal Waiting", "does not match its digest")
		if _, err := w.compose(t, "wrong"); err == nil {
			t.Error("Flux can go on")
		}
	})

	t.Run("another product's chart goes out as it is", func(t *testing.T) {
		w.publish(t, "other", artifact("podinfo", "6.0.0"))
		w.apply(t, release{name: "other", chartRef: "other", spec: []string{inline("a: b")}})
		w.expectEvent(t, "other", "Warning NoRules", "goes out unpatched")
		if values, err := w.compose(t, "other"); fmt.Sprint(values) != "map[a:b]" {
			t.Errorf("Flux composes %v, %v", values, err)
		}
		expectCount(t, w.leader(t), "unpatched", 1)
	})

	t.Run("a chart that only looks like Rancher's is held", func(t *testing.T) {
		w.publish(t, "lookalike", artifact("rancher-stable", "2.13.3"))
		w.apply(t, release{name: "lookalike", chartRef: "lookalike"})
		w.expectHeld(t, "lookalike", "ChartAmbiguous", "rancher-stable")
	})

	t.Run("a new leader keeps a values Secret while it waits for an artifact on another shard", func(t *testing.T) {
		w.apply(t, release{name: "sharded", pin: flagged.pin()})
		w.expect(t, "sharded", version)
		w.stopReplicas(t)
		otherShard := httptest.NewServer(http.NotFoundHandler())
		defer otherShard.Close()
		w.startReplicas(t, "--source-controller="+otherShard.URL)
		w.expectEvent(t, "sharded", "Normal Waiting", "is not found")
		if _, err := w.compose(t, "sharded"); err != nil {
			t.Errorf("Flux cannot go on: %v", err)
		}
		w.stopReplicas(t)
	})

	t.Run("where source-controller is blocked, the catalog stands in", func(t *testing.T) {
		w.stopReplicas(t)
		// The artifact's own URL would work, and must not be tried. Nor may a
		// namespace with no Role keep the replicas from becoming ready.
		w.startReplicas(t, "--source-controller=http://"+cp.FreeAddress(t), "--release-namespaces=deleted")
		w.apply(t, release{name: "blocked", pin: flagged.pin(), version: "2.x"})
		w.expect(t, "blocked", "2.13.3")
		w.expectEvent(t, "blocked", "Warning ChartUnavailable", "connection refused")
		w.expectEvent(t, "blocked", "Normal Patched", "rancher 2.13.3")
	})
}

// publish makes an OCIRepository whose tag and URL say nothing of the chart.
func (w *world) publish(t *testing.T, name string, artifact *meta.Artifact) {
	w.apply(t, fmt.Sprintf(`apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: %s, namespace: %s}
spec: {interval: 1h, url: "oci://registry.example.com/charts/server", ref: {tag: stable}}`, name, namespace))
	var repository sourcev1.OCIRepository
	cp.Must(t, w.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &repository))
	artifact.Revision = "stable@" + artifact.Digest
	repository.Status = sourcev1.OCIRepositoryStatus{ObservedGeneration: repository.Generation, Artifact: artifact}
	cp.Must(t, w.Client.Status().Update(t.Context(), &repository))
}
