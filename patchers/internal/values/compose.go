package values

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/farrier-io/farrier/schemas"
)

// Layer is one source of values.
type Layer struct {
	// Reference is the valuesFrom entry. It is zero for the inline values.
	Reference schemas.ValuesReference
	// Tree is all that the layer sets.
	Tree Tree
	// Text is the data of a layer with a targetPath.
	Text string
}

// Stack holds a release's layers in Flux's order. The last is the inline values.
type Stack []Layer

// errTargetPath stands in for the parser's own errors, which quote the data.
var errTargetPath = errors.New("its data cannot be set at its targetPath")

// Targeted makes the layer of a reference with a targetPath.
func Targeted(reference schemas.ValuesReference, text string) (Layer, error) {
	layer := Layer{Reference: reference, Tree: Tree{}, Text: text}
	return layer, layer.assign(layer.Tree)
}

// Retargeted makes the layer with that reference which sets the string.
func Retargeted(reference schemas.ValuesReference, value string) (Layer, error) {
	if !reference.Literal {
		value = escape(value)
	}
	return Targeted(reference, value)
}

// escape hides from Helm's --set parser what it would take for syntax.
func escape(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if strings.ContainsRune(`\,[]{}`, r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

func (l Layer) assign(tree Tree) error {
	parse, text := strvals.ParseInto, l.Text
	switch {
	case l.Reference.Literal:
		parse, text = strvals.ParseIntoString, escape(text)
	case text != "" && text[0] == text[len(text)-1] && strings.ContainsAny(text[:1], `'"`):
		parse, text = strvals.ParseIntoString, strings.Trim(text, `'"`)
	}
	if parse(l.Reference.TargetPath+"="+text, tree) != nil {
		return errTargetPath
	}
	return nil
}

// Inline is the index of the inline layer.
func (s Stack) Inline() int {
	return len(s) - 1
}

// Compose gives the values that Helm gets.
func (s Stack) Compose() (Tree, error) {
	own := func(tree Tree) Tree { return tree }
	if slices.ContainsFunc(s, func(l Layer) bool { return l.Reference.TargetPath != "" }) {
		own = Clone
	}
	inline, composed := own(s[s.Inline()].Tree), Tree{}
	for _, layer := range s[:s.Inline()] {
		if layer.Reference.TargetPath == "" {
			composed = merge(composed, own(layer.Tree))
			continue
		}
		// Flux merges the inline values here and again at the end, so the
		// assignment beats them only where it lands in a part that they share.
		composed = merge(composed, inline)
		if err := layer.assign(composed); err != nil {
			return nil, err
		}
	}
	return merge(composed, inline), nil
}

// merge joins maps key by key. Anything else in over wins whole.
func merge(under, over Tree) Tree {
	if len(over) == 0 {
		return under
	}
	merged := make(Tree, len(under)+len(over))
	maps.Copy(merged, under)
	for key, value := range over {
		lower, lowerIsMap := merged[key].(Tree)
		if upper, upperIsMap := value.(Tree); lowerIsMap && upperIsMap {
			value = merge(lower, upper)
		}
		merged[key] = value
	}
	return merged
}
