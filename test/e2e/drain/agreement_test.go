//go:build e2e

// Package drain_test holds doctor's rehearsals against kubectl's own drain, with a
// real eviction API, scheduler and controller manager.
package drain_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/kubectl/pkg/drain"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
	"github.com/farrier-io/farrier/test/internal/controlplane"
)

var firstSeed = flag.Uint64("seed", 1, "the seed of the first random cluster")

const (
	worlds = 115
	// decided is how many must get a verdict that the real drain can contradict.
	decided = 100
)

var must = controlplane.Must

// trial is a world with doctor's verdict on it, and what a real drain did.
type trial struct {
	*world
	dump, report string
	verdict      schemas.DrainVerdict
	// held is why the real drain did not finish, or nil.
	held error
}

func TestRehearsalsAgreeWithKubectl(t *testing.T) {
	p := startPlane(t)
	var trials []*trial
	var names []string
	for i := range uint64(worlds) {
		trials = append(trials, &trial{world: newWorld(*firstSeed + i)})
		names = append(names, trials[i].name)
	}
	p.AddNamespaces(t, names...)
	each(t, trials, 8, p.create)
	each(t, trials, worlds, func(ctx context.Context, k *trial) error { return until(ctx, func() error { return p.built(k) }) })
	p.dump(t, trials)
	for _, k := range trials {
		k.rehearse(t)
	}
	// Rolls take longest, so they start first.
	rolls := slices.DeleteFunc(slices.Clone(trials), func(k *trial) bool { return !k.roll })
	single := slices.DeleteFunc(slices.Clone(trials), func(k *trial) bool { return k.roll })
	each(t, slices.Concat(rolls, single), 60, p.drain)

	counts := map[string]int{}
	for _, k := range trials {
		counts[fmt.Sprintf("%s, finished=%t", k.verdict, k.held == nil)]++
		if k.verdict == schemas.DrainFinishes && k.held != nil || k.verdict == schemas.DrainBlocks && k.held == nil {
			t.Errorf("%s: doctor says that it %s, and kubectl gave: %v\n%s\n%s", k.name, k.verdict, k.held, k.report, k.dump)
		}
	}
	t.Log(counts)
	finishes, blocks := counts["finishes, finished=true"], counts["blocks, finished=false"]
	if finishes+blocks < decided || min(finishes, blocks) < decided/4 {
		t.Errorf("too few verdicts were put to the test: %v", counts)
	}
	t.Run("a user who may not list budgets", func(t *testing.T) { p.budgetsAreForbidden(t, trials[0].nodes[0].Name) })
	t.Run("init reads the nodes", p.initReadsTheNodes)
}

func each(t *testing.T, trials []*trial, atOnce int, do func(context.Context, *trial) error) {
	t.Helper()
	group, ctx := errgroup.WithContext(t.Context())
	group.SetLimit(atOnce)
	for _, k := range trials {
		group.Go(func() error {
			if err := do(ctx, k); err != nil {
				return fmt.Errorf("%s: %w", k.name, err)
			}
			return nil
		})
	}
	must(t, group.Wait())
}

func (p *plane) create(ctx context.Context, k *trial) error {
	for _, object := range k.objects {
		// A budget that is counted while its pods have no owner yet may keep that count.
		if _, isBudget := object.(*policyv1.PodDisruptionBudget); isBudget {
			continue
		}
		if err := p.Client.Create(ctx, object); err != nil {
			return err
		}
	}
	return nil
}

// built creates the budgets once all else has settled, and fails until they have too.
func (p *plane) built(k *trial) error {
	if err := p.settled(k.name); err != nil {
		return err
	}
	for _, object := range k.objects {
		if err := p.observed(object); err != nil {
			return err
		}
	}
	return p.settled(k.name)
}

// observed fails until the cache shows that the controllers have taken an object up.
func (p *plane) observed(object client.Object) (err error) {
	namespace, name := object.GetNamespace(), object.GetName()
	switch object.(type) {
	case *corev1.Pod:
		_, err = p.cache.Core().V1().Pods().Lister().Pods(namespace).Get(name)
	case *appsv1.StatefulSet:
		_, err = p.cache.Apps().V1().StatefulSets().Lister().StatefulSets(namespace).Get(name)
	case *appsv1.ReplicaSet:
		_, err = p.cache.Apps().V1().ReplicaSets().Lister().ReplicaSets(namespace).Get(name)
	case *corev1.PersistentVolumeClaim:
		claim, err := p.cache.Core().V1().PersistentVolumeClaims().Lister().PersistentVolumeClaims(namespace).Get(name)
		if err != nil || claim.Status.Phase != corev1.ClaimBound {
			return fmt.Errorf("claim %s is not bound", name)
		}
	case *policyv1.PodDisruptionBudget:
		if object.GetUID() == "" {
			return errors.Join(p.Client.Create(context.Background(), object), errors.New("a budget is new"))
		}
		_, err = p.cache.Policy().V1().PodDisruptionBudgets().Lister().PodDisruptionBudgets(namespace).Get(name)
	}
	return err
}

