package doctor_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/patchers/doctor"
	"github.com/farrier-io/farrier/schemas"
)

func TestRKE2Taints(t *testing.T) {
	earlier := []corev1.Taint{{Key: "old", Effect: "NoSchedule"}}
	for config, want := range map[string]string{
		"node-taint: a=b:NoExecute": "a=b:NoExecute",
		"\uFEFF---\r\nnode-taint:\r\n  - \"a:NoExecute\" # why\r\n  - b:NoSchedule\r\n": "a:NoExecute b:NoSchedule",
		"node-taint: a:NoExecute, b:NoSchedule":                                         "a:NoExecute b:NoSchedule",
		`{"node-taint": ["a:NoExecute"]}`:                                               "a:NoExecute",
		"node-taint+: a:NoExecute":                                                      "old:NoSchedule a:NoExecute",
		"node-taint+: a:NoExecute\nnode-taint: b:NoSchedule":                            "b:NoSchedule",
		"node-taint: a:NoExecute\nnode-taint+: b:NoSchedule\nnode-taint+: c:NoSchedule": "a:NoExecute b:NoSchedule c:NoSchedule",
		"token: x\ntoken: y\nnode-taint: a:NoExecute\nnode-taint: b:NoSchedule":         "b:NoSchedule",
		"mine: &mine [a:NoExecute]\nnode-taint: *mine":                                  "a:NoExecute",
		"node-taint: []":            "",
		"node-taint:":               "",
		"# node-taint: a:NoExecute": "old:NoSchedule",
		"token: x":                  "old:NoSchedule",
	} {
		taints, err := doctor.RKE2Taints([]byte(config), earlier)
		var got []string
		for _, taint := range taints {
			got = append(got, taint.ToString())
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q: got %v, %v", config, got, err)
		}
	}
	for config, want := range map[string]string{
		"token: SECRET\nnode-taint:\n- a:NoExecute\n- a=b": `line 4: node-taint: taint "a=b" has no valid effect`,
		"token: SECRET\nnode-taint:\n- a=b: NoSchedule":    "line 3: node-taint: a taint is text",
		"token: *SECRET": "line 1",
		"SECRET":         "not a map of settings",
	} {
		if _, err := doctor.RKE2Taints([]byte(config), nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: got %v, want %q", config, err, want)
		}
	}
}

func TestTaintMissing(t *testing.T) {
	nodes := []string{node("has", "cp: x", infra), node("lacks", "cp: x", ""), node("worker", "", "{key: dedicated, value: gpu, effect: NoSchedule}")}
	taint := corev1.Taint{Key: "dedicated", Value: "infra", Effect: "NoSchedule"}
	q := doctor.Question{Registered: []corev1.Taint{taint, taint}}
	expect(t, q, nodes, usual(schemas.CodeTaintMissing,
		"--selector|kubectl taint nodes lacks worker dedicated=infra:NoSchedule --overwrite"))
	q.Selector = labels.Set{"cp": "x"}.AsSelector()
	expect(t, q, nodes, []string{"taint-missing|kubectl taint nodes lacks dedicated=infra:NoSchedule"})
	expect(t, q, nodes[:1], nil)
}
