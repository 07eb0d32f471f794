package manifests

import (
	"cmp"
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// ruleCase is one release and what must come of it.
type ruleCase struct {
	name string
	// The release is text, or else made of chart, version and spec.
	text, chart, version, spec string
	others                     tree
	profile                    string
	options                    patchers.Options

	// want has effective values by dotted key.
	want map[string]string
	// The finding with this code must be there, and say this on this line.
	code schemas.Code
	says string
	line int
	// not is a code that must be absent.
	not       schemas.Code
	unchanged bool
}

func (c ruleCase) run(t *testing.T) (after tree, report schemas.Report) {
	t.Helper()
	files := tree{"release.yaml": cmp.Or(c.text, releaseText(cmp.Or(c.chart, "rancher"), cmp.Or(c.version, "2.13.3"), c.spec))}
	maps.Copy(files, c.others)
	if c.profile != "" {
		c.options.Profile = profileOf(t, c.profile)
	}
	after, report = files.patch(t, Request{Options: c.options})
	finding, found := findingOf(report, c.code)
	if c.code != "" && (!found || !strings.Contains(finding.Message, c.says) || c.line != 0 && finding.Line != c.line) {
		t.Errorf("want %s on line %d saying %q, got %+v", c.code, c.line, c.says, findings(report))
	}
	if _, found := findingOf(report, c.not); found {
		t.Errorf("want no %s, got %+v", c.not, findings(report))
	}
	failing := c.code.Severity() == schemas.SeverityError
	if report.HasError() != failing {
		t.Errorf("got %+v", findings(report))
	}
	if maps.Equal(after, files) != (c.unchanged || failing) {
		t.Errorf("got:\n%s", after)
	}
	for key, want := range c.want {
		if got, _ := values.Get(report.Releases[0].Values, values.Key(key)); !reflect.DeepEqual(got, parse(t, want)) {
			t.Errorf("%s is %s, want %s", key, asJSON(got), want)
		}
	}
	if strings.Contains(asJSON(report), "canary") {
		t.Errorf("the report shows a secret: %s", asJSON(report))
	}
	return after, report
}

func runCases(t *testing.T, cases []ruleCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) { c.run(t) })
	}
}

const (
	tolerant = "tolerations: [" + infra + "]"
	chartRef = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: %s}\nspec:\n  chartRef: {kind: OCIRepository, name: src}\n"
)

func withChartRef(name string) string {
	return strings.Replace(chartRef, "%s", name, 1)
}

func ociSource(url, ref string) tree {
	return tree{"source.yaml": "apiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {name: src}\nspec: {url: '" + url + "', ref: {" + ref + "}}\n"}
}

func TestWhichChart(t *testing.T) {
	elsewhere := func(text string) string { return strings.Replace(text, "cattle-system", "devices", 1) }
	runCases(t, []ruleCase{
		{name: "an OCI path names it", text: withChartRef("ui"), others: ociSource("oci://example.test/c/rancher", "tag: 2.10.6"), want: map[string]string{"features": off}},
		{name: "an OCI tag spells + as _", text: withChartRef("x"), others: ociSource("oci://example.test/fleet", "tag: 105.0.3_up0.11.3"), profile: tolerant, code: schemas.CodeHooksNeedFlux},
		{name: "an OCI digest has no version", text: withChartRef("x"), others: ociSource("oci://example.test/rancher", "digest: 'sha256:00'"), code: schemas.CodeVersionUnknown},
		{name: "a chartRef with no source", text: withChartRef("rancher"), code: schemas.CodeChartAmbiguous, line: 5, unchanged: true},
		{name: "a chartRef to another chart", text: withChartRef("rancher"), others: ociSource("oci://example.test/nginx", "tag: 1.0.0"), code: schemas.CodeNoRelease, not: schemas.CodeChartAmbiguous, unchanged: true},
		{name: "a repository's name for the chart's", chart: "rancher-stable", code: schemas.CodeChartAmbiguous, unchanged: true},
		{name: "FleetDM by its range", chart: "fleet", version: "6.x", code: schemas.CodeNoRelease, not: schemas.CodeChartAmbiguous, unchanged: true},
		{name: "FleetDM by its source", text: withChartRef("fleet"), others: ociSource("oci://example.test/fleetdm/fleet", "semver: '*'"), not: schemas.CodeChartAmbiguous, unchanged: true},
		{name: "a fleet that could be either", text: elsewhere(releaseText("fleet", "*", "")), code: schemas.CodeChartAmbiguous, unchanged: true},
	})
}

