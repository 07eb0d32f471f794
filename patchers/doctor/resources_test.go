package doctor_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers/doctor"
	"github.com/farrier-io/farrier/schemas"
)

func TestWhatWasNotRead(t *testing.T) {
	isMachine := host("n1", 1, "annotations: {cluster.x-k8s.io/machine: m1}", "")
	for name, test := range map[string]struct {
		lacking string
		access  doctor.Access
		q       doctor.Question
		object  string
		want    string
		verdict schemas.DrainVerdict
	}{
		"pods":              {lacking: "pods", want: "warning|kubectl get pods -A -o yaml"},
		"pods, for a drain": {lacking: "pods", q: drainN1, want: "error", verdict: "unknown"},
		"forbidden pods":    {lacking: "pods", access: doctor.Forbidden, want: "error|--verb list --resource pods"},
		"budgets":           {lacking: "poddisruptionbudgets.policy", want: "info|kubectl get poddisruptionbudgets.policy -A"},
		"budgets, for a drain": {
			lacking: "poddisruptionbudgets.policy", q: drainN1, want: "warning|whether a budget holds", verdict: "unknown",
		},
		"forbidden budgets": {lacking: "poddisruptionbudgets.policy", access: doctor.Forbidden, q: drainN1, want: "error", verdict: "unknown"},
		"budgets, of which there are none": {
			lacking: "poddisruptionbudgets.policy", want: "warning", verdict: "finishes",
			q: doctor.Question{Drain: []string{"n1"}, Allow: schemas.Consent{"resource-unread:poddisruptionbudgets"}},
		},
		"a pod's controller": {lacking: "statefulsets.apps", object: pod(web+ownedBy("StatefulSet", "web"), "", ""), want: "warning"},
		"rules":              {lacking: "machinedrainrules.cluster.x-k8s.io"},
		"rules, for a Machine": {
			lacking: "machinedrainrules.cluster.x-k8s.io", object: isMachine, q: drainN1, want: "warning|management cluster", verdict: "finishes",
		},
		"a node's Machine": {lacking: "machines.cluster.x-k8s.io", object: isMachine, want: "warning|stuck"},
		"classes":          {lacking: "priorityclasses.scheduling.k8s.io", want: "info"},
		"a workload's class": {
			lacking: "priorityclasses.scheduling.k8s.io", want: "warning|PriorityClass exists",
			object: workload("Deployment", web, "", "", "priorityClassName: high"),
		},
		"the labels that a rule needs": {
			lacking: "clusters.cluster.x-k8s.io", object: rule("r", "Skip", "machines: [{clusterSelector: {matchLabels: {a: b}}}]"), want: "warning",
		},
		"a list that failed": {lacking: "machines.cluster.x-k8s.io", access: doctor.Failed, want: "info|failed to list"},
		"Rancher's":          {lacking: "features.management.cattle.io", object: rancher("v2.13.3", bothOff), want: "warning|system-upgrade-controller"},
		"the profile": {
			lacking: "patchprofiles.farrier.io", object: workload("Deployment", web, "", "", "containers: [{args: [--pod-admission]}]"), want: "warning",
		},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := read(t, []string{host("n1", 1, "", ""), test.object})
			for _, resource := range doctor.Resources() {
				cluster.SetAccess(resource, test.access)
				if resource.String() != test.lacking {
					cluster.SetAccess(resource, doctor.Read)
				}
			}
			diagnosis, err := cluster.Examine(test.q)
			must(t, err)
			var want []string
			if test.want != "" {
				want = []string{strings.Replace(test.want+"|", "|", " resource-unread|", 1) + test.lacking}
			}
			compare(t, slices.DeleteFunc(diagnosis.Findings, func(f schemas.Finding) bool { return f.Code == schemas.CodeNotModelled }), want)
			if test.verdict != "" && diagnosis.Drains[0].Verdict != test.verdict {
				t.Errorf("the verdict is %s", diagnosis.Drains[0].Verdict)
			}
		})
	}
}
