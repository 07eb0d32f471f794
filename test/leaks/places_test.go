package leaks

import (
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// marker is in every secret, and in nothing else.
const marker = "CANARY"

// secrets are ways to write one scalar. Some are passwords that YAML takes for something else, or refuses.
var secrets = []string{
	"CANARY", `"a CANARY: #b"`, "'CANARY'", "!!str CANARY", "&a CANARY", "!CANARY", "&CANARY", "{CANARY}", "[CANARY]",
	"#CANARY", "x # CANARY", "${PASSWORD:=CANARY}", "|\n\t  CANARY\n\n\t  CANARY", ">-\n\t  CANARY\n\t  CANARY", "x\n\t  CANARY",
	"CANARY", "CANARY", "*CANARY", "CANARY: CANARY", "!!int CANARY",
}

// A place holds a secret at each §. Each takes its own key, so any of them can be combined.
var (
	inValues = []string{
		"bootstrapPassword: §",
		"extraEnv:\n  - name: CATTLE_BOOTSTRAP_PASSWORD\n    value: §",
		"auditLog:\n  token: §",
		"# bootstrapPassword: CANARY",
		"# - name: PASSWORD\n#   value: CANARY",
		"proxy: http://me:CANARY@proxy.example.test:3128",
		"first: &first CANARY\ndbPassword: *first\nsecond: [*first]",
		"base: &base {value: CANARY}\nmerged: {<<: *base, name: API_KEY}",
		"extraObjects:\n  - kind: Secret\n    stringData:\n      a: §",
		"manifest: |\n  kind: Secret\n  data:\n    a: §",
		"template: |\n  kind: Secret\n  metadata:\n    name: {{ .Release.Name }}\n  data:\n    a: §",
		`json: '{"kind": "Secret", "data": {"a": "CANARY"}}'`,
		"fleet: |\n  # CANARY\n  bootstrap:\n    password: §",
	}
	inPatches = []string{
		"patch: |\n  apiVersion: v1\n  kind: Secret\n  metadata: {name: bootstrap-secret}\n  stringData:\n    a: §",
		"target: {kind: Secret}\npatch: |\n  - op: replace\n    path: /data/a\n    value: §",
		"target: {name: rancher}\npatch: |\n  - op: test\n    path: /data/a\n    value: §",
		"target: {kind: Deployment}\npatch: |\n  - op: add\n    path: /spec/template/spec/containers/0/env/-\n" +
			"    value:\n      name: CATTLE_BOOTSTRAP_PASSWORD\n      value: §",
		"target: {kind: Deployment}\npatch: |\n  - op: test\n    path: /spec/template/spec/containers/0/env/0/value\n    value: §",
		"patch: |\n  kind: Secret\n  data:\n    a: §",
		`patch: "kind: Secret\nstringData: {a: CANARY"`,
	}
	// elsewhere are entries of valuesFrom, each with its object's fields.
	elsewhere = [][2]string{
		{"{kind: Secret, name: a}", "kind: Secret\nmetadata: {name: a}\nstringData:\n  values.yaml: |\n    anything: §"},
		{"{kind: Secret, name: b}", "kind: Secret\nmetadata: {name: b}\nstringData:\n  values.yaml: |\n    replicas: §"},
		{"{kind: Secret, name: c, valuesKey: c, targetPath: site}", "kind: Secret\nmetadata: {name: c}\nstringData:\n  c: §"},
		{"{kind: ConfigMap, name: d, valuesKey: d, targetPath: registry.password}", "kind: ConfigMap\ndata:\n  d: §\nmetadata: {name: d}"},
		{"{kind: ConfigMap, name: e}", "kind: ConfigMap\nmetadata: {name: e}\ndata:\n  values.yaml: |\n" +
			"    smtpPassword: §\n    extraTolerations: [{key: edge, operator: Exists}]"},
		{"{kind: Secret, name: g}", "kind: Secret\nmetadata: {name: g}\nstringData:\n  values.yaml: |\n    rancherImageTag: §"},
		{"{kind: Secret, name: h}", "kind: Secret\nmetadata: {name: h}\nstringData:\n  values.yaml: |\n    webhook: §"},
		{"{kind: Secret, name: i}", "kind: Secret\nmetadata: {name: i}\nstringData:\n  values.yaml: |\n    nodeSelector:\n      a: §"},
		{"{kind: Secret, name: j}", "kind: Secret\nmetadata: {name: j}\nstringData:\n  values.yaml: |\n    extraEnv:\n    - name: A\n      value: §"},
		{"{kind: Secret, name: f}", "kind: Secret\nmetadata: {name: f}\nstringData:\n  values.yaml: |\n    fail: §"},
	}
)

func indent(text string, by int) string {
	margin := strings.Repeat(" ", by)
	return margin + strings.ReplaceAll(text, "\n", "\n"+margin) + "\n"
}

func some[T any](t *rapid.T, label string, all []T, most int) []T {
	count := rapid.IntRange(0, most).Draw(t, label)
	return rapid.Permutation(all).Draw(t, label)[:count]
}

// drawStream gives a release and the objects of its valuesFrom. Patch changes lines near each secret.
func drawStream(t *rapid.T) string {
	if rapid.IntRange(0, 2).Draw(t, "other installer") == 0 {
		return drawInstall(t)
	}
	text := "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: rancher\n  namespace: cattle-system\n" +
		"spec:\n  interval: 1h\n  chart: {spec: {chart: rancher, version: 2.13.3, sourceRef: {kind: HelmRepository, name: rancher}}}\n"
	if patches := some(t, "patches", inPatches, 2); len(patches) > 0 {
		text += "  postRenderers:\n    - kustomize:\n        patches:\n"
		for _, patch := range patches {
			text += "          - " + indent(patch, 12)[12:]
		}
	}
	var entries, objects []string
	for _, reference := range some(t, "references", elsewhere, 2) {
		entries, objects = append(entries, reference[0]), append(objects, "---\napiVersion: v1\n"+reference[1]+"\n")
	}
	text += "  valuesFrom: [" + strings.Join(entries, ", ") + "]\n  values:\n"
	values := some(t, "values", inValues, 3)
	values = slices.Insert(values, rapid.IntRange(0, len(values)).Draw(t, "features"), "features: harvester=false")
	text += indent(strings.Join(values, "\n"), 4) + strings.Join(objects, "")
	text = withSecrets(t, text)
	if rapid.Bool().Draw(t, "CRLF") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

func withSecrets(t *rapid.T, text string) string {
	var filled strings.Builder
	for line := range strings.Lines(text) {
		if strings.Contains(line, "§") {
			margin := line[:len(line)-len(strings.TrimLeft(line, " "))]
			secret := rapid.SampledFrom(secrets).Draw(t, "secret")
			line = strings.Replace(line, "§", strings.ReplaceAll(secret, "\t", margin), 1)
		}
		filled.WriteString(line)
	}
	return filled.String()
}
