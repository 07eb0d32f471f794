//go:build e2e

package helm

// Each installer's layers go to real Helm, in the way in which its source passes them. What
// the chart gets must be what Farrier reports, for the files as patch leaves them.

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rancher/wrangler/v3/pkg/data"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
)

type tree = map[string]any

// layer has a key of its own, and others that it shares with every layer: in a map, in a list, and the flags.
func layer(n int) string {
	flag := []string{"legacy", "harvester", "uiextension", "token-hashing", "fleet", "provisioningv2"}[n]
	return fmt.Sprintf(`{only%d: %d, ingress: {last: %d, from%d: true}, extraTolerations: [{key: k%d, operator: Exists}], features: "%s=true"}`, n, n, n, n, n, flag)
}

// echo is a chart that prints its values.
func echo(folder, name, expression string) map[string]string {
	return map[string]string{
		folder + "/Chart.yaml":         "apiVersion: v2\nname: " + name + "\nversion: 2.13.3\n",
		folder + "/values.yaml":        "{}\n",
		folder + "/templates/all.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: echo}\ndata:\n  values: {{ toJson " + expression + " | quote }}\n",
	}
}

// repository is a folder of files that patch has been run on.
type repository struct {
	*testing.T
	dir string
}

func (r repository) path(name string) string {
	return filepath.Join(r.dir, name)
}

func (r repository) save(files map[string]string) {
	for name, text := range files {
		if os.MkdirAll(filepath.Dir(r.path(name)), 0o755) != nil || os.WriteFile(r.path(name), []byte(text), 0o644) != nil {
			r.Fatalf("cannot write %s", name)
		}
	}
}

func (r repository) get(name string, at ...string) any {
	text, err := os.ReadFile(r.path(name))
	var document any
	if err != nil || yaml.Unmarshal(text, &document) != nil {
		r.Fatalf("cannot read %s", name)
	}
	value, _ := schemas.Path(at).In(document)
	return value
}

// values is the flag for a file that holds a text of values, or a map of them.
func (r repository) values(value any) string {
	text, isText := value.(string)
	if !isText {
		encoded, _ := json.Marshal(value)
		text = string(encoded)
	}
	file := repository{r.T, r.TempDir()}
	file.save(map[string]string{"values.yaml": text})
	return "--values=" + file.path("values.yaml")
}

func (r repository) echoed(rendered string) (values tree) {
	var printed struct{ Data struct{ Values string } }
	if yaml.Unmarshal([]byte(rendered), &printed) != nil || json.Unmarshal([]byte(printed.Data.Values), &values) != nil {
		r.Fatalf("no values in:\n%s", rendered)
	}
	return values
}

func (r repository) helm(chart string, args ...string) tree {
	r.save(echo("echo", "rancher", ".Values"))
	return r.echoed(helm(r.T, "HELM4", r.TempDir(), append([]string{"template", "rancher", r.path(chart)}, args...)...))
}

var bareComma = regexp.MustCompile(`([^\\]),`)

func assignment(flag string, key, value any) string {
	return fmt.Sprintf("%s=%v=%s", flag, key, bareComma.ReplaceAllString(fmt.Sprint(value), `$1\,`))
}

func argoCD(r repository) tree {
	source := r.get("app.yaml", "spec", "sources", "0", "helm").(tree)
	inline := source["valuesObject"]
	if inline == nil {
		inline = source["values"]
	}
	args := []string{"--values", r.path("a.yaml"), "--values", r.path("b.yaml"), r.values(inline)}
	for _, entry := range source["parameters"].([]any) {
		parameter, flag := entry.(tree), "--set"
		if parameter["forceString"] == true {
			flag = "--set-string"
		}
		args = append(args, assignment(flag, parameter["name"], parameter["value"]))
	}
	return r.helm("echo", args...)
}

func helmChart(r repository) tree {
	var args []string
	for _, name := range []string{"chart.yaml", "config.yaml"} {
		args = append(args, r.values(r.get(name, "spec", "valuesContent")), r.values(r.get(name, "spec", "values")))
	}
	set := r.get("chart.yaml", "spec", "set").(tree)
	for _, key := range slices.Sorted(maps.Keys(set)) {
		flag := "--set"
		if text, isText := set[key].(string); isText && !slices.Contains([]string{"true", "false", "null"}, text) {
			flag = "--set-string"
		}
		args = append(args, assignment(flag, key, set[key]))
	}
	return r.helm("echo", args...)
}

func fleetTarget(r repository) tree {
	bundle := data.MergeMaps(r.get("fleet.yaml", "helm", "values").(tree), r.get("a.yaml").(tree))
	target := data.MergeMaps(r.get("fleet.yaml", "targetCustomizations", "0", "helm", "values").(tree), r.get("b.yaml").(tree))
	return r.helm("echo", r.values(data.MergeMaps(bundle, target)))
}

func kustomizeBuild(r repository) tree {
	r.save(echo("charts/rancher-2.13.3/rancher", "rancher", ".Values")) // so that nothing is pulled
	options := krusty.MakeDefaultOptions()
	options.PluginConfig.HelmConfig = types.HelmConfig{Enabled: true, Command: os.Getenv("HELM3")}
	built, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), r.dir)
	if err != nil {
		r.Fatal(err)
	}
	return r.echoed(built.Resources()[0].MustString())
}

