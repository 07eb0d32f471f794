package schemas

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"k8s.io/apimachinery/pkg/runtime"
	sigsjson "sigs.k8s.io/json"
)

// Fault is one way in which a document is invalid. Its problem never quotes
// the value, which may have come from a Secret.
type Fault struct {
	Path Path
	// Problem continues a sentence whose subject is the path.
	Problem string
}

func (f Fault) String() string {
	if len(f.Path) == 0 {
		return "the document " + f.Problem
	}
	return f.Path.String() + " " + f.Problem
}

// Validate returns every fault of a parsed document, in the order of their paths.
func (s *Schema) Validate(document any) []Fault {
	var failure *jsonschema.ValidationError
	if !errors.As(s.compiled.Validate(document), &failure) {
		return nil
	}
	faults := flatten(nil, failure)
	slices.SortFunc(faults, func(a, b Fault) int {
		if order := slices.Compare(a.Path, b.Path); order != 0 {
			return order
		}
		return strings.Compare(a.Problem, b.Problem)
	})
	// A value of the wrong type often breaks a second keyword too.
	return slices.CompactFunc(faults, func(a, b Fault) bool { return slices.Equal(a.Path, b.Path) })
}

func flatten(faults []Fault, failure *jsonschema.ValidationError) []Fault {
	at := Path(failure.InstanceLocation)
	switch k := failure.ErrorKind.(type) {
	case *kind.AdditionalProperties:
		for _, name := range k.Properties {
			const problem = "is not a known field; check its spelling and indentation, or delete it"
			faults = append(faults, Fault{at.Child(name), problem})
		}
		return faults
	case *kind.Required:
		for _, name := range k.Missing {
			faults = append(faults, Fault{at.Child(name), "is missing; add it"})
		}
		return faults
	}
	if len(failure.Causes) == 0 {
		return append(faults, Fault{at, problem(failure.ErrorKind)})
	}
	for _, cause := range failure.Causes {
		faults = flatten(faults, cause)
	}
	return faults
}

var typeNames = map[string]string{
	"array": "a list", "object": "a map", "string": "a string", "boolean": "a boolean",
	"integer": "an integer", "number": "a number", "null": "empty",
}

func problem(failure jsonschema.ErrorKind) string {
	switch k := failure.(type) {
	case *kind.Type:
		return typeProblem(k)
	case *kind.Enum:
		choices, _ := json.Marshal(k.Want)
		list := strings.ReplaceAll(strings.Trim(string(choices), "[]"), ",", ", ")
		return "has a value that is not allowed; use one of " + list
	case *kind.Const:
		return fmt.Sprintf("has the wrong value; write %v", k.Want)
	case *kind.Pattern:
		return "is not in the right form; make it match " + k.Want
	case *kind.MaxLength:
		return fmt.Sprintf("is too long; use at most %d characters", k.Want)
	case *kind.Minimum:
		return "is too small; use at least " + k.Want.RatString()
	case *kind.Maximum:
		return "is too large; use at most " + k.Want.RatString()
	case *kind.MaxProperties:
		if k.Want == 0 {
			return `is a map, not a list; start each item with "- "`
		}
	}
	return fmt.Sprintf("breaks the schema's %q rule; correct it", strings.Join(failure.KeywordPath(), "/"))
}

func typeProblem(k *kind.Type) string {
	// Other types are only there to admit an empty placeholder.
	want := k.Want[len(k.Want)-1]
	if slices.Contains(k.Want, "array") {
		want = "array"
	} else if slices.Contains(k.Want, "object") {
		want = "object"
	}
	remedy := "write " + typeNames[want]
	if want == "string" && (k.Got == "boolean" || k.Got == "number") {
		remedy = "put it in quotes"
	}
	return fmt.Sprintf("is %s, not %s; %s", typeNames[k.Got], typeNames[want], remedy)
}

// WithoutVariables drops the faults of values that Flux fills in later, whose
// type and form cannot be known yet.
func WithoutVariables(faults []Fault, document any) []Fault {
	return slices.DeleteFunc(faults, func(f Fault) bool {
		value, _ := f.Path.In(document)
		text, _ := value.(string)
		return HasVariable(text)
	})
}

// decode fills what it can of target. The schema reports the rest better than
// the JSON decoder would.
func decode[T any](schema string, document map[string]any, target *T) []Fault {
	faults := Validate(schema, document)
	// The converter costs far less, but stops at the first fault.
	if len(faults) == 0 && runtime.DefaultUnstructuredConverter.FromUnstructured(document, target) == nil {
		return nil
	}
	encoded, err := json.Marshal(document)
	if err != nil {
		return []Fault{{nil, "holds a value that JSON cannot; put it in quotes"}}
	}
	_ = sigsjson.UnmarshalCaseSensitivePreserveInts(encoded, target)
	return faults
}

// mergeFaults adds the later faults that the earlier ones do not explain.
func mergeFaults(earlier, later []Fault) []Fault {
	faulty := map[string]bool{}
	for _, fault := range earlier {
		faulty[fault.Path.String()] = true
		if len(fault.Path) > 0 {
			faulty[fault.Path[:len(fault.Path)-1].String()] = true
		}
	}
	return append(earlier, slices.DeleteFunc(later, func(f Fault) bool { return faulty[f.Path.String()] })...)
}
