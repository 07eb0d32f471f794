// Package variables fills in ${VARIABLES} as kustomize-controller does, with
// Flux's own envsubst. What cannot be known is marked, not guessed.
package variables

import (
	"errors"
	"maps"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"github.com/fluxcd/pkg/envsubst/parse"
	sigsjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/schemas"
)

// Knowledge says how much is known of the variables that Flux will have.
type Knowledge int

// The degrees of knowledge.
const (
	// Defaults is for a file that no Flux Kustomization is known to build. A
	// variable takes its default, and is unknown without one.
	Defaults Knowledge = iota
	// Complete says that Flux has Values and no others.
	Complete
	// Partial says that a Secret or the cluster may hold any variable that Values lacks.
	Partial
	// Off says that nothing is substituted.
	Off
)

// Set is the variables of one build.
type Set struct {
	// Values may show in messages, so they hold nothing from a Secret.
	Values    map[string]string
	Knowledge Knowledge
	// Secret names the variables that a Secret sets, which stay unknown.
	Secret map[string]bool
	// Unsure has the values that a source which is not among the inputs may override. They stay unknown too.
	Unsure map[string]string
	// assumed stands for each unknown variable.
	assumed string
}

// unknownMark is a private-use character, which YAML takes in a plain scalar.
const unknownMark = "\uE000"

// ErrSyntax is the error of a text that Flux cannot substitute. It quotes none of the text.
var ErrSyntax = errors.New("holds a ${...} that Flux cannot substitute")

// Unknown says whether a filled text rests on a variable whose value is not known.
func Unknown(text string) bool {
	return strings.Contains(text, unknownMark)
}

// Assuming is the set in which every unknown variable has that value.
func (s Set) Assuming(value string) Set {
	s.assumed = value
	return s
}

// Certain is the set that takes no default on trust.
func (s Set) Certain() Set {
	if s.Knowledge == Defaults {
		s.Knowledge = Partial
	}
	return s
}

// Likely is the set in which nothing that is not among the inputs overrides a value.
func (s Set) Likely() Set {
	likely := maps.Collect(maps.All(s.Unsure))
	maps.Copy(likely, s.Values)
	s.Values = likely
	return s
}

// For is the set that applies to an object, which may opt out.
func (s Set) For(object map[string]any) Set {
	const optOut = "kustomize.toolkit.fluxcd.io/substitute"
	for _, field := range []string{"labels", "annotations"} {
		if (schemas.Path{"metadata", field, optOut}).Text(object) == "disabled" {
			return Set{Knowledge: Off}
		}
	}
	return s
}

// Changes says whether substitution could change the text.
func (s Set) Changes(text string) bool {
	return s.Knowledge != Off && (strings.Contains(text, "${") || strings.Contains(text, "$$"))
}

// Text substitutes in a text. With an error, all of it is unknown.
func (s Set) Text(text string) (string, error) {
	if !s.Changes(text) {
		return text, nil
	}
	tree, err := parse.Parse(text)
	if err != nil {
		return unknownMark, ErrSyntax
	}
	undefaulted := map[string]bool{}
	findUndefaulted(tree.Root, undefaulted)
	filled, err := envsubst.Eval(text, func(name string) (string, bool) {
		value, known := s.Values[name]
		switch {
		case known, s.Knowledge == Complete && !s.Secret[name], s.Knowledge == Defaults && !undefaulted[name]:
			return value, true
		case s.assumed != "" && name == "quote": // Flux's documented way to keep a value a string
			return `"`, true
		case s.assumed != "":
			return s.assumed, true
		}
		return unknownMark + name + unknownMark, true
	})
	if err != nil {
		return unknownMark, ErrSyntax
	}
	return filled, nil
}

func findUndefaulted(node parse.Node, names map[string]bool) {
	var children []parse.Node
	switch n := node.(type) {
	case *parse.ListNode:
		children = n.Nodes
	case *parse.FuncNode:
		children = n.Args
		if n.Name != "=" && n.Name != ":=" && n.Name != ":-" {
			names[n.Param] = true
		}
	}
	for _, child := range children {
		findUndefaulted(child, names)
	}
}

// Scalar substitutes in one string of an object. Flux prints the object anew
// first, so the string loses its quotes, and may come back as another type.
func (s Set) Scalar(text string) (any, error) {
	if !s.Changes(text) {
		return text, nil
	}
	printed, _ := yaml.Marshal(map[string]string{"v": text}) // a string always prints
	filled, err := s.Text(string(printed))
	if err != nil {
		return unknownMark, err
	}
	var holder map[string]any
	encoded, err := yaml.YAMLToJSON([]byte(filled))
	if err != nil || sigsjson.UnmarshalCaseSensitivePreserveInts(encoded, &holder) != nil {
		return unknownMark, ErrSyntax
	}
	return holder["v"], nil
}

// String is Scalar for a field that must be a string. It is empty if that is not known.
func (s Set) String(text string) string {
	filled, _ := s.Scalar(text)
	if result, isString := filled.(string); isString && !Unknown(result) {
		return strings.TrimSpace(result)
	}
	return ""
}
