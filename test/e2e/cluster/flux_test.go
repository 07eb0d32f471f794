//go:build e2e

package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/chartutil"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/go-logr/logr"
	"helm.sh/helm/v3/pkg/chart"
	helmutil "helm.sh/helm/v3/pkg/chartutil"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/farrier-io/farrier/schemas"
	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

// flux stands in for helm-controller and source-controller. It composes the
// values of every revision of a release, and again on each change to a
// ConfigMap or Secret, and keeps all that it could have given to Helm.
type flux struct {
	tb     testing.TB
	client client.WithWatch
	source *cp.Source

	mu        sync.Mutex
	releases  map[string]*helmv2.HelmRelease
	history   map[string][]upgrade
	artifacts map[string]*meta.Artifact
}

// upgrade is what Helm would be given.
type upgrade struct {
	generation    int64
	version       string
	values        map[string]any
	postRenderers []helmv2.PostRenderer
}

func newFlux(tb testing.TB, c *cp.Cluster, source *cp.Source) *flux {
	return &flux{
		tb: tb, client: c.Client, source: source,
		releases: map[string]*helmv2.HelmRelease{}, history: map[string][]upgrade{}, artifacts: map[string]*meta.Artifact{},
	}
}

func (f *flux) start() {
	var running sync.WaitGroup
	f.tb.Cleanup(running.Wait)
	for _, list := range []client.ObjectList{&helmv2.HelmReleaseList{}, &corev1.SecretList{}, &corev1.ConfigMapList{}} {
		running.Go(func() {
			wait.UntilWithContext(f.tb.Context(), func(ctx context.Context) { f.follow(ctx, list) }, 100*time.Millisecond)
		})
	}
}

// follow returns when the watch breaks, and a new watch starts with all objects.
func (f *flux) follow(ctx context.Context, list client.ObjectList) {
	watch, err := f.client.Watch(ctx, list, client.InNamespace(namespace), fromCache())
	if err != nil {
		return
	}
	defer watch.Stop()
	for event := range watch.ResultChan() {
		f.mu.Lock()
		switch object := event.Object.(type) {
		case *helmv2.HelmRelease:
			f.releases[object.Name] = object
			// What fails here fails with the watch.
			_ = f.makeHelmChart(ctx, object)
			f.compose(ctx, object)
		case client.Object:
			for _, release := range f.releases {
				if slices.ContainsFunc(release.Spec.ValuesFrom, func(r helmv2.ValuesReference) bool { return r.Name == object.GetName() }) {
					f.compose(ctx, release)
				}
			}
		}
		f.mu.Unlock()
	}
}

// fromCache starts a watch as an informer's list does. With an old etcd, the API
// server cannot tell that a quiet kind is up to date, and would refuse.
func fromCache() client.ListOption {
	return &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}
}

func (f *flux) compose(ctx context.Context, release *helmv2.HelmRelease) {
	values, err := chartutil.ChartValuesFromReferences(ctx, logr.Discard(), f.client, namespace, release.GetValues(), release.Spec.ValuesFrom...)
	if err != nil || release.Spec.Suspend {
		return
	}
	next := upgrade{generation: release.Generation, values: values, postRenderers: release.Spec.PostRenderers}
	if release.Spec.Chart != nil {
		next.version = release.Spec.Chart.Spec.Version
	}
	f.history[release.Name] = append(f.history[release.Name], next)
}

func (f *flux) upgrades(name string) []upgrade {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.history[name])
}

func (f *flux) makeHelmChart(ctx context.Context, release *helmv2.HelmRelease) error {
	if release.Spec.Chart == nil {
		return nil
	}
	template := release.Spec.Chart.Spec
	helmChart := &sourcev1.HelmChart{ObjectMeta: metav1.ObjectMeta{Namespace: "flux-system", Name: release.GetHelmChartName()}}
	result, err := controllerutil.CreateOrPatch(ctx, f.client, helmChart, func() error {
		helmChart.Spec.Chart, helmChart.Spec.Version, helmChart.Spec.Interval = template.Chart, template.Version, release.Spec.Interval
		helmChart.Spec.SourceRef = sourcev1.LocalHelmChartSourceReference{Kind: template.SourceRef.Kind, Name: template.SourceRef.Name}
		return nil
	})
	if err != nil || result == controllerutil.OperationResultNone && helmChart.Status.Artifact != nil {
		return err
	}
	// The repository's newest chart in any range is the usual one.
	resolved := template.Version
	if strings.HasSuffix(resolved, "x") {
		resolved = version
	}
	helmChart.Status = sourcev1.HelmChartStatus{ObservedGeneration: helmChart.Generation, Artifact: f.artifact(template.Chart, resolved)}
	return f.client.Status().Update(ctx, helmChart)
}

// artifact is a chart with no templates, whose schema wants replicas to be a number.
func (f *flux) artifact(name, version string) *meta.Artifact {
	file := name + "-" + version + ".tgz"
	if f.artifacts[file] == nil {
		path, err := helmutil.Save(&chart.Chart{
			Metadata: &chart.Metadata{APIVersion: "v2", Name: name, Version: version},
			Schema:   []byte(`{"properties": {"replicas": {"type": "integer"}}}`),
			Raw:      []*chart.File{{Name: "values.yaml", Data: []byte("ingress: {enabled: true}")}},
		}, f.tb.TempDir())
		archive, _ := os.ReadFile(path)
		if err != nil {
			f.tb.Error(err)
		}
		f.artifacts[file] = f.source.Store(file, version, archive)
	}
	return f.artifacts[file]
}

var patchedKey = regexp.MustCompile(`key: "?([\w./-]+)`)

// String sums up an upgrade. One that is patched throughout is the version and
// the keys of its tolerations, as in "2.13.3 own infra".
func (u upgrade) String() string {
	var routes []string
	for _, at := range []schemas.Path{{"extraTolerations"}, {"fleet", "tolerations"}, {"webhook", "tolerations"}} {
		routes = append(routes, keysAt(u.values, at))
	}
	var hook []string
	for _, renderer := range u.postRenderers {
		for _, patch := range renderer.Kustomize.Patches {
			if strings.HasSuffix(patch.Target.Name, "pre-upgrade") {
				for _, match := range patchedKey.FindAllStringSubmatch(patch.Patch, -1) {
					hook = append(hook, match[1])
				}
			}
		}
	}
	routes = append(routes, strings.Join(hook, " "))
	text, _ := json.Marshal(u.values)
	if len(slices.Compact(slices.Clone(routes))) > 1 || !strings.Contains(string(text), "managed-system-upgrade-controller=false") ||
		!strings.Contains(string(text), `"CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT","value":"false"`) {
		return fmt.Sprintf("NOT WHOLLY PATCHED: %s, hook tolerates %q", text, hook)
	}
	return strings.TrimSpace(u.version + " " + routes[0])
}

func keysAt(values map[string]any, at schemas.Path) string {
	value, _ := at.In(values)
	items, _ := value.([]any)
	var keys []string
	for _, item := range items {
		keys = append(keys, fmt.Sprint(item.(map[string]any)["key"]))
	}
	return strings.Join(keys, " ")
}
