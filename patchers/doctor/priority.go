package doctor

import (
	"fmt"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/utils/ptr"
)

func (c *Cluster) addPriorityClass(h *header, parsed map[string]any) error {
	class := &schedulingv1.PriorityClass{}
	put(&c.priorityClasses, h.Name, class)
	return decode(parsed, nil, class)
}

// mayLackClass is false for no class, and for Kubernetes' own, which cannot be deleted.
func mayLackClass(name string) bool {
	return name != "" && !strings.HasPrefix(name, "system-")
}

func (c *Cluster) lacksClass(name string) bool {
	return mayLackClass(name) && c.priorityClasses[name] == nil && c.hasRead(schedulingv1.GroupName, "priorityclasses")
}

func (e *examination) namesClasses(string) bool {
	return mayLackClass(e.admission.grant.Profile.PriorityClassName) ||
		slices.ContainsFunc(e.active(), func(w *workload) bool { return mayLackClass(e.statedClass(w)) })
}

// statedClass is the PriorityClass that the workload's next pod asks for, before any admission.
func (e *examination) statedClass(w *workload) string {
	switch {
	case w.template != nil:
		return w.template.spec.PriorityClassName
	case w.kind == "Pod" || len(w.pods) == 0:
		return ""
	}
	name := w.pods[0].spec.PriorityClassName
	if e.admission.edits(w) && name == e.admission.grant.Profile.PriorityClassName {
		return ""
	}
	return name
}

// barred says why the API server refuses the workload's next pod, if it does.
func (e *examination) barred(w *workload) string {
	if name := e.statedClass(w); e.lacksClass(name) {
		return fmt.Sprintf("there is no PriorityClass %.253q", name)
	}
	return ""
}

// preempts says whether a pod may take the room of one with that priority.
func preempts(spec *corev1.PodSpec, priority int32) bool {
	return ptr.Deref(spec.Priority, 0) > priority && ptr.Deref(spec.PreemptionPolicy, "") != corev1.PreemptNever
}

// lowestPriority is that of the pods that have a node.
func (c *Cluster) lowestPriority() int32 {
	lowest := int32(math.MaxInt32)
	for _, o := range c.objects {
		if o.kind == "Pod" && o.spec.NodeName != "" && !o.idle {
			lowest = min(lowest, ptr.Deref(o.spec.Priority, 0))
		}
	}
	return lowest
}
