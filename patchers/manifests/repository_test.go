package manifests

import (
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// nameReference has kustomize rename a ConfigMap in valuesFrom too.
const nameReference = "nameReference: [{kind: ConfigMap, version: v1, fieldSpecs: [{kind: HelmRelease, path: spec/valuesFrom/name}]}]\n"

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
		"kustomization.yaml": "resources: [release.yaml]\nconfigMapGenerator:\n  - name: more\n    files: [values.yaml=helm/rancher.yaml]\n" +
			"namespace: cattle-system\nconfigurations: [names.yaml]\n",
		"names.yaml":        nameReference,
		"helm/rancher.yaml": "# mine\nfeatures: legacy=true\n",
	}}.run(t)
	if want := "# mine\nfeatures: legacy=true," + off + "\n"; after["helm/rancher.yaml"] != want {
		t.Errorf("got:\n%s", after)
	}
}

func TestAnotherClustersConfigMapIsNotTaken(t *testing.T) {
	files := tree{"a/release.yaml": usesMore, "a/c.yaml": configMap("more", "features: legacy=true"), "b/release.yaml": usesMore}
	after, report := files.patch(t, Request{})
	finding, _ := findingOf(report, schemas.CodeValuesFromUnresolved)
	if !strings.Contains(finding.Message, "a/c.yaml is another release's") || after["b/release.yaml"] != usesMore || !strings.Contains(after["a/c.yaml"], off) {
		t.Errorf("got %v and:\n%s", findings(report), after)
	}
}

func TestEditsAreFollowedWhenValuesMove(t *testing.T) {
	original := tree{"release.yaml": usesMore, "c.yaml": configMap("more", "features: legacy=true\nextraTolerations: ["+edge+"]")}
	patched, _ := original.patch(t, Request{Options: patchers.Options{Profile: profileOf(t, tolerant)}})
	renamed := tree{}
	for name, text := range patched {
		renamed[name] = strings.ReplaceAll(text, "name: more", "name: renamed")
	}
	if after, _ := renamed.patch(t, Request{ProfileName: "default"}); strings.Contains(asJSON(after), "dedicated") {
		t.Errorf("the first profile's toleration stays:\n%s", after)
	}

	inlined, _ := tree{"release.yaml": releaseText("rancher", "2.10.6", inline("features: legacy=true"))}.patch(t, Request{})
	head, _, _ := strings.Cut(inlined["release.yaml"], "  values:")
	moved := tree{"release.yaml": head + "  valuesFrom: [{kind: ConfigMap, name: more}]\n", "c.yaml": configMap("more", "features: legacy=true,"+off)}
	if after, _ := moved.patch(t, Request{Options: patchers.Options{Remove: true}}); after["c.yaml"] != configMap("more", "features: legacy=true") {
		t.Errorf("the flag stays:\n%s", after)
	}
}

func TestWhatIsNoManifestIsPassedOver(t *testing.T) {
	_, report := ruleCase{others: tree{
		"template.yaml": releaseText("rancher", "2.13.3", "{{- if .Values.x }}\nvalues: {{ toYaml . }}"),
		"broken.yaml":   "kind: ConfigMap\n\t[",
		"list.yaml":     "- a\n- b\n",
	}}.run(t)
	if len(report.Findings) != 1 || report.Findings[0].File != "template.yaml" || len(report.Releases) != 1 {
		t.Errorf("got %+v", report)
	}
}

func TestABrokenReleaseInAFolderIsAnError(t *testing.T) {
	broken := releaseText("rancher", "2.13.3", "values:\n\ta: \"{{ not a template }}\"")
	_, err := Patch(Request{Files: []File{{Path: "a.yaml", Data: []byte(broken), Found: true}}})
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

func TestNoCopyOfAPasswordIsShown(t *testing.T) {
	for name, values := range map[string]string{
		"an alias":             "bootstrapPassword: &password canary\nother: *password",
		"a Secret":             "extraObjects: [{kind: Secret, stringData: {a: canary}}]",
		"a Secret in a string": "extraObjects: [\"{kind: Secret, stringData: {a: canary}}\"]",
		"a variable":           "extraEnv: [{name: CATTLE_BOOTSTRAP_PASSWORD, value: canary}]",
	} {
		result, err := Patch(Request{Files: []File{{Path: "a.yaml", Data: []byte(releaseText("rancher", "2.13.3", inline(values)))}}})
		if err != nil {
			t.Fatal(err)
		}
		if shown := asJSON(result.Report) + result.Changes[0].RedactedDiff(); strings.Contains(shown, "canary") || !strings.Contains(shown, "+    features") {
			t.Errorf("%s:\n%s", name, shown)
		}
	}
}

func TestRemoveSaysWhatItLeaves(t *testing.T) {
	remove := patchers.Options{Remove: true}
	patched, _ := ruleCase{profile: tolerant}.run(t)
	runCases(t, []ruleCase{
		{name: "a list that Rancher keeps", text: patched["release.yaml"], options: remove, code: schemas.CodeSettingRemembered, says: "the last fleet.tolerations and webhook.tolerations"},
		{name: "no record", options: remove, code: schemas.CodeOptionIgnored, says: "nothing is taken back", unchanged: true},
	})
}

func TestOptionsThatReachTooFarAreReported(t *testing.T) {
	patched, _ := ruleCase{}.run(t)
	runCases(t, []ruleCase{
		{name: "another profile", text: patched["release.yaml"], profile: tolerant, code: schemas.CodeProfileChanged, says: "from profile default to test"},
		{name: "another version", version: "2.9.12", options: patchers.Options{ChartVersion: "2.13.3"}, code: schemas.CodeChartMismatch, says: "the release is 2.9.12"},
		{name: "a masked list", spec: "valuesFrom: [{kind: Secret, name: s}]", others: tree{"s.yaml": secret("s", "extraEnv: [{name: A, value: canary}]")},
			options: patchers.Options{IgnoreValuesFrom: true}, code: schemas.CodeValueIgnored, says: "in extraEnv is masked"},
	})
}

func TestValuesFileKeepsItsRecordInComments(t *testing.T) {
	const original = "# mine\r\nfeatures: legacy=true\r\n"
	run := func(text string, options patchers.Options) (string, schemas.Report) {
		options.ChartVersion = "2.13.3"
		result, err := PatchValues("rancher", nil, Request{Files: []File{{Path: "values.yaml", Data: []byte(text)}}, Options: options})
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
