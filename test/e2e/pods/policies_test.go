//go:build e2e

package pods_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	registrationv1beta1 "k8s.io/api/admissionregistration/v1beta1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/farrier-io/farrier/test/internal/binary"
)

// poolProfile uses every field that admission reads.
const poolProfile = `
  tolerations:
    - {key: dedicated, value: infra, effect: NoSchedule}
    - {key: a, operator: Exists}
    - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
  nodeSelector: {pool: infra, example.com/system: ""}
  priorityClassName: platform
  helmOperations: {tolerateControlPlaneTaints: true}
  drain: {skipFleetAgent: true}
`

const priorityClasses = `---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: usual}, value: 10, globalDefault: true}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: platform}, value: 1000, preemptionPolicy: Never}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: critical}, value: 2000}
`

// TestWebhookAndPoliciesAgree has the webhook answer some requests, then takes
// Farrier away and puts the same ones to the exported policies.
func TestWebhookAndPoliciesAgree(t *testing.T) {
	c := start(t, "--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true")
	taint := func(key string) corev1.Taint { return corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule} }
	c.AddNode(t, "infra", map[string]string{"pool": "infra", "example.com/system": ""}, infra)
	c.AddNode(t, "worker-1", nil)
	c.AddNode(t, "worker-2", map[string]string{"pool": "apps"})
	c.Apply(t, priorityClasses)
	c.AddNode(t, "server", map[string]string{"node-role.kubernetes.io/control-plane": "true"}, taint("server"), taint("karpenter.sh/disrupted"))
	c.AddNode(t, "master", map[string]string{"node-role.kubernetes.io/master": ""}, taint("server"), taint("master"), infra)
	c.AddNode(t, "bare", map[string]string{"node-role.kubernetes.io/master": ""})

	farrier := c.installAlone(t, "infra")
	c.applyProfile(t, poolProfile)
	replica := c.serve(t, farrier)
	byWebhook := c.admitAll(t)
	t.Run("the webhook puts every catalog pod on the pool, and no look-alike", c.landAll)
	t.Run("the webhook gives no class that is missing", c.missingClassIsNotGiven)

	replica.Stop()
	must(t, c.Client.DeleteAllOf(t.Context(), &registrationv1.MutatingWebhookConfiguration{}))
	c.waitForWebhook(t, false)
	untouched := c.admitAll(t)
	c.applyPolicies(t, poolProfile)
	var byPolicies []admitted
	eventually(t, "the policies to make the webhook's pods", func() error {
		byPolicies = c.admitAll(t)
		if diff := gocmp.Diff(byWebhook, byPolicies); diff != "" {
			return fmt.Errorf("-webhook +policies:\n%s", diff)
		}
		return nil
	})
	for i, pod := range byPolicies {
		if changed := !gocmp.Equal(pod, untouched[i]); changed != (pod.Request.Workload != "") {
			t.Errorf("%+v: changed is %v", pod.Request, changed)
		}
	}
	t.Run("the policies put every catalog pod on the pool, and no look-alike", c.landAll)
	t.Run("the policies give no class that is missing", c.missingClassIsNotGiven)
	var policies registrationv1beta1.MutatingAdmissionPolicyList
	must(t, c.Client.List(t.Context(), &policies))
	for _, policy := range policies.Items {
		if *policy.Spec.FailurePolicy != registrationv1beta1.Ignore {
			t.Errorf("%s can refuse a pod", policy.Name)
		}
	}

	t.Run("a pod with more seconds than CEL can write back is not refused", func(t *testing.T) {
		pod := agentPod()
		pod.Spec.Tolerations = []corev1.Toleration{{Key: "b", Effect: "NoExecute", TolerationSeconds: new(int64(1) << 62)}}
		if !tolerates(c.dryRun(t, pod).Spec, infra.Key) {
			t.Errorf("it got %v", pod.Spec.Tolerations)
		}
	})
}

func (c cluster) applyPolicies(t *testing.T, spec string) {
	export := binary.Run(t, "", profileHead+spec, "export", "admission-policy", "--profile", "-", "--kube-version", "1.34")
	if export.Exit != 0 {
		t.Fatal(export.Stderr)
	}
	c.Apply(t, export.Stdout)
	c.waitForWebhook(t, true)
}

// admitted is what the API server makes of a request.
type admitted struct {
	Request request
	Labels  map[string]string
	Spec    corev1.PodSpec
}

// admitAll makes each request as it stands, and with some seeded placements of its own.
func (c cluster) admitAll(t *testing.T) (all []admitted) {
	random := rand.New(rand.NewPCG(15, 2))
	for _, r := range requests(t) {
		c.addAccount(t, r.Namespace, r.Account)
		requester := c.as(t, cmp.Or(r.User, "controller"))
		for round := range 5 {
			pod := r.pod()
			pod.Spec.AutomountServiceAccountToken = new(false) // the volume's name is random
			for range round {
				pod.Spec.Tolerations = append(pod.Spec.Tolerations, randomToleration(random))
			}
			if round > 0 {
				randomPlacement(random, &pod.Spec)
			}
			object, spec := wrap(r.Kind, pod)
			must(t, requester.Create(t.Context(), object, client.DryRunAll))
			if r.Workload == "helm-operation" {
				// The API server takes policies, and nodes, in no fixed order.
				for i, toleration := range spec.Tolerations {
					spec.Tolerations[i].Operator = cmp.Or(toleration.Operator, corev1.TolerationOpEqual)
				}
				slices.SortFunc(spec.Tolerations, func(a, b corev1.Toleration) int { return strings.Compare(a.String(), b.String()) })
			}
			all = append(all, admitted{r, pod.Labels, *spec})
		}
	}
	return all
}
