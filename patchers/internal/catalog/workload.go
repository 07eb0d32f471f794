package catalog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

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
	CopyAlways    TaintCopy = "always"
	CopyUnlessSet TaintCopy = "unlessSet"
)

// Workload is a source of pods, in one version.
type Workload struct {
	Name   string `json:"name"`
	Origin Origin `json:"origin"`
	Role   Role   `json:"role"`
	// TakenOver says that the chart's object is later replaced by one that no value feeds.
	TakenOver bool `json:"takenOver"`
	// DisabledBy are values that leave the workload out when false.
	DisabledBy []string `json:"disabledBy"`
	// Target finds it, with Kind, in a rendered chart of any release name.
	Target schemas.Target `json:"target"`
	// Match finds it in a cluster.
	Match *Match `json:"match"`
	Traits
}

// Traits are what can differ between versions.
type Traits struct {
	Kind    string        `json:"kind"`
	Route   schemas.Route `json:"route"`
	BuiltIn Tolerations   `json:"builtIn"`
	// Value is the list that feeds the workload on the values route.
	Value     string    `json:"value"`
	Hook      bool      `json:"hook"`
	TaintCopy TaintCopy `json:"taintCopy"`
	// Optional workloads exist only when some feature is used.
	Optional bool `json:"optional"`
}

// Row is a workload across versions. It exists in those that a revision admits.
type Row struct {
	Workload
	Revisions []Revision `json:"revisions"`
}

// Revision holds a workload's traits in some versions. The row fills in the
// kind, the built-in tolerations and whether it is optional.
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
	w.Kind, w.Optional = cmp.Or(w.Kind, r.Kind), w.Optional || r.Optional
	if w.BuiltIn == nil {
		w.BuiltIn = r.BuiltIn
	}
	w.Target.Kind = w.Kind
	return w
}

// Workloads lists what a release runs. The chart decides what is rendered, and
// the binary what is made later. Both versions must be known ones.
func (p *Product) Workloads(chart, binary Version) []Workload {
	key := [2]Version{chart, binary}
	if cached, ok := p.workloads.Load(key); ok {
		return cached.([]Workload)
	}
	var rendered, local, downstream []Workload
	for _, row := range p.Rows {
		version, list := binary, &local
		switch row.Origin {
		case Chart:
			version, list = chart, &rendered
		case Downstream:
			list = &downstream
		}
		if i := slices.IndexFunc(row.Revisions, func(r Revision) bool { return r.Versions.Admits(version) }); i >= 0 {
			*list = append(*list, row.In(row.Revisions[i]))
		}
	}
	all := slices.Clip(slices.Concat(rendered, p.bundled(binary), local, downstream))
	if chart == binary { // pairs of different versions are too many to keep
		p.workloads.Store(key, all)
	}
	return all
}

// bundled lists the workloads of the chart that the product installs itself,
// which no post-renderer sees.
func (p *Product) bundled(binary Version) []Workload {
	if p.Bundle == nil {
		return nil
	}
	inner := Find(p.Bundle.Product)
	version, _ := ParseVersion(p.Bundle.Charts[binary.String()])
	version, _ = inner.Nearest(version)
	var workloads []Workload
	for _, w := range inner.Workloads(version, version) {
		if slices.ContainsFunc(p.Rows, func(r Row) bool { return r.Name == w.Name }) {
			continue
		}
		w.Origin, w.DisabledBy = Runtime, slices.Clone(w.DisabledBy)
		for i, key := range w.DisabledBy {
			w.DisabledBy[i] = p.Bundle.Under + "." + key
		}
		if w.Route != schemas.RouteValues {
			w.Route = schemas.RouteAdmission
		} else if w.Value = p.Bundle.Under + "." + w.Value; p.Bundle.TaintCopyVersions.Admits(binary) {
			w.TaintCopy = CopyUnlessSet
		}
		workloads = append(workloads, w)
	}
	return workloads
}
