package installer

// A Cluster object installs no chart, but Rancher and Fleet deploy its agents from
// some fields of its spec. Those are its one layer of values.

import (
	"maps"
	"reflect"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

var (
	atSpec        = schemas.Path{"spec"}
	atClusterName = schemas.Path{"metadata", "name"}
)

// Cluster is a Cluster of Rancher's, in either of its API groups, or of Fleet's.
type Cluster struct {
	Object Object
	// Version is that of the product that deploys the agents, or empty if it is not known.
	Version string
	// UnderRancher says that Rancher is known to have a Cluster of the same name.
	UnderRancher bool
	Locate       Locator
	Variables    variables.Set

	// Patched is the object as it should be.
	Patched Object
}

// ClusterGroup is the API group of a Cluster of Rancher's or Fleet's, and empty for any other object.
func ClusterGroup(object Object) string {
	group, _, _ := strings.Cut(schemas.Path{"apiVersion"}.Text(object), "/")
	ours := group == catalog.ProvisioningGroup || group == catalog.ManagementGroup || group == catalog.FleetGroup
	if !ours || object["kind"] != "Cluster" {
		return ""
	}
	return group
}

func (c *Cluster) name() string {
	return c.Variables.String(atClusterName.Text(c.Object))
}

func (c *Cluster) product() *catalog.Product {
	switch {
	case ClusterGroup(c.Object) == catalog.FleetGroup:
		return catalog.Clusters().Fleet
	case c.name() == catalog.LocalCluster:
		return catalog.Clusters().Local
	}
	return catalog.Clusters().Downstream
}

// Fields are those of the object that a plan changes.
func (c *Cluster) Fields() []schemas.Path {
	fields := []schemas.Path{atAnnotations}
	for key := range c.keys() {
		fields = append(fields, atSpec.Child(key))
	}
	return fields
}

// keys are those of the spec that place pods.
func (c *Cluster) keys() map[string]bool {
	keys := map[string]bool{}
	for _, value := range c.product().Values {
		keys[values.Key(value.Key)[0]] = true
	}
	return keys
}

func (c *Cluster) spec() Object {
	spec, _ := c.Object["spec"].(Object)
	return spec
}

// Read implements Installer.
func (c *Cluster) Read() *release.Release {
	c.Patched = c.Object
	product, keys := c.product(), c.keys()
	tree := maps.Clone(c.spec())
	maps.DeleteFunc(tree, func(key string, _ any) bool { return !keys[key] })
	locate := func(key schemas.Path) finding.Place { return c.Locate.find(atSpec.Child(key...)) }
	r := &release.Release{
		Name: atClusterName.Text(c.Object), Namespace: schemas.Path{"metadata", "namespace"}.Text(c.Object),
		Source: release.Source{
			Name: product.Name, Product: product, Version: c.Version, At: c.Locate.find(atClusterName),
		},
		Marks:   annotatedMarks(c.Object, atAnnotations, c.Locate),
		Routes:  release.Routes{Remote: c.name() != catalog.LocalCluster, At: locate(nil)},
		Layers:  []release.Layer{{Layer: values.Layer{Tree: tree}, Variables: c.Variables, Locate: locate}},
		Refusal: refuseEncrypted(c.Object, c.Locate.find(schemas.Path{"sops"})),
		Cluster: c.describe(), Variables: c.Variables,
	}
	if c.Version == "" {
		r.Source.Unversioned = "its fields depend on Rancher's version, and no one release among the inputs gives that"
	}
	if spec := c.Object["spec"]; spec != nil && c.spec() == nil {
		f := finding.New(schemas.CodeSchemaInvalid, locate(nil), "spec is not a map").Do("correct it")
		r.Unreadable = append(r.Unreadable, f)
	}
	r.Cluster.Nodes, r.Cluster.Unread = poolNodes(c.Variables.Fill(c.Object).(Object))
	return r
}

// describe follows Rancher in telling which of a cluster's objects it generates from which.
func (c *Cluster) describe() *release.Cluster {
	cluster := &release.Cluster{Group: ClusterGroup(c.Object)}
	managed := catalog.Clusters().ManagementNames.Matches(c.name())
	switch cluster.Group {
	case catalog.ProvisioningGroup:
		cluster.Provisioned = c.spec()["rkeConfig"] != nil
		cluster.Imported = !cluster.Provisioned && !managed
		if managed {
			cluster.Source = catalog.ManagementGroup
		}
	case catalog.ManagementGroup:
		administrated := atAnnotations.Child(catalog.ProvisioningGroup + "/administrated").Text(c.Object)
		cluster.Imported = !managed && administrated == "false"
		if !managed && (administrated != "" || strings.HasPrefix(c.name(), "c-m-")) {
			cluster.Source = catalog.ProvisioningGroup
		}
	default:
		labelled := schemas.Path{"metadata", "labels", catalog.ManagementGroup + "/cluster-name"}.Text(c.Object) != ""
		switch {
		case !labelled && !c.UnderRancher:
		case managed:
			cluster.Source = catalog.ManagementGroup
		default:
			cluster.Source = catalog.ProvisioningGroup
		}
	}
	return cluster
}

// Write implements Installer.
func (c *Cluster) Write(plan Plan) (bool, error) {
	spec, keys := Object{}, c.keys()
	maps.Copy(spec, c.spec())
	maps.DeleteFunc(spec, func(key string, _ any) bool { return keys[key] })
	maps.Copy(spec, plan.Values.Layers[0].Tree)
	f := newFields(c.Object, plan)
	f.set(atSpec, spec)
	f.annotate(atAnnotations, plan)
	c.Patched = f.object
	return !reflect.DeepEqual(c.Patched, c.Object), nil
}
