// Package cluster holds the rules of cluster mode, with no I/O: what the
// release webhook makes of a release, and when the controller lets Flux go on.
package cluster

import (
	"errors"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/schemas"
)

// ErrChartPending marks a chart that Flux does not have either, so that
// waiting for it delays nothing.
var ErrChartPending = errors.New("the chart is not ready")

// Input is all that a decision depends on.
type Input struct {
	// Input holds a release that Strip has returned.
	patchers.Input
	// ChartError says why there is no chart. Unless it is ErrChartPending, the
	// catalog stands in.
	ChartError error
	// Unwatched says that the service may not read the release's namespace.
	Unwatched bool
}

// State says whether Flux may go on with a release.
type State string

// The states. Only a patched release may have its overlay.
const (
	Patched State = "patched"
	// Waiting needs no one to act.
	Waiting State = "waiting"
	// Held has a finding that says why.
	Held State = "held"
)

// Decision says what an opted-in release should be.
type Decision struct {
	State State
	// Release is as the webhook admits it: always gated, and patched unless held.
	Release patchers.Object
	// Key is the data key of the overlay Secret for which Flux waits.
	Key string
	// Overlay has the values that belong under Key. They may come from a Secret.
	Overlay map[string]any
	// Remembered is for the next Input, once the overlay is written.
	Remembered []string
	// Report has no chart when the release is another product's.
	Report schemas.ReleaseReport
}

// Decide works out what an opted-in release should become. It depends on
// nothing but its input, so Flux's dry run sees no drift.
func Decide(in Input) Decision {
	plan := in.plan()
	applied := recordOf(in.Release, plan.Release).String()
	if len(applied) > maxRecord {
		plan.Report.Findings = append(plan.Report.Findings, schemas.CodeEditFailed.Finding(
			"the fields to patch hold over %d KiB, too much for %s to record; move values to a valuesFrom ConfigMap", maxRecord>>10, AppliedAnnotation))
		plan.Release, applied = in.Release, recordOf(nil, nil).String()
	}
	d := Decision{State: Patched, Overlay: plan.Overlay, Remembered: remembered(in.Remembered, plan.Written), Report: plan.Report}
	d.Release, d.Key = withGate(with(plan.Release, atApplied, applied))
	d.Report.Findings = in.findings(plan.Report)
	// The label asks for a patch, so a chart that cannot be placed may not go out.
	unplaced := plan.Ours && plan.Report.Chart == ""
	switch {
	case schemas.HasError(d.Report.Findings), unplaced && !in.pending():
		d.State = Held
	case in.pending():
		d.State = Waiting
	}
	return d
}

func (in Input) pending() bool {
	return errors.Is(in.ChartError, ErrChartPending)
}

func (in Input) plan() patchers.Plan {
	if !in.Unwatched {
		in.Service = true
		return patchers.Decide(in.Input)
	}
	return patchers.Plan{Release: in.Release, Report: schemas.ReleaseReport{Findings: []schemas.Finding{schemas.CodeNamespaceUnwatched.Finding(
		"namespace %s is not one of the service's release namespaces; add it to the chart's releaseNamespaces, or delete the label %s",
		text(in.Release, schemas.Path{"metadata", "namespace"}), schemas.EnabledLabel)}}}
}

// findings drops those that the coming chart will settle.
func (in Input) findings(report schemas.ReleaseReport) []schemas.Finding {
	findings := slices.DeleteFunc(report.Findings, func(f schemas.Finding) bool {
		switch f.Code {
		case schemas.CodeValuesFromUnresolved: // valuesFiles come with the chart
			return in.pending() && strings.HasPrefix(f.Path, "spec.chart")
		case schemas.CodeVersionUnknown, schemas.CodeVersionAssumed, schemas.CodeChartAmbiguous:
			return in.pending()
		}
		return false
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

func floats(release patchers.Object) bool {
	chart := schemas.Path{"spec", "chart", "spec"}
	_, exact := catalog.ParseVersion(text(release, chart.Child("version")))
	return !exact || text(release, chart.Child("sourceRef", "kind")) != "HelmRepository"
}

// Admitted says whether the live release is the one that the decision is about.
func (d Decision) Admitted(live patchers.Object) bool {
	return Gated(live) && keyOf(withoutGate(live)) == d.Key
}
