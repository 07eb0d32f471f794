package judge

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
)

// tooManyReplicas finds replicas that must keep apart, and outnumber the places that take them.
func (s *scene) tooManyReplicas(pod render.Pod, spec corev1.PodSpec) (finding.Obstacle, bool) {
	if spec.Affinity == nil || spec.Affinity.PodAntiAffinity == nil {
		return finding.Obstacle{}, false
	}
	var workload struct {
		Spec struct {
			Replicas int
			Template struct{ Metadata metav1.ObjectMeta }
		}
	}
	encoded, _ := json.Marshal(pod.Object)
	_ = json.Unmarshal(encoded, &workload) // replicas that are not a number count as none
	for _, term := range spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
		selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		if err != nil || !selector.Matches(labels.Set(workload.Spec.Template.Metadata.Labels)) {
			continue
		}
		if places, bounded := s.places(spec, term.TopologyKey); bounded && places < workload.Spec.Replicas {
			cause := fmt.Sprintf("its %d replicas each need a %s of their own, and only %d would take one", workload.Spec.Replicas, term.TopologyKey, places)
			return finding.Because(cause, finding.Do("lower the replicas"), finding.Do("make the anti-affinity preferred")), true
		}
	}
	return finding.Obstacle{}, false
}

// places counts the values of a topology key among the nodes that take the pod. A
// node without the key is in no topology domain, and takes any number.
func (s *scene) places(spec corev1.PodSpec, key string) (places int, bounded bool) {
	domains := map[string]bool{}
	for _, node := range s.Nodes.Linux {
		if !scheduling.Place(&spec, []*corev1.Node{node}).Schedules {
			continue
		}
		domain, labelled := node.Labels[key]
		if key == corev1.LabelHostname && !labelled { // every real node has it
			domain, labelled = node.Name, true
		}
		if !labelled {
			return 0, false
		}
		domains[domain] = true
	}
	return len(domains), true
}
