package pods_test

import (
	"encoding/json"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/patchers/pods"
	"github.com/farrier-io/farrier/schemas"
)

var (
	onPool = pods.Policy{Profile: schemas.ProfileSpec{NodeSelector: map[string]string{"pool": "infra", "a.io/b": ""}}}
	ranked = pods.Policy{
		Profile:         schemas.ProfileSpec{PriorityClassName: "high"},
		PriorityClasses: []*schedulingv1.PriorityClass{{ObjectMeta: metav1.ObjectMeta{Name: "high"}, Value: 100}},
	}
)

func gitjobWith(t *testing.T, spec string) *corev1.Pod {
	pod := requestFor(t, "gitjob").pod()
	must(t, yaml.UnmarshalStrict([]byte("{"+spec+"}"), &pod.Spec))
	return pod
}

func TestSelectorAndClass(t *testing.T) {
	const pool = `nodeSelector: {pool: infra, a.io/b: ""}`
	affinity := func(terms string) string {
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}"
	}
	const elsewhere = "{matchExpressions: [{key: pool, operator: NotIn, values: [infra]}]}"
	either := affinity(elsewhere + ", {matchExpressions: [{key: pool, operator: In, values: [apps, infra]}]}")
	for name, test := range map[string]struct {
		policy pods.Policy
		// want is empty for a pod that stays as it is.
		own, want string
	}{
		"a pod with no selector":  {onPool, "", pool},
		"its own keys stay":       {onPool, "nodeSelector: {disk: ssd}", `nodeSelector: {disk: ssd, pool: infra, a.io/b: ""}`},
		"another pool":            {onPool, "nodeSelector: {pool: apps}", ""},
		"a pod that names a node": {onPool, "nodeName: a", ""},
		"an affinity against it":  {onPool, affinity(elsewhere), ""},
		"one term that allows it": {onPool, either, either + ", " + pool},

		"no class":            {ranked, "priority: 0, preemptionPolicy: PreemptLowerPriority", "priorityClassName: high"},
		"the cluster's class": {ranked, "priorityClassName: usual, priority: 10", "priorityClassName: high"},
		"a higher class":      {ranked, "priorityClassName: critical, priority: 101", ""},
		"an equal class":      {ranked, "priorityClassName: own, priority: 100", ""},
		"a template's class":  {ranked, "priorityClassName: own", ""},
		"a missing class":     {pods.Policy{Profile: ranked.Profile}, "priority: 0", ""},
	} {
		t.Run(name, func(t *testing.T) {
			pod := gitjobWith(t, test.own)
			review := &admissionv1.AdmissionRequest{
				Kind: metav1.GroupVersionKind{Kind: "Pod"}, Namespace: pod.Namespace, Operation: admissionv1.Create,
			}
			review.UserInfo.Username = "controller"
			review.Object.Raw, _ = json.Marshal(pod)
			edit, err := test.policy.Admit(review)
			must(t, err)
			got, want := &corev1.Pod{}, pod
			must(t, json.Unmarshal(apply(t, review.Object.Raw, edit), got))
			if test.want != "" {
				want = gitjobWith(t, test.want)
			}
			if diff := gocmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRepairReportsWhatOnlyANewPodCanGet(t *testing.T) {
	for _, test := range []struct {
		policy  pods.Policy
		spec    string
		tooLate bool
	}{
		{onPool, "nodeName: worker", true},
		{onPool, "nodeSelector: {pool: apps}", false},
		{onPool, `nodeSelector: {pool: infra, a.io/b: ""}`, false},
		{ranked, "priority: 0", true},
		{ranked, "priorityClassName: high, priority: 100", false},
		{policy, "nodeName: worker", false},
	} {
		if edit := test.policy.Repair(gitjobWith(t, test.spec)); (len(edit.Missed) > 0) != test.tooLate || len(edit.Patch) > 0 {
			t.Errorf("%s: got %+v", test.spec, edit)
		}
	}
}
