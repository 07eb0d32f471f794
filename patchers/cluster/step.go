package cluster

import (
	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// Step is what the controller does next about a release. It follows one rule:
// the values Secret has values only for a release that has passed.
type Step struct {
	// Close gives the values Secret its ClosedData, and Open its OpenData.
	Close, Open bool
	// Nudge sends the release through the webhook again.
	Nudge bool
}

// Next compares the decision with the release as it is stored. It returns the
// decision as it stands until the step has had its effect.
func (d Decision) Next(live patchers.Object) (Decision, Step) {
	const readmission = "the release has yet to pass the webhook"
	switch {
	case d.obstacle != "":
		// There is no values Secret to write, so the key must name the obstacle.
		return d, Step{Nudge: d.obstacle != schemas.CodeNamespaceUnwatched && awaitedKey(live) != d.Key}
	case !d.State.Open():
		return d, Step{Close: true, Nudge: !Gated(live)}
	case !Gated(live):
		// It was written past the webhook, so the values Secret no longer fits it.
		return d.Await(readmission), Step{Close: true, Nudge: true}
	case !d.Admitted(live):
		// What Flux has until then is whole, if out of date.
		return d.Await(readmission), Step{Nudge: true}
	}
	return d, Step{Open: true}
}

// Await makes a decision wait for something more.
func (d Decision) Await(cause string) Decision {
	d.State, d.Cause = Waiting, cause
	return d
}

// Hold holds a release for a cause that lies outside it.
func (d Decision) Hold(cause string) Decision {
	d.State, d.Cause = Held, cause
	return d
}

// Admitted says whether the live release is the one that the decision is about.
func (d Decision) Admitted(live patchers.Object) bool {
	return Gated(live) && awaitedKey(live) == d.Key && atApplied.Text(live) == atApplied.Text(d.Release)
}
