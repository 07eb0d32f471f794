package doctor

import (
	"cmp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/schemas"
)

// object is a pod, or what makes pods from a template.
type object struct {
	ref
	// controller is the zero ref when there is none.
	controller ref
	created    time.Time
	// idle is set when it has finished, is going, or wants no pods.
	idle   bool
	static bool
	labels map[string]string
	// spec has only the fields that choose a node, or bear on a drain.
	spec corev1.PodSpec
	// known is its entry in the catalog, if it has one.
	known *catalog.Workload
	// source is the object that Fleet made it for, if that is known.
	source string

	// These are a pod's.
	phase corev1.PodPhase
	ready bool
	// unready says that it is known not to be.
	unready    bool
	deleted    time.Time
	finalizers []string
	// unschedulable is the scheduler's message, if it has refused the pod.
	unschedulable string

	// These are a controller's.
	replicas *int32
	parallel bool
	revision string
	// failure is its message, if it has failed to make a pod.
	failure string
}

// state is what is read of an object beside its pod.
type state struct {
	Spec struct {
		Replicas            *int32 `json:"replicas"`
		Suspend             bool   `json:"suspend"`
		PodManagementPolicy string `json:"podManagementPolicy"`
	} `json:"spec"`
	Status struct {
		Phase          corev1.PodPhase `json:"phase"`
		Conditions     []condition     `json:"conditions"`
		UpdateRevision string          `json:"updateRevision"`
	} `json:"status"`
}

// podAt adds objects of a kind that has its pod at the path.
func podAt(path ...string) func(*Cluster, *header, map[string]any) error {
	at := schemas.Path(path)
	return func(c *Cluster, h *header, parsed map[string]any) error {
		var spec podSpec
		var metadata struct {
			Labels map[string]string `json:"labels"`
		}
		o := &object{
			ref: ref{text(parsed, "kind"), h.Namespace, h.Name}, controller: controllerOf(h),
			created: h.CreationTimestamp.Time, deleted: h.DeletionTimestamp.Time, finalizers: h.Finalizers,
		}
		err := cmp.Or(
			decode(parsed, at.Child("spec"), &spec), decode(parsed, at.Child("metadata"), &metadata),
			o.readState(parsed))
		if err != nil {
			return err
		}
		o.labels, o.spec = metadata.Labels, spec.core()
		mirror := text(parsed, "metadata", "annotations", corev1.MirrorPodAnnotationKey)
		o.static = o.controller.kind == "Node" || mirror != ""
		o.recognise(h, &spec)
		put(&c.objects, o.ref, o)
		container, _ := at.Child("spec", "containers", "0").In(parsed)
		c.rancher.noteProgram(o, h, container)
		c.farrier.noteProgram(o, container)
		return nil
	}
}

// controllerOf qualifies a kind by its group where another project has borrowed the name.
func controllerOf(h *header) ref {
	owner := metav1.GetControllerOfNoCopy(&metav1.ObjectMeta{OwnerReferences: h.OwnerReferences})
	if owner == nil {
		return ref{}
	}
	kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
	if strings.Contains(kind.Group, ".") && slices.Contains(controllerKinds, kind.Kind) {
		return ref{kind.String(), h.Namespace, owner.Name}
	}
	return ref{kind.Kind, h.Namespace, owner.Name}
}

var controllerKinds = []string{
	"Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job", "CronJob",
}

func (o *object) readState(parsed map[string]any) error {
	var s state
	if err := decode(parsed, schemas.Path{"spec"}, &s.Spec); err != nil {
		return err
	}
	if err := decode(parsed, schemas.Path{"status"}, &s.Status); err != nil {
		return err
	}
	holds := func(name string) bool { return findCondition(s.Status.Conditions, name).Status == corev1.ConditionTrue }
	o.phase, o.ready = s.Status.Phase, holds(string(corev1.PodReady))
	o.unready = o.phase == corev1.PodPending ||
		findCondition(s.Status.Conditions, string(corev1.PodReady)).Status == corev1.ConditionFalse
	o.replicas, o.revision = s.Spec.Replicas, s.Status.UpdateRevision
	o.parallel = s.Spec.PodManagementPolicy == string(appsv1.ParallelPodManagement)
	if holds(string(appsv1.DeploymentReplicaFailure)) {
		o.failure = quote(findCondition(s.Status.Conditions, string(appsv1.DeploymentReplicaFailure)))
	}
	o.idle = !o.deleted.IsZero() || o.finished() || s.Spec.Suspend || ptr.Deref(o.replicas, 1) == 0 ||
		o.kind == "Job" && (holds(string(batchv1.JobComplete)) || holds(string(batchv1.JobFailed)))
	scheduled := findCondition(s.Status.Conditions, string(corev1.PodScheduled))
	if scheduled.Status == corev1.ConditionFalse && scheduled.Reason == corev1.PodReasonUnschedulable {
		o.unschedulable = quote(scheduled)
	}
	return nil
}

func (o *object) finished() bool {
	return o.phase == corev1.PodSucceeded || o.phase == corev1.PodFailed
}

func (o *object) recognise(h *header, spec *podSpec) {
	candidate := catalog.Candidate{
		Namespace: h.Namespace, GenerateName: h.GenerateName, Labels: o.labels,
		ServiceAccount: spec.ServiceAccountName,
	}
	for _, owner := range h.OwnerReferences {
		candidate.OwnerKinds = append(candidate.OwnerKinds, owner.Kind)
	}
	for _, candidate.Kind = range []string{"Pod", o.kind} {
		if w, known := catalog.Recognise(candidate); known {
			o.known = new(w)
			if o.kind == "Job" {
				o.source = o.controller.name
			}
			return
		}
	}
	o.recogniseByShape(spec)
}

// recogniseByShape knows a pod whose Job is gone, or not in the dump.
func (o *object) recogniseByShape(spec *podSpec) {
	for _, w := range catalog.Recognisable() {
		marks := catalog.Remedied()[w.Name]
		source, prefixed := strings.CutPrefix(spec.ServiceAccountName, marks.AccountPrefix)
		marked := func(c container) bool { return c.Name == marks.InitContainer }
		if marks.InitContainer != "" && prefixed && slices.ContainsFunc(spec.InitContainers, marked) {
			o.known, o.source = new(w), source
		}
	}
}
