package doctor

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
)

// workload is a source of pods, such as a Deployment, or a pod on its own.
type workload struct {
	ref
	// template is nil for a pod on its own, and for a controller not at hand.
	template *object
	// pods have not finished. The newest is first.
	pods []*object
	// finished is the newest pod that has.
	finished *object
	known    *catalog.Workload
}

// workloads gathers the pods under their topmost controllers, and leaves out
// what wants no pod. Static pods bypass the scheduler, and no drain evicts them.
func (c *Cluster) workloads() []*workload {
	byRef := map[ref]*workload{}
	for _, o := range slices.SortedFunc(maps.Values(c.objects), newestFirst) {
		if o.static {
			continue
		}
		top := c.top(o)
		if byRef[top] == nil {
			byRef[top] = &workload{ref: top}
		}
		byRef[top].add(o)
	}
	all := slices.DeleteFunc(slices.Collect(maps.Values(byRef)), func(w *workload) bool {
		return len(w.pods) == 0 && (w.template == nil || w.template.idle)
	})
	slices.SortFunc(all, func(a, b *workload) int { return a.compare(b.ref) })
	return all
}

func (r ref) compare(other ref) int {
	return cmp.Or(cmp.Compare(r.namespace, other.namespace), cmp.Compare(r.name, other.name), cmp.Compare(r.kind, other.kind))
}

func newestFirst(a, b *object) int {
	return cmp.Or(b.created.Compare(a.created), a.compare(b.ref))
}

// top climbs from a pod, through a ReplicaSet or Job, as far as the objects at
// hand allow.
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
	w.known = cmp.Or(w.known, o.known)
	switch {
	case o.kind == "Pod" && o.idle:
		w.finished = cmp.Or(w.finished, o)
	case o.kind == "Pod":
		w.pods = append(w.pods, o)
	case o.ref == w.ref:
		w.template = o
	}
}

// replaced says whether anything makes another pod when one goes.
func (w *workload) replaced() bool {
	return w.kind != "Pod" && (w.template == nil || !w.template.idle)
}

// next predicts the workload's next pod. A pod is a better guide than the
// template, as it shows what admission adds and takes away.
func (w *workload) next() *corev1.PodSpec {
	if len(w.pods) == 0 {
		spec := w.template.spec
		if w.finished != nil {
			spec.Tolerations = slices.Concat(spec.Tolerations, w.finished.spec.Tolerations)
		}
		return &spec
	}
	spec := w.pods[0].spec
	spec.NodeName = ""
	if w.template != nil {
		spec.NodeName = w.template.spec.NodeName
	}
	return &spec
}

// running says whether any of its pods has a node.
func (w *workload) running() bool {
	return slices.ContainsFunc(w.pods, func(pod *object) bool { return pod.spec.NodeName != "" })
}
