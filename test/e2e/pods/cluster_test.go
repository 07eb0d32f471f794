//go:build e2e

// Package pods_test holds pod admission, drains and doctor against a real
// scheduler and controller manager.
package pods_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
	"github.com/farrier-io/farrier/test/internal/controlplane"
)

const (
	workloadLabel = "test/workload"
	drainLabel    = "cluster.x-k8s.io/drain"
	profileHead   = "apiVersion: farrier.io/v1alpha1\nkind: PatchProfile\nmetadata: {name: infra}\nspec: "
)

var (
	must       = controlplane.Must
	eventually = controlplane.Eventually

	infra = corev1.Taint{Key: "dedicated", Value: "infra", Effect: corev1.TaintEffectNoSchedule}
)

type cluster struct {
	*controlplane.Cluster
	// users and accounts save making a client, or a ServiceAccount, for each of a thousand requests.
	users    map[string]client.Client
	accounts map[client.ObjectKey]bool
}

// start leaves out Events, which nothing here reads.
func start(tb testing.TB, apiServerFlags ...string) cluster {
	flags := append([]string{"--runtime-config=/v1/events=false,events.k8s.io/v1=false"}, apiServerFlags...)
	return cluster{controlplane.Start(tb, flags...), map[string]client.Client{}, map[client.ObjectKey]bool{}}
}

// as is a client whose requests come from that user.
func (c cluster) as(tb testing.TB, user string) client.Client {
	if c.users[user] == nil {
		c.users[user] = c.As(tb, user)
	}
	return c.users[user]
}

// installAlone installs the chart as for a downstream cluster, which has no Flux.
func (c cluster) installAlone(tb testing.TB, profile string) *controlplane.Installation {
	return c.InstallFarrier(tb, "--set", "controller.enabled=false,podAdmission.profile="+profile,
		"--set-json", `releaseNamespaces=[],tolerations=[{"key": "dedicated", "operator": "Exists"}]`)
}

func (c cluster) applyProfile(tb testing.TB, spec string) {
	c.Apply(tb, profileHead+spec)
}

// serve starts a replica, and waits until the API server calls it.
func (c cluster) serve(tb testing.TB, farrier *controlplane.Installation) *controlplane.Replica {
	replica := farrier.Start(tb)
	c.waitForWebhook(tb, true)
	return replica
}

// waitForWebhook needs a profile with skipFleetAgent.
func (c cluster) waitForWebhook(tb testing.TB, called bool) {
	eventually(tb, fmt.Sprint("the webhook's being called to be ", called), func() error {
		if pod := c.dryRun(tb, agentPod()); (pod.Labels[drainLabel] != "") != called {
			return fmt.Errorf("fleet-agent gets the labels %v", pod.Labels)
		}
		return nil
	})
}

func newPod(namespace, account string, labels map[string]string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "test-", Labels: labels},
		Spec:       corev1.PodSpec{ServiceAccountName: account, Containers: []corev1.Container{{Name: "main", Image: "none"}}},
	}
}

func agentPod() *corev1.Pod {
	return newPod("cattle-fleet-system", "fleet-agent", map[string]string{"app": "fleet-agent"})
}

func (c cluster) dryRun(tb testing.TB, pod *corev1.Pod) *corev1.Pod {
	c.addAccount(tb, pod.Namespace, pod.Spec.ServiceAccountName)
	must(tb, c.Client.Create(tb.Context(), pod, client.DryRunAll))
	return pod
}

func (c cluster) addAccount(tb testing.TB, namespace, name string) {
	key := client.ObjectKey{Namespace: namespace, Name: name}
	if c.accounts[key] {
		return
	}
	c.accounts[key] = true
	for _, object := range []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}},
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: cmp.Or(name, "default")}},
	} {
		must(tb, client.IgnoreAlreadyExists(c.Client.Create(tb.Context(), object)))
	}
}

// fixture is one object of testdata/workloads.yaml.
type fixture struct {
	*unstructured.Unstructured
	// pod is a part of the object.
	pod *unstructured.Unstructured
}

func (f fixture) workload() string {
	return f.pod.GetLabels()[workloadLabel]
}

func fixtures(tb testing.TB) []fixture {
	text, err := os.ReadFile("testdata/workloads.yaml")
	must(tb, err)
	var all []fixture
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		object := &unstructured.Unstructured{}
		must(tb, yaml.Unmarshal([]byte(document), object))
		path := map[string]schemas.Path{"Pod": {}, "CronJob": {"spec", "jobTemplate", "spec", "template"}}[object.GetKind()]
		if path == nil {
			path = schemas.Path{"spec", "template"}
		}
		pod, _ := path.In(object.Object)
		all = append(all, fixture{object, &unstructured.Unstructured{Object: pod.(map[string]any)}})
	}
	return all
}

