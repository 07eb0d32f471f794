//go:build e2e

package pods_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/controlplane"
)

const (
	infraProfile = "{tolerations: [{key: dedicated, value: infra, effect: NoSchedule}], drain: {skipFleetAgent: true}}"
	repairs      = "farrier_pods_repaired_total"
)

// TestTaintedCluster has no Flux, and no node without a taint. Its steps build
// on one another.
func TestTaintedCluster(t *testing.T) {
	c := start(t)
	c.AddNode(t, "infra", nil, infra)
	step := func(name string, run func(*testing.T)) {
		if !t.Run(name, run) {
			t.FailNow()
		}
	}
	step("without Farrier no workload gets a node", c.everyWorkloadIsStranded)

	farrier := c.installAlone(t, "infra")
	c.applyProfile(t, infraProfile)
	replica := c.serve(t, farrier)
	step("only catalog workloads leave the API server", func(t *testing.T) { c.filtersAgreeWithTheCatalog(t, replica) })
	step("with Farrier each gets a node", func(t *testing.T) {
		c.createAll(t, placed)
		if n := metric(t, replica, repairs); n > 0 {
			t.Errorf("the webhook missed %d pods", n)
		}
		// No kubelet starts Farrier's own pods, and doctor counts no service whose pods are Pending.
		for _, pod := range c.pods(t, client.InNamespace("farrier-system")) {
			patch := client.MergeFrom(pod.DeepCopy())
			pod.Status.Phase = corev1.PodRunning
			must(t, c.Client.Status().Patch(t.Context(), &pod, patch))
		}
		if findings := c.doctor(t); len(findings) > 0 {
			t.Errorf("doctor finds %v", findings)
		}
		c.clear(t)
	})

	forgeries := c.forge(t)
	replica.Stop()
	step("with the service down pods are still admitted", func(t *testing.T) { c.createAll(t, refused) })
	replica = c.serve(t, farrier)
	step("when it is back they are repaired", c.missedPodsAreRepaired)
	// The repairer has by now seen every pod, and put right younger ones.
	step("forgeries gain nothing", func(t *testing.T) {
		for _, name := range forgeries {
			if pod := c.await(t, name, refused); tolerates(pod.Spec, infra.Key) || pod.Labels[drainLabel] != "" {
				t.Errorf("%s got %v and %v", name, pod.Spec.Tolerations, pod.Labels)
			}
		}
	})
	step("the service can patch no other pod and no image", c.repairRightsAreNarrow)
	step("helm-operation follows the control-plane taints", c.controlPlaneTaintsAreCopied)
}

func (c cluster) createAll(t *testing.T, outcome func(*corev1.Pod) bool) {
	for _, f := range fixtures(t) {
		c.create(t, f)
	}
	for _, f := range fixtures(t) {
		c.await(t, f.workload(), outcome)
	}
}

func (c cluster) everyWorkloadIsStranded(t *testing.T) {
	c.createAll(t, refused)
	findings := c.doctor(t)
	if len(findings) != len(fixtures(t)) || slices.ContainsFunc(findings, func(f schemas.Finding) bool {
		return f.Code != schemas.CodeStranded || !strings.Contains(f.Message, infra.ToString())
	}) {
		t.Errorf("doctor finds %v", findings)
	}
	c.clear(t)
}

// forge has a tenant copy each fixture into a namespace of its own, and those
// that go by their requester into the real namespace too.
func (c cluster) forge(t *testing.T) (workloads []string) {
	for _, elsewhere := range []bool{true, false} {
		for _, f := range fixtures(t) {
			if elsewhere {
				f.SetNamespace("team-b")
			} else if f.GetAnnotations()["test/requester"] == "" {
				continue
			}
			if f.GetKind() == "Pod" {
				f.SetOwnerReferences(nil) // a tenant can make no ClusterRole
			} else {
				f.SetName(f.GetName() + "-2")
			}
			labels := f.pod.GetLabels()
			labels[workloadLabel] += "." + f.GetNamespace()
			f.pod.SetLabels(labels)
			f.SetAnnotations(map[string]string{"test/requester": "tenant"})
			workloads = append(workloads, f.workload())
			c.create(t, f)
		}
	}
	for _, name := range workloads {
		c.await(t, name, refused)
	}
	return workloads
}

func (c cluster) missedPodsAreRepaired(t *testing.T) {
	// Outside the system namespaces nothing shows who made a pod.
	beyondRepair := []string{"gitrepo-job", "rke2-machineconfig-cleanup-cronjob"}
	for _, f := range fixtures(t) {
		if slices.Contains(beyondRepair, f.workload()) {
			continue
		}
		pod := c.await(t, f.workload(), placed)
		if (pod.Labels[drainLabel] == "skip") != (f.workload() == "fleet-agent") {
			t.Errorf("%s has the labels %v", f.workload(), pod.Labels)
		}
	}
	for _, name := range beyondRepair {
		c.await(t, name, refused)
	}
}

func (c cluster) repairRightsAreNarrow(t *testing.T) {
	config := rest.CopyConfig(c.Config)
	config.Impersonate.UserName = controlplane.ServiceAccountUser(controlplane.Namespace, controlplane.Name)
	service := controlplane.NewClient(t, config)
	for workload, patch := range map[string]string{
		"gitrepo-job": `[{"op": "add", "path": "/metadata/labels/a", "value": "b"}]`,
		"fleet-agent": `[{"op": "add", "path": "/spec/containers/0/image", "value": "other"}]`,
	} {
		pod := c.await(t, workload, func(*corev1.Pod) bool { return true })
		if err := service.Patch(t.Context(), pod, client.RawPatch(types.JSONPatchType, []byte(patch))); err == nil || !strings.Contains(err.Error(), "Farrier may") {
			t.Errorf("%s: got %v", workload, err)
		}
	}
}

func (c cluster) controlPlaneTaintsAreCopied(t *testing.T) {
	c.clear(t)
	taint := func(key string) corev1.Taint { return corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule} }
	const role = "node-role.kubernetes.io/control-plane"
	c.AddNode(t, "rke2", map[string]string{role: "true"}, taint("rke2"), taint(corev1.TaintNodeUnschedulable), taint("ToBeDeletedByClusterAutoscaler"))
	c.AddNode(t, "kubeadm", map[string]string{role: ""}, taint("kubeadm"))
	c.applyProfile(t, "{}")
	c.waitForWebhook(t, false)
	c.create(t, fixtureOf(t, "helm-operation"))
	c.await(t, "helm-operation", refused)

	// The change of profile reaches the waiting pod, and a new one.
	c.applyProfile(t, "{helmOperations: {tolerateControlPlaneTaints: true}}")
	c.await(t, "helm-operation", func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "kubeadm" })
	f := fixtureOf(t, "helm-operation")
	c.create(t, f, client.DryRunAll)
	got, _ := schemas.Path{"spec", "tolerations"}.In(f.Object)
	for key, want := range map[string]bool{"rke2": true, "kubeadm": true, "unschedulable": false, "ToBeDeleted": false, infra.Key: false} {
		if strings.Contains(fmt.Sprint(got), key) != want {
			t.Errorf("tolerating %s should be %v: %v", key, want, got)
		}
	}
}
