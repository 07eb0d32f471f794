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
