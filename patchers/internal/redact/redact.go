// Package redact hides passwords, and the data of Secrets that are written out,
// in what goes into a report.
package redact

import (
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
)

// Values returns a copy of the tree that is fit for a report.
func Values(tree values.Tree) values.Tree {
	return document(tree).(values.Tree)
}

// Text does the same for a file. It gives nothing for one that it cannot redact.
func Text(data []byte) []byte {
	parsed, err := yamldoc.Parse(data)
	if err != nil {
		return nil
	}
	want := map[int]any{}
	for i, d := range parsed.Documents {
		want[i] = document(d.Value)
	}
	redacted, _ := parsed.Edit(want)
	return redacted
}

// passwords are the strings that were found under a sensitive name.
type passwords map[string]bool

// document also hides a password's copies, such as an alias makes.
func document(value any) any {
	found := passwords{}
	value = found.hide(value)
	if len(found) == 0 {
		return value
	}
	return values.Map(value, func(scalar any) any {
		if text, _ := scalar.(string); found[text] {
			return values.Redacted
		}
		return scalar
	})
}

func (found passwords) hide(value any) any {
	switch v := value.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = found.hide(item)
		}
		return items
	case values.Tree:
		fields := make(values.Tree, len(v))
		for key, field := range v {
			fields[key] = found.field(v, key, field)
		}
		return fields
	case string:
		return embedded(v)
	}
	return value
}

func (found passwords) field(parent values.Tree, key string, value any) any {
	name := key
	if variable, named := parent["name"].(string); named && key == "value" {
		name = variable
	}
	switch {
	case slices.Contains(catalog.Sensitive(), name) && !values.IsEmpty(value):
		if text, isString := value.(string); isString {
			found[text] = true
		}
		return values.Redact(value)
	// kubectl keeps a copy of the data in an annotation.
	case parent["kind"] == "Secret" && (key == "data" || key == "stringData" || key == "metadata"):
		return values.Redact(value)
	}
	return found.hide(value)
}

// embedded looks into a string: values in a ConfigMap, or kubectl's copy of an object.
func embedded(text string) string {
	if !strings.Contains(text, "Secret") && !slices.ContainsFunc(catalog.Sensitive(), func(name string) bool { return strings.Contains(text, name) }) {
		return text
	}
	parsed, err := yamldoc.ParseValues([]byte(text))
	if err != nil {
		return text
	}
	redacted, _ := parsed.Edit(Values(parsed.Tree))
	return string(redacted)
}
