//go:build e2e

package cluster

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

func (w *world) testSecretsStayInSecrets(t *testing.T) {
	const marker = "MARKER-4f9d2c"
	w.apply(t, profile{name: "infra", taints: []string{"infra"}})
	own := inline(tolerating("own"))

	w.apply(t, valuesObject("Secret", "good", "bootstrapPassword: "+marker, "extraEnv: [{name: TOKEN, value: "+marker+"}]", `fleet: "token: `+marker+`"`),
		release{name: "good", pin: "infra", spec: []string{own, valuesFrom("Secret", "good")}})
	w.expectEvent(t, "good", "Normal Patched", "")
	if values, err := w.compose(t, "good"); strings.Count(asJSON(values), marker) != 3 {
		t.Fatalf("Flux must get all of the Secret, and composes %v, %v", values, err)
	}

	for i, bad := range []struct{ values, targetPath, reason string }{
		{values: "replicas: " + marker, reason: "SchemaInvalid"},
		{values: marker + ": [", reason: "SchemaInvalid"},
		{values: marker + ": 1\n" + marker + ": *" + marker, reason: "SchemaInvalid"},
		{values: "extraEnv: " + marker, reason: "SchemaInvalid"},
		{values: `fleet: "` + marker + `: ["`, reason: "SchemaInvalid"},
		{values: "webhook: {tolerations: [{key: a, effect: " + marker + "}]}", reason: "SchemaInvalid"},
		{values: `features: "harvester=` + marker + `"`, reason: "FeaturesInvalid"},
		{values: "a," + marker, targetPath: "bootstrapPassword", reason: "SchemaInvalid"},
	} {
		name, reference := fmt.Sprint("bad-", i), ""
		if bad.targetPath != "" {
			reference = ", targetPath: " + bad.targetPath
		}
		w.apply(t, valuesObject("Secret", name, bad.values),
			release{name: name, pin: "infra", spec: []string{own, "valuesFrom: [{kind: Secret, name: " + name + reference + "}]"}})
		w.expectHeld(t, name, bad.reason, "")
	}
	// Helm logs the values that it cannot merge with a chart's defaults.
	w.apply(t, valuesObject("Secret", "clash", "ingress: "+marker), release{name: "clash", spec: []string{valuesFrom("Secret", "clash")}})
	w.expectEvent(t, "clash", "Normal Patched", "")

	places := map[string]string{"the answer to a release that is not stored": w.dryRunAimedAt(t, marker)}
	for kind, apiVersion := range map[string]string{"HelmRelease": "helm.toolkit.fluxcd.io/v2", "Event": "v1", "PatchProfile": "farrier.io/v1alpha1"} {
		list := unstructured.UnstructuredList{Object: map[string]any{"apiVersion": apiVersion, "kind": kind + "List"}}
		cp.Must(t, w.Client.List(t.Context(), &list))
		for _, item := range list.Items {
			// Flux's own error about a user's Secret can quote it.
			if kind == "HelmRelease" && !strings.Contains(asJSON(item.Object["status"]), "-farrier'") {
				delete(item.Object, "status")
			}
		}
		places[kind] = asJSON(list.Items)
	}
	secret, err := w.valuesSecret(t, "good")
	cp.Must(t, err)
	places["the values Secret's metadata"] = asJSON(secret.ObjectMeta)
	for i, replica := range w.replicas {
		metrics, err := cp.Get(replica.URL + "/metrics")
		cp.Must(t, err)
		places[fmt.Sprint("metrics ", i)], places[fmt.Sprint("log ", i)] = metrics, replica.Log()
	}
	for place, text := range places {
		if at := strings.Index(text, marker); at >= 0 {
			t.Errorf("%s has ...%s", place, text[max(0, at-200):at+len(marker)])
		}
	}
	for _, request := range w.Requests(t) {
		if request.ObjectRef.Resource == "secrets" && request.ObjectRef.Namespace == "" {
			t.Errorf("the service asked for Secrets across the cluster: %+v", request)
		}
	}
}

// dryRunAimedAt asks the webhook about a release that would make a toleration of a password.
func (w *world) dryRunAimedAt(t *testing.T, password string) string {
	w.apply(t, valuesObject("Secret", "password", password),
		release{name: "owner", spec: []string{"valuesFrom: [{kind: Secret, name: password, targetPath: bootstrapPassword}]"}})
	w.expectEvent(t, "owner", "Normal Patched", "")
	var madeUp unstructured.Unstructured
	text := release{name: "made-up", spec: []string{`valuesFrom: [{kind: Secret, name: password, targetPath: "extraTolerations[0].key"}]`}}
	cp.Must(t, yaml.Unmarshal([]byte(text.String()), &madeUp.Object))
	cp.Must(t, w.Client.Create(t.Context(), &madeUp, client.DryRunAll))
	return asJSON(madeUp.Object)
}

func (w *world) testPasswordInline(t *testing.T) {
	w.apply(t, release{name: "password-inline", spec: []string{inline("extraEnv: [{name: PROXY_PASSWORD, value: hunter2}]")}})
	w.expect(t, "password-inline", "2.13.3")
	if annotations := asJSON(w.release(t, "password-inline").Annotations); strings.Contains(annotations, "hunter2") {
		t.Errorf("the annotations are %s", annotations)
	}
}
