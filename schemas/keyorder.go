package schemas

import (
	"cmp"
	"slices"
	"strings"
)

// leadingKeys are those of patches, tolerations, releases and values that a reader expects first.
// The text of a post-render patch follows this order, so a change makes patched releases out of date.
var leadingKeys = []string{
	"op", "path", "kind", "name", "key", "operator", "value", "effect", "target",
	PinAnnotation, "values", "features", "extraEnv", "extraTolerations",
}

// CompareKeys orders the keys that Farrier adds to a map: the leading ones, then the rest by name.
func CompareKeys(a, b string) int {
	return cmp.Or(cmp.Compare(keyRank(a), keyRank(b)), strings.Compare(a, b))
}

func keyRank(key string) int {
	if i := slices.Index(leadingKeys, key); i >= 0 {
		return i
	}
	return len(leadingKeys)
}
