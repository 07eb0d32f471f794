package catalog

// A Cluster object is to its agents what values are to a chart's pods. So each sort
// of Cluster is a product, whose values are fields of its spec. Its workloads and
// versions are those of the product that deploys the agents.

import (
	"cmp"
	"slices"
	"sync"
)

// The API groups that have a kind Cluster.
const (
	ProvisioningGroup = "provisioning.cattle.io"
	ManagementGroup   = "management.cattle.io"
	FleetGroup        = "fleet.cattle.io"
)

// LocalCluster is the name of the Cluster that stands for Rancher's own.
const LocalCluster = "local"

// customization names the fields of a Cluster that place one workload.
type customization struct {
	Tolerations string `json:"tolerations"`
	Affinity    string `json:"affinity"`
	// Default names the affinity that holds while the field is absent.
	Default  string `json:"default"`
	Versions Range  `json:"versions"`
}

type clusterData struct {
	Affinities map[string]*Affinity `json:"affinities"`
	// Customizations are those of Rancher's Clusters, by workload.
	Customizations map[string]customization `json:"customizations"`
	// Downstream names what every cluster that Rancher manages must run.
	Downstream      []string      `json:"downstream"`
	Fleet           customization `json:"fleet"`
	ManagementNames Pattern       `json:"managementNames"`
	SeedVersions    Range         `json:"seedVersions"`
}

// ClusterProducts are the sorts of Cluster.
type ClusterProducts struct {
	// Downstream and Local are Rancher's, in either of its API groups.
	Downstream, Local, Fleet *Product
	// ManagementNames are those of the Clusters whose source is the management one.
	ManagementNames Pattern
	// SeedVersions read an imported cluster's provisioning Cluster only when it is created.
	SeedVersions Range
}

// Clusters describes the Cluster objects. Callers must not change what they get.
var Clusters = sync.OnceValue(func() ClusterProducts {
	data, rancher := mustRead[clusterData]("clusters"), Find(Rancher)
	c := ClusterProducts{
		Downstream: clusterOf(rancher), Local: clusterOf(rancher), Fleet: clusterOf(Find(Fleet)),
		ManagementNames: data.ManagementNames, SeedVersions: data.SeedVersions,
	}
	for _, name := range data.Downstream {
		row, fields := rancher.row(name), data.Customizations[name]
		switch {
		case row.Role == RoleFleetAgent:
			data.add(c.Local, row, fields)
			row.Revisions = slices.Clone(row.Revisions)
			for i := range row.Revisions { // only in its own cluster does Rancher copy taints to it
				row.Revisions[i].TaintCopy = ""
			}
		case row.Origin != Downstream && fields.Tolerations != "":
			// In Rancher's own cluster it is the release's to place, until the Cluster has a field for it.
			own := row
			own.Revisions = []Revision{{Versions: fields.Versions}}
			data.add(c.Local, own, fields)
		}
		data.add(c.Downstream, row, fields)
	}
	data.add(c.Fleet, Find(Fleet).row(FleetAgent), data.Fleet)
	return c
})

// All lists the sorts.
func (c ClusterProducts) All() []*Product {
	return []*Product{c.Downstream, c.Local, c.Fleet}
}

func clusterOf(owner *Product) *Product {
	return &Product{
		Name: owner.Name, Cluster: true, Namespace: Find(Fleet).Namespace,
		LastPatches: owner.LastPatches, ControlPlaneSelectors: owner.ControlPlaneSelectors,
	}
}

func (p *Product) row(name string) Row {
	return p.Rows[slices.IndexFunc(p.Rows, func(r Row) bool { return r.Name == name })]
}

// add gives a Cluster a workload, fed by its fields and by no chart's values.
func (d *clusterData) add(p *Product, row Row, fields customization) {
	row.Origin, row.Main, row.FedBy = Runtime, row.Role == RoleFleetAgent, nil
	row.Revisions = slices.Clone(row.Revisions)
	for i := range row.Revisions {
		row.Revisions[i].ClusterField = "" // here it masks nothing
	}
	if row.Role == RoleClusterAgent {
		row.Match = nil // it only asks for other pods, and admission leaves its own alone
	}
	if fields.Tolerations != "" {
		affinity := cmp.Or(d.Affinities[fields.Default], &Affinity{})
		values := []Value{
			{Key: fields.Tolerations, Field: FieldTolerations},
			{Key: fields.Affinity, Field: FieldNodeSelector, Affinity: affinity},
		}
		for _, value := range values {
			p.Values = append(p.Values, value)
			row.FedBy = append(row.FedBy, Feed{Value: value, Versions: fields.Versions})
		}
	}
	p.Rows = append(p.Rows, row)
}
