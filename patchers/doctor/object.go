package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/schemas"
)

type ref struct{ kind, namespace, name string }

func (r ref) String() string {
	return r.kind + " " + r.namespace + "/" + r.name
}

// object is a pod, or what makes pods from a template.
type object struct {
	ref
	// controller is the zero ref when there is none.
	controller ref
	created    time.Time
	// idle is set when it has finished, is going, or wants no pods.
	idle   bool
	static bool
	labels map[string]string
	// spec has only the fields that choose a node.
	spec corev1.PodSpec
	// known is its entry in the catalog, if it has one.
	known *catalog.Workload
}

// header is the part of an object's metadata that is read.
type header struct {
	Name              string                  `json:"name"`
	GenerateName      string                  `json:"generateName"`
	Namespace         string                  `json:"namespace"`
	Labels            map[string]string       `json:"labels"`
	OwnerReferences   []metav1.OwnerReference `json:"ownerReferences"`
	CreationTimestamp metav1.Time             `json:"creationTimestamp"`
	DeletionTimestamp *metav1.Time            `json:"deletionTimestamp"`
}

type template struct {
	Metadata struct {
		Labels map[string]string `json:"labels"`
	} `json:"metadata"`
	Spec struct {
		NodeName           string              `json:"nodeName"`
		NodeSelector       map[string]string   `json:"nodeSelector"`
		Tolerations        []corev1.Toleration `json:"tolerations"`
		HostNetwork        bool                `json:"hostNetwork"`
		ServiceAccountName string              `json:"serviceAccountName"`
		Affinity           struct {
			NodeAffinity *corev1.NodeAffinity `json:"nodeAffinity"`
		} `json:"affinity"`
	} `json:"spec"`
}

// readHeader refuses the names that Kubernetes would, as findings put names
// into commands.
func readHeader(parsed map[string]any) (*header, error) {
	h := &header{}
	if err := decode(parsed, schemas.Path{"metadata"}, h); err != nil {
		return nil, err
	}
	if len(validation.IsDNS1123Subdomain(h.Name)) > 0 || h.Namespace != "" && len(validation.IsDNS1123Label(h.Namespace)) > 0 {
		return nil, errors.New("its name or namespace is not valid")
	}
	return h, nil
}

// podAt adds objects of a kind that has its pod at the path.
func podAt(path ...string) func(*Cluster, *header, map[string]any) error {
	return func(c *Cluster, h *header, parsed map[string]any) error {
		var t template
		if err := decode(parsed, path, &t); err != nil {
			return err
		}
		o := &object{
			ref: ref{text(parsed, "kind"), h.Namespace, h.Name}, created: h.CreationTimestamp.Time,
			idle: h.DeletionTimestamp != nil || idle(parsed), labels: t.Metadata.Labels,
			spec: corev1.PodSpec{
				NodeName: t.Spec.NodeName, NodeSelector: t.Spec.NodeSelector, Tolerations: t.Spec.Tolerations,
				HostNetwork: t.Spec.HostNetwork, Affinity: &corev1.Affinity{NodeAffinity: t.Spec.Affinity.NodeAffinity},
			},
		}
		if owner := metav1.GetControllerOfNoCopy(&metav1.ObjectMeta{OwnerReferences: h.OwnerReferences}); owner != nil {
			o.controller = ref{owner.Kind, h.Namespace, owner.Name}
		}
		o.static = o.controller.kind == "Node" || text(parsed, "metadata", "annotations", corev1.MirrorPodAnnotationKey) != ""
		o.known = recognise(o.kind, h, &t)
		c.objects[o.ref] = o
		if !o.idle {
			c.noteProgram(o, parsed, schemas.Path(path).Child("spec", "containers", "0"))
		}
		return nil
	}
}

// noteProgram looks at how Rancher and Farrier themselves are started.
func (c *Cluster) noteProgram(o *object, parsed map[string]any, container schemas.Path) {
	if slices.Contains(items(parsed, container.Child("args")...), any("--pod-admission")) {
		c.runsPodAdmission = true
	}
	if o.known != nil {
		c.rancher.noteProgram(o, parsed, container)
	}
}

func recognise(kind string, h *header, t *template) *catalog.Workload {
	candidate := catalog.Candidate{
		Namespace: h.Namespace, GenerateName: h.GenerateName, ServiceAccount: t.Spec.ServiceAccountName, Labels: t.Metadata.Labels,
	}
	for _, owner := range h.OwnerReferences {
		candidate.OwnerKinds = append(candidate.OwnerKinds, owner.Kind)
	}
	for _, candidate.Kind = range []string{"Pod", kind} {
		if w, known := catalog.Recognise(candidate); known {
			return new(w)
		}
	}
	return nil
}

func idle(parsed map[string]any) bool {
	replicas, _ := schemas.Path{"spec", "replicas"}.In(parsed)
	suspend, _ := schemas.Path{"spec", "suspend"}.In(parsed)
	phase := corev1.PodPhase(text(parsed, "status", "phase"))
	return replicas == int64(0) || replicas == 0.0 || suspend == true || phase == corev1.PodSucceeded || phase == corev1.PodFailed ||
		text(parsed, "kind") == "Job" && slices.ContainsFunc(items(parsed, "status", "conditions"), func(condition any) bool {
			return text(condition, "status") == "True" && slices.Contains([]string{"Complete", "Failed"}, text(condition, "type"))
		})
}

// decode fills a struct from the map at the path, if there is one.
func decode(parsed map[string]any, path schemas.Path, into any) error {
	value, _ := path.In(parsed)
	fields, isMap := value.(map[string]any)
	if value != nil && (!isMap || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, into) != nil) {
		return fmt.Errorf("a field under %s has the wrong type", cmp.Or(path.String(), "spec"))
	}
	return nil
}

func text(parsed any, path ...string) string {
	return schemas.Path(path).Text(parsed)
}

func items(parsed any, path ...string) []any {
	return schemas.Path(path).List(parsed)
}