// dump gives each trial its world's objects, as the API server has them.
func (p *plane) dump(t *testing.T, trials []*trial) {
	items := map[string][]unstructured.Unstructured{}
	for kind, version := range map[string]string{
		"Node": "v1", "Pod": "v1", "PersistentVolume": "v1", "PodDisruptionBudget": "policy/v1",
		"Deployment": "apps/v1", "ReplicaSet": "apps/v1", "StatefulSet": "apps/v1",
	} {
		list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": version, "kind": kind + "List"}}
		must(t, p.Client.List(t.Context(), list))
		for _, item := range list.Items {
			item.SetManagedFields(nil)
			items[item.GetLabels()[worldLabel]] = append(items[item.GetLabels()[worldLabel]], item)
		}
	}
	for _, k := range trials {
		text, err := json.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": items[k.name]})
		must(t, err)
		k.dump = string(text)
	}
}

// rehearse takes the verdict on the first node whose drain doctor does not say finishes.
func (k *trial) rehearse(t *testing.T) {
	args := []string{"doctor", "--from=-", "-o=json", fmt.Sprint("--force=", k.force), fmt.Sprint("--delete-emptydir-data=", k.emptyDir)}
	if k.roll {
		args = append(args, "--roll")
	} else {
		args = append(args, "--drain", k.nodes[0].Name)
	}
	result := binary.Run(t, "", k.dump, args...)
	var report schemas.Report
	if json.Unmarshal([]byte(result.Stdout), &report) != nil || len(report.Drains) == 0 {
		t.Fatalf("%s: doctor gave %+v", k.name, result)
	}
	k.report, k.verdict = result.Stdout, schemas.DrainFinishes
	if i := slices.IndexFunc(report.Drains, func(d schemas.DrainReport) bool { return d.Verdict != schemas.DrainFinishes }); i >= 0 {
		k.verdict = report.Drains[i].Verdict
	}
	if k.verdict != schemas.DrainFinishes && result.Exit != 1 {
		t.Errorf("%s: the verdict is %s, and the exit code %d", k.name, k.verdict, result.Exit)
	}
}

// drain drains the first node, or each in turn, and notes what holds it.
func (p *plane) drain(ctx context.Context, k *trial) error {
	helper := &drain.Helper{
		Ctx: ctx, Client: p.Clientset, Out: io.Discard, ErrOut: io.Discard, Timeout: patience, GracePeriodSeconds: -1,
		Force: k.force, DeleteEmptyDirData: k.emptyDir, IgnoreAllDaemonSets: true, EvictErrorRetryDelay: time.Second,
	}
	for _, node := range k.nodes {
		if err := errors.Join(drain.RunCordonOrUncordon(helper, node, true), p.awaitScheduler(ctx)); err != nil {
			return err
		}
		k.held = p.drainNode(*helper, k, node.Name)
		if !k.rollsOn() {
			break
		}
		err := errors.Join(drain.RunCordonOrUncordon(helper, node, false), p.awaitScheduler(ctx))
		if err := errors.Join(err, until(ctx, func() error { return p.settled(k.name) })); err != nil {
			return err
		}
	}
	return nil
}

func (k *trial) rollsOn() bool {
	return k.roll && k.held == nil
}

var errStalled = errors.New("all has settled, and the eviction API refuses a pod that is left")

// drainNode stops a drain that has stalled. One that should finish gets all the time
// there is, so that a slow controller cannot be taken for a fault of doctor's.
func (p *plane) drainNode(helper drain.Helper, k *trial, node string) error {
	ctx, cancel := context.WithCancelCause(helper.Ctx)
	defer cancel(nil)
	helper.Ctx = ctx
	if k.verdict != schemas.DrainFinishes {
		go func() {
			if until(ctx, func() error { return p.stalled(ctx, k.name, node) }) == nil {
				cancel(errStalled)
			}
		}()
	}
	if err := drain.RunNodeDrain(&helper, node); err != nil {
		return errors.Join(context.Cause(ctx), err)
	}
	return nil
}

// stalled passes when a world is at rest with a pod on the node that cannot be evicted.
func (p *plane) stalled(ctx context.Context, namespace, node string) error {
	if err := p.settled(namespace); err != nil {
		return err
	}
	// The scheduler tries a refused pod again when another moves. A probe waits for its turn behind that.
	before := p.places(namespace)
	if err := p.awaitScheduler(ctx); err != nil {
		return err
	}
	refused := 0
	for _, pod := range p.pods(namespace) {
		if pod.Spec.NodeName != node {
			continue
		}
		err := p.Clientset.CoreV1().Pods(namespace).EvictV1(ctx, &policyv1.Eviction{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: pod.Name}, DeleteOptions: &metav1.DeleteOptions{DryRun: []string{"All"}},
		})
		if apierrors.IsTooManyRequests(err) || err != nil && strings.Contains(err.Error(), "more than one PodDisruptionBudget") {
			refused++
		}
	}
	if refused == 0 || !labels.Equals(before, p.places(namespace)) {
		return errors.New("the drain goes on")
	}
	return p.settled(namespace)
}

// places leaves out the scheduler's message on a refused pod, which changes with every other world's cordons.
func (p *plane) places(namespace string) labels.Set {
	places := labels.Set{}
	for _, pod := range p.pods(namespace) {
		places[string(pod.UID)] = fmt.Sprint(pod.Spec.NodeName, pod.Status.Phase, pod.DeletionTimestamp != nil)
	}
	return places
}
