package pods

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/grant"
	"github.com/farrier-io/farrier/patchers/internal/placement"
)

// Repair decides the edit of a pod that the webhook may have missed: tolerations
// if it has no node yet, and the drain label. Kubernetes lets no toleration be
// taken from a pod that exists, and no selector or class be changed.
func (p Policy) Repair(pod *corev1.Pod) Edit {
	candidate := catalog.Candidate{
		Kind: "Pod", Namespace: pod.Namespace,
		GenerateName: pod.GenerateName, Labels: pod.Labels, ServiceAccount: pod.Spec.ServiceAccountName,
	}
	for _, owner := range pod.OwnerReferences {
		candidate.OwnerKinds = append(candidate.OwnerKinds, owner.Kind)
	}
	w, known := catalog.Recognise(candidate)
	if !known || !w.Admissible() {
		return Edit{}
	}
	edit := Edit{Workload: w.Name}
	if pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return edit
	}
	spec := pod.Spec
	if spec.NodeName == "" {
		edit.Patch = grant.Grant(p).AppendTolerations(w, &spec)
	}
	edit.Missed = placement.Missed(grant.Grant(p), w, pod.Spec)
	edit.Patch = append(edit.Patch, p.addDrainLabel(w, pod.Labels)...)
	return edit
}
