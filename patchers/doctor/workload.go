package doctor

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/schemas"
)

// workload is a source of pods, such as a Deployment, or a pod on its own.
type workload struct {
	ref
	// template is nil for a pod on its own, and for a controller that is not in the input.
	template *object
	// pods are running or about to, and ended have finished or are going. The newest is first.
	pods, ended []*object
	// static pods bypass the scheduler, and no drain evicts them.
	static bool
	known  *catalog.Workload
	// source is the object that Fleet made it for, if that is known.
	source string
}

// gatherWorkloads puts the pods under their topmost controllers.
func (c *Cluster) gatherWorkloads() []*workload {
	byRef := map[ref]*workload{}
	for _, o := range slices.SortedFunc(maps.Values(c.objects), newestFirst) {
		top := c.top(o)
		if byRef[top] == nil {
			byRef[top] = &workload{ref: top}
		}
		byRef[top].add(o)
	}
	return slices.SortedFunc(maps.Values(byRef), func(a, b *workload) int { return a.compare(b.ref) })
}

// active lists the workloads that want the scheduler to place pods.
func (e *examination) active() []*workload {
	return slices.DeleteFunc(slices.Clone(e.workloads), func(w *workload) bool {
		return w.static || len(w.pods) == 0 && (w.template == nil || w.template.idle)
	})
}

func (r ref) compare(other ref) int {
	return cmp.Or(
		cmp.Compare(r.namespace, other.namespace), cmp.Compare(r.name, other.name), cmp.Compare(r.kind, other.kind))
}

func newestFirst(a, b *object) int {
	return cmp.Or(b.created.Compare(a.created), a.compare(b.ref))
}

// top climbs from a pod, through a ReplicaSet or Job, as far as the input allows.
func (c *Cluster) top(o *object) ref {
	at := o.ref
	if o.kind == "Pod" && o.controller != (ref{}) {
		at = o.controller
	}
	middle := c.objects[at]
	if middle != nil && c.objects[middle.controller] != nil {
		return middle.controller
	}
	// Dumps often leave ReplicaSets out.
	name, hashed := strings.CutSuffix(at.name, "-"+o.labels[appsv1.DefaultDeploymentUniqueLabelKey])
	if at.kind == "ReplicaSet" && hashed && (middle == nil || middle.controller.kind == "Deployment") {
		return ref{"Deployment", at.namespace, name}
	}
	return at
}

func (w *workload) add(o *object) {
	w.known, w.source, w.static = cmp.Or(w.known, o.known), cmp.Or(w.source, o.source), w.static || o.static
	switch {
	case o.kind == "Pod" && o.idle:
		w.ended = append(w.ended, o)
	case o.kind == "Pod":
		w.pods = append(w.pods, o)
	case o.ref == w.ref:
		w.template, w.source = o, cmp.Or(o.source, w.source)
	}
}

// missesWorkloads says whether a pod has a controller of the kind, or the input has no controller at all.
func (e *examination) missesWorkloads(kind string) bool {
	return slices.ContainsFunc(e.workloads, func(w *workload) bool { return w.kind == kind }) ||
		kind != "ReplicaSet" && !slices.ContainsFunc(e.workloads, func(w *workload) bool { return w.template != nil })
}

// replaced says whether anything makes another pod when one goes.
func (w *workload) replaced() bool {
	return w.kind != "Pod" && (w.template == nil || !w.template.idle)
}

// running says whether any of its pods has a node.
func (w *workload) running() bool {
	return slices.ContainsFunc(w.pods, func(pod *object) bool { return pod.spec.NodeName != "" })
}

// pending says whether any of its pods has none.
func (w *workload) pending() bool {
	return slices.ContainsFunc(w.pods, func(pod *object) bool { return pod.spec.NodeName == "" })
}

// next predicts the workload's next pod. A pod is a better guide than the
// template, as it shows what any admission adds and takes away.
func (e *examination) next(w *workload) *corev1.PodSpec {
	if len(w.pods) > 0 {
		return e.replacement(w, w.pods[0])
	}
	spec := w.template.spec
	if len(w.ended) > 0 {
		spec.Tolerations = slices.Concat(spec.Tolerations, w.ended[0].spec.Tolerations)
	}
	return e.admission.admit(w, &spec)
}

// replacement predicts the pod that takes the place of this one.
func (e *examination) replacement(w *workload, pod *object) *corev1.PodSpec {
	spec := pod.spec
	spec.NodeName = ""
	if w.template != nil {
		spec.NodeName = w.template.spec.NodeName
	}
	if w.template != nil && e.admission.edits(w) {
		// What an earlier profile selected is not selected again.
		spec.NodeSelector = maps.Clone(spec.NodeSelector)
		maps.DeleteFunc(spec.NodeSelector, func(key, _ string) bool {
			return labels.Set(e.admission.grant.Profile.NodeSelector).Has(key) &&
				!labels.Set(w.template.spec.NodeSelector).Has(key)
		})
	}
	return e.admission.admit(w, &spec)
}

// finding makes a finding about the workload.
func (w *workload) finding(code schemas.Code, format string, args ...any) schemas.Finding {
	f := code.Finding(format, args...)
	f.Workload = w.subject()
	return f
}

// describe names a pod of the workload.
func (w *workload) describe(pod string) string {
	if w.kind == "Pod" {
		return w.String()
	}
	return "pod " + pod + " of " + w.String()
}