func fixtureOf(tb testing.TB, workload string) fixture {
	all := fixtures(tb)
	return all[slices.IndexFunc(all, func(f fixture) bool { return f.workload() == workload })]
}

// create makes the fixture, and what it needs, as its requester.
func (c cluster) create(tb testing.TB, f fixture, options ...client.CreateOption) {
	account, _, _ := unstructured.NestedString(f.pod.Object, "spec", "serviceAccountName")
	c.addAccount(tb, f.GetNamespace(), account)
	if owners := f.GetOwnerReferences(); len(owners) > 0 && owners[0].Kind == "ClusterRole" {
		role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{GenerateName: owners[0].Name}}
		must(tb, c.Client.Create(tb.Context(), role))
		owners[0].Name, owners[0].UID = role.Name, role.UID
		f.SetOwnerReferences(owners)
	}
	must(tb, c.as(tb, cmp.Or(f.GetAnnotations()["test/requester"], "helm")).Create(tb.Context(), f.Unstructured, options...))
}

// clear deletes the fixtures, and waits until their pods are gone.
func (c cluster) clear(tb testing.TB) {
	eventually(tb, "the pods to go", func() error {
		pods := c.pods(tb, client.HasLabels{workloadLabel})
		for _, pod := range pods {
			for _, kind := range []client.Object{&batchv1.CronJob{}, &batchv1.Job{}, &appsv1.Deployment{}, &appsv1.ReplicaSet{}, &corev1.Pod{}} {
				must(tb, c.Client.DeleteAllOf(tb.Context(), kind, client.InNamespace(pod.Namespace),
					client.GracePeriodSeconds(0), client.PropagationPolicy(metav1.DeletePropagationBackground)))
			}
		}
		if len(pods) > 0 {
			return errors.New("some remain")
		}
		return nil
	})
}

// pods lists those that are not being deleted.
func (c cluster) pods(tb testing.TB, options ...client.ListOption) []corev1.Pod {
	var list corev1.PodList
	must(tb, c.Client.List(tb.Context(), &list, options...))
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

// await waits until the workload has one pod, of which the condition holds.
func (c cluster) await(tb testing.TB, workload string, condition func(*corev1.Pod) bool) *corev1.Pod {
	tb.Helper()
	var pods []corev1.Pod
	eventually(tb, "the pod of "+workload, func() error {
		if pods = c.pods(tb, client.MatchingLabels{workloadLabel: workload}); len(pods) != 1 {
			return fmt.Errorf("it has %d pods", len(pods))
		} else if pod := &pods[0]; !condition(pod) {
			return fmt.Errorf("it has node %q, labels %v and conditions %v", pod.Spec.NodeName, pod.Labels, pod.Status.Conditions)
		}
		return nil
	})
	return &pods[0]
}

func placed(pod *corev1.Pod) bool {
	return pod.Spec.NodeName != ""
}

// refused says that the scheduler has tried the pod, and found no node.
func refused(pod *corev1.Pod) bool {
	return !placed(pod) && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable })
}

func tolerates(spec corev1.PodSpec, key string) bool {
	return slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool { return t.Key == key })
}

// doctor runs it on this cluster, unless the arguments name a dump.
func (c cluster) doctor(tb testing.TB, args ...string) []schemas.Finding {
	tb.Helper()
	if !slices.Contains(args, "--from") {
		args = append(args, "--kubeconfig", c.Kubeconfig)
	}
	result := binary.Run(tb, "", "", append([]string{"doctor", "-o", "json"}, args...)...)
	var report schemas.Report
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || report.HasError() != (result.Exit == 1) {
		tb.Fatalf("doctor gave %+v", result)
	}
	// A cluster with no kubelet, Flux or Rancher has much that doctor notes as absent.
	return slices.DeleteFunc(report.Findings, func(f schemas.Finding) bool {
		return f.Code == schemas.CodeResourceUnread || f.Code == schemas.CodeNotModelled
	})
}

// metric sums the samples whose lines start with the prefix.
func metric(tb testing.TB, replica *controlplane.Replica, prefix string) (sum int) {
	text, err := controlplane.Get(replica.URL + "/metrics")
	must(tb, err)
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, prefix) {
			var n int
			_, err := fmt.Sscan(line[strings.LastIndex(line, " "):], &n)
			must(tb, err)
			sum += n
		}
	}
	return sum
}
