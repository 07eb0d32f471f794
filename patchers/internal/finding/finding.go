// Package finding describes what is amiss, with a typed cause and typed remedies.
// A Reporter words them, once, for whoever reads the report.
package finding

import (
	"fmt"
	"strings"

	"github.com/farrier-io/farrier/schemas"
)

// Place is where the user would make an edit.
type Place struct {
	// File is empty for the release's own file.
	File string
	Line int
	Path schemas.Path
	// Within names the values that hold the fault, where Path leads only to their reference.
	Within string
}

// Basis says what a cause rests on.
type Basis int

// The bases. A cause that rests on something unread may vanish once it is read.
const (
	OnRelease Basis = iota
	OnChart
	OnUnreadValues
)

// Cause says what is wrong.
type Cause struct {
	Text  string
	Basis Basis
}

// Obstacle is a cause with its remedies, before it has a code or a place.
type Obstacle struct {
	Cause    Cause
	Remedies []Remedy
}

// Because makes an obstacle that rests on the release.
func Because(cause string, remedies ...Remedy) Obstacle {
	return Obstacle{Cause: Cause{Text: cause}, Remedies: remedies}
}

// Finding is one thing that is amiss.
type Finding struct {
	Code     schemas.Code
	Severity schemas.Severity
	At       Place
	// Workload is the subject of the cause's sentence, if it is about one.
	Workload string
	// Flag is the feature flag that it is about, for which consent may be given alone.
	Flag string
	// Consented says that an earlier patch has settled the judgement.
	Consented bool
	// Answered says that the profile has made a note needless.
	Answered bool
	Cause    Cause
	// Remedies are alternatives, best first.
	Remedies []Remedy
}

// New makes a finding of the code's usual severity.
func New(code schemas.Code, at Place, format string, args ...any) Finding {
	return Finding{Code: code, Severity: code.Severity(), At: at, Cause: Cause{Text: fmt.Sprintf(format, args...)}}
}

// Fix returns the finding with further remedies.
func (f Finding) Fix(remedies ...Remedy) Finding {
	f.Remedies = append(f.Remedies[:len(f.Remedies):len(f.Remedies)], remedies...)
	return f
}

// Do returns the finding with a further remedy that reads the same everywhere.
func (f Finding) Do(format string, args ...any) Finding {
	return f.Fix(Do(format, args...))
}

// As returns the finding with another severity than its code's usual one.
func (f Finding) As(severity schemas.Severity) Finding {
	f.Severity = severity
	return f
}

// On returns the finding with a cause that rests on something else.
func (f Finding) On(basis Basis) Finding {
	f.Cause.Basis = basis
	return f
}

// Finding places an obstacle. The lead starts the sentence that its cause ends.
func (o Obstacle) Finding(code schemas.Code, at Place, lead string) Finding {
	return New(code, at, "%s%s", lead, o.Cause.Text).On(o.Cause.Basis).Fix(o.Remedies...)
}

// Invalid reports a fault of a schema, whose problem ends with its remedy.
func Invalid(at Place, fault schemas.Fault) Finding {
	return New(schemas.CodeSchemaInvalid, at, "%s", fault)
}

// Subject is what consent to this finding alone names.
func (f Finding) Subject() string {
	return f.Workload + f.Flag
}

// Sentence joins names as in "a, b and c".
func Sentence(names []string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
