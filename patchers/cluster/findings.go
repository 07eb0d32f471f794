package cluster

import (
	"errors"
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/schemas"
)

var errValuesUnread = errors.New("a valuesFrom entry is not read yet")

func (in Input) findings(report schemas.ReleaseReport) []schemas.Finding {
	findings := report.Findings
	if in.ChartError != nil && !in.pending() {
		findings = append(findings, schemas.CodeChartUnavailable.Finding(
			"the values are checked by the catalog alone, as the chart cannot be fetched: %v; let Farrier reach source-controller", in.ChartError))
	}
	if report.Chart != "" && floats(in.Release) {
		findings = append(findings, schemas.CodeVersionFloating.Finding(
			"the chart can change with no write to the release, and Flux may then upgrade before Farrier has checked it; give an exact version in spec.chart"))
	}
	return findings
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

func floats(release patchers.Object) bool {
	_, exact := catalog.ParseVersion(atChartSpec.Child("version").Text(release))
	return !exact || atChartSpec.Child("sourceRef", "kind").Text(release) != "HelmRepository"
}
