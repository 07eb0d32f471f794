package finding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/schemas"
)

// Reporter turns findings into those of a report.
type Reporter struct {
	Reader  Reader
	Consent schemas.Consent
	// Checking says that the run must prove its result, so what is left unjudged is an error.
	Checking bool
	// Awaited are the bases that will be read soon. Findings that rest on one are left out.
	Awaited []Basis
	// Lacks are the remedies to leave out.
	Lacks []Action
}

// Allows says whether the operator has overruled the finding.
func (r Reporter) Allows(f Finding) bool {
	overrulable := f.Severity == schemas.SeverityWarning || f.Severity == schemas.SeverityError && f.Code.Judgement()
	return overrulable && (f.Consented || r.Consent.Allows(f.Code, f.Subject()))
}

// Blocks says whether any of the findings forbids an edit.
func (r Reporter) Blocks(findings []Finding) bool {
	blocks := func(f Finding) bool { return f.Severity == schemas.SeverityError && !r.Allows(f) }
	return slices.ContainsFunc(findings, blocks)
}

// Report words the findings, and drops repeats. The result is never nil.
func (r Reporter) Report(findings ...Finding) []schemas.Finding {
	reported := make([]schemas.Finding, 0, len(findings))
	seen := make(map[schemas.Finding]bool, len(findings))
	for _, f := range findings {
		worded := r.word(f)
		if !seen[worded] && !slices.Contains(r.Awaited, f.Cause.Basis) {
			reported, seen[worded] = append(reported, worded), true
		}
	}
	return reported
}

func (r Reporter) word(f Finding) schemas.Finding {
	worded := schemas.Finding{
		Code: f.Code, Severity: f.Severity, File: f.At.File, Path: f.At.Path.String(), Line: f.At.Line,
		Workload: f.Workload, Cause: f.Cause.Text, Answered: f.Answered,
	}
	switch {
	case r.Allows(f):
		worded.Severity, worded.Allowed = schemas.SeverityWarning, true
	case r.Checking && f.Code.Unjudged():
		worded.Severity = schemas.SeverityError
	}
	if f.At.Within != "" {
		worded.Cause = "in " + f.At.Within + ": " + worded.Cause
	}
	var remedies []string
	for _, remedy := range f.Remedies {
		text := remedy.For(r.Reader)
		settled := worded.Allowed && (remedy.Action == Allow || remedy.Action == Annotate)
		if text != "" && !settled && !slices.Contains(r.Lacks, remedy.Action) && !slices.Contains(remedies, text) {
			remedies = append(remedies, text)
			worded.Paste += remedy.Paste
			worded.Step = cmp.Or(worded.Step, steps[remedy.Action])
		}
	}
	worded.Remedy = strings.Join(remedies, ", or ")
	worded.Message = strings.TrimSpace(f.Workload + " " + worded.Cause)
	if worded.Remedy != "" {
		worded.Message += "; " + worded.Remedy
	}
	return worded
}
