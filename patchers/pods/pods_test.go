package pods_test

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	gocmp "github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/pods"
	"github.com/farrier-io/farrier/schemas"
)

var (
	infra  = corev1.Toleration{Key: "dedicated", Value: "infra", Effect: "NoSchedule"}
	linux  = corev1.Toleration{Key: "cattle.io/os", Operator: "Equal", Value: "linux", Effect: "NoSchedule"}
	cordon = corev1.Toleration{Key: corev1.TaintNodeUnschedulable, Operator: "Equal", Effect: "NoSchedule"}

	policy = pods.Policy{Released: []corev1.Toleration{infra}, Profile: schemas.ProfileSpec{Drain: schemas.Drain{SkipFleetAgent: true}}}
)

type request struct {
	Workload, Kind, Namespace, User, Account, GenerateName string
	Labels                                                 map[string]string
}

func requests(t *testing.T) []request {
	var all []request
	text, err := os.ReadFile("testdata/requests.yaml")
	must(t, err)
	must(t, yaml.UnmarshalStrict(text, &all))
	return all
}

func requestFor(t *testing.T, workload string) request {
	all := requests(t)
	return all[slices.IndexFunc(all, func(r request) bool { return r.Workload == workload })]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r request) pod(own ...corev1.Toleration) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, GenerateName: r.GenerateName, Labels: r.Labels},
		Spec:       corev1.PodSpec{ServiceAccountName: r.Account, Tolerations: own},
	}
}

// admit returns the pod, or the pod template, as the API server would store it.
func (r request) admit(t *testing.T, p pods.Policy, own ...corev1.Toleration) (string, *corev1.PodTemplateSpec) {
	t.Helper()
	pod, cron := r.pod(own...), &batchv1.CronJob{}
	template := &cron.Spec.JobTemplate.Spec.Template
	*template = corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}
	kind := metav1.GroupVersionKind{Group: "batch", Kind: r.Kind}
	object := map[string]any{"": template, "Job": &cron.Spec.JobTemplate, "CronJob": cron}[r.Kind]
	if r.Kind == "" {
		kind = metav1.GroupVersionKind{Kind: "Pod"}
	}
	review := &admissionv1.AdmissionRequest{Kind: kind, Namespace: r.Namespace, Operation: admissionv1.Create}
	review.UserInfo.Username = cmp.Or(r.User, "system:serviceaccount:kube-system:replicaset-controller")
	review.Object.Raw, _ = json.Marshal(object)
	edit, err := p.Admit(review)
	must(t, err)
	*template = corev1.PodTemplateSpec{}
	must(t, json.Unmarshal(apply(t, review.Object.Raw, edit), object))
	return edit.Workload, template
}

func apply(t *testing.T, object []byte, edit pods.Edit) []byte {
	t.Helper()
	text, _ := json.Marshal(edit.Patch)
	patch, err := jsonpatch.DecodePatch(text)
	must(t, err)
	patched, err := patch.Apply(object)
	must(t, err)
	return patched
}

func TestOnlyCatalogWorkloadsGainTolerations(t *testing.T) {
	for _, r := range requests(t) {
		want := []corev1.Toleration{infra}
		if r.Workload == "" {
			want = nil
		}
		workload, pod := r.admit(t, policy)
		if workload != r.Workload || !gocmp.Equal(pod.Spec.Tolerations, want) {
			t.Errorf("%+v: taken for %q, with tolerations %v", r, workload, pod.Spec.Tolerations)
		}
		if _, labelled := pod.Labels["cluster.x-k8s.io/drain"]; labelled != (r.Workload == "fleet-agent") {
			t.Errorf("%+v: labels became %v", r, pod.Labels)
		}
	}
}

func TestEveryMatchHasARequestAndCannotBeForged(t *testing.T) {
	all := requests(t)
	for _, w := range catalog.Recognisable() {
		covered := slices.ContainsFunc(all, func(r request) bool {
			return r.Workload != "" && r.Account != "" && slices.Contains(w.Match.Namespaces, r.Namespace) &&
				w.Match.ServiceAccount.Matches(r.Account) && w.Match.Labels.Matches(r.Labels) || r.Workload == w.Name
		})
		if w.Admissible() && !covered {
			t.Errorf("testdata/requests.yaml has no request for %s", w.Name)
		}
		if len(w.Match.Requesters) == 0 && (w.Match.AsJob || len(w.Match.Namespaces) == 0 || w.Match.ServiceAccount.String() == "") {
			t.Errorf("%s needs a requester, or a namespace and a service account", w.Name)
		}
		for _, requester := range w.Match.Requesters {
			if catalog.User(requester).Matches("tenant") {
				t.Errorf("%s: requester %s admits anyone", w.Name, requester)
			}
		}
	}
}

