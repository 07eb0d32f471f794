// Package placement has one file for each field of a profile that says where pods
// run. A field says what the pods are to get, how that merges with what is there,
// and what pod admission does. Which route takes it to each pod is in the catalog.
package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/cel"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/grant"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

// Fields lists the fields, in the order of their operations in a post-render patch.
var Fields = []Field{Tolerations{}, NodeSelector{}, PriorityClass{}}

// Field is one field of a pod's spec that a profile can set.
type Field interface {
	Name() catalog.Field
	// In says whether the profile sets the field.
	In(schemas.ProfileSpec) bool
	// Resolve works out what the release's pods are to get. The wish is nil if that is nothing.
	Resolve(*resolve.Target, *release.Values) (Wish, []finding.Finding)
	// Undo takes back what an earlier wish put in the value, if anything.
	Undo(*write.Draft, catalog.Value)

	// Admit edits a new pod, and returns the edit as a patch of the pod.
	Admit(grant.Grant, catalog.Workload, *corev1.PodSpec) []grant.Operation
	// Mutation is Admit in CEL. The expression says whether the pod is a long-running workload's.
	Mutation(g grant.Grant, longRunning string) cel.Mutation
	// Lacks says whether the pod goes without what the profile sets, in a way that no scheduler would report.
	Lacks(schemas.ProfileSpec, catalog.Workload, *corev1.PodSpec) bool
}

// Wish is what one field is to hold in all of a release's pods.
type Wish interface {
	Field() catalog.Field
	// Edits get the wish into a value. There are none if the value has it already.
	Edits(catalog.Value, *release.Values) []write.Edit
	// Merge is the field of a pod's spec, with the wish in it.
	Merge(spec release.Object) any
}

// Undo takes back all the placement in the draft's earlier record.
func Undo(d *write.Draft) {
	for _, value := range catalog.AllValues() {
		for _, field := range Fields {
			if field.Name() == value.Field {
				field.Undo(d, value)
			}
		}
	}
}

// RecordVersion is the oldest version of the record that suits a profile. The
// releases of Farrier that write version 1 can take back only tolerations.
func RecordVersion(profile schemas.ProfileSpec) int {
	beyondTolerations := func(f Field) bool { return f.Name() != catalog.FieldTolerations && f.In(profile) }
	if slices.ContainsFunc(Fields, beyondTolerations) {
		return 2
	}
	return 1
}

// conflict refuses a release whose own placement stands against the profile's.
func conflict(t *resolve.Target, at finding.Place, cause string, field catalog.Field) finding.Finding {
	return finding.New(schemas.CodePlacementConflict, at, "profile %s sets %s, and %s", t.Pin.Name, field, cause).
		Do("delete it from the release").Do("change the profile")
}
