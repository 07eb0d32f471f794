package chart_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/test/internal/binary"
)

var example = filepath.Join(binary.Root(), "docs", "examples", "flux")

func build(t *testing.T, path string) []patchers.Object {
	t.Helper()
	return buildAt(t, filepath.Join(example, path))
}

func buildAt(t *testing.T, dir string) (objects []patchers.Object) {
	t.Helper()
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), dir)
	must(t, err)
	for _, resource := range built.Resources() {
		object, err := resource.Map()
		must(t, err)
		objects = append(objects, object)
	}
	return objects
}

// stage is one Flux Kustomization of the example.
type stage struct {
	spec    map[string]any
	objects []patchers.Object
	release helmv2.HelmRelease
}

func stages(t *testing.T) (farrier, rancher stage) {
	byName := map[string]stage{}
	for _, object := range build(t, "clusters/management") {
		s := stage{spec: object["spec"].(patchers.Object)}
		s.objects = build(t, s.spec["path"].(string))
		s.release = decode[helmv2.HelmRelease](t, s.objects, "HelmRelease")[0]
		source := s.release.Spec.Chart.Spec.SourceRef
		if held := decode[sourcev1.HelmRepository](t, s.objects, source.Kind)[0]; held.Name != source.Name || held.Namespace != s.release.Namespace || source.Namespace != "" {
			t.Errorf("%s has no %+v", s.spec["path"], source)
		}
		byName[(&unstructured.Unstructured{Object: object}).GetName()] = s
	}
	return byName["farrier"], byName["rancher"]
}

func TestExampleInstallsFarrierFirst(t *testing.T) {
	farrier, rancher := stages(t)
	dependsOn, _ := rancher.spec["dependsOn"].([]any)
	if farrier.spec["wait"] != true || len(dependsOn) != 1 || dependsOn[0].(patchers.Object)["name"] != "farrier" {
		t.Errorf("Rancher does not wait for Farrier: %v, %v", farrier.spec, rancher.spec)
	}
	namespaces := decode[corev1.Namespace](t, farrier.objects, "Namespace")
	roles := decode[rbacv1.Role](t, render(t, farrier.release.GetValues()), "Role")
	for _, role := range roles {
		if !slices.ContainsFunc(namespaces, func(n corev1.Namespace) bool { return n.Name == role.Namespace }) {
			t.Errorf("the chart needs namespace %s, which comes later or never", role.Namespace)
		}
	}
	if !slices.ContainsFunc(roles, func(r rbacv1.Role) bool { return r.Namespace == rancher.release.Namespace }) {
		t.Errorf("%s is not a release namespace", rancher.release.Namespace)
	}
}

func TestExampleFitsTheChart(t *testing.T) {
	farrier, rancher := stages(t)
	name, version, _, _ := load(t).Identity()
	if asked := farrier.release.Spec.Chart.Spec; asked.Chart != name || asked.Version != version {
		t.Errorf("it asks for %s %s, and the chart is %s %s", asked.Chart, asked.Version, name, version)
	}
	pod := decode[appsv1.Deployment](t, render(t, farrier.release.GetValues()), "Deployment")[0].Spec.Template.Spec
	if !slices.Contains(pod.Tolerations, corev1.Toleration{Key: "dedicated", Operator: "Equal", Value: "infra", Effect: "NoSchedule"}) {
		t.Errorf("Farrier's pods tolerate %v", pod.Tolerations)
	}
	profile, _, _ := strings.Cut(rancher.release.Annotations["farrier.io/profile"], "@")
	if args := pod.Containers[0].Args; !slices.Contains(args, "--pod-profile="+profile) {
		t.Errorf("the release pins %s, and the service has %q", profile, args)
	}
}

func TestExamplePassesCheck(t *testing.T) {
	result := binary.Run(t, example, "", "check", ".", "--taint", "dedicated=infra:NoSchedule")
	if result.Exit != 0 || !strings.Contains(result.Stdout, "[cluster-mode]") || !strings.Contains(result.Stdout, "1 release, 0 errors, 0 warnings") {
		t.Errorf("got %+v", result)
	}
}
