//go:build e2e

package cluster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/farrier-io/farrier/schemas"
	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

const (
	namespace = "cattle-system"
	version   = "2.13.3"
)

// release is a Rancher HelmRelease as Git holds it.
type release struct {
	name, namespace string
	// pin is left out when empty.
	pin                 string
	version             string
	chartRef, chartKind string
	optedOut            bool
	// spec has further fields, in YAML's flow style.
	spec []string
}

func (r release) String() string {
	labels, annotations := `{farrier.io/enabled: "true"}`, "{}"
	if r.optedOut {
		labels = `{farrier.io/enabled: "false"}`
	}
	if r.pin != "" {
		annotations = fmt.Sprintf("{farrier.io/profile: %q}", r.pin)
	}
	chart := fmt.Sprintf("chart: {spec: {chart: rancher, version: %q, sourceRef: {kind: HelmRepository, name: rancher, namespace: flux-system}}}",
		cmp.Or(r.version, version))
	if r.chartRef != "" {
		chart = fmt.Sprintf("chartRef: {kind: %s, name: %s}", cmp.Or(r.chartKind, "OCIRepository"), r.chartRef)
	}
	return fmt.Sprintf(`apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: %s, namespace: %s, labels: %s, annotations: %s}
spec:
  interval: 1h
  %s
`, r.name, cmp.Or(r.namespace, namespace), labels, annotations, strings.Join(append([]string{chart}, r.spec...), "\n  "))
}

// profile switches the upgrade controller off and tolerates the taints.
type profile struct {
	name     string
	taints   []string
	features map[string]bool
}

func (p profile) spec() schemas.ProfileSpec {
	spec := schemas.ProfileSpec{DisableSystemUpgradeController: true, Features: p.features}
	for _, key := range p.taints {
		spec.Tolerations = append(spec.Tolerations, schemas.Toleration{Key: key, Operator: "Exists"})
	}
	return spec
}

func (p profile) pin() string {
	return p.name + "@" + p.spec().Digest()
}

func (p profile) String() string {
	spec, _ := json.Marshal(p.spec())
	return fmt.Sprintf("apiVersion: farrier.io/v1alpha1\nkind: PatchProfile\nmetadata: {name: %s}\nspec: %s\n", p.name, spec)
}

// tolerating is the value extraTolerations, spelt just as a profile's are.
func tolerating(keys ...string) string {
	var items []string
	for _, key := range keys {
		items = append(items, "{key: "+key+", operator: Exists}")
	}
	return "extraTolerations: [" + strings.Join(items, ", ") + "]"
}

func inline(values ...string) string {
	return "values: {" + strings.Join(values, ", ") + "}"
}

func valuesFrom(kind, name string) string {
	return fmt.Sprintf("valuesFrom: [{kind: %s, name: %s}]", kind, name)
}

// valuesObject is a ConfigMap or a Secret.
func valuesObject(kind, name string, values ...string) string {
	field := map[string]string{"ConfigMap": "data", "Secret": "stringData"}[kind]
	return fmt.Sprintf("apiVersion: v1\nkind: %s\nmetadata: {name: %s, namespace: %s}\n%s: {values.yaml: %q}\n",
		kind, name, namespace, field, strings.Join(values, "\n"))
}

func object(tb testing.TB, manifest any) *unstructured.Unstructured {
	var parsed unstructured.Unstructured
	cp.Must(tb, yaml.Unmarshal([]byte("---\n"+fmt.Sprint(manifest)), &parsed.Object))
	return &parsed
}
