package build

// Which Flux a cluster runs.

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
)

const (
	deploymentKind = "Deployment"
	helmController = "helm-controller"
	instanceKind   = "FluxInstance"
)

// Flux is what a repository says of a cluster's helm-controller. The zero value knows nothing.
type Flux struct {
	// Version is that of Flux or of its helm-controller, as 2.9 or 1.6.2.
	Version string
	// Gates are the feature gates that are on.
	Gates []string
}

var (
	imageTag     = regexp.MustCompile(`:v?(\d+\.\d+\.\d+)(?:@|$)`)
	fluxVersion  = regexp.MustCompile(`^v?(\d+\.\d+(?:\.\d+)?)(?:\.[x*])?$`)
	featureGates = regexp.MustCompile(`--feature-gates=([\w=,]+)`)
)

// Flux reads the helm-controller Deployment of the object's cluster, or else its
// FluxInstance. It knows nothing where several that are equally near disagree.
func (o *Object) Flux() Flux {
	var all []Flux
	isController := func(d inputs.Manifest) bool { return d.Name() == helmController }
	// Flux's manifests are too large to parse only to rule them out.
	anyFile := func(*inputs.File) bool { return true }
	for _, deployment := range o.nearby(deploymentKind, helmController, isController, anyFile) {
		all = append(all, fluxOfDeployment(deployment.Filled()))
	}
	if len(all) == 0 {
		for _, instance := range o.Nearby(instanceKind, instanceKind, func(inputs.Manifest) bool { return true }) {
			all = append(all, fluxOfInstance(instance.Filled()))
		}
	}
	for _, flux := range all {
		if !reflect.DeepEqual(flux, all[0]) {
			return Flux{}
		}
	}
	if len(all) == 0 {
		return Flux{}
	}
	return all[0]
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func fluxOfDeployment(deployment inputs.Manifest) Flux {
	container := inputs.Manifest{Value: deployment.Map("spec", "template", "spec", "containers", "0")}
	label := deployment.Text("metadata", "labels", "app.kubernetes.io/version")
	return Flux{
		Version: cmp.Or(firstGroup(imageTag, container.Text("image")), firstGroup(fluxVersion, label)),
		Gates:   gatesIn(container.List("args")),
	}
}

// fluxOfInstance has no version for a range such as 2.x, which follows whatever is newest.
func fluxOfInstance(instance inputs.Manifest) Flux {
	var patches []any
	for _, patch := range instance.List("spec", "kustomize", "patches") {
		if matches(inputs.Text(patch, "target", "name"), helmController) {
			patches = append(patches, patch)
		}
	}
	version := firstGroup(fluxVersion, instance.Text("spec", "distribution", "version"))
	return Flux{Version: version, Gates: gatesIn(patches)}
}

func gatesIn(arguments []any) []string {
	gates := map[string]bool{}
	for _, match := range featureGates.FindAllSubmatch(asJSON(arguments), -1) {
		for gate := range strings.SplitSeq(string(match[1]), ",") {
			name, value, _ := strings.Cut(gate, "=")
			gates[name] = strings.EqualFold(value, "true")
		}
	}
	maps.DeleteFunc(gates, func(_ string, on bool) bool { return !on })
	return slices.Sorted(maps.Keys(gates))
}
