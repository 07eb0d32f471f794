package patchers

// Reading the objects that a chart renders.

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/kustomize"
	"github.com/farrier-io/farrier/schemas"
)

const hookAnnotation = "helm.sh/hook"

var podKinds = []string{"Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob"}

// podSpecPath is where a kind keeps its pod's spec.
func podSpecPath(kind string) schemas.Path {
	switch kind {
	case "Pod":
		return schemas.Path{"spec"}
	case "CronJob":
		return schemas.Path{"spec", "jobTemplate", "spec", "template", "spec"}
	}
	return schemas.Path{"spec", "template", "spec"}
}

func tolerationsPath(object Object) schemas.Path {
	return podSpecPath(text(object, "kind")).Child("tolerations")
}

func renderedTolerations(object Object) []toleration {
	list, _ := tolerationsPath(object).In(object)
	return tolerationsOf(list)
}

func hookOf(object Object) string {
	return text(object, "metadata", "annotations", hookAnnotation)
}

// makesPods leaves out Helm's tests, which no install waits for.
func makesPods(object Object) bool {
	return slices.Contains(podKinds, text(object, "kind")) && !strings.HasPrefix(hookOf(object), "test")
}

// placement is the part of an object's pod that decides where it may run.
func placement(object Object) *corev1.PodSpec {
	found, _ := podSpecPath(text(object, "kind")).In(object)
	spec, _ := found.(Object)
	encoded, _ := json.Marshal(Object{"tolerations": spec["tolerations"], "nodeSelector": spec["nodeSelector"], "affinity": spec["affinity"]})
	pod := &corev1.PodSpec{}
	_ = json.Unmarshal(encoded, pod) // a field of the wrong type is the API server's to refuse
	return pod
}

// workloadOf finds the chart's workload that an object is, or -1.
func workloadOf(product *catalog.Product, workloads []catalog.Workload, object Object) int {
	if label := text(object, "metadata", "labels", "chart"); label != "" && chartLabelVersion(product, label) == "" {
		return -1 // another chart's, under an umbrella chart
	}
	return slices.IndexFunc(workloads, func(w catalog.Workload) bool {
		return w.Origin == catalog.Chart && kustomize.Selects(w.Target, object)
	})
}

// chartLabelVersion is the version in a label such as rancher-2.13.3, or "".
func chartLabelVersion(product *catalog.Product, label string) string {
	for _, name := range append([]string{product.Name}, product.Aliases...) {
		if version, named := strings.CutPrefix(label, name+"-"); named {
			if _, exact := catalog.ParseVersion(version); exact {
				return version
			}
		}
	}
	return ""
}

// skeleton stands in for a workload when there is no chart to render, so that
// the release's post-renderers have something to act on.
func (p *planner) skeleton(w catalog.Workload, tolerations []toleration) Object {
	marks := Object{"app": w.Name, "chart": p.product.Name + "-" + p.chart.String(), "heritage": "Helm", "release": p.releaseName()}
	annotations := Object{}
	if w.Hook {
		_, event, _ := strings.Cut(w.Target.AnnotationSelector, "=")
		annotations[hookAnnotation] = cmp.Or(event, "post-install")
	}
	object := Object{"apiVersion": "batch/v1", "kind": w.Kind, "metadata": Object{"name": w.Name, "labels": marks, "annotations": annotations}}
	if w.LongRunning() {
		object["apiVersion"] = "apps/v1"
	}
	object = withField(object, podSpecPath(w.Kind).Child("serviceAccountName"), w.Name)
	return withField(object, tolerationsPath(object), asTyped(tolerations))
}
