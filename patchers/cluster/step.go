package cluster

import "github.com/farrier-io/farrier/patchers"

// Step is what the controller does next about a release. It follows one rule:
// the values Secret has a key only for a release that has passed.
type Step struct {
	// State is the one to report meanwhile.
	State State
	// Withdraw takes out of the values Secret the keys that the decision does not keep.
	Withdraw bool
	// Nudge sends the release through the webhook again.
	Nudge bool
	// Open writes the key for which Flux waits.
	Open bool
}

// Next compares the decision with the release as it is stored.
func (d Decision) Next(live patchers.Object) Step {
	switch {
	case d.unwatched:
		return Step{State: d.State}
	case !Gated(live) && d.State.Open():
		// It was written past the webhook, so the values Secret no longer fits it.
		return Step{State: Waiting, Withdraw: true, Nudge: true}
	case !Gated(live):
		return Step{State: d.State, Withdraw: true, Nudge: true}
	case !d.State.Open():
		return Step{State: d.State, Withdraw: true}
	case !d.Admitted(live):
		// What Flux has until then is whole, if out of date.
		return Step{State: Waiting, Nudge: true}
	}
	return Step{State: d.State, Open: true}
}
