package doctor

import (
	"fmt"
	"io"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/farrier-io/farrier/patchers/internal/dump"
	"github.com/farrier-io/farrier/schemas"
)

// Cluster holds the little that a diagnosis needs of each object. The zero
// Cluster is empty and ready for use.
type Cluster struct {
	nodes   map[string]*corev1.Node
	objects map[ref]*object
	rancher rancherState
	// runsPodAdmission says that a template may not show all of a pod's tolerations.
	runsPodAdmission bool
}

// Resource is something to list in a live cluster.
type Resource struct {
	schema.GroupVersionResource
	// Optional resources are Rancher's, and exist only where it runs.
	Optional bool

	kind string
	add  func(*Cluster, *header, map[string]any) error
}

func resource(group, version, kind string, add func(*Cluster, *header, map[string]any) error) Resource {
	name := schema.GroupVersionResource{Group: group, Version: version, Resource: strings.ToLower(kind) + "s"}
	return Resource{name, group == management, kind, add}
}

const management = "management.cattle.io"

var resources = []Resource{
	resource("", "v1", "Node", (*Cluster).addNode),
	resource("", "v1", "Pod", podAt()),
	resource("apps", "v1", "Deployment", podAt("spec", "template")),
	resource("apps", "v1", "ReplicaSet", podAt("spec", "template")),
	resource("apps", "v1", "StatefulSet", podAt("spec", "template")),
	resource("apps", "v1", "DaemonSet", podAt("spec", "template")),
	resource("batch", "v1", "Job", podAt("spec", "template")),
	resource("batch", "v1", "CronJob", podAt("spec", "jobTemplate", "spec", "template")),
	resource(management, "v3", "Feature", (*Cluster).addFeature),
	resource(management, "v3", "Cluster", (*Cluster).addManagedCluster),
}

// Resources lists what Add has a use for.
func Resources() []Resource {
	return slices.Clone(resources)
}

// ReadDump adds the objects in the output of kubectl get, in YAML or JSON.
func (c *Cluster) ReadDump(r io.Reader) error {
	return dump.Read(r, c.Add)
}

// Add adds a parsed object, in place of any of the same name. It passes over
// kinds that are not among the Resources.
func (c *Cluster) Add(parsed map[string]any) error {
	group := schema.FromAPIVersionAndKind(text(parsed, "apiVersion"), "").Group
	kind := text(parsed, "kind")
	i := slices.IndexFunc(resources, func(r Resource) bool { return r.kind == kind && r.Group == group })
	if i < 0 {
		return nil
	}
	if c.nodes == nil {
		c.nodes, c.objects = map[string]*corev1.Node{}, map[ref]*object{}
	}
	h, err := readHeader(parsed)
	if err == nil {
		err = resources[i].add(c, h, parsed)
	}
	if err != nil {
		return fmt.Errorf("%s %.80q is not as a cluster would hold it: %w; save the dump again, unedited", kind, text(parsed, "metadata", "name"), err)
	}
	return nil
}

func (c *Cluster) addNode(h *header, parsed map[string]any) error {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: h.Name, Labels: h.Labels}}
	c.nodes[h.Name] = node
	return decode(parsed, schemas.Path{"spec"}, &node.Spec)
}
