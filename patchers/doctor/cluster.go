package doctor

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/farrier-io/farrier/patchers/internal/drain"
	"github.com/farrier-io/farrier/patchers/internal/dump"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/schemas"
)

// Cluster holds the little that a diagnosis needs of each object. The zero
// Cluster is empty and ready for use.
type Cluster struct {
	// Time is when the objects were read from the API server.
	Time time.Time
	// Progress, if set, is called for each object that is added.
	Progress func()

	access     map[schema.GroupResource]Access
	nodes      map[string]*corev1.Node
	namespaces scheduling.Namespaces
	objects    map[ref]*object
	budgets    map[ref]*drain.Budget
	// volumes are by claim.
	volumes         map[ref]boundVolume
	priorityClasses map[string]*schedulingv1.PriorityClass
	clusterAPI      clusterAPIState
	rancher         rancherState
	farrier         farrierState
	clusterMode     clusterModeState
}

// ReadDump adds the objects in the output of kubectl get, in YAML or JSON.
func (c *Cluster) ReadDump(r io.Reader) error {
	return dump.Read(r, c.Add)
}

// Add adds a parsed object, in place of any of the same name. It skips kinds
// that are not among the Resources.
func (c *Cluster) Add(parsed map[string]any) error {
	if c.Progress != nil {
		c.Progress()
	}
	if err := c.add(parsed); err != nil {
		return fmt.Errorf("%.63s %.80q is not as a cluster would hold it: %w; save the dump again, unedited",
			text(parsed, "kind"), text(parsed, "metadata", "name"), err)
	}
	return nil
}

// add refuses an object whose type is mistyped: skipping a node or a budget would change the answer.
func (c *Cluster) add(parsed map[string]any) error {
	version, kind := text(parsed, "apiVersion"), text(parsed, "kind")
	group := schema.FromAPIVersionAndKind(version, "").Group
	i := slices.IndexFunc(resources, func(r Resource) bool {
		return strings.EqualFold(r.kind, kind) && (r.Group == group || group == "")
	})
	switch {
	case i < 0 && len(validation.IsDNS1035Label(strings.ToLower(kind))) > 0:
		return errors.New("its kind is not valid")
	case i < 0:
		return nil
	case resources[i].kind != kind:
		return fmt.Errorf("its kind is spelled %s", resources[i].kind)
	case resources[i].Group != group:
		return errors.New("its apiVersion names no group")
	}
	c.SetAccess(resources[i], Read)
	h, err := readHeader(parsed)
	if err != nil {
		return err
	}
	return resources[i].add(c, h, parsed)
}

// ref names an object.
type ref struct{ kind, namespace, name string }

func (r ref) String() string {
	return r.kind + " " + r.subject()
}

// subject is the object's name in a finding, and for --allow.
func (r ref) subject() string {
	return r.namespace + "/" + r.name
}

// header is the part of an object's metadata that is read.
type header struct {
	Name              string                  `json:"name"`
	GenerateName      string                  `json:"generateName"`
	Namespace         string                  `json:"namespace"`
	Generation        int64                   `json:"generation"`
	Labels            map[string]string       `json:"labels"`
	OwnerReferences   []metav1.OwnerReference `json:"ownerReferences"`
	Finalizers        []string                `json:"finalizers"`
	CreationTimestamp metav1.Time             `json:"creationTimestamp"`
	DeletionTimestamp metav1.Time             `json:"deletionTimestamp"`
}

// readHeader refuses the names that Kubernetes would, as findings put names into commands.
func readHeader(parsed map[string]any) (*header, error) {
	h := &header{}
	if err := decode(parsed, schemas.Path{"metadata"}, h); err != nil {
		return nil, err
	}
	if h.Name == "" {
		// An object from an audit log has yet to be named.
		h.Name = strings.TrimSuffix(h.GenerateName, "-")
	}
	if !validName(h.Name) || h.Namespace != "" && len(validation.IsDNS1123Label(h.Namespace)) > 0 {
		return nil, errors.New("its name or namespace is not valid")
	}
	return h, nil
}

func validName(name string) bool {
	return len(validation.IsDNS1123Subdomain(name)) == 0
}

// condition is a status condition of any kind of object.
type condition struct {
	Type    string                 `json:"type"`
	Status  corev1.ConditionStatus `json:"status"`
	Reason  string                 `json:"reason"`
	Message string                 `json:"message"`
}

// findCondition returns the zero condition if there is none of the type.
func findCondition(conditions []condition, name string) condition {
	for _, c := range conditions {
		if c.Type == name {
			return c
		}
	}
	return condition{}
}

// decode fills a struct from the map at the path, if there is one.
func decode[T any](parsed map[string]any, path schemas.Path, into *T) error {
	value, _ := path.In(parsed)
	fields, isMap := value.(map[string]any)
	if value != nil && (!isMap || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, into) != nil) {
		return fmt.Errorf("a field under %s has the wrong type", path)
	}
	return nil
}

func text(parsed any, path ...string) string {
	return schemas.Path(path).Text(parsed)
}

func items(parsed any, path ...string) []any {
	return schemas.Path(path).List(parsed)
}

// put sets a key of a map that may be nil.
func put[M ~map[K]V, K comparable, V any](m *M, key K, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[key] = value
}
