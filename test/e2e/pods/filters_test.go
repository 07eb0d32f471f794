//go:build e2e

package pods_test

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/test/internal/binary"
	"github.com/farrier-io/farrier/test/internal/controlplane"
)

// request is a row of the core's own table of requests.
type request struct {
	Workload, Kind, Namespace, User, Account, GenerateName string
	Labels                                                 map[string]string
}

func requests(t *testing.T) (all []request) {
	text, err := os.ReadFile(filepath.Join(binary.Root(), "patchers/pods/testdata/requests.yaml"))
	must(t, err)
	must(t, yaml.UnmarshalStrict(text, &all))
	return all
}

func (r request) pod() *corev1.Pod {
	pod := newPod(r.Namespace, r.Account, maps.Clone(r.Labels))
	pod.GenerateName, pod.Spec.RestartPolicy = cmp.Or(r.GenerateName, pod.GenerateName), corev1.RestartPolicyNever
	return pod
}

// filtersAgreeWithTheCatalog puts the requests to the API server, and counts
// those that get to the webhook.
func (c cluster) filtersAgreeWithTheCatalog(t *testing.T, replica *controlplane.Replica) {
	const calls = "farrier_admission_duration_seconds_count"
	for _, r := range requests(t) {
		c.addAccount(t, r.Namespace, r.Account)
		object, spec := wrap(r.Kind, r.pod())
		before := metric(t, replica, calls)
		must(t, c.as(t, cmp.Or(r.User, "controller")).Create(t.Context(), object, client.DryRunAll))
		if called := metric(t, replica, calls) > before; called != (r.Workload != "") || tolerates(*spec, infra.Key) != called {
			t.Errorf("%+v: called is %v, and the tolerations are %v", r, called, spec.Tolerations)
		}
	}
}

// wrap returns an object of the kind that makes the pod, and its pod spec.
func wrap(kind string, pod *corev1.Pod) (client.Object, *corev1.PodSpec) {
	jobSpec := batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: pod.Spec}}
	jobSpec.Template.Labels = pod.Labels
	switch kind {
	case "Job":
		job := &batchv1.Job{ObjectMeta: pod.ObjectMeta, Spec: jobSpec}
		return job, &job.Spec.Template.Spec
	case "CronJob":
		cron := &batchv1.CronJob{ObjectMeta: pod.ObjectMeta, Spec: batchv1.CronJobSpec{Schedule: "@daily", JobTemplate: batchv1.JobTemplateSpec{Spec: jobSpec}}}
		return cron, &cron.Spec.JobTemplate.Spec.Template.Spec
	}
	return pod, &pod.Spec
}