func TestWhichVersion(t *testing.T) {
	git := strings.Replace(releaseText("./charts/rancher", "2.13.3", ""), "HelmRepository", "GitRepository", 1)
	runCases(t, []ruleCase{
		{name: "a pre-release is its release", version: "2.11.0-rc3", want: map[string]string{"extraEnv": "[" + setting + "]"}, not: schemas.CodeVersionAssumed},
		{name: "a minor is a range", version: "2.10", code: schemas.CodeVersionAssumed, says: "2.10.12", line: 8},
		{name: "a packaged range", chart: "fleet", version: "105.x", code: schemas.CodeVersionAssumed, says: "0.11.14"},
		{name: "a range beyond the catalog", version: ">=2.40.0", code: schemas.CodeVersionNewer},
		{name: "a range below the catalog", version: "<2.9.0", code: schemas.CodeVersionUnsupported, unchanged: true},
		{name: "a newer patch keeps a name", version: "2.10.99", spec: inline("features: new=true"), options: patchers.Options{Allow: schemas.Consent{"feature-unproven"}}, code: schemas.CodeVersionNewer, want: map[string]string{"extraEnv": "null"}},
		{name: "a Git path", text: git, code: schemas.CodeVersionUnknown},
		{name: "a number for a version", text: strings.Replace(releaseText("rancher", "X", ""), "'X'", "2.10", 1), code: schemas.CodeSchemaInvalid, says: "put it in quotes"},
		{name: "the image decides the Setting", version: "2.10.6", spec: inline("rancherImageTag: v2.11.3"), want: map[string]string{"extraEnv": "[" + setting + "]"}},
		{name: "the chart decides the lists", version: "2.9.3", spec: inline("rancherImageTag: v2.10.1"), profile: tolerant, want: map[string]string{"extraTolerations": "null"}},
		{name: "image.tag counts only where the chart reads it", version: "2.10.6", spec: inline("image: {tag: v2.11.3}"), want: map[string]string{"extraEnv": "null"}},
		{name: "Rancher's version is not Fleet's", chart: "fleet", version: "0.12.0", options: patchers.Options{ChartVersion: "2.13.3"}, code: schemas.CodeOptionIgnored, not: schemas.CodeVersionNewer},
	})
}

func TestFeatures(t *testing.T) {
	runCases(t, []ruleCase{
		{name: "the profile's follow, by name", profile: "disableSystemUpgradeController: true, features: {rke2: true, legacy: false}", want: map[string]string{"features": off + ",legacy=false,rke2=true"}},
		{name: "a bad boolean", spec: inline("features: legacy=yes"), code: schemas.CodeFeaturesInvalid, says: "neither true nor false", line: 10},
		{name: "a bare name", spec: inline("features: legacy"), code: schemas.CodeFeaturesInvalid},
		{name: "a profile's unknown flag", profile: "features: {scim: true}", code: schemas.CodeFeaturesInvalid, says: "it exists in >=2.14.0"},
		{name: "a list", spec: inline("features: [legacy=true]"), code: schemas.CodeSchemaInvalid, says: "is a list, not a string"},
		{name: "twice in extraEnv", spec: inline("extraEnv: [{name: CATTLE_FEATURES}, {name: CATTLE_FEATURES}]"), code: schemas.CodeFeaturesInvalid},
		{name: "a variable that is empty by default", spec: inline(`features: "${MORE:=}"`), code: schemas.CodeFeaturesInvalid, says: "stray comma"},
		{name: "a variable stays", spec: inline("features: legacy=${ON}"), code: schemas.CodeVariableUnchecked, want: map[string]string{"features": "legacy=${ON}," + off}},
		{name: "the Setting is flipped", profile: "disableSystemUpgradeController: true", spec: inline("extraEnv: [" + strings.Replace(setting, "false", "true", 1) + "]"), want: map[string]string{"extraEnv": "[" + setting + "]"}},
		{name: "2.10 keeps an installed controller", version: "2.10.6", code: schemas.CodeUpgradeControllerStays, says: "export drain-rule"},
	})
}

