package doctor_test

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/doctor"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/schemas"
)

const gitPod = "serviceAccountName: git-apps, initContainers: [{name: gitcloner-initializer}]"

func TestEveryRemedyIsForAKnownWorkload(t *testing.T) {
	known := map[string]bool{}
	for _, w := range catalog.Recognisable() {
		known[w.Name] = true
	}
	for name := range catalog.Remedied() {
		if !known[name] {
			t.Errorf("no workload is named %s", name)
		}
	}
}

func TestRemediesForRancherAndFleet(t *testing.T) {
	const forceSync = "stranded|Do not delete the Job|gitrepos.fleet.cattle.io --namespace a apps |forceSyncGeneration"
	job := workload("Job", web+ownedBy("GitRepo", "apps"), "", "", "")
	agent := workload("Deployment", "name: fleet-agent, namespace: cattle-fleet-system", "", "app: fleet-agent", "serviceAccountName: fleet-agent")
	run(t, []string{node("n1", "", infra)}, map[string]scenario{
		"a GitRepo's Job": {objects: []string{job}, want: []string{forceSync}},
		"its pod alone":   {objects: []string{pod(web+ownedBy("Job", "apps-1"), gitPod, "")}, want: []string{forceSync}},
		"whose selector fits no node": {
			objects: []string{with(job, "spec: {}", "spec: {nodeSelector: {pool: none}}")}, want: []string{forceSync + "|Label a node"},
		},
		"a name that is no name": {
			objects: []string{with(job, "name: apps", `name: "a; reboot"`)}, want: []string{"--namespace a NAME |!reboot"},
		},
		"an orphan":                      {objects: []string{pod(web, gitPod, "")}, want: []string{"error stranded|kubectl delete pod --namespace a web|!the toleration {"}},
		"even one that would get a node": {objects: []string{pod(web, gitPod+", "+tolerant, "")}, want: []string{"stranded|orphaned"}},
		"a Job's copy of the cordon": {
			objects: []string{job, pod("name: p, namespace: a"+ownedBy("Job", "web"), "nodeName: n2, "+returning, ""), node("n2", "", "")},
			want:    []string{"blocks-drain|fleet.tolerations"},
		},
		"fleet-agent": {objects: []string{agent}, want: []string{"stranded|fleetAgentDeploymentCustomization.appendTolerations|spec.agentTolerations|its Pending pod"}},
		"whose affinity fits no node": {
			objects: []string{with(agent, "serviceAccountName", "nodeSelector: {pool: none}, serviceAccountName")},
			want:    []string{"stranded|spec.agentAffinity|!release's values"},
		},
		"the cluster agent": {
			objects: []string{workload("Deployment", "name: c, namespace: cattle-system", "", "app: cattle-cluster-agent", "serviceAccountName: cattle")},
			want:    []string{"stranded|clusterAgentDeploymentCustomization.appendTolerations"},
		},
	})
}

func TestRemediesForPassingTaints(t *testing.T) {
	tainted := func(taints, want string) scenario {
		return scenario{objects: []string{node("n1", "", taints)}, want: []string{"stranded|" + want}}
	}
	const notReady = "{key: node.kubernetes.io/not-ready, effect: NoSchedule}"
	run(t, []string{pod(webPod, "", "")}, map[string]scenario{
		"start-up":               tainted("{key: node.cilium.io/agent-not-ready, effect: NoSchedule}", "start-up taint|Cilium's agent|the toleration {key: node.cilium.io|!mend"),
		"start-up and not ready": tainted(notReady+", {key: node.cloudprovider.kubernetes.io/uninitialized, effect: NoSchedule}", "cloud controller|!mend"),
		"failure":                tainted(notReady, "mend or replace the node|!the toleration {"),
		"removal":                tainted("{key: karpenter.sh/disrupted, effect: NoSchedule}", "about to go|!mend"),
	})
}

