// Package cluster holds the rules of cluster mode, with no I/O: what the
// release webhook makes of a release, and when the controller lets Flux go on.
package cluster

import (
	"errors"
	"fmt"
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// ErrChartPending marks a chart that Flux does not have either, so that
// waiting for it delays nothing.
var ErrChartPending = errors.New("the chart is not ready")

// ErrArtifactMissing is the ErrChartPending for an artifact that its source lists
// and the server lacks. Flux may have it all the same, from another shard.
var ErrArtifactMissing = fmt.Errorf("%w", ErrChartPending)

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

// The states.
const (
	Patched State = "patched"
	// Unpatched has no rules for its chart, and goes out as it is.
	Unpatched State = "unpatched"
	// Waiting needs no one to act.
	Waiting State = "waiting"
	// Held has a finding that says why.
	Held State = "held"
)

// Open says whether the release's values Secret is to be written, which lets Flux go on.
func (s State) Open() bool {
	return s == Patched || s == Unpatched
}

// Decision says what an opted-in release should be.
type Decision struct {
	State State
	// Cause says why a release is waiting or unpatched.
	Cause string
	// Release is as the webhook admits it: always gated, and patched unless held.
	Release patchers.Object
	// Key is the data key of the values Secret for which Flux waits.
	Key string
	// Supplement has the values that belong under Key. They may come from a Secret.
	Supplement map[string]any
	// Remembered is for the next Input, once the values Secret is written.
	Remembered []string
	// Report has no chart when the release is another product's.
	Report schemas.ReleaseReport

	artifactMissing, unwatched bool
}

// Decide works out what an opted-in release should become. It depends on
// nothing but its input, so Flux's dry run sees no drift.
func Decide(in Input) Decision {
	plan := in.plan()
	applied := recordOf(in.Release, plan.Release).String()
	if len(applied) > maxRecord {
		plan.Report.Findings = append(plan.Report.Findings, schemas.CodeEditFailed.Finding(
			"the fields to patch hold over %d KiB, too much for %s to record; move values to a valuesFrom ConfigMap", maxRecord>>10, appliedAnnotation))
		plan.Release, applied = in.Release, recordOf(nil, nil).String()
	}
	d := Decision{Supplement: plan.Supplement, Remembered: remembered(in.Remembered, plan.Written), Report: plan.Report}
	d.Release, d.Key = withGate(with(plan.Release, atApplied, applied))
	d.Report.Findings = in.findings(plan.Report)
	d.State, d.Cause = in.state(plan.Ours, d.Report)
	d.artifactMissing, d.unwatched = errors.Is(in.ChartError, ErrArtifactMissing), in.Unwatched
	return d
}

// state gives a cause where no error finding does.
func (in Input) state(ours bool, report schemas.ReleaseReport) (_ State, cause string) {
	tooOld := slices.ContainsFunc(report.Findings, func(f schemas.Finding) bool { return f.Code == schemas.CodeVersionUnsupported })
	switch awaited := in.awaited(); {
	case schemas.HasError(report.Findings):
		return Held, ""
	case awaited != nil:
		return Waiting, awaited.Error()
	case !ours:
		return Unpatched, "the chart is not Rancher's or Fleet's, so it goes out unpatched; delete the label " + schemas.EnabledLabel
	case report.Chart == "":
		// The label asks for a patch, so a chart that cannot be placed may not go out.
		return Held, ""
	case tooOld:
		return Unpatched, fmt.Sprintf("this %s is older than Farrier's rules, so it goes out unpatched; upgrade it, and it will be patched", report.Chart)
	}
	return Patched, ""
}

func (in Input) plan() patchers.Plan {
	if !in.Unwatched {
		in.Service, in.ChartPending, in.Reader = true, in.pending(), patchers.ForCluster
		return patchers.Decide(in.Input)
	}
	return patchers.Plan{Release: in.Release, Outcome: patchers.Outcome{Report: schemas.ReleaseReport{Findings: []schemas.Finding{schemas.CodeNamespaceUnwatched.Finding(
		"namespace %s is not one of the service's release namespaces; add it to the chart's releaseNamespaces, or delete the label %s",
		schemas.Path{"metadata", "namespace"}.Text(in.Release), schemas.EnabledLabel)}}}}
}

// Admitted says whether the live release is the one that the decision is about.
func (d Decision) Admitted(live patchers.Object) bool {
	return waitsFor(live, d.Key)
}

// Keeps says whether a key of the values Secret stays although the state is not open.
// Each new leader waits anew for a missing artifact, and that must not stop a
// release that has passed as it stands.
func (d Decision) Keeps(live patchers.Object, key string) bool {
	return d.State == Waiting && d.artifactMissing && waitsFor(live, key)
}
