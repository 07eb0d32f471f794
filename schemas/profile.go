package schemas

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// The identity of a profile document.
const (
	Group       = "farrier.io"
	APIVersion  = Group + "/v1alpha1"
	ProfileKind = "PatchProfile"
)

// +kubebuilder:object:root=true

// PatchProfile says what an operator wants of Rancher and Fleet releases.
type PatchProfile struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   ProfileSpec   `json:"spec,omitempty"`
	Status ProfileStatus `json:"status,omitzero"`

	// Origin is zero for a profile that comes from a cluster.
	Origin Origin `json:"-"`
}

// +kubebuilder:object:generate=true

// Origin says where a profile is written.
type Origin struct {
	BuiltIn bool
	File    string
	// Lines has those of the spec, of its fields and of their items, by Path.String.
	Lines map[string]int
}

// Line is that of the field, or else of the nearest one around it.
func (o Origin) Line(path Path) int {
	for ; len(path) > 0; path = path[:len(path)-1] {
		if line, known := o.Lines[path.String()]; known {
			return line
		}
	}
	return 0
}

// +kubebuilder:object:root=true

// PatchProfileList is how a cluster lists profiles.
type PatchProfileList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []PatchProfile `json:"items"`
}

// +kubebuilder:object:generate=true

// ProfileSpec holds the wishes. Every field is off when absent.
type ProfileSpec struct {
	// Stop Rancher from installing system-upgrade-controller.
	DisableSystemUpgradeController bool `json:"disableSystemUpgradeController,omitempty"`
	// Further Rancher feature flags, by name.
	Features map[string]bool `json:"features,omitempty"`
	// Tolerations for every pod, after the release's own.
	Tolerations []Toleration `json:"tolerations,omitempty"`
	// Labels that a node must have for any of the pods to run on it.
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// The PriorityClass of every pod. It must exist in the cluster.
	PriorityClassName string `json:"priorityClassName,omitempty" jsonschema:"maxLength=253"`

	HelmOperations HelmOperations `json:"helmOperations,omitzero"`
	Drain          Drain          `json:"drain,omitzero"`
}

// HelmOperations concerns the pods in which Rancher runs Helm.
type HelmOperations struct {
	// Also tolerate the lasting taints of the control-plane nodes, read live.
	TolerateControlPlaneTaints bool `json:"tolerateControlPlaneTaints,omitempty"`
}

// Drain concerns node drains.
type Drain struct {
	// Label fleet-agent pods cluster.x-k8s.io/drain=skip.
	SkipFleetAgent bool `json:"skipFleetAgent,omitempty"`
	// Accept tolerations that let a pod return to a cordoned node.
	AllowCordonTolerations bool `json:"allowCordonTolerations,omitempty"`
}

// +kubebuilder:object:generate=true

// ProfileStatus is what the controller reports of a profile in a cluster.
type ProfileStatus struct {
	// The generation that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// The digest to pin.
	Digest string `json:"digest,omitempty"`
	// The opted-in releases that name this profile, as namespace/name.
	Releases []string `json:"releases,omitempty"`
	// How many of them are held.
	Held *int `json:"held,omitempty"`
}

// Digest identifies the spec whatever its layout. Pins store it, so its form
// is fixed: SHA-256 of compact JSON with sorted keys and no empty fields.
func (s ProfileSpec) Digest() string {
	for digest, spec := range builtInSpecs() {
		if reflect.DeepEqual(&s, spec) {
			return digest
		}
	}
	return s.digest()
}

func (s ProfileSpec) digest() string {
	// Plain structs and maps always encode; the second pass sorts the keys.
	typed, _ := json.Marshal(s)
	var tree map[string]any
	_ = json.Unmarshal(typed, &tree)
	canonical, _ := json.Marshal(tree)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(canonical))
}

// Pin is the pin of the profile as it stands.
func (p *PatchProfile) Pin() Pin {
	return Pin{Name: p.Name, Digest: p.Spec.Digest()}
}

// DecodeProfile validates a parsed document and returns it as a profile. It
// returns every fault at once; the profile is whole only when there is none.
func DecodeProfile(document map[string]any) (*PatchProfile, []Fault) {
	profile := &PatchProfile{}
	faults := decode(ProfileSchema, document, profile)
	return profile, mergeFaults(faults, profile.Spec.conflicts())
}

// Validate finds the faults of a profile that is already decoded.
func (p *PatchProfile) Validate() []Fault {
	bare := PatchProfile{ObjectMeta: metav1.ObjectMeta{Name: p.Name}, Spec: p.Spec}
	bare.APIVersion, bare.Kind = APIVersion, ProfileKind
	encoded, _ := json.Marshal(bare)
	var document map[string]any
	_ = json.Unmarshal(encoded, &document)
	return mergeFaults(Validate(ProfileSchema, document), p.Spec.conflicts())
}

func (s ProfileSpec) conflicts() []Fault {
	var faults []Fault
	for i, toleration := range s.Tolerations {
		faults = append(faults, toleration.Conflicts(Path{"spec", "tolerations"}.Index(i))...)
	}
	for _, key := range slices.Sorted(maps.Keys(s.NodeSelector)) {
		if len(validation.IsQualifiedName(key)) > 0 {
			const problem = "is not the key of a label; write NAME or PREFIX/NAME"
			faults = append(faults, Fault{Path{"spec", "nodeSelector", key}, problem})
		}
	}
	if s.PriorityClassName != "" && len(validation.IsDNS1123Subdomain(s.PriorityClassName)) > 0 {
		const problem = "is not the name of a PriorityClass; use lower-case letters, digits, hyphens and dots"
		faults = append(faults, Fault{Path{"spec", "priorityClassName"}, problem})
	}
	return faults
}
