//go:build e2e

package pods_test

import (
	cryptorand "crypto/rand"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
)

const combinations = 200

// combination is a Deployment with random tolerations, selector and affinity, and
// the nodes, with random taints and labels, that only it can select.
type combination struct {
	name        string
	tolerations []corev1.Toleration
	// selector and affinity are the release's own, and profiled is its profile's selector.
	selector, profiled map[string]string
	affinity           *corev1.Affinity
	nodes              []*corev1.Node
}

func pick[T any](r *rand.Rand, options ...T) T {
	return options[r.IntN(len(options))]
}

func randomToleration(r *rand.Rand) corev1.Toleration {
	t := corev1.Toleration{
		Key:      pick(r, "a", "a", "a", "b", "b", "b", "new", "", corev1.TaintNodeUnschedulable),
		Operator: pick[corev1.TolerationOperator](r, "", "Equal", "Exists"),
		Value:    pick(r, "", "x"),
		Effect:   pick[corev1.TaintEffect](r, "", "", "NoSchedule", "NoExecute", "PreferNoSchedule"),
	}
	if t.Key == "" || t.Operator == "Exists" {
		t.Operator, t.Value = "Exists", ""
	}
	return t
}

func randomTaints(r *rand.Rand) (taints []corev1.Taint) {
	for range 1 + r.IntN(2) {
		taint := corev1.Taint{
			Key: pick(r, "a", "a", "b", "b", "cattle.io/os"), Value: pick(r, "", "x", "x", "linux"),
			Effect: pick[corev1.TaintEffect](r, "NoSchedule", "NoSchedule", "NoExecute", "PreferNoSchedule"),
		}
		if len(taints) == 0 || !taint.MatchTaint(&taints[0]) {
			taints = append(taints, taint)
		}
	}
	return taints
}

func (c cluster) addCombination(t *testing.T, r *rand.Rand, name string) combination {
	k := combination{name: name, tolerations: []corev1.Toleration{}}
	var own corev1.PodSpec
	if r.IntN(2) == 0 {
		randomPlacement(r, &own)
		delete(own.NodeSelector, corev1.LabelOSStable) // the chart has that line
	}
	k.selector, k.affinity = labels.Merge(own.NodeSelector, labels.Set{"for": name}), own.Affinity
	k.profiled = pick(r, nil, nil, map[string]string{"tier": "system"}, map[string]string{"tier": ""})
	for range 1 + r.IntN(5) {
		k.tolerations = append(k.tolerations, randomToleration(r))
	}
	for i := range 1 + r.IntN(3) {
		marks := labels.Merge(labels.Set{"for": name, "half": pick(r, "one", "other")}, labels.Merge(
			pick(r, nil, labels.Set{"pool": "infra"}, labels.Set{"pool": "infra", "zone": "infra"}, labels.Set{"pool": "apps", "zone": "a"}),
			pick(r, nil, labels.Set{"tier": "system"}, labels.Set{"tier": "system"}, labels.Set{"tier": ""})))
		node := c.AddNode(t, fmt.Sprint(name, "-", i), marks, randomTaints(r)...)
		if r.IntN(6) == 0 {
			c.cordon(t, node)
		}
		k.nodes = append(k.nodes, node)
	}
	return k
}

// template is fleet-controller's as Fleet's chart renders it for the values, with the profile's selector.
func (k combination) template() corev1.PodTemplateSpec {
	spec := newPod("", "", nil).Spec
	spec.NodeSelector, spec.Affinity = labels.Merge(k.selector, k.profiled), k.affinity
	spec.Tolerations = append([]corev1.Toleration{{Key: "cattle.io/os", Operator: "Equal", Value: "linux", Effect: "NoSchedule"}}, k.tolerations...)
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels.Set{workloadLabel: k.name}}, Spec: spec}
}

func (k combination) deployment(namespace string) client.Object {
	template := k.template()
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: k.name},
		Spec:       appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
	}
}

func (k combination) pod(namespace string) client.Object {
	template := k.template()
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: k.name, Labels: template.Labels}, Spec: template.Spec}
}

func (k combination) selectsANode() bool {
	required := nodeaffinity.NewRequiredNodeAffinity(labels.Merge(k.selector, k.profiled), k.affinity)
	return slices.ContainsFunc(k.nodes, func(node *corev1.Node) bool {
		matches, _ := required.Match(node)
		return matches
	})
}

