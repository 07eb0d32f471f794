package releases

import (
	"bytes"
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/server/internal/store"
)

// pass is what one look at an opted-in release has found.
type pass struct {
	release *unstructured.Unstructured
	entry   *entry
	in      cluster.Input
	// secret is the values Secret, and nil if there is none of Farrier's.
	secret   *corev1.Secret
	decision cluster.Decision
}

func (p pass) outcome() outcome {
	result := outcome{state: p.decision.State, events: eventsOf(p.decision)}
	switch {
	case p.in.ChartError != nil:
		result.again = store.ChartRetry
	case p.decision.State == cluster.Held:
		result.again = reminder
	}
	return result
}

// renderers is the record for a release that goes out.
func (p pass) renderers() cluster.Renderers {
	var stored cluster.Renderers
	if p.secret != nil {
		stored = cluster.RenderersIn(p.secret.Annotations)
	}
	return stored.Approving(p.release.Object)
}

func (t *term) optIn(ctx context.Context, release *unstructured.Unstructured, entry *entry) (outcome, error) {
	in, secret, err := t.Decider.gather(ctx, cluster.Strip(release.Object, cluster.Request{}), store.Live)
	if err != nil {
		return outcome{state: cluster.Waiting}, err
	}
	p := pass{release: release, entry: entry, in: in, secret: secret, decision: cluster.Decide(in)}
	if !p.decision.State.Open() {
		return t.step(ctx, p, nil)
	}
	if problem := t.coverage.Problem(); problem != "" {
		p.decision = p.decision.Hold(problem)
		return t.step(ctx, p, nil)
	}
	data, err := in.OpenData(p.decision)
	if err != nil {
		return outcome{state: cluster.Waiting}, err
	}
	storage, reached := cluster.StorageOf(release.Object)
	switch {
	case maps.EqualFunc(data, p.in.Stored, bytes.Equal):
		return t.step(ctx, p, data)
	case reached && !t.coverage.Covers(storage):
		// It takes a moment, and its end prompts another pass.
		return outcome{state: cluster.Waiting}, nil
	}
	return t.stepOnceCommitted(ctx, p, data)
}

// step takes the next one. The data is the values Secret's, should the release go out.
func (t *term) step(ctx context.Context, p pass, data map[string][]byte) (outcome, error) {
	decision, step := p.decision.Next(p.release.Object)
	result := p.outcome()
	if decision.State != result.state {
		result = outcome{state: decision.State}
	}
	if step.Close {
		data = p.in.ClosedData(decision, p.release.Object)
	}
	if step.Close || step.Open {
		if err := t.writeValuesSecret(ctx, p, data, step.Open); err != nil {
			return outcome{state: cluster.Waiting}, fmt.Errorf("writing the values Secret: %w", err)
		}
	}
	if step.Nudge {
		return t.nudge(ctx, p.release, p.entry, result)
	}
	p.entry.nudges = backoff{}
	if !step.Open || !maps.EqualFunc(data, p.in.Stored, bytes.Equal) {
		p.entry.wakes = backoff{}
		return result, nil
	}
	return t.wake(ctx, p, result)
}
