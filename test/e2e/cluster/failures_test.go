//go:build e2e

package cluster

import (
	"fmt"
	"slices"
	"syscall"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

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
		cp.Eventually(t, "the apply to work", func() error { return w.tryApply(t, commit(taint)...) })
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

	t.Log("kill -9 of the leader, with the change admitted and no values Secret written")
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
	w.replicas = slices.DeleteFunc(w.replicas, func(r *cp.Replica) bool { return r == leader })
	converge("killed")

	t.Log("an API server restart straight after a change")
	apply("restarted")
	w.RestartAPIServer(t)
	converge("restarted")
	expectCount(t, w.leader(t), "patched", len(names))

	t.Log("a cold start, with the profile changed and a values Secret lost meanwhile")
	w.stopReplicas(t)
	if _, err := w.TryApply(t.Context(), fmt.Sprint(release{name: "new"})); err == nil {
		t.Fatal("with the service down, an opted-in release was admitted")
	}
	w.apply(t, commit("cold")[0], release{name: "bystander", optedOut: true})
	secret, err := w.valuesSecret(t, "follower")
	cp.Must(t, err)
	cp.Must(t, w.Client.Delete(t.Context(), secret))
	w.startReplicas(t)
	apply("cold")
	converge("cold")

	t.Log("the emergency exit, and the way back")
	w.stopReplicas(t)
	suspend := func(suspended bool) {
		for _, name := range names {
			cp.Must(t, w.patch(t, name, fmt.Sprintf(`{"spec": {"suspend": %v}}`, suspended)))
		}
	}
	suspend(true)
	var comeBack []func()
	for _, kind := range []client.Object{
		&registrationv1.MutatingWebhookConfiguration{}, &registrationv1.ValidatingWebhookConfiguration{},
		&registrationv1.ValidatingAdmissionPolicyBinding{},
	} {
		comeBack = append(comeBack, w.remove(t, kind))
	}
	cp.Eventually(t, "an opted-in release to be let in", func() error {
		_, err := w.TryApply(t.Context(), fmt.Sprint(release{name: "new"}))
		return err
	})
	w.expectShown(t, "new", "in sync")
	apply("exit")
	w.replicas = []*cp.Replica{w.farrier.Start(t)}
	w.expectEvent(t, "new", "Warning NotAdmitted", "WebhookConfiguration")
	for _, restore := range comeBack {
		restore()
	}
	cp.Eventually(t, "the webhook to answer", func() error { return w.probe(t) })
	suspend(false)
	converge("exit")
	w.expectEvent(t, "new", "Normal Patched", "")
}
