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
		{name: "a merge patch sets the list", others: inFile, code: overrides, says: "is wrong in spec.values.extraEnv;", line: 3},
		{name: "it is another base's", others: unrelated, not: overrides},
		{name: "a JSON patch sets the list", others: jsonPatch(release, "/spec/values/extraEnv", "[]"), code: overrides},
		{name: "its labels select another", others: jsonPatch("labelSelector: a=b", "/spec/values/extraEnv", "[]"), not: overrides},
		{name: "it appends a variable", others: jsonPatch(release, "/spec/values/extraEnv/-", "{name: A, value: b}"), not: overrides},
		{name: "it appends the features", others: jsonPatch(release, "/spec/values/extraEnv/-", features), code: overrides, says: "spec.values.features"},
		{name: "it sets them where no list is written", version: "2.10.6", others: jsonPatch(release, "/spec/values/extraEnv", "["+features+"]"), code: overrides},
		{name: "it adds tolerations", others: jsonPatch(release, "/spec/values/extraTolerations", "["+edge+"]"), code: overrides, says: "spec.postRenderers"},
		{name: "a version with the same rules", others: jsonPatch(release, version, "2.13.4"), not: overrides},
		{name: "a version with other rules", others: jsonPatch(release, version, "2.9.12"), code: overrides},
		{name: "the source's version", text: withChartRef("rancher"), others: olderSource, code: overrides},
		{name: "the ConfigMap", text: usesMore, code: overrides, says: "ConfigMap more",
			others: jsonPatch("kind: ConfigMap", "/data/values.yaml", `"features: rke2=true"`, "c.yaml", configMap("more", "features: legacy=true"))},
		{name: "it adds a Secret that is not read", others: jsonPatch(release, "/spec/valuesFrom", "[{kind: Secret, name: s}]"), code: overrides, says: "Secret/s"},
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
