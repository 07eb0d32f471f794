package manifests

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
)

// Change is a file before and after.
type Change struct {
	Path          string
	Before, After []byte
}

// Diff is the change as a unified diff that git apply accepts.
func (c Change) Diff() string {
	name := strings.TrimPrefix(c.Path, "/")
	edits := udiff.Lines(string(c.Before), string(c.After))
	// The edits come from these very texts, so they fit.
	diff, _ := udiff.ToUnified("a/"+name, "b/"+name, string(c.Before), edits, udiff.DefaultContextLines)
	return diff
}

// RedactedDiff is the diff for a report, in which neither a Secret's data nor a
// password shows.
func (c Change) RedactedDiff() string {
	return Change{c.Path, redactText(c.Before), redactText(c.After)}.Diff()
}

// redactText gives nothing at all for a text that it cannot redact.
func redactText(data []byte) []byte {
	parsed, err := yamldoc.Parse(data)
	if err != nil {
		return nil
	}
	want := map[int]any{}
	for i, document := range parsed.Documents {
		want[i] = redact(document.Value)
	}
	redacted, _ := parsed.Edit(want)
	return redacted
}

func redact(value any) any {
	switch v := value.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = redact(item)
		}
		return items
	case patchers.Object:
		fields := make(patchers.Object, len(v))
		for key, field := range v {
			if fields[key] = redact(field); isSensitive(v, key) {
				fields[key] = values.Redact(field)
			}
		}
		return fields
	case string: // values in a ConfigMap, or kubectl's copy of an object
		if !holdsAny([]byte(v), catalog.Sensitive()...) {
			return v
		}
		if parsed, err := yamldoc.ParseValues([]byte(v)); err == nil {
			redacted, _ := parsed.Edit(redact(parsed.Tree).(patchers.Object))
			return string(redacted)
		}
	}
	return value
}

func isSensitive(object patchers.Object, key string) bool {
	if object["kind"] == "Secret" && (key == "data" || key == "stringData" || key == "metadata") {
		return true // kubectl keeps a copy of the data in an annotation
	}
	return slices.Contains(catalog.Sensitive(), key) || key == "value" && slices.Contains(catalog.Sensitive(), text(object, "name"))
}
