package render

// A prediction lacks most of what a patch may address. So a patch is tried on it
// only for the fields that it has, and where that fails the result is in doubt.

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	sigsjson "sigs.k8s.io/json"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/kustomize"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// Change is one part of a patch: an operation of a JSON patch, or a document to merge.
type Change struct {
	// Op is empty for a merge.
	Op         string
	Path, From schemas.Path
	Body       Object
	// Target is the patch's, or what a merge calls itself.
	Target schemas.Target
}

// Changes reads a patch. It is false for one that kustomize cannot read, which takes all that starts with [ for JSON.
func Changes(patch schemas.Patch) ([]Change, bool) {
	text := []byte(patch.Patch)
	file, err := yamldoc.Parse(text)
	if err != nil || strings.HasPrefix(strings.TrimSpace(patch.Patch), "[") && !json.Valid(text) {
		return nil, false
	}
	var changes []Change
	for _, document := range file.Documents {
		if merge, isMap := document.Value.(Object); isMap {
			namespace := schemas.Path{"metadata", "namespace"}.Text(merge)
			target := schemas.Target{Kind: Kind(merge), Name: Name(merge), Namespace: namespace}
			changes = append(changes, Change{Body: merge, Target: target})
		}
		for _, item := range (schemas.Path{}).List(document.Value) {
			operation, _ := item.(Object)
			changes = append(changes, Change{
				Op:   schemas.Path{"op"}.Text(operation),
				Path: pointer(operation, "path"),
				From: pointer(operation, "from"),
				Body: operation,
			})
		}
	}
	for i := 0; patch.Target != nil && i < len(changes); i++ {
		changes[i].Target = *patch.Target
	}
	return changes, true
}

func pointer(operation Object, field string) schemas.Path {
	return strings.Split(schemas.Path{field}.Text(operation), "/")[1:]
}

// Touches says whether the change alters the field at a path, or something in it.
func (c Change) Touches(at schemas.Path) bool {
	overlaps := func(p schemas.Path) bool {
		shared := min(len(p), len(at))
		return slices.Equal(p[:shared], at[:shared])
	}
	switch c.Op {
	case "":
		return merges(c.Body, at)
	case "test":
		return false
	}
	return overlaps(c.Path) || c.Op == "move" && overlaps(c.From)
}

// Replaces says whether the change sets or drops the whole of a list that does not merge.
func (c Change) Replaces(at schemas.Path) bool {
	return c.Touches(at) && len(c.Path) <= len(at)
}

func merges(node any, at schemas.Path) bool {
	fields, isMap := node.(Object)
	if items, isList := node.([]any); isList && len(at) > 0 { // merged by name, so any item may be the one
		return slices.ContainsFunc(items, func(item any) bool { return merges(item, at[1:]) })
	}
	if len(at) == 0 || !isMap || fields["$patch"] != nil {
		return true
	}
	inner, set := fields[at[0]]
	return set && merges(inner, at[1:])
}

// MaySelect says whether the change's target could be the predicted object, whose
// labels, annotations and namespace are not all known.
func (c Change) MaySelect(object Object) bool {
	return kustomize.Selects(schemas.Target{Group: c.Target.Group, Kind: c.Target.Kind, Name: c.Target.Name}, object)
}

// Untried is a patch whose effect on a predicted object is not known.
type Untried struct {
	Patch release.Patch
	// Object is the name of that object.
	Object string
	// Placement and Env say which of its fields are in doubt.
	Placement, Env bool
}

// Try applies patches to predicted objects.
func Try(objects []Object, patches []release.Patch) (patched []Object, untried []Untried) {
	patched = slices.Clone(objects)
	for _, patch := range patches {
		changes, readable := Changes(patch.Patch)
		for i, object := range patched {
			doubt := Untried{Patch: patch, Object: Name(object), Placement: !readable, Env: !readable}
			for _, change := range changes {
				patched[i] = change.try(patched[i], &doubt)
			}
			if doubt.Placement || doubt.Env {
				untried = append(untried, doubt)
			}
		}
	}
	return patched, untried
}

func (c Change) try(object Object, doubt *Untried) Object {
	if !c.MaySelect(object) {
		return object
	}
	placement := slices.ContainsFunc(placingFields(object), c.Touches)
	_, hasEnv := AtContainer.In(object)
	environment := hasEnv && c.Touches(AtContainer.Child("env"))
	if !placement && !environment {
		return object
	}
	selects, certain := c.selects(object)
	if certain && !selects {
		return object
	}
	if certain && !c.indexesEnv() {
		if changed, ok := c.apply(object); ok {
			return changed
		}
	}
	doubt.Placement, doubt.Env = doubt.Placement || placement, doubt.Env || environment
	return object
}

func placingFields(object Object) []schemas.Path {
	if IsConfig(object) {
		return []schemas.Path{{"data"}}
	}
	spec := PodSpecPath(Kind(object))
	fields := []schemas.Path{
		{"spec", "replicas"},
		spec.Child("schedulingGates"),
		spec.Child("topologySpreadConstraints"),
	}
	for _, field := range catalog.Fields {
		fields = append(fields, spec.Child(string(field)))
	}
	return fields
}

// selects is not certain of a target that asks for what the prediction lacks.
func (c Change) selects(object Object) (selects, certain bool) {
	_, labelled := schemas.Path{"metadata", "labels"}.In(object)
	selects = kustomize.Selects(c.Target, object)
	byHook := strings.HasPrefix(c.Target.AnnotationSelector, hookAnnotation)
	certain = (c.Target.Namespace == "" || labelled) && (c.Target.LabelSelector == "" || labelled) &&
		(c.Target.AnnotationSelector == "" || byHook && (selects || Hook(object) == ""))
	return selects, certain
}

// EnvIndex is the position in the first container's environment that the change counts on.
func (c Change) EnvIndex() (int, bool) {
	env := AtContainer.Child("env")
	for _, path := range []schemas.Path{c.Path, c.From} {
		inserts := c.Op == "add" && len(path) == len(env)+1
		if len(path) > len(env) && slices.Equal(path[:len(env)], env) && !inserts {
			index, err := strconv.Atoi(path[len(env)])
			return index, err == nil
		}
	}
	return 0, false
}

func (c Change) indexesEnv() bool {
	_, indexes := c.EnvIndex()
	return indexes
}

// apply uses the libraries that kustomize does.
func (c Change) apply(object Object) (Object, bool) {
	if c.Op == "" {
		body, _ := json.Marshal(c.Body) // what was parsed always encodes
		patch := schemas.Patch{Patch: string(body), Target: &schemas.Target{}}
		built, err := kustomize.Apply([]Object{object}, schemas.Kustomize{Patches: []schemas.Patch{patch}})
		if err != nil || len(built) != 1 {
			return nil, false
		}
		return built[0], true
	}
	// A copy could double the object with each operation, and its source is seldom in a prediction.
	if c.Op == "copy" {
		return nil, false
	}
	document, _ := json.Marshal(object)
	body, _ := json.Marshal([]any{c.Body})
	operations, err := jsonpatch.DecodePatch(body)
	if err == nil {
		document, err = operations.Apply(document)
	}
	var changed Object
	if err == nil {
		err = sigsjson.UnmarshalCaseSensitivePreserveInts(document, &changed)
	}
	return changed, err == nil
}