func TestWhatAdmissionGives(t *testing.T) {
	const profile = "{apiVersion: farrier.io/v1alpha1, kind: PatchProfile, metadata: {name: infra}, spec: {" + tolerant + "}}"
	cleanup := workload("CronJob", "name: cleanup, namespace: cattle-fleet-system", "", "app: fleet-job", "serviceAccountName: gitjob")
	farrier := workload("Deployment", "name: farrier, namespace: f", "", "",
		tolerant+", containers: [{args: [serve, --pod-admission, --pod-profile=infra]}]")
	pin := schemas.Pin{Name: "infra", Digest: schemas.ProfileSpec{
		Tolerations: []schemas.Toleration{{Key: "dedicated", Value: "infra", Effect: "NoSchedule"}},
	}.Digest()}
	binding := "{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingAdmissionPolicyBinding, " +
		`metadata: {name: b, annotations: {farrier.io/profile: "` + pin.String() + `"}}}`
	selecting := with(profile, "spec: {", "spec: {nodeSelector: {pool: none}, ")
	ranking := with(profile, "spec: {", "spec: {priorityClassName: high, ")
	const high = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 9}"
	agent := func(spec string) string {
		return workload("StatefulSet", "name: fleet-agent, namespace: cattle-fleet-system", "", "app: fleet-agent",
			"serviceAccountName: fleet-agent, "+spec)
	}
	agentPod := func(spec string) string {
		return pod("name: fleet-agent-0, namespace: cattle-fleet-system"+ownedBy("StatefulSet", "fleet-agent"), spec, "")
	}
	stranded := []string{"error stranded|CronJob cattle-fleet-system/cleanup|in the profile"}
	run(t, []string{node("n1", "", infra), cleanup}, map[string]scenario{
		"nothing":                     {want: stranded},
		"the profile's toleration":    {objects: []string{farrier, profile}},
		"with the flag in two words":  {objects: []string{with(farrier, "profile=infra", "profile, infra"), profile}},
		"a profile that nothing uses": {objects: []string{profile}, want: stranded},
		"another profile":             {objects: []string{with(farrier, "=infra", "=default"), profile}, want: stranded},
		"admission that is off":       {objects: []string{with(farrier, "--pod-admission", "--pod-admission=false"), profile}, want: stranded},
		"or that has no ready pod": {objects: []string{farrier, profile, pod(
			"name: p, namespace: f, labels: {pod-template-hash: 5d}"+ownedBy("ReplicaSet", "farrier-5d"),
			"nodeName: n1, "+tolerant, `phase: Running, conditions: [{type: Ready, status: "False"}]`,
		)}, want: stranded},
		"exported policies": {objects: []string{binding, profile}},
		"of a profile that has changed": {
			objects: []string{binding, with(profile, "spec: {", "spec: {disableSystemUpgradeController: true, ")}, want: []string{"warning may-not-schedule"},
		},
		"its node selector": {
			objects: []string{farrier, selecting}, want: []string{"error stranded|pool=none of profile infra, which fits no node"},
		},
		"which a Pending pod keeps": {
			objects: []string{farrier, selecting, agent(""), agentPod("nodeSelector: {pool: none}")},
			want:    []string{"stranded|new pods of Rancher", "stranded|pod fleet-agent-0|its selector cannot change"},
		},
		"and a running one loses": {objects: []string{
			farrier, selecting, agent(""), agentPod("nodeName: n1, nodeSelector: {pool: old}"), node("n1", "pool: none", infra),
		}},
		"its PriorityClass":             {objects: []string{farrier, ranking, high}},
		"which is missing":              {objects: []string{farrier, ranking}, want: usual(schemas.CodeValueIgnored, `"high"|profile infra`)},
		"a class that a template names": {objects: []string{farrier, profile, high, agent("priorityClassName: high")}},
		"or Kubernetes' own":            {objects: []string{farrier, profile, agent("priorityClassName: system-node-critical")}},
		"or a missing one": {
			objects: []string{farrier, profile, agent("priorityClassName: high")}, want: []string{`error stranded|is refused|"high"`},
		},
		"a pod from before the profile": {
			objects: []string{farrier, profile, agent(""), agentPod("")}, want: []string{"stranded|now gives|delete the pod"},
		},
		"a pod that it admitted": {objects: []string{farrier, profile, agent(""), agentPod("nodeName: n1, " + tolerant)}},
		"before it was stopped": {
			objects: []string{profile, agent(""), agentPod("nodeName: n1, " + tolerant)},
			want:    append(stranded, usual(schemas.CodeMayNotSchedule, "fleet-agent runs by tolerating dedicated")...),
		},
		"perhaps a release's toleration": {
			objects: []string{farrier, workload("Deployment", "name: gitjob, namespace: cattle-fleet-system", "", "app: gitjob", "serviceAccountName: gitjob, "+tolerant)},
			want:    []string{"warning may-not-schedule"},
		},
		"as its last pod shows": {objects: []string{
			workload("Job", "name: cleanup-1, namespace: cattle-fleet-system"+ownedBy("CronJob", "cleanup"), "", "", ""),
			pod("name: cleanup-1-x, namespace: cattle-fleet-system"+ownedBy("Job", "cleanup-1"), tolerant, "phase: Succeeded"),
		}},
		"nothing to a Job that exists": {
			objects: []string{farrier, profile, workload("Job", web+ownedBy("GitRepo", "app"), "", "", "")}, want: []string{"error stranded|Job a/web"},
		},
	})
	expect(t, doctor.Question{Allow: schemas.Consent{"stranded:fleet-cleanup-gitrepo-jobs"}},
		[]string{node("n1", "", infra), cleanup}, []string{"warning stranded"})
}
