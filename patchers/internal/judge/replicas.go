package judge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

// tooManyReplicas finds replicas that must keep apart, and outnumber the places that take them.
func (s *scene) tooManyReplicas(pod render.Pod, spec corev1.PodSpec) (finding.Obstacle, bool) {
	replicas, template := counted(pod)
	if !s.Nodes.StandIn && s.takesHostPort(pod, template.Spec) {
		if nodes, _ := s.places(spec, corev1.LabelHostname); nodes < replicas {
			const cause = "its %d replicas each need a port of their node, and only %d would take one"
			return finding.Because(fmt.Sprintf(cause, replicas, nodes), finding.Do("lower the replicas")), true
		}
	}
	if spec.Affinity == nil || spec.Affinity.PodAntiAffinity == nil {
		return finding.Obstacle{}, false
	}
	for _, term := range spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
		selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		if err != nil || !selector.Matches(labels.Set(template.Labels)) {
			continue
		}
		if places, bounded := s.places(spec, term.TopologyKey); bounded && places < replicas {
			const cause = "its %d replicas each need a %s of their own, and only %d would take one"
			return finding.Because(fmt.Sprintf(cause, replicas, term.TopologyKey, places),
				finding.Do("lower the replicas"), finding.Do("make the anti-affinity preferred")), true
		}
	}
	return finding.Obstacle{}, false
}

// takesHostPort goes by the values where the pod is only predicted, and so has no ports.
func (s *scene) takesHostPort(pod render.Pod, spec corev1.PodSpec) bool {
	if keys := pod.Workload.Replicas; keys != nil && s.Manifest.Predicted {
		for key, versions := range keys.HostPorts {
			value := s.Values.GetFilled(key)
			if versions.Admits(s.Chart) && !values.IsEmpty(value) && value != false && fmt.Sprint(value) != "0" {
				return true
			}
		}
	}
	onHost := func(p corev1.ContainerPort) bool { return spec.HostNetwork || p.HostPort > 0 }
	return slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Ports, onHost)
	})
}

// unmodelled finds what may keep a pod Pending that a node would take.
func (s *scene) unmodelled(pod render.Pod, spec corev1.PodSpec) *finding.Obstacle {
	_, template := counted(pod)
	if len(template.Spec.SchedulingGates) > 0 {
		return new(finding.Because("it waits for its scheduling gates", finding.Do("delete them")))
	}
	for _, spread := range template.Spec.TopologySpreadConstraints {
		if spread.WhenUnsatisfiable == corev1.DoNotSchedule && !s.Nodes.StandIn && !s.spreadsFreely(spec, spread) {
			return new(finding.Because("it must spread over "+spread.TopologyKey+", and not all of those take it",
				finding.Do("make that ScheduleAnyway")))
		}
	}
	return nil
}

// spreadsFreely says that there are enough topology domains, and that each takes the pod.
func (s *scene) spreadsFreely(spec corev1.PodSpec, spread corev1.TopologySpreadConstraint) bool {
	takes := map[string]bool{}
	for _, node := range s.Nodes.Linux {
		if domain, labelled := node.Labels[spread.TopologyKey]; labelled {
			takes[domain] = takes[domain] || scheduling.Place(&spec, []*corev1.Node{node}).Schedules
		}
	}
	enough := len(takes) > 0 && (spread.MinDomains == nil || int(*spread.MinDomains) <= len(takes))
	return enough && !slices.Contains(slices.Collect(maps.Values(takes)), false)
}

// replicasDoubt says why it is not known that the replicas fit, if it is not.
func (s *scene) replicasDoubt(pod render.Pod, spec corev1.PodSpec) *finding.Obstacle {
	keys, filled := pod.Workload.Replicas, s.Values.Filled()
	if keys == nil || s.Nodes.StandIn {
		return nil
	}
	doubt := func(key string) *finding.Obstacle {
		if variables.AnyUnknown(filled[key]) {
			return new(release.UnknownVariable(key))
		}
		return s.Values.Doubt(schemas.Path{key})
	}
	apart := doubt(keys.AntiAffinity)
	if apart == nil && filled[keys.AntiAffinity] != "required" {
		return nil
	}
	if count := doubt(keys.Key); count != nil {
		return count
	}
	replicas, _ := counted(pod)
	if topology := doubt(keys.TopologyKey); topology != nil && replicas > 1 {
		return topology
	}
	places, bounded := s.places(spec, cmp.Or(schemas.Path{keys.TopologyKey}.Text(filled), corev1.LabelHostname))
	if bounded && places < replicas {
		return apart
	}
	return nil
}

// counted gives a workload's replicas, and its pods' template.
func counted(pod render.Pod) (int, corev1.PodTemplateSpec) {
	var workload struct {
		Spec struct {
			Replicas int
			Template corev1.PodTemplateSpec
		}
	}
	encoded, _ := json.Marshal(pod.Object)
	_ = json.Unmarshal(encoded, &workload) // replicas that are not a number count as none
	return workload.Spec.Replicas, workload.Spec.Template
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
