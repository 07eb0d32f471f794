package conformance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/chart"
	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
)

// The selector has a label that the charts have too, and a value that YAML could take for a boolean.
const placing = `apiVersion: farrier.io/v1alpha1
kind: PatchProfile
metadata: {name: pool}
spec:
  nodeSelector: {example.com/pool: "true", kubernetes.io/os: linux}
  priorityClassName: platform
`

// conformPlacement renders the patched release with Helm and kustomize, and reads the pods itself.
func conformPlacement(t *testing.T, path string) {
	loaded, err := chart.LoadPath(path)
	must(t, err)
	profile := filepath.Join(t.TempDir(), "profile.yaml")
	must(t, os.WriteFile(profile, []byte(placing), 0o600))
	patch := binary.Run(t, "", releaseOf(loaded), "patch", "-", "--profile", profile, "--chart", path, "-o", "json")
	var report schemas.Report
	if json.Unmarshal([]byte(patch.Stdout), &report) != nil || patch.Exit != 0 {
		t.Fatalf("patch: %s%s", patch.Stdout, patch.Stderr)
	}
	planned := report.Releases[0]
	rendered, err := loaded.Render(patchers.Rendering{Name: planned.Name, Namespace: planned.Namespace, Values: planned.Values})
	must(t, err)

	byValues, final := podsOf(t, rendered), podsOf(t, postRender(t, rendered, planned.PostRenderers))
	if len(final) == 0 {
		t.Fatal("the chart renders no pods")
	}
	got := map[string]int{}
	for name, pod := range final {
		if !onlyOnPool(pod) || pod.PriorityClassName != "platform" {
			t.Errorf("%s has the selector %v, the affinity %v and the class %q", name, pod.NodeSelector, pod.Affinity, pod.PriorityClassName)
		}
		if !onlyOnPool(byValues[name]) {
			got["nodeSelector"]++
		}
		if byValues[name].PriorityClassName != "platform" {
			got["priorityClassName"]++
		}
	}
	// A patch where a value would do means that the catalog has a boundary wrong.
	for _, field := range []string{"nodeSelector", "priorityClassName"} {
		patched := slices.DeleteFunc(slices.Clone(planned.Coverage), func(row schemas.Coverage) bool {
			return row.Fields[field].Route != schemas.RoutePostRender
		})
		if len(patched) != got[field] {
			t.Errorf("no value gives %s to %d pods, and the coverage has patches for %v", field, got[field], patched)
		}
	}
	if planned.Chart == "rancher" {
		holdConfig(t, rendered)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func postRender(t *testing.T, objects []patchers.Object, renderers []schemas.PostRenderer) []patchers.Object {
	for _, renderer := range renderers {
		files := filesys.MakeFsInMemory()
		for name, content := range map[string]any{
			"all.yaml":           map[string]any{"apiVersion": "v1", "kind": "List", "items": objects},
			"kustomization.yaml": map[string]any{"resources": []string{"all.yaml"}, "patches": renderer.Kustomize.Patches},
		} {
			text, err := yaml.Marshal(content)
			must(t, err)
			must(t, files.WriteFile(name, text))
		}
		built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, ".")
		must(t, err)
		objects = nil
		for _, resource := range built.Resources() {
			object, err := resource.Map()
			must(t, err)
			objects = append(objects, object)
		}
	}
	return objects
}

// podsOf decodes the pod of each object that has one, so that a value of the wrong type fails.
func podsOf(t *testing.T, objects []patchers.Object) map[string]corev1.PodSpec {
	pods := map[string]corev1.PodSpec{}
	for _, object := range objects {
		for _, at := range []schemas.Path{{"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"}} {
			if spec, has := at.In(object); has {
				var pod corev1.PodSpec
				encoded, _ := json.Marshal(spec)
				must(t, json.Unmarshal(encoded, &pod))
				pods[schemas.Path{"metadata", "name"}.Text(object)] = pod
			}
		}
	}
	return pods
}

func onlyOnPool(pod corev1.PodSpec) bool {
	selects := func(pool string) bool {
		node := &corev1.Node{}
		node.Labels = map[string]string{corev1.LabelOSStable: "linux", "example.com/pool": pool}
		matches, _ := nodeaffinity.NewRequiredNodeAffinity(pod.NodeSelector, pod.Affinity).Match(node)
		return matches
	}
	return selects("true") && !selects("false")
}

// holdConfig wants the selector and the class where Rancher looks for its system charts' values.
func holdConfig(t *testing.T, objects []patchers.Object) {
	const selector = "nodeSelector:\n  example.com/pool: \"true\""
	config := objects[slices.IndexFunc(objects, func(o patchers.Object) bool {
		return schemas.Path{"metadata", "name"}.Text(o) == "rancher-config"
	})]
	for key, want := range map[string]string{"fleet": selector, "rancher-webhook": selector, "priorityClassName": "platform"} {
		if got := (schemas.Path{"data", key}).Text(config); got != want && got != want+"\n" {
			t.Errorf("rancher-config has %q under %s", got, key)
		}
	}
}
