// Package chart_test checks Farrier's own chart and the example that installs
// it, with no cluster.
package chart_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/chart"
	"github.com/farrier-io/farrier/test/internal/binary"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T) *chart.Chart {
	loaded, err := chart.LoadPath(filepath.Join(binary.Root(), "charts", "farrier"))
	must(t, err)
	return loaded
}

func parse(t *testing.T, text string) (values map[string]any) {
	must(t, yaml.Unmarshal([]byte(text), &values))
	return values
}

// render takes only values that fit the schema.
func render(t *testing.T, values map[string]any) []patchers.Object {
	t.Helper()
	farrier := load(t)
	if faults, err := farrier.Validate(values); len(faults) > 0 || err != nil {
		t.Fatalf("the values are refused: %v, %v", faults, err)
	}
	objects, err := farrier.Render(patchers.Rendering{Name: "farrier", Namespace: "farrier-system", Values: values})
	must(t, err)
	return objects
}

// decode gives the objects of a kind, and refuses a field that the type lacks.
func decode[T any](t *testing.T, objects []patchers.Object, kind string) []T {
	t.Helper()
	var all []T
	for _, object := range objects {
		if object["kind"] == kind {
			text, err := yaml.Marshal(object)
			must(t, err)
			var typed T
			must(t, yaml.UnmarshalStrict(text, &typed))
			all = append(all, typed)
		}
	}
	return all
}

func TestSchemaIsStrict(t *testing.T) {
	for values, want := range map[string]string{
		"replicas: 3":                                      "replicas",
		"replicaCount: two":                                "replicaCount",
		"image: {name: a}":                                 "image.name",
		"image: {digest: latest}":                          "image.digest",
		"controller: {enable: false}":                      "controller.enable",
		"controller: {fluxVersion: newest}":                "controller.fluxVersion",
		"controller: {sourceController: {address: a}}":     "controller.sourceController.address",
		"controller: {sourceController: {url: a}}":         "controller.sourceController.url",
		"controller: {sourceController: {url: https://a}}": "controller.sourceController.url",
		"podAdmission: {profile: infra.yaml/}":             "podAdmission.profile",
		"networkPolicy: {webhookFrom: [{cidr: a}]}":        "networkPolicy.webhookFrom[0].cidr",
		"certificate: {secret: a}":                         "certificate.secret",
		"releaseNamespaces: ['a,b']":                       "releaseNamespaces[0]",
		"tolerations: [{key: a, effect: Never}]":           "tolerations[0].effect",
		"affinity: {node: {}}":                             "affinity.node",
		"resources: {limit: {}}":                           "resources.limit",
		"podDisruptionBudget: {minAvailable: 2}":           "podDisruptionBudget.minAvailable",
		"serviceMonitor: {interval: often}":                "serviceMonitor.interval",
	} {
		faults, err := load(t).Validate(parse(t, values))
		if err != nil || len(faults) != 1 || faults[0].Path.String() != want {
			t.Errorf("%s: got %v, %v; want one fault at %s", values, faults, err, want)
		}
	}
}

func TestRanchersNamespacesAreRefused(t *testing.T) {
	for _, namespace := range []string{"cattle-system", "cattle-fleet-system"} {
		_, err := load(t).Render(patchers.Rendering{Name: "farrier", Namespace: namespace})
		if err == nil || !strings.Contains(err.Error(), "Farrier cannot go in "+namespace) {
			t.Errorf("in %s: got %v", namespace, err)
		}
	}
}

func TestSwitches(t *testing.T) {
	names := func(values string) (all []string) {
		for _, object := range render(t, parse(t, values)) {
			all = append(all, fmt.Sprint(object["kind"], " ", (&unstructured.Unstructured{Object: object}).GetName()))
		}
		return all
	}
	usual := names("{}")
	for values, want := range map[string]string{
		"serviceMonitor: {enabled: true}":                       "+ServiceMonitor farrier",
		"podDisruptionBudget: {enabled: false}":                 "-PodDisruptionBudget farrier",
		"certificate: {existingSecret: mine}":                   "-Secret farrier-tls",
		"controller: {sourceController: {networkPolicy: true}}": "+NetworkPolicy farrier",
		"networkPolicy: {enabled: false}":                       "-NetworkPolicy farrier-ingress",
	} {
		if got := strings.Join(changes(usual, names(values)), ", "); got != want {
			t.Errorf("%s: got %s, want %s", values, got, want)
		}
	}
}

func TestAnUninstallRunsNoHookAndKeepsTheSafeguards(t *testing.T) {
	var kept []string
	for _, object := range render(t, nil) {
		annotations := (&unstructured.Unstructured{Object: object}).GetAnnotations()
		if annotations["helm.sh/resource-policy"] == "keep" || annotations["helm.sh/hook"] != "" {
			kept = append(kept, object["kind"].(string))
		}
	}
	slices.Sort(kept)
	const want = "CustomResourceDefinition Namespace ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration"
	if got := strings.Join(kept, " "); got != want {
		t.Errorf("got %s", got)
	}
}

func TestClientCAReachesTheService(t *testing.T) {
	objects := render(t, parse(t, `certificate: {clientCA: "-----BEGIN CERTIFICATE-----", clientNames: [a, b]}`))
	pod := decode[appsv1.Deployment](t, objects, "Deployment")[0].Spec.Template.Spec
	held, container := decode[corev1.ConfigMap](t, objects, "ConfigMap")[0], pod.Containers[0]
	want := []string{"--webhook-client-ca=" + container.VolumeMounts[0].MountPath + "/ca.crt", "--webhook-client-names=a,b"}
	if held.Data["ca.crt"] == "" || pod.Volumes[0].ConfigMap.Name != held.Name ||
		!slices.Contains(container.Args, want[0]) || !slices.Contains(container.Args, want[1]) {
		t.Errorf("got %v and %v", held, pod)
	}
}

// changes lists what was added with +, then what was taken away with -.
func changes(before, after []string) (all []string) {
	for _, item := range slices.Concat(before, after) {
		switch {
		case !slices.Contains(before, item):
			all = append(all, "+"+item)
		case !slices.Contains(after, item):
			all = append(all, "-"+item)
		}
	}
	slices.Sort(all)
	return all
}
