package manifests

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/farrier-io/farrier/patchers/internal/parallel"
	"github.com/farrier-io/farrier/patchers/internal/redact"
	"github.com/farrier-io/farrier/patchers/internal/values"
)

// Change is a file before and after.
type Change struct {
	Path          string
	Before, After []byte
}

// Diff is the change as a unified diff that git apply and patch accept.
func (c Change) Diff() string {
	return c.header("") + hunks(c.Before, c.After)
}

// RedactedDiff is the diff for a report or a log. Its line numbers are those of the file.
func (c Change) RedactedDiff() string {
	shown := hunks(redact.Text(c.Before), redact.Text(c.After))
	for line := range strings.Lines(shown) {
		// Under another name it applies to no file, and so cannot write over a password.
		if strings.HasPrefix(line, "+") && strings.Contains(line, values.Redacted) {
			return c.header(".redacted") + shown
		}
	}
	return c.header("") + shown
}

// Diffs makes one kind of diff for each change, on all cores.
func Diffs(changes []Change, diff func(Change) string) []string {
	diffs := make([]string, len(changes))
	parallel.Each(len(changes), func(i int) { diffs[i] = diff(changes[i]) })
	return diffs
}

func (c Change) header(suffix string) string {
	name := strings.TrimPrefix(c.Path, "/") + suffix
	if strings.Contains(name, " ") {
		name += "\t" // as Git ends it, or patch stops at the space
	}
	return "--- a/" + name + "\n+++ b/" + name + "\n"
}

func hunks(before, after []byte) string {
	edits := udiff.Lines(string(before), string(after))
	// The edits come from these very texts, so they fit.
	diff, _ := udiff.ToUnified("", "", string(before), edits, udiff.DefaultContextLines)
	return strings.TrimPrefix(diff, "--- \n+++ \n")
}
