package installer

// A field that Flux's CRD lacks fails the apply, or is dropped in silence. But a newer
// Flux may have it, so it is an error only when it looks like a slip or was removed.

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/schemas"
)

// betaFields were removed in v2. Each has what took its place.
var betaFields = map[string]string{
	"patchesStrategicMerge": "patches", "patchesJson6902": "patches", "valuesFile": "valuesFiles",
}

func (h *HelmRelease) validate(r *release.Release, faults []schemas.Fault) {
	r.Refusal = refuseEncrypted(h.Object, h.Locate.find(schemas.Path{"sops"}))
	for _, fault := range faults {
		f := finding.Invalid(h.Locate.find(fault.Path), fault)
		_, present := fault.Path.In(h.Object)
		switch {
		// Such as a version of 2.10 without quotes, which would pass for none.
		case present && len(fault.Path) > 1 && fault.Path[1] == "chart":
			r.Refusal = append(r.Refusal, f)
		case len(fault.Path) < 2 || slices.Contains([]string{"chart", "values", "valuesFrom"}, fault.Path[1]):
			r.Unreadable = append(r.Unreadable, f)
		default:
			r.Findings = append(r.Findings, f)
		}
	}
	for _, at := range []schemas.Path{atAnnotations, atValues, atValuesFrom, atPostRenderers} {
		if schemas.HasVariable(at.Text(h.Object)) {
			f := finding.New(schemas.CodeValuesFromUnresolved, h.Locate.find(at),
				"Flux fills in all of %s from a variable, so it cannot be patched", at)
			r.Unreadable = append(r.Unreadable, f.Do("write it out").Fix(finding.To(finding.UseClusterMode)))
		}
	}
	if h.typed.Spec.Upgrade.PreserveValues {
		f := finding.New(schemas.CodeValuesPreserved, h.Locate.find(schemas.Path{"spec", "upgrade", "preserveValues"}),
			"with preserveValues, a key that Farrier stops writing lives on in the Helm release")
		r.Findings = append(r.Findings, f.Do("switch it off"))
	}
	if !h.Service { // the API server has had its say
		r.Findings = append(r.Findings, h.unknownFields(nil, h.Object, releaseShape(), nil)...)
	}
}

// shape has the fields of an object, or of each item of a list. It is nil where any will do.
type shape map[string]shape

var releaseShape = sync.OnceValue(func() shape {
	spec := shapeOf(reflect.TypeFor[helmv2.HelmReleaseSpec]())
	return shape{"apiVersion": nil, "kind": nil, "metadata": nil, "status": nil, "sops": nil, "spec": spec}
})

func shapeOf(t reflect.Type) shape {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return nil
	}
	fields := shape{}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = shapeOf(field.Type)
		} else {
			maps.Copy(fields, shapeOf(field.Type))
		}
	}
	return fields
}

func (h *HelmRelease) unknownFields(at schemas.Path, value any, known, parent shape) []finding.Finding {
	var findings []finding.Finding
	for i, item := range (schemas.Path{}).List(value) {
		findings = append(findings, h.unknownFields(at.Index(i), item, known, parent)...)
	}
	fields, _ := value.(Object)
	for name, field := range fields {
		switch inner, exists := known[name]; {
		case inner != nil:
			findings = append(findings, h.unknownFields(at.Child(name), field, inner, known)...)
		case !exists && !h.hasBetaField(name):
			findings = append(findings, h.unknownField(at.Child(name), known, parent))
		}
	}
	if len(fields) > 0 {
		byName := func(a, b finding.Finding) int { return cmp.Compare(a.At.Path[len(at)], b.At.Path[len(at)]) }
		slices.SortStableFunc(findings, byName)
	}
	return findings
}

// hasBetaField says that the name is one of betaFields, and that the release's API still has it.
func (h *HelmRelease) hasBetaField(name string) bool {
	return betaFields[name] != "" && strings.Contains(schemas.Path{"apiVersion"}.Text(h.Object), "beta")
}

func (h *HelmRelease) unknownField(at schemas.Path, siblings, parent shape) finding.Finding {
	name := at[len(at)-1]
	f := finding.New(schemas.CodeSchemaInvalid, h.Locate.find(at), "%.200s is not a field of a HelmRelease", at)
	names := slices.Sorted(maps.Keys(siblings))
	near := slices.IndexFunc(names, func(sibling string) bool { return nearMiss(name, sibling) })
	_, belongsAbove := parent[name]
	switch {
	case betaFields[name] != "":
		return f.Do("it was removed in v2, so use %s", betaFields[name])
	case near >= 0:
		return f.Do("write %s", names[near])
	case belongsAbove || siblings.holds(name) || len(at) == 4 && releaseShape()["spec"].has(name):
		return f.Do("check its indentation")
	}
	return f.As(schemas.SeverityWarning).Do("delete it, unless a newer Flux has it")
}

func (s shape) has(name string) bool {
	_, has := s[name]
	return has
}

// holds says whether the name is that of a field one or two levels down.
func (s shape) holds(name string) bool {
	for _, inner := range s {
		if inner.has(name) || inner["spec"].has(name) {
			return true
		}
	}
	return false
}

// nearMiss says whether two names differ by case, or by at most one edit, or two for long ones.
func nearMiss(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	allowed := 1 + min(len(b)/6, 1)
	if len(a) > len(b)+allowed {
		return false
	}
	previous := make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range len(a) {
		current := []int{i + 1}
		for j := range len(b) {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			current = append(current, min(change, previous[j+1]+1, current[j]+1))
		}
		previous = current
	}
	return previous[len(b)] <= allowed
}
