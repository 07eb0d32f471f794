package chart_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/test/internal/binary"
)

// bootstrapped is what flux bootstrap leaves in a cluster's folder, less Flux's own pods.
const bootstrapped = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 10m, path: ./clusters/prod, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
`

func TestInitWritesAnInstallThatFitsTheChartAndThatCheckSees(t *testing.T) {
	const taint = "dedicated=true:NoSchedule"
	dir := t.TempDir()
	cluster := filepath.Join(dir, "clusters", "prod")
	release, err := os.ReadFile(filepath.Join(binary.Root(), "docs", "examples", "rancher.yaml"))
	must(t, err)
	must(t, os.MkdirAll(cluster, 0o755))
	must(t, os.Mkdir(filepath.Join(dir, ".git"), 0o755))
	must(t, os.WriteFile(filepath.Join(cluster, "rancher.yaml"), release, 0o644))
	must(t, os.WriteFile(filepath.Join(cluster, "sync.yaml"), []byte(bootstrapped), 0o644))
	for _, step := range []struct {
		dir, args string
		exit      int
	}{
		{dir, "init --taint " + taint, 0},
		{dir, "patch -w", 0},
		{dir, "check --taint " + taint, 1},
		{cluster, "init ../../farrier --flux . --registry registry.test:5000/team", 0},
		{dir, "check --taint " + taint, 0},
	} {
		if got := binary.Run(t, step.dir, "", strings.Fields(step.args)...); got.Exit != step.exit {
			t.Fatalf("%s: %+v", step.args, got)
		}
	}
	// Flux applies farrier.yaml only if the cluster's kustomization lists it.
	for resources, exit := range map[string]int{"sync.yaml, rancher.yaml": 1, "sync.yaml, rancher.yaml, farrier.yaml": 0} {
		must(t, os.WriteFile(filepath.Join(cluster, "kustomization.yaml"), []byte("resources: ["+resources+"]\n"), 0o644))
		if got := binary.Run(t, dir, "", "check", "--taint", taint); got.Exit != exit {
			t.Errorf("with %s: %+v", resources, got)
		}
	}
	if shielded := buildAt(t, filepath.Join(dir, "farrier")); len(shielded) > 0 {
		t.Errorf("a Kustomization that sweeps the folder would apply %v", shielded)
	}

	text, err := os.ReadFile(filepath.Join(dir, "farrier", "install", "release.yaml"))
	must(t, err)
	var objects []patchers.Object
	for document := range strings.SplitSeq(string(text), "---\n") {
		objects = append(objects, parse(t, document))
	}
	own := decode[helmv2.HelmRelease](t, objects, "HelmRelease")[0]
	source := decode[sourcev1.HelmRepository](t, objects, "HelmRepository")[0]
	name, version, _, _ := load(t).Identity()
	if asked := own.Spec.Chart.Spec; asked.Chart != name || asked.Version != version || asked.SourceRef.Name != source.Name ||
		source.Namespace != own.Namespace || source.Spec.URL != "oci://registry.test:5000/team/charts" {
		t.Errorf("it asks for %+v from %+v, and the chart is %s %s", asked, source, name, version)
	}
	pod := decode[appsv1.Deployment](t, render(t, own.GetValues()), "Deployment")[0].Spec.Template.Spec
	tolerates := slices.Contains(pod.Tolerations, corev1.Toleration{Key: "dedicated", Operator: "Equal", Value: "true", Effect: "NoSchedule"})
	if main := pod.Containers[0]; !tolerates || !slices.Contains(main.Args, "--pod-profile=infra") || main.Image != "registry.test:5000/team/farrier:"+version {
		t.Errorf("Farrier's pods are %+v", pod)
	}
}
