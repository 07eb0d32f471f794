package manifests

import (
	"maps"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

var usesMore = releaseText("rancher", "2.10.6", "valuesFrom: [{kind: ConfigMap, name: more}]")

func TestEachClusterUsesItsOwnConfigMap(t *testing.T) {
	after, _ := tree{
		"a/release.yaml": usesMore, "a/config/values.yaml": configMap("more", "features: legacy=true"),
		"b/release.yaml": usesMore, "b/values.yaml": configMap("more", "features: rke2=true"),
	}.patch(t, Request{})
	if !strings.Contains(after["a/config/values.yaml"], "legacy=true,"+off) || !strings.Contains(after["b/values.yaml"], "rke2=true,"+off) {
		t.Errorf("got:\n%s", after)
	}
}

func TestRivalConfigMapsAreNotGuessedAt(t *testing.T) {
	ruleCase{text: usesMore, others: tree{"a/c.yaml": configMap("more", "a: 1"), "b/c.yaml": configMap("more", "a: 2")}, code: schemas.CodeValuesFromUnresolved}.run(t)
}

func TestASharedConfigMapChangesOnlyIfAllAgree(t *testing.T) {
	others := tree{"c.yaml": configMap("more", "features: legacy=true"), "second.yaml": usesMore}
	ruleCase{text: usesMore, others: others}.run(t)

	others["second.yaml"] = strings.Replace(usesMore, "2.10.6", "2.9.12", 1) // which would drop every flag over the new one
	others["release.yaml"] = usesMore
	after, report := others.patch(t, Request{})
	if _, found := findingOf(report, schemas.CodeValuesFromUnresolved); !found || after["c.yaml"] != others["c.yaml"] || after["release.yaml"] != usesMore {
		t.Errorf("got %v and:\n%s", findings(report), after)
	}
}

func TestAGeneratorsFileIsPatchedWhereItIs(t *testing.T) {
	after, _ := ruleCase{text: usesMore, others: tree{
		"kustomization.yaml": "resources: [release.yaml]\nconfigMapGenerator:\n  - name: more\n    files: [values.yaml=helm/rancher.yaml]\n",
		"helm/rancher.yaml":  "# mine\nfeatures: legacy=true\n",
	}}.run(t)
	if want := "# mine\nfeatures: legacy=true," + off + "\n"; after["helm/rancher.yaml"] != want {
		t.Errorf("got:\n%s", after)
	}
}

func TestOverlays(t *testing.T) {
	overlay := func(patches string) tree {
		return tree{"kustomization.yaml": "resources: [release.yaml]\n", "prod/kustomization.yaml": "resources: [..]\npatches:\n" + patches}
	}
	inFile := overlay("  - path: patch.yaml\n")
	inFile["prod/patch.yaml"] = releaseText("rancher", "2.13.3", inline("extraEnv: [{name: A, value: b}]"))
	unrelated := maps.Clone(inFile)
	unrelated["prod/kustomization.yaml"] = "resources: [../other]\npatches: [{path: patch.yaml}]\n"
	jsonPatch := func(path string) tree {
		return overlay("  - target: {kind: HelmRelease}\n    patch: '[{op: add, path: /spec/values/" + path + ", value: []}]'\n")
	}
	runCases(t, []ruleCase{
		{name: "a merge patch sets the list", others: inFile, code: schemas.CodeOverlayOverrides, says: "spec.values.extraEnv", line: 3},
		{name: "it is another base's", others: unrelated, not: schemas.CodeOverlayOverrides},
		{name: "a JSON patch sets the list", others: jsonPatch("extraEnv"), code: schemas.CodeOverlayOverrides},
		{name: "a JSON patch appends", others: jsonPatch("extraEnv/-"), not: schemas.CodeOverlayOverrides},
		{name: "a generator replaces the file", text: usesMore, code: schemas.CodeOverlayOverrides, says: "ConfigMap more", others: tree{
			"kustomization.yaml": "resources: [release.yaml]\nconfigMapGenerator: [{name: more, files: [values.yaml]}]\n", "values.yaml": "features: legacy=true\n",
			"prod/kustomization.yaml": "resources: [..]\nconfigMapGenerator: [{name: more, behavior: replace, files: [values.yaml]}]\n", "prod/values.yaml": "a: b\n",
		}},
	})
	if after, _ := (ruleCase{others: inFile}).run(t); after["prod/patch.yaml"] != inFile["prod/patch.yaml"] {
		t.Errorf("the overlay was patched as a release:\n%s", after["prod/patch.yaml"])
	}
}

func TestWhatIsNoManifestIsPassedOver(t *testing.T) {
	_, report := ruleCase{others: tree{
		"template.yaml": releaseText("rancher", "2.13.3", "{{- if .Values.x }}\nvalues: {{ toYaml . }}"),
		"broken.yaml":   "kind: ConfigMap\n\t[",
		"list.yaml":     "- a\n- b\n",
	}}.run(t)
	if len(report.Findings) > 0 || len(report.Releases) != 1 {
		t.Errorf("got %+v", report)
	}
}

func TestABrokenReleaseInAFolderIsAnError(t *testing.T) {
	_, err := Patch(Request{Files: []File{{Path: "a.yaml", Data: []byte(releaseText("rancher", "2.13.3", "values:\n\ta: 1")), Found: true}}})
	if err == nil || !strings.HasPrefix(err.Error(), "a.yaml:10: not valid YAML") {
		t.Errorf("got %v", err)
	}
}

func TestRedactedDiff(t *testing.T) {
	text := releaseText("rancher", "2.10.6", inline("bootstrapPassword: canary")) + "---\ndata: {a: canary}\nkind: Secret\n"
	result, err := Patch(Request{Files: []File{{Path: "a.yaml", Data: []byte(text)}}})
	if err != nil {
		t.Fatal(err)
	}
	exact, redacted := result.Changes[0].Diff(), result.Changes[0].RedactedDiff()
	if strings.Count(exact, "canary") != 2 || strings.Contains(redacted, "canary") || !strings.Contains(redacted, "+    features: "+off) {
		t.Errorf("exact:\n%s\nredacted:\n%s", exact, redacted)
	}
}

func TestValuesFileKeepsItsRecordInComments(t *testing.T) {
	const original = "# mine\r\nfeatures: legacy=true\r\n"
	run := func(text string, options patchers.Options) (string, schemas.Report) {
		options.ChartVersion = "2.13.3"
		result, err := PatchValues("rancher", Request{Files: []File{{Path: "values.yaml", Data: []byte(text)}}, Options: options})
		if err != nil {
			t.Fatal(err)
		}
		for _, change := range result.Changes {
			text = string(change.After)
		}
		return text, result.Report
	}
	patched, _ := run(original, patchers.Options{})
	if again, _ := run(patched, patchers.Options{}); again != patched || !strings.HasPrefix(patched, "# farrier.io/profile: default@") {
		t.Errorf("once:\n%s\ntwice:\n%s", patched, again)
	}
	if removed, _ := run(patched, patchers.Options{Remove: true}); removed != original {
		t.Errorf("--remove gives %q", removed)
	}
	_, report := run("", patchers.Options{Profile: profileOf(t, tolerant)})
	if _, found := findingOf(report, schemas.CodeNeedsPostRender); !found {
		t.Errorf("got %v", findings(report))
	}
}