func umbrella(r repository) tree {
	// An alias is the chart's name, which is what its nameOverride would otherwise default to.
	r.save(echo("platform/charts/rancher", "rancher", `(merge (dict "nameOverride" .Chart.Name) .Values)`))
	return r.helm("platform", "--values", r.path("platform/values-prod.yaml"))
}

func sylvaEnvironment(r repository) tree {
	r.save(map[string]string{"chart/templates/all.yaml": echo("", "", ".Values.units.rancher.helmrelease_spec.values")["/templates/all.yaml"]})
	return r.helm("chart", "--values", r.path("prod/values.yaml"))
}

func TestComposedValuesAreThoseThatHelmGets(t *testing.T) {
	const source = "repo: 'https://charts.example.test', version: 2.13.3"
	application := func(inline string) map[string]string {
		return map[string]string{"a.yaml": layer(0), "b.yaml": layer(1), "app.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: rancher}
spec:
  destination: {namespace: cattle-system}
  sources:
    - {chart: rancher, repoURL: 'https://charts.example.test', targetRevision: 2.13.3, helm: {valueFiles: [$git/a.yaml, $git/b.yaml], ` + inline + `,
       parameters: [{name: ingress.last, value: "7", forceString: true}, {name: ingress.last, value: "8"}, {name: replicas, value: "2"},
                    {name: 'ingress.a\.b', value: "true"}, {name: features, value: 'legacy=true,scim2=x'}, {name: features, value: 'legacy=false\,rke2=true'}]}}
    - {ref: git}
`}
	}
	cattle := func(kind, spec string) string {
		return "apiVersion: helm.cattle.io/v1\nkind: " + kind + "\nmetadata: {name: rancher, namespace: kube-system}\nspec: {" + spec + "}\n"
	}
	inflation := func(merge string) map[string]string {
		return map[string]string{"a.yaml": layer(0), "b.yaml": "{only2: 2, ingress: {from2: true}}", "kustomization.yaml": "helmCharts: [{name: rancher, " + source +
			", releaseName: rancher, valuesFile: a.yaml, valuesInline: " + layer(1) + ", valuesMerge: " + merge + ", additionalValuesFiles: [b.yaml]}]\n"}
	}
	for name, c := range map[string]struct {
		files   map[string]string
		install func(repository) tree
	}{
		"Argo CD with values":       {application("values: '" + layer(2) + "'"), argoCD},
		"Argo CD with valuesObject": {application("values: '" + layer(2) + "', valuesObject: " + layer(3)), argoCD},
		"HelmChart": {map[string]string{
			"chart.yaml": cattle("HelmChart", "chart: rancher, targetNamespace: cattle-system, "+source+", valuesContent: '"+layer(0)+"', values: "+layer(1)+
				`, set: {replicas: 2, ingress.from0: "false", ingress.last: "7", features: "legacy=true,rke2=true"}`),
			"config.yaml": cattle("HelmChartConfig", "valuesContent: '"+layer(2)+"', values: "+layer(3)),
		}, helmChart},
		"Fleet": {map[string]string{
			"fleet.yaml": "defaultNamespace: cattle-system\nhelm: {chart: rancher, " + source + ", values: " + layer(0) + ", valuesFiles: [a.yaml]}\n" +
				"targetCustomizations: [{name: prod, helm: {values: " + layer(2) + ", valuesFiles: [b.yaml]}}]\n",
			"a.yaml": layer(1), "b.yaml": layer(3),
		}, fleetTarget},
		"kustomize with override": {inflation("override"), kustomizeBuild},
		"kustomize with merge":    {inflation("merge"), kustomizeBuild},
		"kustomize with replace":  {inflation("replace"), kustomizeBuild},
		"umbrella": {map[string]string{
			"platform/Chart.yaml":       "apiVersion: v2\nname: platform\nversion: 1.0.0\ndependencies: [{name: rancher, alias: manager, version: 2.13.3}]\n",
			"platform/values.yaml":      "global: {a: 1}\nreplicas: 9\nmanager: " + layer(0) + "\n",
			"platform/values-prod.yaml": "global: {b: 2}\nmanager: " + layer(1) + "\n",
		}, umbrella},
		"Sylva": {map[string]string{
			"chart/Chart.yaml":  "apiVersion: v2\nname: sylva-units\nversion: 1.0.0\n",
			"chart/values.yaml": "units: {rancher: {helmrelease_spec: {chart: {spec: {chart: rancher, version: 2.13.3}}, values: " + layer(0) + "}}}\n",
			"prod/values.yaml":  "units: {rancher: {helmrelease_spec: {values: " + layer(1) + "}}}\n",
		}, sylvaEnvironment},
	} {
		t.Run(name, func(t *testing.T) {
			r := repository{t, t.TempDir()}
			r.save(c.files)
			result := binary.Run(t, r.dir, "", "patch", ".", "-w", "-o", "json", "--profile", filepath.Join(binary.Root(), "docs", "examples", "infra.yaml"))
			var report schemas.Report
			if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || result.Exit != 0 {
				t.Fatalf("%+v", result)
			}
			got := c.install(r)
			if diff := cmp.Diff(got, report.Releases[len(report.Releases)-1].Values); diff != "" {
				t.Errorf("(-Helm +Farrier):\n%s", diff)
			}
			if flags := fmt.Sprint(got["features"], got["extraTolerations"]); !strings.Contains(flags, "upgrade-controller=false") || !strings.Contains(flags, "dedicated") {
				t.Errorf("the patch does not reach the chart: %s", flags)
			}
		})
	}
}
