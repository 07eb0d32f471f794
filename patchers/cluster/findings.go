package cluster

// A finding that rests on something the service has yet to read is no reason to
// hold a release. It is dropped, and the release waits.

import (
	"errors"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/schemas"
)

var errValuesUnread = errors.New("a valuesFrom entry is not read yet")

func (in Input) findings(report schemas.ReleaseReport) []schemas.Finding {
	findings := slices.DeleteFunc(report.Findings, func(f schemas.Finding) bool {
		return in.pending() && restsOnChart(f) || in.restsOnUnread(f)
	})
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

func restsOnChart(f schemas.Finding) bool {
	switch f.Code {
	case schemas.CodeValuesFromUnresolved: // valuesFiles come with the chart
		return strings.HasPrefix(f.Path, "spec.chart")
	case schemas.CodeVersionUnknown, schemas.CodeVersionAssumed, schemas.CodeChartAmbiguous:
		return true
	}
	return false
}

// restsOnUnread says whether the finding is about an unread entry, or about values
// that one may override: the valuesFiles', an earlier entry's, or by a targetPath
// the inline ones.
func (in Input) restsOnUnread(f schemas.Finding) bool {
	if f.Path == "spec.chart.spec.valuesFiles" || f.Path == "spec.chartRef" && !restsOnChart(f) {
		return slices.ContainsFunc(in.References, unread)
	}
	inline := strings.HasPrefix(f.Path+".", "spec.values.")
	for i, reference := range in.References {
		at := atValuesFrom.Index(i)
		if f.Path == at.String() && reference.State != patchers.Missing {
			return slices.ContainsFunc(in.References[i:], unread)
		}
		if inline && unread(reference) && at.Child("targetPath").Text(in.Release) != "" {
			return true
		}
	}
	return false
}

func floats(release patchers.Object) bool {
	_, exact := catalog.ParseVersion(atChartSpec.Child("version").Text(release))
	return !exact || atChartSpec.Child("sourceRef", "kind").Text(release) != "HelmRepository"
}
