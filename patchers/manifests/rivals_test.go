package manifests

import (
	"testing"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

func TestAConfigMapThatEachOverlayDefines(t *testing.T) {
	const unresolved = schemas.CodeValuesFromUnresolved
	each := func(a, b string) tree {
		return tree{
			"kustomization.yaml":   "resources: [release.yaml]\n",
			"a/kustomization.yaml": "resources: [.., c.yaml]\n", "a/c.yaml": configMap("more", a),
			"b/kustomization.yaml": "resources: [..]\nconfigMapGenerator: [{name: more, files: [values.yaml]}]\n", "b/values.yaml": b,
		}
	}
	const uses = "valuesFrom: [{kind: ConfigMap, name: more}]"
	masked := each("a: 1", "extraEnv: [{name: A, value: b}]")
	patched, _ := ruleCase{spec: uses, others: each("a: 1", "a: 2"), not: schemas.CodeOverlayOverrides}.run(t)
	ignored, _ := ruleCase{spec: uses, others: masked, options: patchers.Options{IgnoreValuesFrom: true}}.run(t)
	runCases(t, []ruleCase{
		{name: "check passes", text: patched["release.yaml"], others: each("a: 1", "a: 2"), options: patchers.Options{Check: &patchers.Check{}}, unchanged: true},
		{name: "--remove works", text: patched["release.yaml"], others: each("a: 1", "a: 2"), options: patchers.Options{Remove: true}},
		{name: "one comes to set a key", text: patched["release.yaml"], others: masked, code: unresolved, says: "extraEnv, which the one in b/values.yaml sets"},
		{name: "each has what it needs", spec: uses, others: each("extraEnv: ["+setting+"]", "extraEnv: ["+setting+", {name: A, value: b}]")},
		{name: "only one has", spec: uses, others: each("extraEnv: ["+setting+"]", "a: 2"), code: unresolved, says: "need different patches"},
		{name: "one is encrypted", spec: uses, others: each("a: 1", "a: ENC[AES256_GCM,data:x]"), code: unresolved, says: "is encrypted"},
		{name: "the choice to ignore them is remembered", text: ignored["release.yaml"], others: masked, unchanged: true},
		{name: "one is nearer, and the other would be masked", text: usesMore, code: unresolved, says: "would mask", others: tree{
			"c.yaml": configMap("more", "a: 1"), "b/kustomization.yaml": "resources: [../release.yaml, c.yaml]\n", "b/c.yaml": configMap("more", "features: legacy=true")}},
	})
}
