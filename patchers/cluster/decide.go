// Package cluster holds the rules of cluster mode, with no I/O: what the
// release webhook makes of a release, and when the controller lets Flux go on.
package cluster

import (
	"errors"
	"fmt"

	"github.com/farrier-io/farrier/patchers"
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
	// NameTaken says that someone else's Secret has the name of the values Secret.
	NameTaken bool
	// Stored is the data of the values Secret.
	Stored map[string][]byte
	// FlagsOut identifies the feature flags that last went out.
	FlagsOut string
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
	// Held has a finding, or else a cause, that says why.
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
	// Remembered and FlagsOut are for the next Input, once the values have gone out.
	Remembered []string
	FlagsOut   string
	// Report has no chart when the release is another product's.
	Report schemas.ReleaseReport

	// obstacle is what keeps a values Secret from being written, if anything does.
	obstacle schemas.Code
}

// Decide works out what an opted-in release should become. It depends on
// nothing but its input, so Flux's dry run sees no drift.
func Decide(in Input) Decision {
	plan := in.plan()
	applied := recordOf(in.Release, plan.Release).String()
	d := Decision{
		Supplement: plan.Supplement, Report: plan.Report,
		Remembered: remembered(in.Remembered, plan.Written), FlagsOut: flagsDigest(plan.Release, plan.Supplement),
	}
	d.Report.Findings = in.findings(plan)
	if len(applied) > maxRecord {
		d.Report.Findings = append(d.Report.Findings, tooLargeToRecord())
		plan.Release, applied = in.Release, recordOf(nil, nil).String()
	}
	d.Key = keyOf(plan.Release)
	obstacle, found := in.obstacle()
	if found {
		d.Report.Findings = append(d.Report.Findings, obstacle)
		d.obstacle = obstacle.Code
		d.Key += heldInfix + string(obstacle.Code)
	}
	d.Release = withGate(atApplied.With(plan.Release, applied), d.Key)
	d.State, d.Cause = in.state(plan.Ours, d.Report)
	return d
}

// state gives a cause where no error finding does.
func (in Input) state(ours bool, report schemas.ReleaseReport) (_ State, cause string) {
	tooOld := has(report, schemas.CodeVersionUnsupported)
	switch awaited := in.awaited(); {
	case schemas.HasError(report.Findings):
		return Held, ""
	case awaited != nil:
		return Waiting, awaited.Error()
	case !ours:
		return Unpatched, "the chart is not Rancher's or Fleet's, so it goes out unpatched; " + optOutRemedy
	case report.Chart == "":
		// The label asks for a patch, so a chart that cannot be placed may not go out.
		return Held, ""
	case tooOld:
		return Unpatched, fmt.Sprintf(
			"this %s is older than Farrier's rules, so it goes out unpatched; upgrade it, and it will be patched",
			report.Chart)
	}
	return Patched, ""
}

func (in Input) plan() patchers.Plan {
	if in.Unwatched {
		return patchers.Plan{Release: in.Release}
	}
	in.Service, in.ChartPending, in.Reader = true, in.pending(), patchers.ForCluster
	return in.planAllowingRepair()
}
