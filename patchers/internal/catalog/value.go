package catalog

import (
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/json"

	"github.com/farrier-io/farrier/schemas"
)

// Field is a key of a pod's spec that decides where the pod runs.
type Field string

// The fields.
const (
	FieldTolerations   Field = "tolerations"
	FieldNodeSelector  Field = "nodeSelector"
	FieldAffinity      Field = "affinity"
	FieldPriorityClass Field = "priorityClassName"
)

// Fields lists them.
var Fields = []Field{FieldTolerations, FieldNodeSelector, FieldAffinity, FieldPriorityClass}

// Value is a Helm value that feeds one field of some pods. The chart appends a
// list to the pod's built-in one, and merges a map into it.
type Value struct {
	Key   string `json:"key"`
	Field Field  `json:"field"`
	// Own marks the value whose content is the release's own, and is carried to the other pods.
	Own bool `json:"own"`
	// Default is what the chart's values.yaml has there.
	Default Tolerations `json:"default"`
	// Expressions says that it holds match expressions for the pod's required node affinity.
	Expressions bool `json:"expressions"`
	// Affinity is set if it holds the pod's whole affinity, which is then how a selector is said.
	Affinity *Affinity `json:"-"`
	// OverriddenBy are keys that beat it for some of its pods.
	OverriddenBy []string `json:"overriddenBy"`
	// ConfigKey is the key of rancher-config through which Rancher passes the
	// value to a chart that it installs. Rancher keeps such a value when it vanishes.
	ConfigKey string `json:"configKey"`
}

// Affinity describes a value that replaces a pod's affinity.
type Affinity struct {
	// Default holds while the value is absent.
	Default map[string]any
}

// UnmarshalJSON reads the default, with its integers as they are in a parsed file.
func (a *Affinity) UnmarshalJSON(text []byte) error {
	return json.UnmarshalCaseSensitivePreserveInts(text, &a.Default)
}

// Feed ties a workload to a value.
type Feed struct {
	Value
	Versions Range `json:"versions"`
	// Through names the workload whose Deployment the field is copied from, if it is copied.
	Through string `json:"through"`
}

// Schema names the JSON Schema of the values.
func (p *Product) Schema() string {
	if p.Cluster {
		return schemas.ClusterSchema
	}
	return schemas.ValuesSchema(p.Name)
}

// Value finds one of the product's values by its key.
func (p *Product) Value(key string) (Value, bool) {
	i := slices.IndexFunc(p.Values, func(v Value) bool { return v.Key == key })
	if i < 0 {
		return Value{}, false
	}
	return p.Values[i], true
}

// OwnTolerations is the value that holds the release's own tolerations. It is zero for a Cluster.
func (p *Product) OwnTolerations() Value {
	i := slices.IndexFunc(p.Values, func(v Value) bool { return v.Own && v.Field == FieldTolerations })
	if i < 0 {
		return Value{}
	}
	return p.Values[i]
}

// AllValues lists the values of every product, since a record does not say whose it is.
var AllValues = sync.OnceValue(func() []Value {
	var all []Value
	for _, product := range slices.Concat(Products(), Clusters().All()) {
		all = append(all, product.Values...)
	}
	slices.SortStableFunc(all, func(a, b Value) int { return strings.Compare(a.Key, b.Key) })
	return slices.CompactFunc(all, func(a, b Value) bool { return a.Key == b.Key })
})

// Feed finds the value that feeds a field of the workload's pods.
func (w Workload) Feed(field Field) (Feed, bool) {
	for i := range w.FedBy {
		if w.FedBy[i].Field == field {
			return w.FedBy[i], true
		}
	}
	return Feed{}, false
}

// Takes says whether the value is what feeds its field of the workload's pods.
func (w *Workload) Takes(value *Value) bool {
	for i := range w.FedBy {
		if w.FedBy[i].Field == value.Field {
			return w.FedBy[i].Key == value.Key
		}
	}
	return false
}

// Route is the first way that gets a field to the workload's pods.
func (w Workload) Route(field Field) schemas.Route {
	_, fed := w.Feed(field)
	switch {
	case fed:
		return schemas.RouteValues
	case w.Origin == Chart:
		return schemas.RoutePostRender
	case w.Admissible():
		return schemas.RouteAdmission
	}
	return schemas.RouteNone
}

// Admissible says whether pod admission edits the workload.
func (w Workload) Admissible() bool {
	return w.Match != nil && w.Role != RoleUpgradeController && w.Origin != Downstream
}