func TestTolerations(t *testing.T) {
	type list = []corev1.Toleration
	everything := corev1.Toleration{Operator: "Exists"}
	controlPlane := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"node-role.kubernetes.io/control-plane": ""}},
		Spec:       corev1.NodeSpec{Taints: []corev1.Taint{{Key: "cp", Effect: "NoExecute"}, {Key: cordon.Key, Effect: "NoSchedule"}}},
	}
	copying := pods.Policy{Nodes: []*corev1.Node{controlPlane}, Profile: schemas.ProfileSpec{HelmOperations: schemas.HelmOperations{TolerateControlPlaneTaints: true}}}
	allowing := pods.Policy{Released: list{everything}, Profile: schemas.ProfileSpec{Drain: schemas.Drain{AllowCordonTolerations: true}}}
	failed := func(key string, seconds int64) corev1.Toleration {
		return corev1.Toleration{Key: key, Operator: "Exists", Effect: "NoExecute", TolerationSeconds: &seconds}
	}
	defaults := list{failed(corev1.TaintNodeNotReady, 300), failed(corev1.TaintNodeUnreachable, 300)}
	forever := corev1.Toleration{Key: corev1.TaintNodeUnreachable, Operator: "Exists"}
	for name, test := range map[string]struct {
		workload  string
		policy    pods.Policy
		own, want list
	}{
		"the release's come before the profile's": {
			"gitjob", pods.Policy{Released: list{infra}, Profile: schemas.ProfileSpec{Tolerations: []schemas.Toleration{{Key: "b"}, {Key: "b"}}}},
			list{linux}, list{linux, infra, {Key: "b"}},
		},
		"seconds for a failed node replace Kubernetes' default": {
			"gitjob", pods.Policy{Released: list{failed(corev1.TaintNodeNotReady, 30)}},
			defaults, list{defaults[1], failed(corev1.TaintNodeNotReady, 30)},
		},
		"so does a wider toleration, which the default would hide": {
			"gitjob", pods.Policy{Released: list{forever}}, defaults, list{defaults[0], forever},
		},
		"an absent operator is Equal": {
			"gitjob", pods.Policy{Released: list{{Key: linux.Key, Value: "linux", Effect: "NoSchedule"}}}, list{linux}, list{linux},
		},
		"a long-running pod loses each cordon toleration": {
			"fleet-agent", policy, list{cordon, linux, {Key: cordon.Key, Operator: "Exists"}}, list{linux, infra},
		},
		"even its only toleration":          {"rancher-webhook", policy, list{cordon}, list{infra}},
		"but not one that has no key":       {"fleet-agent", pods.Policy{}, list{everything}, list{everything}},
		"a job keeps its cordon toleration": {"gitrepo-job", policy, list{cordon}, list{cordon, infra}},
		"unsafe ones are not given":         {"gitjob", pods.Policy{Released: list{everything, cordon, infra}}, nil, list{infra}},
		"unless the profile allows them":    {"gitjob", allowing, list{cordon}, list{cordon, everything}},
		"none is given for which the pod would be refused": {
			"gitjob", pods.Policy{Released: list{
				{Key: "${KEY}"}, {Key: "a", Value: "x y"}, {Key: "a", Operator: "In"}, {Key: "a", Effect: "noschedule"}, {Value: "a"},
				{Key: "a", Operator: "Exists", Value: "b"}, {Key: "a", Effect: "NoSchedule", TolerationSeconds: new(int64(1))}, infra,
			}}, nil, list{infra},
		},
		"helm-operation gets the lasting control-plane taints": {"helm-operation", copying, nil, list{{Key: "cp", Operator: "Equal", Effect: "NoExecute"}}},
		"only when the profile says so":                        {"helm-operation", pods.Policy{Nodes: copying.Nodes}, nil, nil},
		"and no other workload does":                           {"dashboard-shell", copying, nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := requestFor(t, test.workload)
			_, once := r.admit(t, test.policy, test.own...)
			_, twice := r.admit(t, test.policy, once.Spec.Tolerations...)
			if diff := gocmp.Diff(test.want, once.Spec.Tolerations) + gocmp.Diff(once, twice); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestDrainLabelNeedsTheProfileAndKeepsAnotherValue(t *testing.T) {
	r := requestFor(t, "fleet-agent")
	if _, pod := r.admit(t, pods.Policy{}); len(pod.Labels) != 1 {
		t.Errorf("without skipFleetAgent, labels became %v", pod.Labels)
	}
	r.Labels["cluster.x-k8s.io/drain"] = "drain"
	if _, pod := r.admit(t, policy); pod.Labels["cluster.x-k8s.io/drain"] != "drain" {
		t.Errorf("labels became %v", pod.Labels)
	}
}

func TestRepair(t *testing.T) {
	for name, test := range map[string]struct {
		workload         string
		change           func(*corev1.Pod)
		tolerates, skips bool
	}{
		"an unscheduled agent":              {"fleet-agent", func(*corev1.Pod) {}, true, true},
		"a running agent":                   {"fleet-agent", func(p *corev1.Pod) { p.Spec.NodeName = "n" }, false, true},
		"an agent that is going":            {"fleet-agent", func(p *corev1.Pod) { p.DeletionTimestamp = new(metav1.Now()) }, false, false},
		"a failed agent":                    {"fleet-agent", func(p *corev1.Pod) { p.Status.Phase = corev1.PodFailed }, false, false},
		"a tenant's agent":                  {"fleet-agent", func(p *corev1.Pod) { p.Namespace = "team-a" }, false, false},
		"helm-operation":                    {"helm-operation", func(p *corev1.Pod) { p.OwnerReferences = []metav1.OwnerReference{{Kind: "ClusterRole"}} }, true, false},
		"helm-operation without an owner":   {"helm-operation", func(*corev1.Pod) {}, false, false},
		"the pod of a Job in any namespace": {"machine-provision", func(*corev1.Pod) {}, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			pod := requestFor(t, test.workload).pod(cordon)
			test.change(pod)
			before, _ := json.Marshal(pod)
			must(t, json.Unmarshal(apply(t, before, policy.Repair(pod)), pod))
			// The API server refuses a patch that takes a toleration away.
			if pod.Spec.Tolerations[0] != cordon || slices.Contains(pod.Spec.Tolerations, infra) != test.tolerates ||
				(pod.Labels["cluster.x-k8s.io/drain"] == "skip") != test.skips {
				t.Errorf("got tolerations %v and labels %v", pod.Spec.Tolerations, pod.Labels)
			}
			if again := policy.Repair(pod).Patch; len(again) > 0 {
				t.Errorf("a second repair would still do %v", again)
			}
		})
	}
}
