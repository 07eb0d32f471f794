package doctor_test

import (
	"fmt"
	"testing"

	"github.com/farrier-io/farrier/schemas"
)

const (
	flagOff    = `{name: CATTLE_FEATURES, value: managed-system-upgrade-controller=false}`
	settingOff = `{name: CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT, value: "false"}`
	bothOff    = flagOff + ", " + settingOff
	annotated  = `annotations: {rancher.io/imported-cluster-version-management: "true"}`
	featureOn  = "{apiVersion: management.cattle.io/v3, kind: Feature, metadata: {name: managed-system-upgrade-controller}, spec: {value: true}}"
)

func rancher(version, env string) string {
	return workload("Deployment", "name: rancher, namespace: cattle-system", "", "app: rancher, release: rancher",
		fmt.Sprintf(`serviceAccountName: rancher, containers: [{image: "mirror:5000/rancher:%s", env: [%s]}]`, version, env))
}

func managed(metadata, status string) string {
	return fmt.Sprintf("{apiVersion: management.cattle.io/v3, kind: Cluster, metadata: {%s}, status: {%s}}", metadata, status)
}

func TestUpgradeControllerHere(t *testing.T) {
	controller := workload("Deployment", "name: system-upgrade-controller, namespace: cattle-system", "",
		"upgrade.cattle.io/controller: system-upgrade-controller", "serviceAccountName: system-upgrade-controller")
	agent := workload("Deployment", "name: cattle-cluster-agent, namespace: cattle-system", "", "app: cattle-cluster-agent",
		`serviceAccountName: cattle, containers: [{image: "rancher-agent:v2.11.3", env: [`+flagOff+`]}]`)
	because := func(reason string, objects ...string) scenario {
		phrases := "Deployment cattle-system/system-upgrade-controller|" + reason
		return scenario{objects: objects, want: usual(schemas.CodeUpgradeControllerRunning, phrases)}
	}
	discarded := func(reason string, objects ...string) scenario {
		return scenario{objects: objects, want: append([]string{"features-invalid"}, because(reason).want...)}
	}
	run(t, []string{node("n1", "", ""), controller}, map[string]scenario{
		"not switched off":  {objects: []string{rancher("v2.13.3", "")}},
		"2.9":               discarded("2.9.3 has no switch", rancher("v2.9.3", flagOff)),
		"2.10":              because("2.10.6 leaves an installed one|export drain-rule", rancher("v2.10.6@sha256:ab", flagOff)),
		"a Feature object":  because("kubectl delete features.management.cattle.io", rancher("v2.10.6", flagOff), featureOn),
		"an unknown flag":   discarded(`"turtles=false"`, rancher("v2.10.6", `{name: CATTLE_FEATURES, value: "turtles=false,managed-system-upgrade-controller=false"}`)),
		"a space":           discarded("a space", rancher("v2.10.6", `{name: CATTLE_FEATURES, value: "fleet=true, managed-system-upgrade-controller=false"}`)),
		"the flag alone":    because("ignores the flag|CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT=false", rancher("v2.11.0", flagOff)),
		"an annotation":     because("kubectl annotate", rancher("v2.13.3", bothOff), managed("name: local, "+annotated, "")),
		"removal is held":   because("rancher-managed=true", rancher("head", bothOff), featureOn),
		"a provisioned one": because("Rancher provisioned", agent, node("n1", "rke.cattle.io/machine: x", "")),
	})
}

func TestUpgradeControllerDownstream(t *testing.T) {
	wants := "driver: rke2, agentFeatures: {managed-system-upgrade-controller: true}"
	run(t, []string{node("n1", "", ""), rancher("v2.13.3", bothOff), managed("name: local", wants)}, map[string]scenario{
		"gone": {objects: []string{managed("name: c-1", "driver: rke2, agentFeatures: {managed-system-upgrade-controller: false}")}},
		"provisioned": {
			objects: []string{managed("name: c-1", "driver: imported, provider: k3s"), managed("name: c-2", "driver: imported, provider: rke2")},
			want:    []string{"upgrade-controller-running|c-1, c-2|Rancher provisioned"},
		},
		"overridden":   {objects: []string{managed("name: c-1, "+annotated, wants), featureOn}, want: []string{"c-1|annotation|Feature object"}},
		"disconnected": {objects: []string{managed("name: c-1", wants)}, want: []string{"c-1|not been redeployed"}},
	})
}
