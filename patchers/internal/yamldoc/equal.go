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
		if !isMap {
			return false
		}
		// An edited document shares most of its maps with the original.
		shared := reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer()
		return shared || maps.EqualFunc(a, b, Equal)
	case []any:
		b, isList := b.([]any)
		return isList && slices.EqualFunc(a, b, Equal)
	case string, int64, bool:
		return a == b
	}
	return reflect.DeepEqual(a, b)
}
