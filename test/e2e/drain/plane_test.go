//go:build e2e

package drain_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/informers"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/farrier-io/farrier/test/internal/controlplane"
)

const (
	patience = 4 * time.Minute
	poll     = 100 * time.Millisecond
)

// plane is a control plane, with caches so that many worlds can be watched at little cost.
type plane struct {
	*controlplane.Cluster
	cache informers.SharedInformerFactory
	// probes has those who wait for the next probe of the scheduler.
	probes chan chan error
}

func startPlane(t *testing.T) *plane {
	// Nothing reads Events, and they would be a sixth of all that is written.
	cluster := controlplane.Start(t, "--runtime-config=/v1/events=false,events.k8s.io/v1=false")
	p := &plane{Cluster: cluster, probes: make(chan chan error, worlds)}
	p.cache = informers.NewSharedInformerFactory(p.Clientset, 0)
	p.cache.Core().V1().Pods().Informer()
	p.cache.Core().V1().PersistentVolumeClaims().Informer()
	p.cache.Apps().V1().ReplicaSets().Informer()
	p.cache.Apps().V1().StatefulSets().Informer()
	p.cache.Policy().V1().PodDisruptionBudgets().Informer()
	p.cache.Start(t.Context().Done())
	p.cache.WaitForCacheSync(t.Context().Done())
	p.AddNode(t, probeNode, nil)
	p.AddNamespaces(t, "default")
	go wait.UntilWithContext(t.Context(), p.runKubelets, poll)
	go p.runProbes(t.Context())
	return p
}

// runKubelets starts the pods that have a node, and ends the deleted ones. What fails is tried in the next round.
// They work side by side, or on a busy machine every drain would wait behind all the others.
func (p *plane) runKubelets(ctx context.Context) {
	var round sync.WaitGroup
	for _, pod := range p.pods(metav1.NamespaceAll) {
		switch {
		case pod.Spec.NodeName == "", pod.DeletionTimestamp != nil && p.disrupted(pod):
		case pod.DeletionTimestamp != nil:
			round.Go(func() {
				_ = p.Client.Delete(ctx, pod.DeepCopy(), client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})
			})
		case pod.Status.Phase == corev1.PodPending && !neverStarts(pod):
			round.Go(func() { _ = p.Client.Status().Update(ctx, started(pod)) })
		}
	}
	round.Wait()
}

// disrupted says whether a budget has yet to see the pod terminate. If a StatefulSet made another
// of that name first, the budget would take the new pod for the evicted one, for two minutes.
func (p *plane) disrupted(pod *corev1.Pod) bool {
	return slices.ContainsFunc(p.budgets(pod.Namespace), func(budget *policyv1.PodDisruptionBudget) bool {
		_, listed := budget.Status.DisruptedPods[pod.Name]
		return listed
	})
}

func (p *plane) budgets(namespace string) []*policyv1.PodDisruptionBudget {
	budgets, _ := p.cache.Policy().V1().PodDisruptionBudgets().Lister().PodDisruptionBudgets(namespace).List(labels.Everything())
	return budgets
}

func started(pod *corev1.Pod) *corev1.Pod {
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue}
	if pod.Annotations[unreadyAnnotation] != "" {
		ready.Status = corev1.ConditionFalse
	}
	pod = pod.DeepCopy()
	pod.Status.Phase, pod.Status.Conditions = corev1.PodRunning, []corev1.PodCondition{ready}
	return pod
}

// neverStarts says that the pod has a node, and an image that cannot be pulled.
func neverStarts(pod *corev1.Pod) bool {
	return pod.Spec.NodeName != "" && pod.Annotations[unreadyAnnotation] == string(corev1.PodPending)
}

func (p *plane) pods(namespace string) []*corev1.Pod {
	pods, _ := p.cache.Core().V1().Pods().Lister().Pods(namespace).List(labels.Everything())
	return pods
}

// until waits for check to pass, and otherwise returns its last error.
func until(ctx context.Context, check func() error) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, poll, patience, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	})
	if err != nil {
		return errors.Join(err, last)
	}
	return nil
}

func hasCondition(pod *corev1.Pod, kind corev1.PodConditionType, status corev1.ConditionStatus) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind && c.Status == status })
}

// settled fails while a controller, the scheduler or a kubelet has work left in the namespace.
func (p *plane) settled(namespace string) error {
	pods := p.pods(namespace)
	owned, unready := map[types.UID]int32{}, map[types.UID]bool{}
	for _, pod := range pods {
		refused := pod.Spec.NodeName == "" && hasCondition(pod, corev1.PodScheduled, corev1.ConditionFalse)
		if pod.DeletionTimestamp != nil || pod.Status.Phase != corev1.PodRunning && !refused && !neverStarts(pod) {
			return fmt.Errorf("pod %s is on its way", pod.Name)
		}
		if owner := metav1.GetControllerOf(pod); owner != nil {
			owned[owner.UID]++
			unready[owner.UID] = unready[owner.UID] || !hasCondition(pod, corev1.PodReady, corev1.ConditionTrue)
		}
	}
	replicaSets, _ := p.cache.Apps().V1().ReplicaSets().Lister().ReplicaSets(namespace).List(labels.Everything())
	for _, set := range replicaSets {
		if owned[set.UID] != *set.Spec.Replicas {
			return fmt.Errorf("ReplicaSet %s has %d pods", set.Name, owned[set.UID])
		}
	}
	statefulSets, _ := p.cache.Apps().V1().StatefulSets().Lister().StatefulSets(namespace).List(labels.Everything())
	for _, set := range statefulSets {
		waits := unready[set.UID] && set.Spec.PodManagementPolicy != "Parallel"
		if owned[set.UID] != *set.Spec.Replicas && !waits || set.Status.UpdateRevision == "" {
			return fmt.Errorf("StatefulSet %s has %d pods", set.Name, owned[set.UID])
		}
	}
	return p.budgetsSettled(namespace, pods)
}

func (p *plane) budgetsSettled(namespace string, pods []*corev1.Pod) error {
	for _, budget := range p.budgets(namespace) {
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		if err != nil {
			return err
		}
		healthy := int32(0)
		for _, pod := range pods {
			if selector.Matches(labels.Set(pod.Labels)) && hasCondition(pod, corev1.PodReady, corev1.ConditionTrue) {
				healthy++
			}
		}
		status := budget.Status
		if status.ObservedGeneration != budget.Generation || status.CurrentHealthy != healthy || len(status.DisruptedPods) > 0 {
			return fmt.Errorf("budget %s has the status %+v", budget.Name, status)
		}
	}
	return nil
}
