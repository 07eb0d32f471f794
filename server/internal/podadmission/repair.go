package podadmission

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	"github.com/farrier-io/farrier/patchers/pods"
)

// lookAgain is how long a change of policy, or a failed patch, can wait. Each
// look reads only the cache.
const lookAgain = 5 * time.Second

var unfinished = fields.ParseSelectorOrDie("status.phase!=Succeeded,status.phase!=Failed")

// Repairer gives the policy to pods that were made without it.
type Repairer struct {
	client   kubernetes.Interface
	policy   func() pods.Policy
	log      *slog.Logger
	repaired *prometheus.CounterVec
}

// NewRepairer makes a repairer, which does nothing until it leads.
func NewRepairer(client kubernetes.Interface, policy func() pods.Policy, log *slog.Logger, metrics prometheus.Registerer) *Repairer {
	return &Repairer{client, policy, log, promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "farrier_pods_repaired_total",
		Help: "Pods that were given tolerations or the drain label after their creation, by workload.",
	}, []string{"workload"})}
}

// Lead watches the pods of the system namespaces until ctx ends.
func (r *Repairer) Lead(ctx context.Context) error {
	for _, namespace := range pods.Namespaces() {
		_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: cache.NewListWatchFromClient(r.client.CoreV1().RESTClient(), "pods", namespace, unfinished),
			ObjectType:    &corev1.Pod{},
			ResyncPeriod:  lookAgain,
			Handler: cache.ResourceEventHandlerFuncs{
				AddFunc: func(pod any) {
					r.warnIfTooLate(pod.(*corev1.Pod))
					r.repair(ctx, pod.(*corev1.Pod))
				},
				UpdateFunc: func(_, pod any) { r.repair(ctx, pod.(*corev1.Pod)) },
			},
		})
		go informer.RunWithContext(ctx)
	}
	<-ctx.Done()
	return nil
}

// warnIfTooLate leaves the pod alone: deleting one could end a Helm operation halfway.
func (r *Repairer) warnIfTooLate(pod *corev1.Pod) {
	edit := r.policy().Repair(pod)
	if len(edit.Missed) > 0 {
		r.log.Warn("a pod lacks fields of the profile that only a new pod can get; delete it",
			"pod", cache.MetaObjectToName(pod).String(), "workload", edit.Workload, "fields", edit.Missed)
	}
}

func (r *Repairer) repair(ctx context.Context, pod *corev1.Pod) {
	edit := r.policy().Repair(pod)
	if len(edit.Patch) == 0 {
		return
	}
	log := r.log.With("pod", cache.MetaObjectToName(pod).String(), "workload", edit.Workload)
	switch err := r.patch(ctx, pod, edit.Patch); {
	case err == nil:
		r.repaired.WithLabelValues(edit.Workload).Inc()
		log.Info("repaired a pod")
	case apierrors.IsConflict(err), apierrors.IsNotFound(err), ctx.Err() != nil:
		// The watch brings what has happened since.
	default:
		log.Error("repairing a pod failed", "error", err)
	}
}

// patch holds only for the version of the pod that it was decided on.
func (r *Repairer) patch(ctx context.Context, pod *corev1.Pod, operations []pods.Operation) error {
	patch, err := json.Marshal(append(operations, pods.Operation{Op: "replace", Path: "/metadata/resourceVersion", Value: pod.ResourceVersion}))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	_, err = r.client.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.JSONPatchType, patch, metav1.PatchOptions{})
	return err
}