func TestTolerations(t *testing.T) {
	const uninitialized = `{key: node.cloudprovider.kubernetes.io/uninitialized, operator: Equal, value: "true", effect: NoSchedule}`
	replacing := "postRenderers:\n  - kustomize:\n      patches:\n        - target: {kind: Job}\n          patch: '- {op: add, path: /spec/template/spec/tolerations%s, value: []}'\n"
	runCases(t, []ruleCase{
		{name: "the chart's default comes first", chart: "fleet-agent", version: "0.11.3", profile: tolerant, want: map[string]string{"kubectl.tolerations": "[" + uninitialized + ", " + infra + "]"}},
		{name: "a list that feeds nothing is left", chart: "fleet-agent", version: "0.13.0", profile: tolerant, want: map[string]string{"kubectl": "null"}},
		{name: "Fleet takes the agent over", chart: "fleet-agent", version: "0.13.0", profile: tolerant, code: schemas.CodeNeedsAdmission, says: "fleet-agent"},
		{name: "the cordon by name", profile: "tolerations: [{key: node.kubernetes.io/unschedulable, operator: Exists}]", code: schemas.CodeTolerationUnsafe},
		{name: "the cordon in Fleet's list", spec: inline("fleet:\n  tolerations:\n    - {operator: Exists, effect: NoSchedule}"), code: schemas.CodeTolerationUnsafe, line: 12},
		{name: "everything, but only NoExecute", spec: inline("extraTolerations: [{operator: Exists, effect: NoExecute}]"), code: schemas.CodeTaintCopyOff},
		{name: "the cordon, allowed", spec: inline("extraTolerations: [{operator: Exists}]"), profile: "drain: {allowCordonTolerations: true}", want: map[string]string{"fleet.tolerations": "[{operator: Exists}]"}},
		{name: "a map for a list", spec: inline("extraTolerations: {key: a}"), code: schemas.CodeSchemaInvalid, says: "is a map, not a list"},
		{name: "a misspelt field", spec: inline("extraTolerations:\n  - key: a\n    efect: NoSchedule"), code: schemas.CodeSchemaInvalid, line: 12},
		{name: "broken YAML in a string", spec: inline("fleet: 'a: ['"), code: schemas.CodeSchemaInvalid, says: "Rancher cannot read"},
		{name: "a variable for a list", spec: inline("extraTolerations: ${LIST}"), profile: tolerant, code: schemas.CodeValuesFromUnresolved},
		{name: "a variable in a toleration", spec: inline("extraTolerations:\n  - key: a\n    effect: ${EFFECT}"), want: map[string]string{"webhook.tolerations": "[{key: a, effect: '${EFFECT}'}]"}},
		{name: "a user's patch replaces the list", spec: strings.Replace(replacing, "%s", "", 1), profile: tolerant, code: schemas.CodePatchOverrides, line: 12},
		{name: "a user's patch appends", spec: strings.Replace(replacing, "%s", "/-", 1), profile: tolerant, not: schemas.CodePatchOverrides},
		{name: "Flux is known to post-render hooks", profile: tolerant, options: patchers.Options{FluxVersion: "2.9"}, not: schemas.CodeHooksNeedFlux},
		{name: "the release tells it not to", spec: "postRenderStrategy: nohooks", profile: tolerant, options: patchers.Options{FluxVersion: "2.9.0"}, code: schemas.CodeHooksNeedFlux},
		{name: "preserved values", spec: "upgrade: {preserveValues: true}", code: schemas.CodeValuesPreserved},
	})
}

