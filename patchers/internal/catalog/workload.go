package catalog

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/farrier-io/farrier/schemas"
)

// Origin says what creates a workload.
type Origin string

// The origins.
const (
	// Runtime workloads are made by Rancher or Fleet in the release's cluster.
	Runtime Origin = ""
	// Chart workloads are rendered by the release's own chart.
	Chart Origin = "chart"
	// Downstream workloads run only in the clusters that Rancher manages.
	Downstream Origin = "downstream"
)

// Role marks a workload that a rule singles out.
type Role string

// The roles.
const (
	RoleServer            Role = "server"
	RoleClusterAgent      Role = "cluster-agent"
	RoleHelmOperation     Role = "helm-operation"
	RoleFleetAgent        Role = "fleet-agent"
	RoleUpgradeController Role = "upgrade-controller"
)

// TaintCopy says when Rancher gives a workload a toleration for each taint of
// the control-plane nodes. Empty is never.
type TaintCopy string

// The occasions.
const (
	// CopyAlways is for each new pod.
	CopyAlways TaintCopy = "always"
	// CopyOnce is when Rancher first installs the workload's chart, if no value gives it a list.
	CopyOnce TaintCopy = "once"
	// CopyLasting is whenever they change, less Kubernetes' own. The copy replaces the built-in tolerations.
	CopyLasting TaintCopy = "lasting"
)

// OS says how a workload keeps its pods off Windows nodes. Empty is not at all.
type OS string

// The ways.
const (
	OSBySelector OS = "selector"
	OSByAffinity OS = "affinity"
)

// Workload is a source of pods, in one version.
type Workload struct {
	Name   string `json:"name"`
	Origin Origin `json:"origin"`
	Role   Role   `json:"role"`
	// Main marks the chart's own server, whose tolerations are the release's own.
	Main bool `json:"main"`
	// Suffix follows the release's full name in the object's. Without one, the object is named Name.
	Suffix *string `json:"suffix"`
	// FedBy are the values that place its pods.
	FedBy []Feed `json:"fedBy"`
	// DisabledBy are values that leave the workload out when false.
	DisabledBy []string `json:"disabledBy"`
	// Shards is the value that lists further copies, each with an id and a node selector.
	Shards    string    `json:"shards"`
	Replicas  *Replicas `json:"replicas"`
	TakenOver *Takeover `json:"takenOver"`
	// Target finds it, with Kind, in a rendered chart of any release name.
	Target schemas.Target `json:"target"`
	// Selector is the node selector that it has built in, beside that of OS.
	Selector map[string]string `json:"selector"`
	// Unreached says what to do where no route leads to it.
	Unreached string `json:"unreached"`
	// Match finds it in a cluster.
	Match *Match `json:"match"`
	Traits
}

// Replicas names the values that decide how many nodes a workload needs.
type Replicas struct {
	Key     string `json:"key"`
	Default int64  `json:"default"`
	// AntiAffinity, when "required", gives each replica a topology domain of its own.
	AntiAffinity string `json:"antiAffinity"`
	TopologyKey  string `json:"topologyKey"`
	// HostPorts are the values that give each replica a port of its node, and the versions that read them.
	HostPorts map[string]Range `json:"hostPorts"`
}

// Takeover describes the object that soon replaces the chart's, and that no value feeds.
type Takeover struct {
	BuiltIn Tolerations `json:"builtIn"`
	// Field, of the Fleet Cluster, gives it further tolerations.
	Field string `json:"field"`
}

// Traits are what can differ between versions.
type Traits struct {
	Kind      string      `json:"kind"`
	BuiltIn   Tolerations `json:"builtIn"`
	OS        OS          `json:"os"`
	Hook      bool        `json:"hook"`
	TaintCopy TaintCopy   `json:"taintCopy"`
	// ClusterField is the field of Rancher's local Cluster that a list in the values masks.
	ClusterField string `json:"clusterField"`
	// RemovedBy has groups of feature flags. A group that is all false leaves the workload out.
	RemovedBy [][]string `json:"removedBy"`
	// Optional workloads exist only when some feature is used.
	Optional bool `json:"optional"`
}

// Row is a workload across versions. It exists in those that a revision admits.
type Row struct {
	Workload
	Revisions []Revision `json:"revisions"`
}

// Revision holds a workload's traits in some versions. The row fills in those that it leaves out.
type Revision struct {
	Versions Range `json:"versions"`
	Traits
}

// Tolerations are written in the data as names from common.yaml.
type Tolerations []schemas.Toleration

// UnmarshalJSON looks the names up.
func (t *Tolerations) UnmarshalJSON(text []byte) error {
	var names []string
	if err := json.Unmarshal(text, &names); err != nil {
		return err
	}
	for _, name := range names {
		toleration, known := shared().Tolerations[name]
		if !known {
			return fmt.Errorf("no toleration is named %q", name)
		}
		*t = append(*t, toleration)
	}
	return nil
}

// LongRunning says whether an evicted pod of the workload is replaced for ever.
func (w Workload) LongRunning() bool {
	return w.Kind == "Deployment" || w.Kind == "StatefulSet"
}

// In is the workload under one of its revisions.
func (r Row) In(revision Revision) Workload {
	w := r.Workload
	w.Traits = revision.Traits
	w.Kind, w.OS, w.Optional = cmp.Or(w.Kind, r.Kind), cmp.Or(w.OS, r.OS), w.Optional || r.Optional
	if w.RemovedBy == nil {
		w.RemovedBy = r.RemovedBy
	}
	if w.BuiltIn == nil {
		w.BuiltIn = r.BuiltIn
	}
	w.Target.Kind = w.Kind
	return w
}
