package doctor

import (
	corev1 "k8s.io/api/core/v1"
)

// podSpec is the part of a pod's spec that is read. Commands and variables are
// most of the rest, and may hold passwords.
type podSpec struct {
	NodeName                  string                            `json:"nodeName"`
	NodeSelector              map[string]string                 `json:"nodeSelector"`
	Tolerations               []corev1.Toleration               `json:"tolerations"`
	Affinity                  *corev1.Affinity                  `json:"affinity"`
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints"`
	HostNetwork               bool                              `json:"hostNetwork"`
	ServiceAccountName        string                            `json:"serviceAccountName"`
	RestartPolicy             corev1.RestartPolicy              `json:"restartPolicy"`
	SchedulerName             string                            `json:"schedulerName"`
	PriorityClassName         string                            `json:"priorityClassName"`
	Priority                  *int32                            `json:"priority"`
	PreemptionPolicy          *corev1.PreemptionPolicy          `json:"preemptionPolicy"`
	ResourceClaims            []corev1.PodResourceClaim         `json:"resourceClaims"`
	Overhead                  corev1.ResourceList               `json:"overhead"`
	Resources                 *corev1.ResourceRequirements      `json:"resources"`
	Containers                []container                       `json:"containers"`
	InitContainers            []container                       `json:"initContainers"`
	Volumes                   []volume                          `json:"volumes"`
}

type container struct {
	Name      string `json:"name"`
	Resources struct {
		Requests corev1.ResourceList `json:"requests"`
	} `json:"resources"`
	Ports         []corev1.ContainerPort         `json:"ports"`
	RestartPolicy *corev1.ContainerRestartPolicy `json:"restartPolicy"`
}

type volume struct {
	EmptyDir              *struct{}                                 `json:"emptyDir"`
	PersistentVolumeClaim *corev1.PersistentVolumeClaimVolumeSource `json:"persistentVolumeClaim"`
}

func (s *podSpec) core() corev1.PodSpec {
	spec := corev1.PodSpec{
		NodeName: s.NodeName, NodeSelector: s.NodeSelector, Tolerations: s.Tolerations, Affinity: s.Affinity,
		TopologySpreadConstraints: s.TopologySpreadConstraints, HostNetwork: s.HostNetwork,
		RestartPolicy: s.RestartPolicy, SchedulerName: s.SchedulerName,
		PriorityClassName: s.PriorityClassName, Priority: s.Priority, PreemptionPolicy: s.PreemptionPolicy,
		ResourceClaims: s.ResourceClaims, Overhead: s.Overhead, Resources: s.Resources,
		Containers: coreContainers(s.Containers), InitContainers: coreContainers(s.InitContainers),
	}
	for _, v := range s.Volumes {
		source := corev1.VolumeSource{PersistentVolumeClaim: v.PersistentVolumeClaim}
		if v.EmptyDir != nil {
			source.EmptyDir = &corev1.EmptyDirVolumeSource{}
		}
		if source != (corev1.VolumeSource{}) {
			spec.Volumes = append(spec.Volumes, corev1.Volume{VolumeSource: source})
		}
	}
	return spec
}

func coreContainers(containers []container) []corev1.Container {
	var all []corev1.Container
	for _, c := range containers {
		all = append(all, corev1.Container{
			Resources: corev1.ResourceRequirements{Requests: c.Resources.Requests},
			Ports:     c.Ports, RestartPolicy: c.RestartPolicy,
		})
	}
	return all
}
