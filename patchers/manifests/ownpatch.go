package manifests

// The patch that takes one build from what the base gives it to its goal.

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

func (t *trial) writeOwnPatches() {
	var needed sync.Map
	t.each(func(rel *release) *fault {
		if !rel.provable() {
			return nil
		}
		s, met, why := t.rebuilt(rel)
		if why != nil || met {
			return why
		}
		operations := operationsFor(s.Value, rel.goal.plan.Release)
		if encoded, _ := json.Marshal(operations); inputs.Holds(encoded, "ENC[") || variables.AnyUnknown(operations) {
			return unprovable(rel, rel.Build, "its own patch would have to copy a secret value", overlayRemedy)
		}
		needed.Store(rel, operations)
		return nil
	})
	for _, f := range t.families {
		for _, rel := range f.releases {
			stored, _ := needed.Load(rel)
			operations, _ := stored.([]any)
			if !t.spoilt && len(operations) > 0 && !rel.AddOwnPatch(t.edits, operations) {
				const cause = "it needs a patch of its own, and no file serves that build alone"
				t.fail(unprovable(rel, rel.Build, cause, "give it an overlay"))
			}
		}
	}
}

// operationsFor is the JSON patch that gives a release the planned fields.
func operationsFor(built, planned patchers.Object) (operations []any) {
	for _, at := range goalFields {
		operations = appendOperations(operations, at, built, planned)
	}
	return operations
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func operation(op string, at schemas.Path) map[string]any {
	var pointer strings.Builder
	for _, step := range at {
		pointer.WriteString("/" + pointerEscapes.Replace(step))
	}
	return map[string]any{"op": op, "path": pointer.String()}
}

func addition(at schemas.Path, value any) any {
	add := operation("add", at)
	add["value"] = value
	return add
}

// appendOperations never names a list's item by its position, which a later edit could
// shift. It adds at either end where that will do, so that such edits still get through.
func appendOperations(operations []any, at schemas.Path, built, planned patchers.Object) []any {
	has, exists := at.In(built)
	wants, wanted := at.In(planned)
	hasMap, isMap := has.(map[string]any)
	wantsMap, staysMap := wants.(map[string]any)
	hasList, wantsList := at.List(built), at.List(planned)
	added := len(wantsList) - len(hasList)
	switch {
	case exists == wanted && reflect.DeepEqual(has, wants):
	case !wanted:
		operations = append(operations, operation("remove", at))
	case isMap && staysMap:
		keys := maps.Clone(hasMap)
		maps.Copy(keys, wantsMap)
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			operations = appendOperations(operations, at.Child(key), built, planned)
		}
	case len(hasList) > 0 && added > 0 && reflect.DeepEqual(hasList, wantsList[:len(hasList)]):
		for _, item := range wantsList[len(hasList):] {
			operations = append(operations, addition(at.Child("-"), item))
		}
	case len(hasList) > 0 && added == 1 && reflect.DeepEqual(hasList, wantsList[1:]):
		operations = append(operations, addition(at.Index(0), wantsList[0]))
	default:
		operations = append(operations, addition(at, wants))
	}
	return operations
}
