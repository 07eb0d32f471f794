package leaks

import (
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// installs have a ¶ for the values, on a line of its own, and their own secret places beside lines that patch changes.
var installs = []string{
	`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: rancher}
spec:
  destination: {namespace: cattle-system}
  source:
    chart: rancher
    targetRevision: 2.13.3
    helm:
      values: |
        ¶
      parameters:
        - name: bootstrapPassword
          value: §
        - {name: features, value: legacy=true}
        - name: extraObjects[0].stringData.a
          value: §
        - {name: "extraObjects[0].kind", value: Secret}
`,
	`apiVersion: helm.cattle.io/v1
kind: HelmChart
metadata: {name: rancher, namespace: kube-system}
spec:
  chart: rancher
  version: 2.13.3
  valuesSecrets: [{name: a, keys: [a]}]
  set:
    sidecar.env[0].value: CANARY
    features: legacy=true
    sidecar.env[0].name: DB_PASSWORD
    registry.token: §
  valuesContent: |
    ¶
---
apiVersion: v1
kind: Secret
metadata: {name: a}
stringData:
  a: |
    anything: §
`,
	`units:
  rancher:
    helmrelease_spec:
      chart: {spec: {chart: rancher, version: 2.13.3}}
      values:
        ¶
    helm_secret_values:
      anything: §
    kustomization_substitute_secrets:
      ANYTHING: §
`,
	"defaultNamespace: cattle-system\nhelm:\n  repo: https://me:CANARY@charts.example.test\n  chart: rancher\n  version: 2.13.3\n  values:\n    ¶\n",
}

// drawInstall gives a release of another installer than Flux.
func drawInstall(t *rapid.T) string {
	head, tail, _ := strings.Cut(rapid.SampledFrom(installs).Draw(t, "installer"), "¶\n")
	lines := strings.TrimRight(head, " ")
	values := slices.Concat([]string{"features: harvester=false"}, some(t, "values", inValues, 2))
	return withSecrets(t, lines+indent(strings.Join(values, "\n"), len(head)-len(lines))+tail)
}
