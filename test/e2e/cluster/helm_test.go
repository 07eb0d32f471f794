//go:build e2e

package cluster

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	helmutil "helm.sh/helm/v3/pkg/chartutil"
	kubefake "helm.sh/helm/v3/pkg/kube/fake"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"

	"github.com/farrier-io/farrier/schemas"
)

// upgrade is what Helm is given for one revision.
type upgrade struct {
	chart         *chart.Chart
	values        map[string]any
	postRenderers []helmv2.PostRenderer
}

// helm runs Helm's own actions on one release. They record in the cluster, and apply nothing.
type helm struct {
	config *action.Configuration
	name   string
	next   upgrade
}

func (f *flux) helm(release *helmv2.HelmRelease, next upgrade) helm {
	secrets := driver.NewSecrets(f.cluster.Clientset.CoreV1().Secrets(release.GetStorageNamespace()))
	recorded := func(revision *helmrelease.Release) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.history[release.Name] = append(f.history[release.Name], upgrade{revision.Chart, revision.Config, next.postRenderers})
	}
	name := release.GetReleaseName()
	if len(name) > 53 {
		name = fmt.Sprintf("%s-%.6x", name[:40], sha256.Sum256([]byte(name)))
	}
	return helm{name: name, next: next, config: &action.Configuration{
		Releases: storage.Init(observed{secrets, recorded}), KubeClient: &kubefake.PrintingKubeClient{Out: io.Discard},
		Capabilities: helmutil.DefaultCapabilities, Log: func(string, ...any) {},
	}}
}

// observed tells of each revision that the API server has let Helm record.
type observed struct {
	driver.Driver
	recorded func(*helmrelease.Release)
}

func (o observed) Create(key string, revision *helmrelease.Release) error {
	err := o.Driver.Create(key, revision)
	if err == nil {
		o.recorded(revision)
	}
	return err
}

func (h helm) run(ctx context.Context) error {
	history, _ := h.config.Releases.History(h.name)
	if len(history) == 0 {
		install := action.NewInstall(h.config)
		install.ReleaseName, install.Namespace, install.SkipSchemaValidation = h.name, namespace, true
		_, err := install.RunWithContext(ctx, h.next.chart, h.next.values)
		return err
	}
	// As helm-controller does, unlock what an interruption has left pending.
	for _, revision := range history {
		if revision.Info.Status.IsPending() {
			revision.Info.Status = helmrelease.StatusFailed
			_ = h.config.Releases.Update(revision)
		}
	}
	upgrade := action.NewUpgrade(h.config)
	upgrade.ResetValues, upgrade.MaxHistory, upgrade.SkipSchemaValidation = true, 5, true
	_, err := upgrade.RunWithContext(ctx, h.name, h.next.chart, h.next.values)
	return err
}

var patchedKey = regexp.MustCompile(`key: "?([\w./-]+)`)

// String sums up an upgrade. One that is patched throughout is the version and
// the keys of its tolerations, as in "2.13.3 own infra".
func (u upgrade) String() string {
	var routes []string
	for _, at := range []schemas.Path{{"extraTolerations"}, {"fleet", "tolerations"}, {"webhook", "tolerations"}} {
		routes = append(routes, keysAt(u.values, at))
	}
	routes = append(routes, u.hookKeys())
	text := asJSON(u.values)
	if len(slices.Compact(slices.Clone(routes))) > 1 || !strings.Contains(text, "managed-system-upgrade-controller=false") ||
		!strings.Contains(text, `"CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT","value":"false"`) {
		return fmt.Sprintf("NOT WHOLLY PATCHED: %s, hook tolerates %q", text, u.hookKeys())
	}
	return strings.TrimSpace(u.chart.Metadata.Version + " " + routes[0])
}

func (u upgrade) hookKeys() string {
	var keys []string
	for _, renderer := range u.postRenderers {
		for _, patch := range renderer.Kustomize.Patches {
			if strings.HasSuffix(patch.Target.Name, "pre-upgrade") {
				for _, match := range patchedKey.FindAllStringSubmatch(patch.Patch, -1) {
					keys = append(keys, match[1])
				}
			}
		}
	}
	return strings.Join(keys, " ")
}

func keysAt(values map[string]any, at schemas.Path) string {
	var keys []string
	for _, item := range at.List(values) {
		keys = append(keys, schemas.Path{"key"}.Text(item))
	}
	return strings.Join(keys, " ")
}