func marked(marks string) string {
	return strings.Replace(releaseText("rancher", "2.13.3", ""), "spec:\n", indent(marks, 2)+"spec:\n", 1)
}

func TestMarks(t *testing.T) {
	const label = "labels: {farrier.io/enabled: 'true'}\n"
	runCases(t, []ruleCase{
		{name: "both modes", text: marked(label + `annotations: {farrier.io/managed: '{"v":1}'}`), code: schemas.CodeModeConflict},
		{name: "a pin of nothing", text: marked("annotations: {farrier.io/profile: gone}"), code: schemas.CodePinMismatch, says: "no such PatchProfile", line: 6},
		{name: "a short digest", text: marked("annotations: {farrier.io/profile: 'default@sha256:00'}"), code: schemas.CodePinMismatch},
		{name: "a record from the future", text: marked(`annotations: {farrier.io/managed: '{"v":3}'}`), code: schemas.CodeSchemaInvalid, says: "newer Farrier"},
		{name: "a damaged record", text: marked("annotations: {farrier.io/managed: '{'}"), code: schemas.CodeSchemaInvalid, says: "damaged"},
		{name: "an invalid profile among the inputs", others: tree{"p.yaml": profileText("p", "drian: {}")}, code: schemas.CodeSchemaInvalid, line: 4},
	})
	t.Run("a bare name keeps following", func(t *testing.T) {
		after, _ := ruleCase{text: marked("annotations:\n  farrier.io/profile: p"), others: tree{"p.yaml": profileText("p", tolerant)}, want: map[string]string{"extraTolerations": "[" + infra + "]"}}.run(t)
		if !strings.Contains(after["release.yaml"], "farrier.io/profile: p\n") {
			t.Errorf("got:\n%s", after)
		}
	})
	t.Run("cluster mode gets only its pin", func(t *testing.T) {
		after, _ := ruleCase{text: marked(label), code: schemas.CodeClusterMode, want: map[string]string{"features": off}}.run(t)
		if text := after["release.yaml"]; !strings.Contains(text, "default@sha256:") || strings.Contains(text, "values") || strings.Contains(text, "managed") {
			t.Errorf("got:\n%s", text)
		}
	})
}

func TestValuesFiles(t *testing.T) {
	with := func(files, spec string) string {
		return strings.Replace(releaseText("rancher", "2.10.6", spec), "sourceRef:", "valuesFiles: ["+files+"], sourceRef:", 1)
	}
	inGit := func(files string) string {
		return strings.Replace(with(files, ""), "HelmRepository", "GitRepository", 1)
	}
	version := patchers.Options{ChartVersion: "2.10.6"}
	ignored, _ := ruleCase{text: with("prod.yaml", ""), options: patchers.Options{IgnoreValuesFrom: true}}.run(t)
	runCases(t, []ruleCase{
		{name: "they could set the key", text: with("values.yaml, prod.yaml", ""), code: schemas.CodeValuesFromUnresolved, says: "valuesFiles could set that", line: 8},
		{name: "the release sets it over them", text: with("prod.yaml", inline("features: legacy=true"))},
		{name: "only the chart's own", text: with("./values.yaml", "")},
		{name: "the beta field", text: strings.Replace(with("prod.yaml", ""), "valuesFiles: [prod.yaml]", "valuesFile: prod.yaml", 1), code: schemas.CodeValuesFromUnresolved},
		{name: "in Git, paths start at the root", text: inGit("values.yaml"), options: version, code: schemas.CodeValuesFromUnresolved},
		{name: "in Git, the chart's own", text: inGit("rancher/values.yaml"), options: version},
		{name: "the choice to ignore them is remembered", text: ignored["release.yaml"], unchanged: true},
	})
}

