package patchers_test

// Law 2, against a model of Rancher that shares no code with the judge: real
// kustomize runs the post-renderers, and the scheduler's own helpers place the pods.

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	helpers "k8s.io/component-helpers/scheduling/corev1"
	"pgregory.net/rapid"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/patchers/internal/kustomize"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

const controlPlaneLabel = "node-role.kubernetes.io/control-plane"

var taintKeys = []string{"a", "b", "c"}

// model is a cluster in which Rancher 2.13 is installed and upgraded.
type model struct {
	nodes []corev1.Node
	// system has the values of the charts that Rancher has installed, by their key in its own.
	system map[string]*corev1.PodSpec
}

func convert[T any](from any) T {
	var to T
	encoded, _ := json.Marshal(from)
	_ = json.Unmarshal(encoded, &to)
	return to
}

// apply installs the release, and names the workloads that some node takes.
func (m *model) apply(t *rapid.T, object patchers.Object) []string {
	spec := convert[schemas.HelmRelease](object).Spec
	own := append([]any{patchers.Object{"key": "cattle.io/os"}}, schemas.Path{"extraTolerations"}.List(spec.Values)...)
	rendered := []patchers.Object{
		workload("apps/v1", "Deployment", "rancher", nil, patchers.Object{"tolerations": own}),
		workload("batch/v1", "Job", "rancher-pre-upgrade", patchers.Object{"helm.sh/hook": "pre-upgrade"}, patchers.Object{"restartPolicy": "Never"}),
	}
	for _, renderer := range spec.PostRenderers {
		var err error
		if rendered, err = kustomize.Apply(rendered, renderer.Kustomize); err != nil {
			t.Fatalf("a post-renderer fails: %v", err)
		}
	}
	pods := map[string]*corev1.PodSpec{}
	for _, o := range rendered {
		found, _ := schemas.Path{"spec", "template", "spec"}.In(o)
		pods[schemas.Path{"metadata", "name"}.Text(o)] = convert[*corev1.PodSpec](found)
	}
	if !m.schedules(pods["rancher"]) {
		return nil // so it installs nothing
	}
	for _, key := range []string{"fleet", "webhook"} {
		given, _ := values.Open(spec.Values[key])
		m.upgrade(key, convert[corev1.PodSpec](given))
	}
	maps.Copy(pods, m.system)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(pods)), func(name string) bool { return !m.schedules(pods[name]) })
}

func workload(apiVersion, kind, name string, annotations, spec patchers.Object) patchers.Object {
	metadata := patchers.Object{"name": name}
	if annotations != nil {
		metadata["annotations"] = annotations
	}
	return patchers.Object{"apiVersion": apiVersion, "kind": kind, "metadata": metadata, "spec": patchers.Object{"template": patchers.Object{"spec": spec}}}
}

// upgrade keeps a list that is no longer given, and at the first install with none, copies the control plane's taints.
func (m *model) upgrade(key string, given corev1.PodSpec) {
	installed, exists := m.system[key]
	switch {
	case given.Tolerations != nil:
	case exists:
		given.Tolerations = installed.Tolerations
	default:
		for _, node := range m.nodes {
			for _, taint := range node.Spec.Taints {
				if node.Labels[controlPlaneLabel] == "true" {
					given.Tolerations = append(given.Tolerations, corev1.Toleration{Key: taint.Key, Effect: taint.Effect})
				}
			}
		}
	}
	m.system[key] = &given
}

func (m *model) schedules(pod *corev1.PodSpec) bool {
	return slices.ContainsFunc(m.nodes, func(node corev1.Node) bool {
		_, untolerated := helpers.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, pod.Tolerations, nil, false)
		return !untolerated && labels.SelectorFromSet(pod.NodeSelector).Matches(labels.Set(node.Labels))
	})
}

func drawKeys(t *rapid.T, label string) []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(taintKeys), 0, 2, rapid.ID).Draw(t, label)
}

func drawTolerations(t *rapid.T, label string) string {
	var items []string
	for _, key := range drawKeys(t, label) {
		items = append(items, "{key: "+key+", operator: Exists}")
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func drawNodes(t *rapid.T) []corev1.Node {
	nodes := make([]corev1.Node, rapid.IntRange(1, 3).Draw(t, "nodes"))
	for i := range nodes {
		nodes[i].Labels = map[string]string{"pool": rapid.SampledFrom([]string{"x", "y"}).Draw(t, "pool")}
		if rapid.IntRange(0, 3).Draw(t, "role") > 0 {
			nodes[i].Labels[controlPlaneLabel] = "true"
		}
		for _, key := range drawKeys(t, "taints") {
			nodes[i].Spec.Taints = append(nodes[i].Spec.Taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
		}
	}
	return nodes
}

func drawRelease(t *rapid.T) given {
	r := given{Values: "extraTolerations: " + drawTolerations(t, "own") + "\n"}
	for _, key := range []string{"fleet", "webhook"} {
		fields := rapid.SampledFrom([]string{"", "", "", "nodeSelector: {pool: x}", "tolerations: " + drawTolerations(t, key)}).Draw(t, key)
		r.Values += key + ": " + rapid.SampledFrom([]string{"{" + fields + "}", `"` + fields + `"`}).Draw(t, "form") + "\n"
	}
	const at = "/spec/template/spec/tolerations"
	list, key := drawTolerations(t, "patched"), rapid.SampledFrom(taintKeys).Draw(t, "appended")
	r.Patches = rapid.SliceOfN(rapid.SampledFrom([]fixture.Patch{
		{Target: "{kind: Deployment}", Text: "- {op: add, path: " + at + "/-, value: {key: " + key + ", operator: Exists}}"},
		{Target: "{kind: Deployment, annotationSelector: '!a'}", Text: "- {op: add, path: " + at + "/0, value: {key: " + key + ", operator: Exists}}"},
		{Target: "{name: rancher}", Text: "- {op: replace, path: " + at + ", value: " + list + "}"},
		{Target: "{kind: Job}", Text: "- {op: add, path: " + at + ", value: " + list + "}"},
	}), 0, 1).Draw(t, "patches")
	return r
}

func TestNoPodThatSchedulesIsLeftPending(t *testing.T) {
	reliedOnCopy := 0
	rapid.Check(t, func(rt *rapid.T) {
		cluster := &model{nodes: drawNodes(rt), system: map[string]*corev1.PodSpec{}}
		original := drawRelease(rt).Object(t)
		before := cluster.apply(rt, original)
		if before == nil {
			return
		}
		copied := len(cluster.system["fleet"].Tolerations) > 0 && !cluster.schedules(&corev1.PodSpec{})
		in := patchers.Input{Release: original, KeepRendererIndexes: rapid.Bool().Draw(rt, "last")}
		in.Profile = fixture.Profile(t, "tolerations: "+drawTolerations(rt, "profile"))
		plan := patchers.Decide(in)
		if plan.Refused {
			return
		}
		if copied {
			reliedOnCopy++
		}
		for _, step := range []patchers.Object{plan.Release, decide(plan.Release, remove).Release} {
			after := cluster.apply(rt, step)
			if lost := slices.DeleteFunc(slices.Clone(before), func(name string) bool { return slices.Contains(after, name) }); len(lost) > 0 {
				rt.Fatalf("%v would stay Pending under %v", lost, step["spec"])
			}
		}
	})
	if reliedOnCopy < 20 {
		t.Errorf("only %d cases had a Fleet that needs a toleration", reliedOnCopy)
	}
}
