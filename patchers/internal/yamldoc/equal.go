package yamldoc

import (
	"maps"
	"reflect"
	"slices"
)

// Equal compares values. An edit does so at every level, and reflection over
// maps allocates for each entry.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, isMap := b.(map[string]any)
		// An edited document shares most of its maps with the original.
		return isMap && (reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer() || maps.EqualFunc(a, b, Equal))
	case []any:
		b, isList := b.([]any)
		return isList && slices.EqualFunc(a, b, Equal)
	case string, int64, bool:
		return a == b
	}
	return reflect.DeepEqual(a, b)
}