func TestLayers(t *testing.T) {
	from := func(kind, more string) string {
		return "valuesFrom:\n  - {kind: " + kind + ", name: more" + more + "}\n"
	}
	ignore := patchers.Options{IgnoreValuesFrom: true}
	runCases(t, []ruleCase{
		{name: "a Secret sets the key", spec: from("Secret", ""), others: tree{"s.yaml": secret("more", "extraEnv: [{name: A, value: canary}]")}, code: schemas.CodeValuesFromUnresolved, line: 10},
		{name: "a Secret's tolerations are passed on", spec: from("Secret", ""), others: tree{"s.yaml": secret("more", "proxy: canary\nextraTolerations: ["+edge+"]")},
			want: map[string]string{"fleet.tolerations": "[" + edge + "]", "proxy": "'[redacted]'"}},
		{name: "a Secret's bad flags are not quoted", spec: from("Secret", ""), others: tree{"s.yaml": secret("more", "features: canary")}, code: schemas.CodeFeaturesInvalid},
		{name: "a Secret's broken YAML is not quoted", spec: from("Secret", ""), others: tree{"s.yaml": secret("more", "canary: [1")}, code: schemas.CodeSchemaInvalid},
		{name: "a password in the environment", spec: inline("extraEnv: [{name: CATTLE_BOOTSTRAP_PASSWORD, value: canary}]")},
		{name: "an encrypted Secret is unread", spec: from("Secret", ""), others: tree{"s.yaml": secret("more", "a: b") + "sops: {mac: x}\n"}, code: schemas.CodeValuesFromUnresolved, says: "is encrypted"},
		{name: "so is a generator's literal", spec: from("ConfigMap", ""), others: tree{"kustomization.yaml": "resources: [release.yaml]\nconfigMapGenerator: [{name: more, options: {disableNameSuffixHash: true}, literals: ['values.yaml=features: legacy=true']}]"},
			code: schemas.CodeValuesFromUnresolved, says: "in a file of its own"},
		{name: "an optional entry may exist", spec: from("ConfigMap", ", optional: true"), code: schemas.CodeValuesFromUnresolved},
		{name: "an optional key is known to be absent", spec: from("ConfigMap", ", optional: true, valuesKey: x"), others: tree{"c.yaml": configMap("more", "a: b")}},
		{name: "a needed key is known to be absent", spec: from("ConfigMap", ", valuesKey: x"), others: tree{"c.yaml": configMap("more", "a: b")}, code: schemas.CodeValuesFromUnresolved, says: "does not exist"},
		{name: "inline keys hide an unread entry", spec: from("ConfigMap", "") + inline("features: legacy=true\nextraEnv: []")},
		{name: "a fault is placed in the ConfigMap", spec: from("ConfigMap", ""), others: tree{"c.yaml": configMap("more", "a: b\nfeatures: [x]")}, code: schemas.CodeSchemaInvalid, line: 7},
		{name: "a targetPath string is patched", spec: from("ConfigMap", ", targetPath: features, valuesKey: f"), others: tree{"c.yaml": configMap("more", "a: b") + "  f: legacy=true\n"},
			want: map[string]string{"features": "legacy=true," + off}},
	})
	t.Run("--ignore-values-from is remembered for that entry alone", func(t *testing.T) {
		after, _ := ruleCase{spec: from("Secret", ""), options: ignore, want: map[string]string{"features": off}}.run(t)
		ruleCase{text: after["release.yaml"], unchanged: true}.run(t)
		ruleCase{text: strings.Replace(after["release.yaml"], "name: more", "name: other", 1), code: schemas.CodeValuesFromUnresolved}.run(t)
	})
	t.Run("a key is patched in its ConfigMap, which --remove then needs", func(t *testing.T) {
		after, _ := ruleCase{spec: from("ConfigMap", ""), others: tree{"c.yaml": configMap("more", "features: legacy=true # why")}}.run(t)
		if after["c.yaml"] != configMap("more", "features: legacy=true,"+off+" # why") || strings.Contains(after["release.yaml"], "features: ") {
			t.Errorf("got:\n%s", after)
		}
		ruleCase{text: after["release.yaml"], options: patchers.Options{Remove: true}, code: schemas.CodeValuesFromUnresolved}.run(t)
	})
}
