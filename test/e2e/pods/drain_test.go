//go:build e2e

package pods_test

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
)

func TestDrainEndsOnlyWithFarrier(t *testing.T) {
	c := start(t)
	c.RunKubelet(t)
	c.AddNode(t, "busy", nil)
	node := c.AddNode(t, "draining", nil, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	c.cordon(t, node)
	ballast := newPod("team-a", "", map[string]string{workloadLabel: "ballast"})
	ballast.Spec.Containers[0].Resources.Requests = corev1.ResourceList{"cpu": resource.MustParse("60"), "memory": resource.MustParse("240Gi")}
	c.addAccount(t, ballast.Namespace, "")
	must(t, c.Client.Create(t.Context(), ballast))
	c.await(t, "ballast", placed)

	// This is how Rancher copies the taint of a cordoned control-plane node.
	agent := fixtureOf(t, "fleet-agent")
	spec := agent.pod.Object["spec"].(map[string]any)
	spec["tolerations"] = append(spec["tolerations"].([]any), map[string]any{"key": corev1.TaintNodeUnschedulable, "operator": "Equal", "effect": "NoSchedule"})
	c.create(t, agent)
	pod := c.await(t, "fleet-agent", placed)
	for range 5 {
		if pod = c.evict(t, pod); pod.Spec.NodeName != "draining" {
			t.Fatalf("without Farrier, the pod went to %s", pod.Spec.NodeName)
		}
	}
	c.expectCodes(t, schemas.CodeBlocksDrain)

	c.serve(t, c.installAlone(t, "default"))
	pod = c.await(t, "fleet-agent", func(p *corev1.Pod) bool { return p.UID == pod.UID && p.Labels[drainLabel] == "skip" })
	c.evict(t, pod)
	if left := c.pods(t, client.MatchingFields{"spec.nodeName": "draining"}); len(left) > 0 {
		t.Errorf("with Farrier, the node still has %s", left[0].Name)
	}
	c.expectCodes(t)

	// Fleet would undo any change to its Deployment.
	must(t, c.Client.Get(t.Context(), client.ObjectKeyFromObject(agent), agent.Unstructured))
	if agent.GetGeneration() != 1 {
		t.Errorf("the Deployment is at generation %d", agent.GetGeneration())
	}
}

func (c cluster) cordon(t *testing.T, node *corev1.Node) {
	patch := client.MergeFrom(node.DeepCopy())
	node.Spec.Unschedulable = true
	must(t, c.Client.Patch(t.Context(), node, patch))
}

// evict returns the pod's replacement, once that has a node.
func (c cluster) evict(t *testing.T, pod *corev1.Pod) *corev1.Pod {
	eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
	must(t, c.Clientset.CoreV1().Pods(pod.Namespace).EvictV1(t.Context(), eviction))
	return c.await(t, pod.Labels[workloadLabel], func(next *corev1.Pod) bool { return next.UID != pod.UID && placed(next) })
}

func (c cluster) expectCodes(t *testing.T, want ...schemas.Code) {
	t.Helper()
	got := c.doctor(t, "--drainer", "cluster-api")
	if !slices.EqualFunc(got, want, func(f schemas.Finding, code schemas.Code) bool { return f.Code == code }) {
		t.Errorf("doctor finds %v, want %v", got, want)
	}
}

// drainRuleSelectsItsPods needs a cluster with no other pods of Rancher's or Fleet's.
func (c cluster) drainRuleSelectsItsPods(t *testing.T) {
	c.InstallCRDs(t, "sigs.k8s.io/cluster-api/api/core/...")
	c.AddNamespaces(t, "fleet-default")
	const controller = "upgrade.cattle.io/controller"
	for name, pod := range map[string]*corev1.Pod{
		"local-agent":      newPod("cattle-fleet-local-system", "", map[string]string{"app": "fleet-agent"}),
		"downstream-agent": newPod("cattle-fleet-system", "", map[string]string{"app": "fleet-agent"}),
		"controller":       newPod("cattle-system", "", map[string]string{controller: "system-upgrade-controller"}),
		"upgrade-job":      newPod("cattle-system", "", map[string]string{controller: "system-upgrade-controller", "upgrade.cattle.io/plan": "p"}),
		"tenant":           newPod("team-a", "", map[string]string{"app": "fleet-agent", controller: "system-upgrade-controller"}),
		"gitjob":           newPod("cattle-fleet-system", "", map[string]string{"app": "gitjob"}),
	} {
		pod.Name = name
		c.addAccount(t, pod.Namespace, "")
		must(t, c.Client.Create(t.Context(), pod))
	}
	served := binary.Run(t, "", "", "export", "drain-rule", "--kubeconfig", c.Kubeconfig)
	if !strings.Contains(served.Stdout, "/v1beta2") || served.Stderr != "" {
		t.Errorf("with no version given, export gave %+v", served)
	}
	for _, version := range []string{"v1beta1", "v1beta2"} {
		exported := &unstructured.Unstructured{}
		must(t, yaml.Unmarshal([]byte(binary.Run(t, "", "", "export", "drain-rule", "--api-version", version).Stdout), exported))
		wrong := exported.DeepCopy()
		must(t, unstructured.SetNestedField(wrong.Object, "skip", "spec", "drain", "behavior"))
		if c.Client.Create(t.Context(), wrong, client.DryRunAll) == nil {
			t.Fatal("the CRD validates nothing")
		}
		must(t, c.Client.Create(t.Context(), exported, client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict)))

		var rule clusterv1.MachineDrainRule
		stored, _ := yaml.Marshal(exported)
		must(t, yaml.UnmarshalStrict(stored, &rule))
		got, want := c.selectedBy(t, rule), []string{"controller", "downstream-agent", "local-agent"}
		if !slices.Equal(got, want) || rule.Spec.Drain.Behavior != clusterv1.MachineDrainRuleDrainBehaviorSkip {
			t.Errorf("%s: the rule is to %s %v", version, rule.Spec.Drain.Behavior, got)
		}
	}
}

// selectedBy has the API server apply the rule's selectors.
func (c cluster) selectedBy(t *testing.T, rule clusterv1.MachineDrainRule) (names []string) {
	matching := func(selector *metav1.LabelSelector) client.ListOption {
		parsed, err := metav1.LabelSelectorAsSelector(selector)
		must(t, err)
		return client.MatchingLabelsSelector{Selector: parsed}
	}
	for _, entry := range rule.Spec.Pods {
		var namespaces corev1.NamespaceList
		must(t, c.Client.List(t.Context(), &namespaces, matching(entry.NamespaceSelector)))
		for _, namespace := range namespaces.Items {
			for _, pod := range c.pods(t, client.InNamespace(namespace.Name), matching(entry.Selector)) {
				names = append(names, pod.Name)
			}
		}
	}
	slices.Sort(names)
	return names
}
