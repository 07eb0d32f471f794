// Package env reads a container's environment variables as they are typed in
// values and manifests.
package env

import (
	"github.com/farrier-io/farrier/schemas"
)

// Entry makes an entry with a plain value.
func Entry(name, value string) any {
	return map[string]any{"name": name, "value": value}
}

// Name is an entry's name.
func Name(entry any) string {
	return schemas.Path{"name"}.Text(entry)
}

// Value is an entry's plain value.
func Value(entry any) string {
	return schemas.Path{"value"}.Text(entry)
}

// HasReference says whether an entry's value comes from valueFrom.
func HasReference(entry any) bool {
	reference, _ := schemas.Path{"valueFrom"}.In(entry)
	return reference != nil
}

// WithValue returns the entry with another value.
func WithValue(entry any, value string) any {
	fields, _ := entry.(map[string]any)
	return schemas.Path{"value"}.With(fields, value)
}

// Find lists the indexes of the entries with that name.
func Find(entries []any, name string) []int {
	var found []int
	for i, entry := range entries {
		if Name(entry) == name {
			found = append(found, i)
		}
	}
	return found
}

// Values has each variable's value. Of two with one name, the later wins.
func Values(entries []any) map[string]string {
	byName := make(map[string]string, len(entries))
	for _, entry := range entries {
		byName[Name(entry)] = Value(entry)
	}
	return byName
}
