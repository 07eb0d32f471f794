package scheduling

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// node takes labels as a=b,c=d.
func node(t *testing.T, labelled string, taints ...string) *corev1.Node {
	t.Helper()
	set, err := labels.ConvertSelectorToLabelsMap(labelled)
	if err != nil {
		t.Fatal(err)
	}
	n := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: set}}
	for _, text := range taints {
		taint, err := ParseTaint(text)
		if err != nil {
			t.Fatal(err)
		}
		n.Spec.Taints = append(n.Spec.Taints, taint)
	}
	return n
}

func TestParseTaint(t *testing.T) {
	for text, want := range map[string]corev1.Taint{
		"a=b:NoSchedule":                {Key: "a", Value: "b", Effect: "NoSchedule"},
		"\texample.com/a:NoExecute\r\n": {Key: "example.com/a", Effect: "NoExecute"},
		"a=:PreferNoSchedule":           {Key: "a", Effect: "PreferNoSchedule"},
	} {
		if got, err := ParseTaint(text); err != nil || got != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"a=b": "no valid effect", "a:noschedule": "no valid effect", "a:NoSchedule-": "no valid effect",
		":NoSchedule": "refuses", "a=b=c:NoSchedule": "refuses", "a;b:NoSchedule": "refuses",
	} {
		if _, err := ParseTaint(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestToleratesCordon(t *testing.T) {
	for toleration, want := range map[corev1.Toleration]bool{
		{Operator: "Exists"}:                       true,
		{Operator: "Exists", Effect: "NoSchedule"}: true,
		{Key: Cordon.Key}:                          true,
		{Operator: "Exists", Effect: "NoExecute"}:  false,
		{Key: Cordon.Key, Value: "true"}:           false,
		{Key: "other", Operator: "Exists"}:         false,
	} {
		if ToleratesCordon(toleration) != want {
			t.Errorf("%+v: want %v", toleration, want)
		}
	}
}

func TestComparingTolerations(t *testing.T) {
	taint := corev1.Taint{Key: "sla", Value: "950", Effect: "NoSchedule"}
	for toleration, want := range map[corev1.Toleration]bool{
		{Key: "sla", Operator: "Gt", Value: "900"}:  true,
		{Key: "sla", Operator: "Gt", Value: "950"}:  false,
		{Key: "sla", Operator: "Lt", Value: "1000"}: true,
		{Key: "sla", Operator: "Lt", Value: "high"}: false,
	} {
		if Tolerates([]corev1.Toleration{toleration}, taint) != want {
			t.Errorf("%+v: want %v", toleration, want)
		}
	}
}

func TestEveryStartupTaintIsTransient(t *testing.T) {
	for key := range startupTaints {
		if taint := (corev1.Taint{Key: key}); !Transient(taint) || LiftedBy(taint) == "" {
			t.Errorf("%s would be tolerated for good", key)
		}
	}
	if got := LiftedBy(corev1.Taint{Key: corev1.TaintNodeUnreachable}); got != "" {
		t.Errorf("a failure taint is lifted by %s", got)
	}
}

func TestPlace(t *testing.T) {
	cordoned, both := node(t, ""), node(t, "", Cordon.ToString())
	cordoned.Spec.Unschedulable, both.Spec.Unschedulable = true, true
	notGPU := &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "gpu", Operator: "DoesNotExist"}}}},
	}}}
	type nodes = []*corev1.Node
	for name, test := range map[string]struct {
		pod       corev1.PodSpec
		nodes     nodes
		schedules bool
		blamed    string
	}{
		"one free node is enough":         {nodes: nodes{node(t, "", "a:NoSchedule"), node(t, "")}, schedules: true},
		"a preference stops nothing":      {nodes: nodes{node(t, "", "a:PreferNoSchedule")}, schedules: true},
		"the closest node is blamed":      {nodes: nodes{node(t, "", "a:NoSchedule", "b:NoSchedule"), node(t, "", "c:NoExecute")}, blamed: "c"},
		"a lasting taint before a cordon": {nodes: nodes{cordoned, node(t, "", "a:NoSchedule", "b:NoSchedule")}, blamed: "a b"},
		"a cordon without its taint":      {nodes: nodes{cordoned}, blamed: Cordon.Key},
		"a cordon counts once":            {nodes: nodes{both}, blamed: Cordon.Key},
		"the effect must match":           {pod: corev1.PodSpec{Tolerations: []corev1.Toleration{{Key: "a", Effect: "NoSchedule"}}}, nodes: nodes{node(t, "", "a:NoSchedule", "a:NoExecute")}, blamed: "a"},
		"affinity rules a free node out":  {pod: corev1.PodSpec{Affinity: notGPU}, nodes: nodes{node(t, "gpu=1"), node(t, "", "a:NoSchedule")}, blamed: "a"},
		"no node is selected":             {pod: corev1.PodSpec{NodeSelector: map[string]string{"gpu": "2"}}, nodes: nodes{node(t, "gpu=1", "a:NoSchedule")}},
	} {
		fit := Place(&test.pod, test.nodes)
		if indexed := NewIndex(test.nodes).Place(&test.pod); !reflect.DeepEqual(indexed, fit) {
			t.Errorf("%s: an index gives %+v, not %+v", name, indexed, fit)
		}
		var blamed []string
		for _, taint := range fit.Taints {
			blamed = append(blamed, taint.Key)
		}
		if fit.Schedules != test.schedules || strings.Join(blamed, " ") != test.blamed {
			t.Errorf("%s: got %+v", name, fit)
		}
	}
}

func TestControlPlaneTolerations(t *testing.T) {
	nodes := []*corev1.Node{
		node(t, "node-role.kubernetes.io/control-plane=true", "rke2=x:NoExecute", "shared:NoSchedule", Cordon.ToString(), "node.kubernetes.io/not-ready:NoExecute"),
		node(t, "node-role.kubernetes.io/control-plane=", "shared:NoSchedule", "kubeadm:NoSchedule", "ToBeDeletedByClusterAutoscaler=1:NoSchedule",
			"DeletionCandidateOfClusterAutoscaler=1:PreferNoSchedule", "node.cluster.x-k8s.io/outdated-revision:PreferNoSchedule", "karpenter.sh/disrupted:NoSchedule"),
		node(t, "node-role.kubernetes.io/worker=true", "worker:NoSchedule"),
	}
	want := []corev1.Toleration{
		{Key: "kubeadm", Operator: "Equal", Effect: "NoSchedule"},
		{Key: "rke2", Operator: "Equal", Value: "x", Effect: "NoExecute"},
		{Key: "shared", Operator: "Equal", Effect: "NoSchedule"},
	}
	for range 2 {
		if got := ControlPlaneTolerations(nodes); !slices.Equal(got, want) {
			t.Errorf("got %v", got)
		}
		slices.Reverse(nodes)
	}
}
