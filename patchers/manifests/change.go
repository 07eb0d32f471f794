package manifests

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/farrier-io/farrier/patchers/internal/redact"
)

// Change is a file before and after.
type Change struct {
	Path          string
	Before, After []byte
}

// Diff is the change as a unified diff that git apply and patch accept.
func (c Change) Diff() string {
	name := strings.TrimPrefix(c.Path, "/")
	if strings.Contains(name, " ") {
		name += "\t" // as Git ends it, or patch stops at the space
	}
	edits := udiff.Lines(string(c.Before), string(c.After))
	// The edits come from these very texts, so they fit.
	diff, _ := udiff.ToUnified("a/"+name, "b/"+name, string(c.Before), edits, udiff.DefaultContextLines)
	return diff
}

// RedactedDiff is the diff for a report, in which neither a Secret's data nor a
// password shows.
func (c Change) RedactedDiff() string {
	return Change{c.Path, redact.Text(c.Before), redact.Text(c.After)}.Diff()
}
