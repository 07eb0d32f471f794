//go:build e2e

package pods_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/farrier-io/farrier/test/internal/controlplane"
)

func TestWithNoNodes(t *testing.T) {
	c := start(t)
	t.Run("the drain rule selects its pods", c.drainRuleSelectsItsPods)
	t.Run("tolerations come from releases", c.tolerationsComeFromReleases)
}

func (c cluster) tolerationsComeFromReleases(t *testing.T) {
	c.InstallFlux(t)
	farrier := c.InstallFarrier(t, "--set", "releaseNamespaces={cattle-system,flux-system}")
	c.serve(t, farrier)
	c.publishChart(t, farrier.Source)
	c.AddNamespaces(t, "team-a")
	c.applyProfile(t, "{tolerations: [{key: from-profile}]}")
	release := func(metadata, chart, version, spec string) string {
		return fmt.Sprintf(`apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {%s}
spec: {interval: 1h, chart: {spec: {chart: %s, version: %s, sourceRef: {kind: HelmRepository, name: rancher}}}, %s}`, metadata, chart, version, spec)
	}
	values := func(key string) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: values, namespace: cattle-system}\ndata: {values.yaml: 'extraTolerations: [{key: " + key + "}]'}"
	}
	expect := func(want ...string) {
		t.Helper()
		eventually(t, fmt.Sprint("the tolerations ", want), func() error {
			var got []string
			// The API server gives every pod two of its own first.
			for _, toleration := range c.dryRun(t, agentPod()).Spec.Tolerations[2:] {
				got = append(got, toleration.Key)
			}
			if !slices.Equal(got, want) {
				return errors.New("got " + strings.Join(got, ", "))
			}
			return nil
		})
	}
	c.Apply(t,
		release("name: remote, namespace: flux-system", "fleet", "0.11.3", "kubeConfig: {secretRef: {name: k}}, values: {tolerations: [{key: remote}]}"),
		release("name: other, namespace: flux-system", "podinfo", "6.0.0", "values: {tolerations: [{key: other}]}"),
		release("name: fleet, namespace: team-a", "fleet", "0.11.3", "values: {tolerations: [{key: tenant}]}"))
	c.Apply(t, release("name: fleet, namespace: flux-system", "fleet", "0.11.3", "values: {tolerations: [{key: inline}, {operator: Exists}, {key: 'not valid'}]}"))
	expect("inline")

	c.Apply(t, values("first"), release("name: rancher, namespace: cattle-system, labels: {farrier.io/enabled: 'true'}, annotations: {farrier.io/profile: infra}",
		"rancher", "2.13.3", "valuesFrom: [{kind: ConfigMap, name: values}]"))
	expect("first", "from-profile", "inline")
	c.Apply(t, values("second"), release("name: fleet, namespace: flux-system", "fleet", "0.11.3", "values: {}"))
	expect("second", "from-profile")
}

// publishChart does Flux's part for the opted-in release, which waits for its chart.
func (c cluster) publishChart(t *testing.T, source *controlplane.Source) {
	path, err := chartutil.Save(&chart.Chart{Metadata: &chart.Metadata{APIVersion: "v2", Name: "rancher", Version: "2.13.3"}}, t.TempDir())
	must(t, err)
	archive, err := os.ReadFile(path)
	must(t, err)
	helmChart := &sourcev1.HelmChart{
		ObjectMeta: metav1.ObjectMeta{Namespace: "cattle-system", Name: "cattle-system-rancher"},
		Spec:       sourcev1.HelmChartSpec{Chart: "rancher", Version: "2.13.3", SourceRef: sourcev1.LocalHelmChartSourceReference{Kind: "HelmRepository", Name: "rancher"}},
	}
	must(t, c.Client.Create(t.Context(), helmChart))
	helmChart.Status = sourcev1.HelmChartStatus{ObservedGeneration: helmChart.Generation, Artifact: source.Store("rancher.tgz", "2.13.3", archive)}
	must(t, c.Client.Status().Update(t.Context(), helmChart))
}
