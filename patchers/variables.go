package patchers

// Flux fills in ${VARIABLES} after Farrier has seen a file. Their defaults are
// the best guess at what it will put there.

import (
	"regexp"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

var variableWithDefault = regexp.MustCompile(`\$\{\w+:?[-=]([^{}]*)\}`)

// withDefaults fills in each ${VAR:=default} and ${VAR:-default}.
func withDefaults(text string) (filled string, changed bool) {
	if !schemas.HasVariable(text) {
		return strings.TrimSpace(text), false
	}
	filled = variableWithDefault.ReplaceAllStringFunc(text, func(variable string) string {
		return strings.Trim(variableWithDefault.FindStringSubmatch(variable)[1], `"'`)
	})
	return strings.TrimSpace(filled), filled != text
}

// withVariablesFilled gives each ${VAR:-default} its default, typed as Flux would find it.
func withVariablesFilled(tree values.Tree) values.Tree {
	return values.Map(tree, func(scalar any) any {
		stated, _ := scalar.(string)
		filled, changed := withDefaults(stated)
		if !changed {
			return scalar
		}
		if parsed, err := yamldoc.Parse([]byte(filled)); err == nil && len(parsed.Documents) == 1 {
			switch typed := parsed.Documents[0].Value.(type) {
			case bool, int64:
				return typed
			}
		}
		return filled
	}).(values.Tree)
}
