package yamldoc

import (
	"maps"
	"reflect"
	"slices"
)

// equal compares values. An edit does so at every level, and reflection over
// maps allocates for each entry.
func equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, isMap := b.(map[string]any)
		return isMap && maps.EqualFunc(a, b, equal)
	case []any:
		b, isList := b.([]any)
		return isList && slices.EqualFunc(a, b, equal)
	case string:
		return a == b
	}
	return reflect.DeepEqual(a, b)
}
