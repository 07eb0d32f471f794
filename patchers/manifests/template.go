package manifests

import (
	"bytes"
	"regexp"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/schemas"
)

var (
	// templateAction finds one outside quotes and comments, where it can break the YAML.
	templateAction = regexp.MustCompile(`^[^"'#]*\{[{%]|^[^#]*\{\{[^}]*["']\w`)
	blockHeader    = regexp.MustCompile(`(^|[:-] +)([&!]\S+ +)*[|>][-+\d]*\s*(#.*\s*)?$`)
)

// looksLikeTemplate tells a template from a manifest that is broken. An action
// inside a block scalar is only text, and a file that Farrier has patched is no template.
func looksLikeTemplate(data []byte) bool {
	if inputs.Holds(data, schemas.ManagedAnnotation) {
		return false
	}
	header := -1 // the indentation of the line that opened a block scalar
	for line := range bytes.Lines(data) {
		indentation := len(line) - len(bytes.TrimLeft(line, " "))
		switch {
		case len(bytes.TrimSpace(line)) == 0, header >= 0 && indentation > header:
		case templateAction.Match(line):
			return true
		case blockHeader.Match(line):
			header = indentation
		default:
			header = -1
		}
	}
	return false
}
