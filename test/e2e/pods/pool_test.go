//go:build e2e

package pods_test

import (
	"cmp"
	cryptorand "crypto/rand"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// landAll makes every request in earnest, and sees where the scheduler puts its pod.
func (c cluster) landAll(t *testing.T) {
	run := strings.ToLower(cryptorand.Text())
	for i, r := range requests(t) {
		pod := r.pod()
		pod.Labels = labels.Merge(pod.Labels, labels.Set{workloadLabel: fmt.Sprint(run, i)})
		object, _ := wrap(r.Kind, pod)
		must(t, c.as(t, cmp.Or(r.User, "controller")).Create(t.Context(), object))
		if cron, is := object.(*batchv1.CronJob); is {
			job := &batchv1.Job{
				ObjectMeta: metav1.ObjectMeta{Namespace: cron.Namespace, Name: cron.Name},
				Spec:       cron.Spec.JobTemplate.Spec,
			}
			must(t, c.Client.Create(t.Context(), job))
		}
	}
	for i, r := range requests(t) {
		spec := c.await(t, fmt.Sprint(run, i), placed).Spec
		got := fmt.Sprintf("pool %t, selector %t, class %s %d %s",
			spec.NodeName == "infra", len(spec.NodeSelector) > 0, spec.PriorityClassName, *spec.Priority, *spec.PreemptionPolicy)
		want := "pool true, selector true, class platform 1000 Never"
		if r.Workload == "" {
			want = "pool false, selector false, class usual 10 PreemptLowerPriority"
		}
		if got != want {
			t.Errorf("%+v: got %s, want %s", r, got, want)
		}
	}
}

// missingClassIsNotGiven takes the profile's class away for a while.
func (c cluster) missingClassIsNotGiven(t *testing.T) {
	expect := func(class string) {
		eventually(t, "fleet-agent to get the class "+class, func() error {
			pod := agentPod()
			if err := c.Client.Create(t.Context(), pod, client.DryRunAll); err != nil {
				return err
			}
			if pod.Spec.PriorityClassName != class || pod.Spec.NodeSelector["pool"] != "infra" {
				return fmt.Errorf("it gets %q and %v", pod.Spec.PriorityClassName, pod.Spec.NodeSelector)
			}
			return nil
		})
	}
	must(t, c.Client.Delete(t.Context(), &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: "platform"}}))
	expect("usual")
	c.Apply(t, priorityClasses)
	expect("platform")
}

// randomPlacement gives a pod a selector, an affinity and a class of its own, some
// of which contradict the profile.
func randomPlacement(r *rand.Rand, pod *corev1.PodSpec) {
	pod.PriorityClassName = pick(r, "", "", "usual", "platform", "critical")
	pod.NodeName = pick(r, "", "", "", "", "", "", "", "worker-1")
	pod.NodeSelector = pick(r, nil, nil, map[string]string{corev1.LabelOSStable: "linux"},
		map[string]string{"pool": "infra"}, map[string]string{"pool": "apps"})
	var terms []corev1.NodeSelectorTerm
	for range r.IntN(3) {
		terms = append(terms, corev1.NodeSelectorTerm{MatchExpressions: randomExpressions(r)})
	}
	if len(terms) > 0 && r.IntN(4) == 0 {
		terms = append(terms, corev1.NodeSelectorTerm{}) // it selects nothing
	}
	if len(terms) > 0 {
		pod.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: terms},
		}}
	}
}

func randomExpressions(r *rand.Rand) (all []corev1.NodeSelectorRequirement) {
	for range 1 + r.IntN(2) {
		e := corev1.NodeSelectorRequirement{
			Key:      pick(r, "pool", "pool", "zone"),
			Operator: pick[corev1.NodeSelectorOperator](r, "In", "In", "NotIn", "NotIn", "Exists", "DoesNotExist"),
		}
		if e.Operator == "In" || e.Operator == "NotIn" {
			e.Values = pick(r, []string{"infra"}, []string{"apps"}, []string{"apps", "infra"})
		}
		all = append(all, e)
	}
	return all
}
