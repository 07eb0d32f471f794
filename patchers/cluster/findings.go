package cluster

import (
	"errors"
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/schemas"
)

var errValuesUnread = errors.New("a valuesFrom entry is not read yet")

// findings adds to the core's those that only the service can have.
func (in Input) findings(plan patchers.Plan) []schemas.Finding {
	findings := slices.DeleteFunc(slices.Clone(plan.Report.Findings), func(f schemas.Finding) bool {
		// Which flags exist depends on the version that a range has yet to resolve to.
		aboutFlags := f.Code == schemas.CodeFeaturesInvalid || f.Code == schemas.CodeFeatureUnproven
		return aboutFlags && in.pending() && !exactVersion(in.Release)
	})
	var own []finding.Finding
	if in.ChartError != nil && !in.pending() {
		own = append(own, finding.New(schemas.CodeChartUnavailable, finding.Place{},
			"the values are checked by the catalog alone, as the chart cannot be fetched: %v", in.ChartError).
			Fix(finding.To(finding.GiveChart)))
	}
	if plan.Report.Chart != "" {
		own = append(own, floating(in.Release)...)
	}
	reporter := plan.Reporter
	reporter.Reader = finding.Cluster
	return append(findings, reporter.Report(own...)...)
}

// obstacle says what keeps a values Secret from being written, if anything does.
func (in Input) obstacle() (_ schemas.Finding, found bool) {
	if in.Unwatched {
		return schemas.CodeNamespaceUnwatched.Finding(
			"namespace %s is not one of the service's release namespaces; "+
				"add it to the chart's releaseNamespaces, or %s",
			atNamespace.Text(in.Release), optOutRemedy), true
	}
	return schemas.CodeOverlayConflict.Finding(
		"Secret %s is not Farrier's, and the values Secret needs its name; rename or delete it",
		valuesSecretOf(in.Release)), in.NameTaken
}

func tooLargeToRecord() schemas.Finding {
	return schemas.CodeEditFailed.Finding(
		"the fields to patch hold over %d KiB, too much for %s to record; move values to a valuesFrom ConfigMap",
		maxRecord>>10, appliedAnnotation)
}

func has(report schemas.ReleaseReport, code schemas.Code) bool {
	return slices.ContainsFunc(report.Findings, func(f schemas.Finding) bool { return f.Code == code })
}

func (in Input) pending() bool {
	return errors.Is(in.ChartError, ErrChartPending)
}

// awaited is nil when nothing more is to come.
func (in Input) awaited() error {
	switch {
	case in.pending():
		return in.ChartError
	case slices.ContainsFunc(in.References, unread):
		return errValuesUnread
	}
	return nil
}

func unread(reference patchers.Reference) bool {
	return reference.State == patchers.Unread
}
