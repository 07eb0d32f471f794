// Package throttle bounds the memory and the cores that requests take.
//
// Reading a body and working on it are bounded apart, so a slow client costs
// only the bytes that it has sent, and keeps no one from working.
package throttle

import (
	"context"
	"errors"
	"io"
	"time"

	"golang.org/x/sync/semaphore"
)

// ErrBusy means that a limit is reached, and a later try may pass.
var ErrBusy = errors.New("busy")

// Limits are for all requests together.
type Limits struct {
	// Buffered is the bytes of body that are held.
	Buffered int
	// Waiting is how many jobs may wait their turn, and Wait for how long.
	Waiting int
	Wait    time.Duration
	// Running is how many jobs run at once, and Weight what they may add up to.
	Running int
	Weight  int
}

// Throttle enforces Limits. Jobs run in their order of arrival.
type Throttle struct {
	limits                     Limits
	buffered, waiting, running *semaphore.Weighted
}

// New makes a Throttle.
func New(limits Limits) *Throttle {
	return &Throttle{
		limits:   limits,
		buffered: semaphore.NewWeighted(int64(limits.Buffered)),
		waiting:  semaphore.NewWeighted(int64(limits.Waiting)),
		running:  semaphore.NewWeighted(int64(limits.Weight)),
	}
}

// Run runs the job when there is room for its weight, or returns ErrBusy. One
// that outweighs the limit runs alone.
func (t *Throttle) Run(ctx context.Context, weight int, job func() error) error {
	// No job counts for less than its share, which bounds their number too.
	share := int64(min(max(weight, t.limits.Weight/t.limits.Running), t.limits.Weight))
	if !t.running.TryAcquire(share) && !t.wait(ctx, share) {
		return ErrBusy
	}
	defer t.running.Release(share)
	return job()
}

func (t *Throttle) wait(ctx context.Context, share int64) bool {
	if !t.waiting.TryAcquire(1) {
		return false
	}
	defer t.waiting.Release(1)
	ctx, cancel := context.WithTimeout(ctx, t.limits.Wait)
	defer cancel()
	return t.running.Acquire(ctx, share) == nil
}

// Meter counts what is read from the body as held, until it is closed. Past the
// limit, Read returns ErrBusy. Close leaves the body itself open.
func (t *Throttle) Meter(body io.Reader) io.ReadCloser {
	return &meter{body: body, buffered: t.buffered}
}

type meter struct {
	body     io.Reader
	buffered *semaphore.Weighted
	held     int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.body.Read(p)
	if !m.buffered.TryAcquire(int64(n)) {
		return 0, ErrBusy
	}
	m.held += int64(n)
	return n, err
}

func (m *meter) Close() error {
	m.buffered.Release(m.held)
	m.held = 0
	return nil
}
