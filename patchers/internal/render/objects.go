// Package render works out the pods that a release comes to: from the chart and
// the post-renderers where the chart is available, and otherwise from the catalog.
package render

import (
	"regexp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/kustomize"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

// Object is a parsed Kubernetes object.
type Object = release.Object

const hookAnnotation = "helm.sh/hook"

var (
	atKind   = schemas.Path{"kind"}
	atName   = schemas.Path{"metadata", "name"}
	podKinds = []string{"Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob"}
	// AtContainer leads to the first container of a Deployment.
	AtContainer = PodSpecPath("Deployment").Child("containers").Index(0)
)

// Name is an object's name.
func Name(object Object) string {
	return atName.Text(object)
}

// Kind is an object's kind.
func Kind(object Object) string {
	return atKind.Text(object)
}

// PodSpecPath is where a kind keeps its pod's spec.
func PodSpecPath(kind string) schemas.Path {
	switch kind {
	case "Pod":
		return schemas.Path{"spec"}
	case "CronJob":
		return schemas.Path{"spec", "jobTemplate", "spec", "template", "spec"}
	}
	return schemas.Path{"spec", "template", "spec"}
}

// PodSpec is the spec of an object's pods, or nil.
func PodSpec(object Object) Object {
	found, _ := PodSpecPath(Kind(object)).In(object)
	spec, _ := found.(Object)
	return spec
}

// Hook names the events for which the object is one of Helm's hooks.
func Hook(object Object) string {
	return schemas.Path{"metadata", "annotations", hookAnnotation}.Text(object)
}

// MakesPods leaves out Helm's tests, which no install waits for.
func MakesPods(object Object) bool {
	return slices.Contains(podKinds, Kind(object)) && !strings.HasPrefix(Hook(object), "test")
}

// IsConfig says whether the object is rancher-config.
func IsConfig(object Object) bool {
	return Kind(object) == "ConfigMap" && Name(object) == catalog.RancherConfig
}

// LabelledVersion is the version in an object's chart label, such as rancher-2.13.3.
// With the label of another chart, as under an umbrella chart, the object is foreign.
func LabelledVersion(product *catalog.Product, object Object) (version string, foreign bool) {
	label := schemas.Path{"metadata", "labels", "chart"}.Text(object)
	for _, name := range append([]string{product.Name}, product.Aliases...) {
		version, named := strings.CutPrefix(label, name+"-")
		if _, exact := catalog.ParseVersion(version); named && exact {
			return version, false
		}
	}
	return "", label != ""
}

// Selector finds a workload among the chart's objects. Where the user adds
// objects of their own, or they are all there to see, it names the workload exactly.
func Selector(t *resolve.Target, w catalog.Workload, filled values.Tree) schemas.Target {
	target := w.Target
	crowded := !values.IsEmpty(filled[t.Product.ExtraObjects]) || t.Release.Rendered != nil || t.Release.Routes.Crowded
	name := t.ObjectName(w, filled)
	known := t.Release.HelmName != "" && !variables.Unknown(t.Release.HelmName+name)
	if w.Suffix != nil && crowded && known {
		target.Name = regexp.QuoteMeta(name)
	}
	return target
}

// WorkloadOf finds the chart's workload that an object is.
func WorkloadOf(t *resolve.Target, filled values.Tree, object Object) (catalog.Workload, bool) {
	if _, foreign := LabelledVersion(t.Product, object); foreign {
		return catalog.Workload{}, false
	}
	for _, w := range t.Workloads {
		if w.Origin == catalog.Chart && kustomize.Selects(Selector(t, w, filled), object) {
			return w, true
		}
	}
	return catalog.Workload{}, false
}