func TestDoctorAndCheckAgreeWithTheScheduler(t *testing.T) {
	c, r := start(t), rand.New(rand.NewPCG(6, 1))
	var all []combination
	for i := range combinations {
		all = append(all, c.addCombination(t, r, fmt.Sprintf("case-%03d", i)))
	}
	pending := c.pending(t, "now", all, combination.deployment)
	t.Logf("the scheduler refuses %d of %d", len(pending), len(all))
	if len(pending) < combinations/4 || len(pending) > 3*combinations/4 {
		t.Fatal("the combinations are too one-sided to prove much")
	}
	bySelector := slices.DeleteFunc(slices.Clone(all), func(k combination) bool { return k.selectsANode() })
	if t.Logf("%d of those select no node", len(bySelector)); len(bySelector) < len(pending)/4 || len(bySelector) > 3*len(pending)/4 {
		t.Fatal("selectors decide too few of them, or too many")
	}
	compare(t, "doctor", pending, stranded(all, c.doctor(t)))
	compare(t, "doctor on a dump with no pods", pending, stranded(all, c.doctor(t, "--from", c.dump(t))))
	var predicted []string
	for _, k := range all {
		if k.check(t) == schemas.VerdictPending {
			predicted = append(predicted, k.name)
		}
	}
	compare(t, "check", pending, predicted)

	predicted = stranded(all, c.doctor(t, "--taint", "new=x:NoSchedule", "--selector", "half=one"))
	for _, k := range all {
		for _, node := range k.nodes {
			if patch := client.MergeFrom(node.DeepCopy()); node.Labels["half"] == "one" {
				node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: "new", Value: "x", Effect: "NoSchedule"})
				must(t, c.Client.Patch(t.Context(), node, patch))
			}
		}
	}
	later := c.pending(t, "later", all, combination.pod)
	if t.Logf("after the taint it refuses %d", len(later)); len(later) == len(pending) {
		t.Fatal("the taint strands nothing")
	}
	compare(t, "doctor --taint", later, predicted)
}

// awaitScheduler returns when the scheduler has seen every change to a node so
// far: it sees them in order, and this is the last.
func (c cluster) awaitScheduler(t *testing.T) {
	name := strings.ToLower(cryptorand.Text())
	c.AddNode(t, name, nil)
	pod := newPod("default", "", map[string]string{workloadLabel: name})
	pod.Spec.NodeSelector = map[string]string{corev1.LabelHostname: name}
	c.addAccount(t, pod.Namespace, "")
	must(t, c.Client.Create(t.Context(), pod))
	c.await(t, name, placed)
}

// pending creates an object for each combination, and lists those whose pods the scheduler refuses.
func (c cluster) pending(
	t *testing.T, namespace string, all []combination, object func(k combination, namespace string) client.Object,
) (names []string) {
	c.awaitScheduler(t)
	c.AddNamespaces(t, namespace)
	for _, k := range all {
		must(t, c.Client.Create(t.Context(), object(k, namespace)))
	}
	eventually(t, "a verdict on every pod", func() error {
		names = nil
		judged := 0
		for _, pod := range c.pods(t, client.InNamespace(namespace)) {
			if refused(&pod) {
				names = append(names, pod.Labels[workloadLabel])
			} else if placed(&pod) {
				judged++
			}
		}
		if judged += len(names); judged < len(all) {
			return fmt.Errorf("%d of %d have one", judged, len(all))
		}
		return nil
	})
	slices.Sort(names)
	return names
}

func stranded(all []combination, findings []schemas.Finding) (names []string) {
	for _, k := range all {
		if slices.ContainsFunc(findings, func(f schemas.Finding) bool {
			return f.Code == schemas.CodeStranded && strings.Contains(f.Message, "/"+k.name)
		}) {
			names = append(names, k.name)
		}
	}
	return names
}

func compare(t *testing.T, who string, scheduler, predicted []string) {
	t.Helper()
	if diff := gocmp.Diff(scheduler, predicted); diff != "" {
		t.Errorf("%s disagrees with the scheduler (-scheduler +%[1]s):\n%s", who, diff)
	}
}

// dump saves the nodes and Deployments as kubectl get does.
func (c cluster) dump(t *testing.T) string {
	var items []unstructured.Unstructured
	for kind, version := range map[string]string{"NodeList": "v1", "DeploymentList": "apps/v1"} {
		list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": version, "kind": kind}}
		must(t, c.Client.List(t.Context(), list))
		items = append(items, list.Items...)
	}
	text, err := yaml.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": items})
	must(t, err)
	return save(t, string(text))
}

func save(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "saved.yaml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// fleetRelease is in cluster mode, so that check judges it with the profile applied.
const fleetRelease = `apiVersion: farrier.io/v1alpha1
kind: PatchProfile
metadata: {name: any}
spec: {drain: {allowCordonTolerations: true}, nodeSelector: %s}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  {name: fleet, namespace: cattle-fleet-system, annotations: {farrier.io/profile: any}, labels: {farrier.io/enabled: "true"}}
spec:
  interval: 1h
  chart: {spec: {chart: fleet, version: 0.14.3, sourceRef: {kind: HelmRepository, name: fleet}}}
  values: %s
`

// check gives its verdict on fleet-controller, for the combination's nodes.
func (k combination) check(t *testing.T) schemas.Verdict {
	for _, node := range k.nodes {
		node.APIVersion, node.Kind = "v1", "Node"
	}
	nodes, _ := yaml.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": k.nodes})
	profiled, _ := json.Marshal(k.profiled)
	values, _ := json.Marshal(map[string]any{"tolerations": k.tolerations, "nodeSelector": k.selector, "affinity": k.affinity})
	result := binary.Run(t, "", fmt.Sprintf(fleetRelease, profiled, values), "check", "-", "--nodes", save(t, string(nodes)), "-o", "json")
	var report schemas.Report
	if json.Unmarshal([]byte(result.Stdout), &report) == nil && len(report.Releases) == 1 {
		for _, row := range report.Releases[0].Coverage {
			if row.Workload == "fleet-controller" && row.Verdict != "" {
				return row.Verdict
			}
		}
	}
	t.Fatalf("%s: check gave no verdict: %+v", k.name, result)
	return ""
}
