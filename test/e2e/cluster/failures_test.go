//go:build e2e

package cluster

import (
	"fmt"
	"syscall"
	"testing"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

func TestFailures(t *testing.T) {
	w := start(t)
	names := []string{"inline", "secret", "follower"}
	commit := func(taint string) []any {
		p := profile{name: "infra", taints: []string{taint}}
		return []any{
			p, valuesObject("Secret", "values", tolerating("own")),
			release{name: "inline", pin: p.pin(), spec: []string{inline(tolerating("own"))}},
			release{name: "secret", pin: p.pin(), spec: []string{valuesFrom("Secret", "values")}},
			release{name: "follower", pin: p.name, spec: []string{inline(tolerating("own"))}},
		}
	}
	// As kustomize-controller does, try until it works.
	apply := func(taint string) {
		cp.Eventually(t, "the apply to work", func() error { _, err := w.TryApply(t.Context(), texts(commit(taint))...); return err })
	}
	var history []string
	converge := func(taint string) {
		t.Helper()
		history = append(history, "2.13.3 own "+taint)
		for _, name := range names {
			w.expect(t, name, history...)
		}
	}
	apply("first")
	converge("first")

	t.Log("kill -9 of the leader, with the change admitted and no overlay written")
	leader := w.leader(t)
	// A frozen leader holds the change at its midpoint, for certain.
	leader.Withdraw()
	cp.Eventually(t, "the other replica to answer", func() error { return w.probe(t) })
	cp.Must(t, syscall.Kill(leader.PID(), syscall.SIGSTOP))
	apply("killed")
	if _, err := w.compose(t, "inline"); err == nil {
		t.Fatal("the change went through before the kill")
	}
	leader.Kill()
	converge("killed")

	t.Log("an API server restart straight after a change")
	apply("restarted")
	w.RestartAPIServer(t)
	converge("restarted")
	expectCount(t, w.leader(t), "patched", len(names))

	t.Log("a cold start, with the profile changed and an overlay lost meanwhile")
	for _, replica := range w.replicas {
		replica.Stop()
	}
	if _, err := w.TryApply(t.Context(), fmt.Sprint(release{name: "new"})); err == nil {
		t.Fatal("with the service down, an opted-in release was admitted")
	}
	w.apply(t, commit("cold")[0], release{name: "bystander", optedOut: true})
	overlay, err := w.overlay(t, "follower")
	cp.Must(t, err)
	cp.Must(t, w.Client.Delete(t.Context(), overlay))
	w.startReplicas(t)
	apply("cold")
	converge("cold")
}
