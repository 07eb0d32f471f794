package doctor_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/patchers/doctor"
	"github.com/farrier-io/farrier/schemas"
)

const optedIn = `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease,
  metadata: {name: rancher, namespace: cattle-system, labels: {farrier.io/enabled: "true"}},
  spec: {chart: {spec: {chart: rancher, version: 2.13.3, sourceRef: {kind: HelmRepository, name: rancher}}}}}`

// admitted is the release as the webhook leaves it. With a failure, it has not been ready for that long.
func admitted(t *testing.T, failure string, age time.Duration) string {
	var in cluster.Input
	must(t, yaml.Unmarshal([]byte("---\n"+optedIn), &in.Release))
	release := cluster.Decide(in).Release
	if failure != "" {
		release = schemas.Path{"status", "conditions"}.With(release, []any{patchers.Object{
			"type": "Ready", "status": "False", "message": failure, "lastTransitionTime": readAt.Add(-age).Format(time.RFC3339),
		}})
	}
	text, err := json.Marshal(release)
	must(t, err)
	return string(text)
}

func TestClusterMode(t *testing.T) {
	const (
		reference = "could not resolve Secret chart values reference 'cattle-system/rancher-farrier' with key 'v1-0': "
		held      = reference + "yaml: cannot decode !!str `Farrier holds this release: pin-mismatch: profile a has changed` as a !!null"
		refused   = `failed calling webhook "cattle-system.revisions.farrier.io"`
		service   = "app.kubernetes.io/name: farrier, app.kubernetes.io/component: service"
		pruned    = `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, spec: {chart: {spec: {chart: farrier}}},
  metadata: {name: own, namespace: farrier-system, deletionTimestamp: "2026-03-01T11:59:30Z"}}`
	)
	var webhooks []string
	for _, kind := range []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "ValidatingAdmissionPolicyBinding"} {
		webhooks = append(webhooks, fmt.Sprintf("{apiVersion: admissionregistration.k8s.io/v1, kind: %s, metadata: {name: farrier}}", kind))
	}
	with := func(objects ...string) []string { return slices.Concat(webhooks, objects) }
	deployment := workload("Deployment", "name: farrier, namespace: farrier-system", "replicas: 1", service, "")
	replica := func(ready string) string {
		return pod("name: farrier-a, namespace: farrier-system, labels: {"+service+"}", "nodeName: a",
			`phase: Running, conditions: [{type: Ready, status: "`+ready+`"}]`)
	}
	healthy := admitted(t, "", 0)
	run(t, []string{node("a", "", "")}, map[string]scenario{
		"all is well":           {objects: with(healthy, deployment, replica("True"))},
		"no release uses it":    {objects: []string{webhooks[0], deployment, replica("False")}},
		"another's failure":     {objects: with(admitted(t, "timed out", time.Hour))},
		"suspended when held":   {objects: with(strings.Replace(admitted(t, held, 0), `"spec":{`, `"spec":{"suspend":true,`, 1))},
		"a hold":                {objects: with(admitted(t, held, 0)), want: []string{`error release-held|"pin-mismatch: profile a has changed"`}},
		"a moment's wait":       {objects: with(admitted(t, refused, time.Second)), want: []string{"warning release-held|waits for Farrier"}},
		"a long wait":           {objects: with(admitted(t, reference+"key not found", time.Hour)), want: []string{"error release-held|key not found"}},
		"past the webhook":      {objects: with(optedIn), want: []string{"error release-held|has not passed"}},
		"no release webhook":    {objects: with(healthy)[1:], want: []string{"error webhook-missing|no MutatingWebhookConfiguration named|!Validating"}},
		"no safeguard":          {objects: []string{webhooks[0], healthy}, want: []string{"webhook-missing|ValidatingWebhookConfiguration, ValidatingAdm"}},
		"no ready pod":          {objects: with(healthy, deployment, replica("False")), want: []string{"error webhook-missing|has no ready pod"}},
		"pruned, and needed":    {objects: with(healthy, pruned), want: []string{"error stuck-deleting|flux suspend helmrelease own --namespace farrier-system"}},
		"being taken out":       {objects: []string{pruned}, want: []string{"warning stuck-deleting"}},
		"no pod webhook either": {objects: []string{deployment}, want: []string{"error webhook-missing|!Validating"}},
	})
}

func TestADumpWithoutWebhooksProvesNoneMissing(t *testing.T) {
	diagnosis, err := read(t, []string{node("a", "", ""), admitted(t, "", 0)}).Examine(doctor.Question{})
	must(t, err)
	aboutOthers := func(f schemas.Finding) bool { return !strings.Contains(strings.ToLower(f.Message), "webhook") }
	compare(t, slices.DeleteFunc(diagnosis.Findings, aboutOthers), []string{"warning resource-unread|mutatingwebhookconfigurations"})
}
