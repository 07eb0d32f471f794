// Package throttle bounds the memory and the cores that requests take.
//
// Moving bytes and working on them are bounded apart, so a slow client costs
// only what it has sent or has yet to read, and keeps no one from working.
package throttle

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// ErrBusy means that a limit is reached, and a later try may pass.
var ErrBusy = errors.New("busy")

// Limits are for all requests together.
type Limits struct {
	// Held is the bytes of bodies and of unsent answers.
	Held int
	// Waiting is how many jobs may wait their turn, and Wait for how long.
	Waiting int
	Wait    time.Duration
	// Running is how many jobs run at once. Each has one share of the memory.
	Running int
}

// Throttle enforces Limits. Jobs run in their order of arrival.
type Throttle struct {
	limits           Limits
	held             atomic.Int64
	waiting, running *semaphore.Weighted
}

// New makes a Throttle.
func New(limits Limits) *Throttle {
	return &Throttle{
		limits:  limits,
		waiting: semaphore.NewWeighted(int64(limits.Waiting)),
		running: semaphore.NewWeighted(int64(limits.Running)),
	}
}

// Job is work that is told how many it has of all the shares.
type Job func(shares, of int) error

// Run runs the job in its turn, or returns ErrBusy.
func (t *Throttle) Run(ctx context.Context, job Job) error {
	return t.run(ctx, 1, job)
}

// RunAlone is Run with all the shares.
func (t *Throttle) RunAlone(ctx context.Context, job Job) error {
	return t.run(ctx, t.limits.Running, job)
}

func (t *Throttle) run(ctx context.Context, shares int, job Job) error {
	if !t.running.TryAcquire(int64(shares)) && !t.wait(ctx, int64(shares)) {
		return ErrBusy
	}
	defer t.running.Release(int64(shares))
	return job(shares, t.limits.Running)
}

func (t *Throttle) wait(ctx context.Context, shares int64) bool {
	if !t.waiting.TryAcquire(1) {
		return false
	}
	defer t.waiting.Release(1)
	ctx, cancel := context.WithTimeout(ctx, t.limits.Wait)
	defer cancel()
	return t.running.Acquire(ctx, shares) == nil
}
