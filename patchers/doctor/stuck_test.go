package doctor_test

import (
	"fmt"
	"testing"

	"github.com/farrier-io/farrier/schemas"
)

func machine(metadata, status string) string {
	return fmt.Sprintf("{apiVersion: cluster.x-k8s.io/v1beta1, kind: Machine, metadata: {name: m1, namespace: m, %s}, "+
		"spec: {clusterName: c}, status: {nodeRef: {name: n1}, %s}}", metadata, status)
}

func TestStuckMachines(t *testing.T) {
	const (
		deleting     = `deletionTimestamp: "2026-03-01T09:00:00Z", finalizers: [machine.cluster.x-k8s.io]`
		preTerminate = deleting + `, annotations: {pre-terminate.delete.hook.machine.cluster.x-k8s.io/rke2-cleanup: ""}`
	)
	stuck := func(why, metadata, status string) scenario {
		want := usual(schemas.CodeStuckDeleting, "Machine m/m1|since 2026-03-01T09:00:00Z|"+why)
		return scenario{objects: []string{machine(metadata, status)}, want: want}
	}
	run(t, []string{node("n1", "", "")}, map[string]scenario{
		"not deleted": {objects: []string{machine(`annotations: {pre-drain.delete.hook.machine.cluster.x-k8s.io/x: ""}`, "")}},
		"just deleted": {
			objects: []string{machine(`deletionTimestamp: "2026-03-01T11:58:00Z"`, "")}, want: []string{"warning stuck-deleting"},
		},
		"a pre-drain hook":     stuck("hook pre-drain.delete.hook.machine.cluster.x-k8s.io/rke2-cleanup", with(preTerminate, "terminate", "drain"), ""),
		"a pre-terminate hook": stuck("hook pre-terminate.delete.hook.machine.cluster.x-k8s.io/rke2-cleanup", preTerminate, ""),
		"a drain, before that hook": stuck("cannot evict|doctor --drain n1|!waits for the hook", preTerminate,
			`conditions: [{type: DrainingSucceeded, status: "False", message: "cannot\n evict"}]`),
		"the newer condition": stuck("Waiting for volumes|VolumeAttachments", deleting,
			`v1beta2: {conditions: [{type: Deleting, status: "True", reason: WaitingForVolumeDetach, message: Waiting for volumes}]}`),
		"paused":          stuck("It is paused", deleting+`, annotations: {cluster.x-k8s.io/paused: ""}`, ""),
		"only finalizers": stuck("machine.cluster.x-k8s.io. Look at the logs", deleting, ""),
	})
}

func TestPodsOnALostNode(t *testing.T) {
	const unreachable = "{key: node.kubernetes.io/unreachable, effect: NoExecute}"
	terminating := pod(web+`, deletionTimestamp: "2026-03-01T11:59:00Z"`+ownedBy("StatefulSet", "web"), "nodeName: n1", unready)
	run(t, []string{node("n2", "", ""), terminating}, map[string]scenario{
		"a healthy node": {objects: []string{node("n1", "", "")}},
		"an unreachable one": {
			objects: []string{node("n1", "", unreachable)},
			want:    []string{"error stuck-deleting|will never finish|a/web|kubectl taint nodes n1 node.kubernetes.io/out-of-service"},
		},
		"that is cordoned too": {
			objects: []string{with(node("n1", "", unreachable), "spec: {", "spec: {unschedulable: true, ")},
			want:    []string{"error blocks-drain|never finishes terminating|out-of-service"},
		},
		"after the remedy": {objects: []string{node("n1", "", unreachable+", {key: node.kubernetes.io/out-of-service, effect: NoExecute}")}},
	})
}
