package manifests

import (
	"maps"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// prod is an overlay of release.yaml, with the files given as name and text.
func prod(kustomization string, files ...string) tree {
	all := tree{"kustomization.yaml": "resources: [release.yaml]\n", "prod/kustomization.yaml": "resources: [..]\n" + kustomization}
	for i := 0; i < len(files); i += 2 {
		all[files[i]] = files[i+1]
	}
	return all
}

func jsonPatch(target, path, value string, files ...string) tree {
	return prod("patches:\n  - target: {"+target+"}\n    patch: '[{op: add, path: "+path+", value: "+value+"}]'\n", files...)
}

func TestPatchesOfOverlays(t *testing.T) {
	const (
		release   = "kind: HelmRelease"
		version   = "/spec/chart/spec/version"
		features  = "{name: CATTLE_FEATURES, value: legacy=true}"
		overrides = schemas.CodeOverlayOverrides
	)
	inFile := prod("patches:\n  - path: patch.yaml\n", "prod/patch.yaml", releaseText("rancher", "2.13.3", inline("extraEnv: [{name: A, value: b}]")))
	unrelated := maps.Clone(inFile)
	unrelated["prod/kustomization.yaml"] = "resources: [../other]\npatches: [{path: patch.yaml}]\n"
	olderSource := jsonPatch("kind: OCIRepository", "/spec/ref/tag", "2.9.12")
	maps.Copy(olderSource, ociSource("oci://example.test/rancher", "tag: 2.13.3"))
	runCases(t, []ruleCase{
		{name: "a merge patch sets the list", others: inFile, code: overrides, says: "is wrong in spec.values.extraEnv, so system-upgrade-controller may stay on;", line: 3},
		{name: "it is another base's", others: unrelated, not: overrides},
		{name: "a JSON patch sets the list", others: jsonPatch(release, "/spec/values/extraEnv", "[]"), code: overrides},
		{name: "its labels select another", others: jsonPatch("labelSelector: a=b", "/spec/values/extraEnv", "[]"), not: overrides},
		{name: "it appends a variable", others: jsonPatch(release, "/spec/values/extraEnv/-", "{name: A, value: b}"), not: overrides},
		{name: "it appends the features", others: jsonPatch(release, "/spec/values/extraEnv/-", features), code: overrides, says: "spec.values.features, so CATTLE_FEATURES is set twice"},
		{name: "it sets them where no list is written", version: "2.10.6", others: jsonPatch(release, "/spec/values/extraEnv", "["+features+"]"), code: overrides},
		{name: "it adds tolerations", others: jsonPatch(release, "/spec/values/extraTolerations", "["+edge+"]"), code: overrides, says: "spec.postRenderers"},
		{name: "a version with the same rules", others: jsonPatch(release, version, "2.13.4"), not: overrides},
		{name: "a version with other rules", others: jsonPatch(release, version, "2.9.12"), code: overrides},
		{name: "the source's version", text: withChartRef("rancher"), others: olderSource, code: overrides},
		{name: "the ConfigMap", text: usesMore, code: overrides, says: "ConfigMap more",
			others: jsonPatch("kind: ConfigMap", "/data/values.yaml", `"features: rke2=true"`, "c.yaml", configMap("more", "features: legacy=true"))},
		{name: "it drops the tolerations", profile: tolerant, others: jsonPatch(release, "/spec/values/fleet", "{}"), code: overrides, says: "may stay Pending"},
		{name: "it drops the post-renderers", profile: tolerant, others: jsonPatch(release, "/spec/postRenderers", "[]"), code: overrides, says: "may stay Pending"},
		{name: "it adds values that would be masked", code: schemas.CodeValuesFromUnresolved, says: "extraEnv must be written in release.yaml, and would mask",
			others: jsonPatch(release, "/spec/valuesFrom", "[{kind: ConfigMap, name: more}]", "prod/c.yaml", configMap("more", "extraEnv: [{name: A, value: b}]"))},
		{name: "it copies without end", not: overrides, others: prod("patches:\n  - target: {}\n    patch: '[" +
			strings.Repeat("{op: copy, from: /spec, path: /spec/values/a}, {op: copy, from: /spec, path: /spec/values/b}, ", 40) + "]'\n")},
	})
	if after, _ := (ruleCase{others: inFile}).run(t); after["prod/patch.yaml"] != inFile["prod/patch.yaml"] {
		t.Errorf("the overlay was patched as a release:\n%s", after["prod/patch.yaml"])
	}
}

func TestGeneratorsOfOverlays(t *testing.T) {
	replacing := func(base, overlay string) tree {
		return prod("configMapGenerator: [{name: more, behavior: replace, files: [values.yaml]}]\n", "prod/values.yaml", overlay,
			"kustomization.yaml", "resources: [release.yaml]\nconfigMapGenerator: [{name: more, files: [values.yaml]}]\n", "values.yaml", base)
	}
	masking := replacing("a: b\n", "features: legacy=true\n")
	runCases(t, []ruleCase{
		{name: "it drops the patch", text: usesMore, others: replacing("features: legacy=true\n", "a: b\n"), code: schemas.CodeOverlayOverrides, line: 2},
		{name: "the patch would mask it", text: usesMore, others: masking, code: schemas.CodeValuesFromUnresolved, line: 2},
		{name: "all the same", text: usesMore, others: masking, options: patchers.Options{IgnoreValuesFrom: true}, code: schemas.CodeOverlayOverrides},
		{name: "they do not meet", text: usesMore, others: replacing("a: b\n", "a: c\n"), not: schemas.CodeOverlayOverrides},
	})
}

func TestAnOverlayThatCountsPostRenderers(t *testing.T) {
	const (
		entry     = "{kustomize: {images: [{name: a}], patches: [{target: {kind: Service}, patch: '[]'}]}}"
		one, two  = "postRenderers: [" + entry + "]", "postRenderers: [" + entry + ", " + entry + "]"
		overrides = schemas.CodeOverlayOverrides
	)
	at := func(path string) tree { return jsonPatch("kind: HelmRelease", "/spec/postRenderers/"+path, "b") }
	patched, _ := ruleCase{spec: one, profile: tolerant}.run(t)
	runCases(t, []ruleCase{
		{name: "it fails", spec: one, profile: tolerant, others: at("0/kustomize/images/0/newName"), code: overrides, says: "kustomize build fails; add 1 to each index", line: 3},
		{name: "it hits ours", spec: one, profile: tolerant, others: at("0/kustomize/patches/0/patch"), code: overrides, says: "lands on Farrier's entry"},
		{name: "it hits another", spec: two, profile: tolerant, others: at("1/kustomize/images/0/newName"), code: overrides, says: "lands on another entry"},
		{name: "in a later run", text: patched["release.yaml"], profile: tolerant, others: at("0/kustomize/images/0/newName"), code: overrides, says: "shifts yours", unchanged: true},
		{name: "corrected", text: patched["release.yaml"], profile: tolerant, others: at("1/kustomize/images/0/newName"), not: overrides, unchanged: true},
		{name: "ours goes again", text: patched["release.yaml"], profile: "disableSystemUpgradeController: true", others: at("1/kustomize/images/0/newName"), code: overrides, says: "no longer applies"},
		{name: "no entry is written", spec: one, others: at("0/kustomize/images/0/newName"), not: overrides},
	})
}

func TestValuesThatAnOverlayAdds(t *testing.T) {
	const unresolved = schemas.CodeValuesFromUnresolved
	adds := func(kind string, files ...string) tree {
		return jsonPatch("kind: HelmRelease", "/spec/valuesFrom", "[{kind: "+kind+", name: more}]", files...)
	}
	patchedAbove := func(kind string, object func(name, values string) string) tree {
		return adds(kind, "prod/c.yaml", object("more", "a: b"), "east/c.yaml", object("more", "extraEnv: [{name: A, value: canary}]"),
			"east/kustomization.yaml", "resources: [../prod]\npatches: [{path: c.yaml}]\n")
	}
	const patch = "{target: {kind: HelmRelease}, patch: '[{op: add, path: /spec/valuesFrom, value: [{kind: Secret, name: more}]}]'}"
	component := "kind: Component\npatches: [" + patch + "]\n"
	runCases(t, []ruleCase{
		{name: "an absent Secret", others: adds("Secret"), code: unresolved, says: "Secret/more", line: 3},
		{name: "an encrypted one", others: adds("Secret", "prod/s.yaml", secret("more", "a: b")+"sops: {mac: x}\n"), code: unresolved, says: "is encrypted"},
		{name: "all the same", others: adds("Secret"), options: patchers.Options{IgnoreValuesFrom: true}},
		{name: "one that sets other keys", others: adds("Secret", "prod/s.yaml", secret("more", "a: canary")), not: schemas.CodeOverlayOverrides},
		{name: "a list that needs no change", others: adds("ConfigMap", "prod/c.yaml", configMap("more", "extraEnv: ["+setting+", {name: A, value: b}]")), code: unresolved, says: "would mask"},
		{name: "by a JSON patch in a file", others: prod("patches: [{path: p.yaml, target: {kind: HelmRelease}}]\n", "prod/c.yaml", configMap("more", "a: b"),
			"prod/p.yaml", "[{op: add, path: /spec/valuesFrom, value: [{kind: ConfigMap, name: more}]}]")},
		{name: "a higher overlay patches the ConfigMap", others: patchedAbove("ConfigMap", configMap), code: unresolved, says: "extraEnv must be written", line: 2},
		{name: "or the Secret", others: patchedAbove("Secret", secret), code: unresolved, says: "extraEnv must be written", line: 2},
		{name: "higher overlays each define it", others: adds("ConfigMap", "a/c.yaml", configMap("more", "a: b"), "b/c.yaml", configMap("more", "features: legacy=true")), code: unresolved},
		{name: "by a component", others: prod("components: [../c]\n", "c/kustomization.yaml", component), code: unresolved},
		{name: "by one that may be another's", others: tree{"c/kustomization.yaml": component}, code: schemas.CodeOverlayOverrides},
	})
}

func TestOtherMeansOfOverlays(t *testing.T) {
	const (
		overrides = schemas.CodeOverlayOverrides
		undo      = "patch: '[{op: add, path: /spec/values/features, value: legacy=true}]'"
	)
	replacement := func(field string) string {
		return "{source: {kind: ConfigMap}, targets: [{select: {kind: HelmRelease}, fieldPaths: [" + field + "]}]}"
	}
	above := func(kustomization, target string) tree {
		return prod(kustomization, "east/kustomization.yaml", "resources: [../prod]\npatches: [{target: {"+target+"}, "+undo+"}]\n")
	}
	runCases(t, []ruleCase{
		{name: "a replacement", others: prod("replacements: [" + replacement("spec.chart.spec.version") + "]\n"), code: overrides, says: "cannot be proved", line: 2},
		{name: "one in a file", others: prod("replacements: [{path: r.yaml}]\n", "prod/r.yaml", "- "+replacement("spec.values.extraEnv.0.value")), code: overrides},
		{name: "one of another key", others: prod("replacements: [" + replacement("spec.values.hostname") + "]\n"), not: overrides},
		{name: "a transformer", others: prod("transformers: [t.yaml]\n", "prod/t.yaml", "kind: PatchTransformer\ntarget: {kind: HelmRelease}\n"+undo), code: overrides, says: "feature flags", line: 2},
		{name: "a name from a lower overlay", others: above("namePrefix: prod-\n", "name: prod-rancher"), code: overrides},
		{name: "the first name", others: above("namePrefix: prod-\n", "name: rancher"), code: overrides},
		{name: "another name", others: above("namePrefix: prod-\n", "name: dev-rancher"), not: overrides},
		{name: "a label from a lower overlay", others: above("labels: [{pairs: {tier: infra}}]\n", "labelSelector: tier=infra"), code: overrides},
		{name: "a later patch mends it", not: overrides, others: prod("patches: [{target: {}, " + undo + "}, {target: {}, " + strings.Replace(undo, "legacy=true", off, 1) + "}]\n")},
		{name: "a cycle", others: prod("components: [.]\n", "kustomization.yaml", "resources: [release.yaml, prod]\n"), not: overrides},
	})
}

func TestAPatchOfAnInputIsNoRelease(t *testing.T) {
	files := prod("patchesStrategicMerge: [p.yaml]\n", "prod/p.yaml", releaseText("rancher", "2.13.4", ""))
	if _, report := (ruleCase{others: files, not: schemas.CodeChartAmbiguous}).run(t); len(report.Releases) != 1 {
		t.Errorf("got %d releases", len(report.Releases))
	}
	files["prod/kustomization.yaml"] = "resources: [../other]\npatchesStrategicMerge: [p.yaml]\n"
	ruleCase{others: files, code: schemas.CodeChartAmbiguous}.run(t)
}
