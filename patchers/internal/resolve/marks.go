package resolve

import (
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/schemas"
)

// holding are the judgements for which the service holds a release.
var holding = []schemas.Code{
	schemas.CodeFeaturesRepaired, schemas.CodeFeatureUnproven, schemas.CodeTaintCopyOff, schemas.CodeVersionFloating,
}

// Consent joins the options' and the release's own. The service sees only the
// latter, so an option cannot pass a release that the service would hold.
func Consent(r *release.Release, o Options) (schemas.Consent, []finding.Finding) {
	given := slices.DeleteFunc(slices.Clone(o.Allow), func(entry string) bool {
		code, _, _ := strings.Cut(entry, ":")
		return r.Mode == release.OptedIn && slices.Contains(holding, schemas.Code(code))
	})
	annotated, err := schemas.ParseConsent(r.Marks.Allow.Text)
	if err != nil {
		f := finding.New(schemas.CodeSchemaInvalid, r.Marks.Allow.At, "in %s, %v", schemas.AllowAnnotation, err)
		return given, []finding.Finding{f}
	}
	return append(given, annotated...), nil
}

// ModeConflict reports a release with two writers.
func ModeConflict(r *release.Release) []finding.Finding {
	if r.Mode == release.InGit || !r.Marks.Record.Present {
		return nil
	}
	const problem = "the release is patched in Git and also has the label %s, and it can have only one writer"
	f := finding.New(schemas.CodeModeConflict, r.Marks.Record.At, problem, schemas.EnabledLabel)
	return []finding.Finding{f.Fix(finding.To(finding.RemovePatch)).Do("delete the label")}
}
