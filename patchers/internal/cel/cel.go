// Package cel writes the expressions of admission policies. Whatever comes from
// a user gets into one through Literal, so that text stays text.
package cel

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
)

// MaxInteger is the largest that a patch can hold. The API server turns a larger
// one into a string, and then refuses the object whatever the failure policy.
const MaxInteger = 1<<53 - 1

// Mutation is one edit of a pod. Its expressions read the pod, or the pod
// template, as variables.pod, and its JSON pointer as variables.at.
type Mutation struct {
	Variables []registrationv1.Variable
	// Patch gives a list of JSONPatch. A mutation without one is left out.
	Patch string
	// Params has the mutation run once for each object selected, as params, and
	// never when there is none.
	Params *Params
}

// Params selects objects of the cluster, by a name or by any of some labels.
type Params struct {
	Kind   registrationv1.ParamKind
	Name   string
	Labels []string
}

// Add is the JSONPatch that sets a member, at a pointer within the pod. Both
// arguments are expressions.
func Add(pointer, value string) string {
	return fmt.Sprintf(`JSONPatch{op: "add", path: variables.at + %s, value: %s}`, pointer, value)
}

// Remove is the JSONPatch that deletes a member, which must be there.
func Remove(pointer string) string {
	return fmt.Sprintf(`JSONPatch{op: "remove", path: variables.at + %s}`, pointer)
}

// Literal writes a string, an integer, a list of strings or a map of those.
func Literal(value any) string {
	var items []string
	switch value := value.(type) {
	case string:
		return strconv.Quote(value)
	case int64:
		return strconv.FormatInt(value, 10)
	case []string:
		for _, item := range value {
			items = append(items, Literal(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[string]string:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			items = append(items, Literal(key)+": "+Literal(value[key]))
		}
		return "{" + strings.Join(items, ", ") + "}"
	case map[string]any:
		// Without dyn, the values of a map must all be of one type.
		for _, key := range slices.Sorted(maps.Keys(value)) {
			items = append(items, Literal(key)+": dyn("+Literal(value[key])+")")
		}
		return "{" + strings.Join(items, ", ") + "}"
	}
	panic(fmt.Sprintf("CEL has no literal for a %T", value))
}
