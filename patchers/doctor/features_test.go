package doctor_test

import (
	"testing"
)

func TestRunningFeatures(t *testing.T) {
	features := func(value string) string { return `{name: CATTLE_FEATURES, value: "` + value + `"}` }
	release := func(metadata, values string) string {
		return "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: rancher, namespace: cattle-system, " + metadata +
			"}, spec: {chart: {spec: {chart: rancher}}, values: {" + values + "}}}"
	}
	earlier := func(env string) string {
		return with(rancher("v2.13.3", env), "Deployment", "ReplicaSet", "template:", "replicas: 0, template:")
	}
	finds := func(want string, objects ...string) scenario { return scenario{objects: objects, want: []string{want}} }
	bare, flagged := rancher("v2.13.3", ""), release("", "features: harvester=false")
	run(t, []string{node("n1", "", "")}, map[string]scenario{
		"sound":             {objects: []string{rancher("v2.13.3", features("harvester=false")), flagged}},
		"none, as intended": {objects: []string{bare, release("", ""), earlier(features("legacy=true"))}},
		"from a ConfigMap":  {objects: []string{rancher("v2.13.3", "{name: CATTLE_FEATURES, valueFrom: {configMapKeyRef: {name: c}}}"), flagged}},
		"a newer name":      {objects: []string{rancher("head", features("brand-new=true"))}},

		"a misspelling":           finds(`error features-invalid|"harvestr=false"`, rancher("v2.13.3", features("harvestr=false,legacy=false"))),
		"a name that was dropped": finds("error features-invalid|embedded", rancher("v2.14.4", features("embedded-cluster-api=false"))),
		"no boolean, in any tag":  finds("error features-invalid|legacy=off", rancher("head", features("legacy=off"))),
		"twice":                   finds("error features-invalid|twice", rancher("v2.13.3", features("legacy=true")+", "+features("fleet=true"))),

		"the release's are lost": finds("error features-invalid|has lost|harvester|second upgrade", bare, flagged),
		"from extraEnv":          finds("error features-invalid|legacy", bare, release("", "extraEnv: ["+features("legacy=true")+"]")),
		"the profile's": finds("error features-invalid|managed-system-upgrade-controller",
			bare, release("annotations: {farrier.io/profile: default}", "")),
		"one is masked": finds("error features-invalid|lacks harvester", rancher("v2.13.3", features("legacy=true")), flagged),
		"one has the other value": finds("error features-invalid|lacks harvester=false",
			rancher("v2.13.3", features("harvester=true")), flagged),
		"as an unread profile may have it": {objects: []string{
			rancher("v2.13.3", features("harvester=true")),
			release("annotations: {farrier.io/profile: mine}", "features: harvester=false"),
		}},
		"with its duplicate":       finds("error features-invalid|had twice", bare, earlier(features("legacy=true")+", "+features("fleet=true"))),
		"perhaps on purpose":       finds("warning features-invalid|may have lost", bare, earlier(features("legacy=true"))),
		"only the setting remains": finds("warning features-invalid|version management", rancher("v2.13.3", settingOff)),
	})
}
