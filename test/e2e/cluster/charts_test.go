//go:build e2e

package cluster

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"strings"
	"sync"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	helmutil "helm.sh/helm/v3/pkg/chartutil"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

// charts stands in for source-controller.
type charts struct {
	tb     testing.TB
	client client.Client
	source *cp.Source

	mu        sync.Mutex
	artifacts map[string]*meta.Artifact
	archives  map[string][]byte
	// newest is the version that a release's range resolves to, if not the usual one.
	newest map[string]string
}

func newCharts(tb testing.TB, c client.Client, source *cp.Source) *charts {
	return &charts{
		tb: tb, client: c, source: source,
		artifacts: map[string]*meta.Artifact{}, archives: map[string][]byte{}, newest: map[string]string{},
	}
}

// artifact is a chart that puts its version in a label, as Rancher's does, and
// whose schema wants replicas to be a number.
func (c *charts) artifact(name, version string) *meta.Artifact {
	c.mu.Lock()
	defer c.mu.Unlock()
	file := name + "-" + version + ".tgz"
	if c.artifacts[file] == nil {
		const template = "apiVersion: v1\nkind: Service\nmetadata: {name: server, labels: {chart: server-{{ .Chart.Version }}}}"
		path, err := helmutil.Save(&chart.Chart{
			Metadata:  &chart.Metadata{APIVersion: "v2", Name: name, Version: version},
			Schema:    []byte(`{"properties": {"replicas": {"type": "integer"}}}`),
			Raw:       []*chart.File{{Name: "values.yaml", Data: []byte("ingress: {enabled: true}")}},
			Templates: []*chart.File{{Name: "templates/service.yaml", Data: []byte(template)}},
		}, c.tb.TempDir())
		if err != nil {
			c.tb.Error(err)
		}
		c.archives[file], _ = os.ReadFile(path)
		c.artifacts[file] = c.source.Store(file, version, c.archives[file])
	}
	return c.artifacts[file].DeepCopy()
}

func (c *charts) archive(path string) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.archives[path]
}

// of is nil for a release whose source has no artifact.
func (c *charts) of(ctx context.Context, release *helmv2.HelmRelease, digestTracking bool) (*chart.Chart, error) {
	artifact, err := c.artifactOf(ctx, release)
	if artifact == nil || err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	loaded, err := loader.LoadArchive(bytes.NewReader(c.archive(artifact.Path)))
	if _, digest, found := strings.Cut(artifact.Revision, "sha256:"); found && digestTracking && err == nil {
		loaded.Metadata.Version += "+" + digest[:12]
	}
	return loaded, err
}

func (c *charts) artifactOf(ctx context.Context, release *helmv2.HelmRelease) (*meta.Artifact, error) {
	if release.Spec.ChartRef == nil {
		return c.makeHelmChart(ctx, release)
	}
	var source interface {
		client.Object
		GetArtifact() *meta.Artifact
	} = &sourcev1.OCIRepository{}
	if release.Spec.ChartRef.Kind == sourcev1.ExternalArtifactKind {
		source = &sourcev1.ExternalArtifact{}
	}
	err := c.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: release.Spec.ChartRef.Name}, source)
	return source.GetArtifact(), err
}

func (c *charts) makeHelmChart(ctx context.Context, release *helmv2.HelmRelease) (*meta.Artifact, error) {
	template := release.Spec.Chart.Spec
	resolved := template.Version
	if strings.ContainsAny(resolved, "x>") {
		c.mu.Lock()
		resolved = cmp.Or(c.newest[release.Name], version)
		c.mu.Unlock()
	}
	helmChart := &sourcev1.HelmChart{ObjectMeta: metav1.ObjectMeta{
		Namespace: release.Spec.Chart.GetNamespace(namespace), Name: release.GetHelmChartName(),
	}}
	_, err := controllerutil.CreateOrPatch(ctx, c.client, helmChart, func() error {
		helmChart.Spec.Chart, helmChart.Spec.Version, helmChart.Spec.Interval = template.Chart, template.Version, release.Spec.Interval
		helmChart.Spec.SourceRef = sourcev1.LocalHelmChartSourceReference{Kind: template.SourceRef.Kind, Name: template.SourceRef.Name}
		return nil
	})
	artifact := c.artifact(template.Chart, resolved)
	if err != nil || helmChart.Status.ObservedGeneration == helmChart.Generation && helmChart.Status.Artifact.HasRevision(resolved) {
		return artifact, err
	}
	helmChart.Status = sourcev1.HelmChartStatus{ObservedGeneration: helmChart.Generation, Artifact: artifact}
	return artifact, c.client.Status().Update(ctx, helmChart)
}

// moveRange makes another version the newest in a release's range. Flux sees it first.
func (f *flux) moveRange(name, version string) {
	f.charts.mu.Lock()
	defer f.charts.mu.Unlock()
	f.charts.newest[name] = version
	f.queue.Add(name)
}
