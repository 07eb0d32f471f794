package main

import "github.com/farrier-io/farrier/schemas"

// RancherValues are the values of the rancher chart that Farrier reads or writes.
type RancherValues struct {
	// Feature flags, as name=true,other=false.
	Features string `json:"features,omitempty"`
	// Further environment variables of the Rancher container.
	ExtraEnv         EnvList        `json:"extraEnv,omitempty"`
	ExtraTolerations TolerationList `json:"extraTolerations,omitempty"`
	Fleet            SystemChart    `json:"fleet,omitempty"`
	Webhook          SystemChart    `json:"webhook,omitempty"`
}

// FleetValues are the values of the fleet chart that Farrier reads or writes.
type FleetValues struct {
	Tolerations TolerationList `json:"tolerations,omitempty"`
}

// FleetAgentValues are the values of the fleet-agent chart that Farrier reads or writes.
type FleetAgentValues struct {
	FleetAgent Placement `json:"fleetAgent,omitempty"`
	Kubectl    Placement `json:"kubectl,omitempty"`
}

// ClusterSpec has the fields of Rancher's and Fleet's Clusters that Farrier reads or writes.
type ClusterSpec struct {
	ClusterAgent     Customization  `json:"clusterAgentDeploymentCustomization,omitempty"`
	FleetAgent       Customization  `json:"fleetAgentDeploymentCustomization,omitempty"`
	Webhook          Customization  `json:"webhookDeploymentCustomization,omitempty"`
	AgentTolerations TolerationList `json:"agentTolerations,omitempty"`
	AgentAffinity    Affinity       `json:"agentAffinity,omitempty"`
}

// Customization places one of a cluster's workloads.
type Customization struct {
	AppendTolerations TolerationList `json:"appendTolerations,omitempty"`
	OverrideAffinity  Affinity       `json:"overrideAffinity,omitempty"`
}

// Affinity is a pod's affinity.
type Affinity struct {
	NodeAffinity NodeAffinity `json:"nodeAffinity,omitempty"`
}

// NodeAffinity is a pod's affinity to nodes.
type NodeAffinity struct {
	Required NodeSelector `json:"requiredDuringSchedulingIgnoredDuringExecution,omitempty"`
}

// NodeSelector has terms of which a node must meet one.
type NodeSelector struct {
	Terms []NodeSelectorTerm `json:"nodeSelectorTerms,omitempty"`
}

// NodeSelectorTerm has requirements of which a node must meet all.
type NodeSelectorTerm struct {
	MatchExpressions []Requirement `json:"matchExpressions,omitempty"`
}

// Requirement is one test of a node's labels.
type Requirement struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator" jsonschema:"enum=In,enum=NotIn,enum=Exists,enum=DoesNotExist,enum=Gt,enum=Lt"`
	Values   []string `json:"values,omitempty"`
}

// Placement is a group of values that places one workload.
type Placement struct {
	Tolerations TolerationList `json:"tolerations,omitempty"`
}

// SystemChart holds values for a chart that Rancher installs: a map, or YAML in a string.
type SystemChart Placement

// TolerationList is a list of tolerations. An empty map counts as an empty list.
type TolerationList []schemas.Toleration

// EnvList is a list of environment variables. An empty map counts as an empty list.
type EnvList []EnvVar

// EnvVar is one environment variable.
type EnvVar struct {
	Name      string         `json:"name"`
	Value     string         `json:"value,omitempty"`
	ValueFrom map[string]any `json:"valueFrom,omitempty"`
}
