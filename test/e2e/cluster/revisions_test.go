//go:build e2e

package cluster

import (
	"fmt"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/action"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

// TestNothingUncheckedReachesHelm shares one cluster. Each also passes alone.
func TestNothingUncheckedReachesHelm(t *testing.T) {
	w := start(t)
	t.Run("TornCommit", w.testTornCommit)
	t.Run("VersionRange", w.testVersionRange)
	t.Run("ValuesEditedWhileDown", w.testValuesEditedWhileDown)
	t.Run("OnlyNewRevisionsOfOptedInReleases", w.testOnlyNewRevisionsOfOptedInReleases)
	t.Run("OutOfReach", w.testOutOfReach)
}

func (w *world) testTornCommit(t *testing.T) {
	const flag = `features: "harvester=false"`
	expectFlagKept := func(t *testing.T, name string) {
		t.Helper()
		w.expect(t, name, "2.13.3", "2.13.4")
		for i, revision := range w.flux.upgrades(name) {
			if features := fmt.Sprint(revision.values["features"]); i > 1 || !strings.Contains(features, "harvester=false") {
				t.Errorf("revision %d, of two that the commits call for, has the flags %s", i+1, features)
			}
		}
	}
	commits := func(name string) (before []any, values, moved any) {
		from := valuesFrom("Secret", name)
		return []any{valuesObject("Secret", name, flag), release{name: name, spec: []string{from}}},
			valuesObject("Secret", name, "hostname: a"), release{name: name, version: "2.13.4", spec: []string{from, inline(flag)}}
	}
	editByHand := func(t *testing.T, name string) {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
		cp.Must(t, w.Client.Patch(t.Context(), secret,
			mergePatch(`{"metadata": {"labels": null}, "stringData": {"values.yaml": "hostname: a"}}`)))
		w.expectEvent(t, name, "Normal Waiting", "the release may be about to")
	}

	t.Run("a flag moves from a Secret to the release", func(t *testing.T) {
		before, values, moved := commits("torn")
		w.apply(t, before...)
		w.expect(t, "torn", "2.13.3")
		cp.Must(t, w.commit(t, func() error {
			cp.Must(t, w.applyPart(t, values))
			w.expectEvent(t, "torn", "Normal Waiting", "has yet to apply the whole of its commit")
			w.expectShown(t, "torn", "has yet to check these values")
			return w.applyPart(t, moved)
		}))
		expectFlagKept(t, "torn")
	})

	t.Run("the same, with no Kustomization to ask", func(t *testing.T) {
		before, values, moved := commits("by-hand")
		w.apply(t, before...)
		w.expect(t, "by-hand", "2.13.3")
		editByHand(t, "by-hand")
		w.apply(t, values, moved)
		expectFlagKept(t, "by-hand")
	})

	t.Run("the same, as the fix for a hold", func(t *testing.T) {
		before, values, moved := commits("mended")
		w.apply(t, before...)
		w.expect(t, "mended", "2.13.3")
		w.apply(t, valuesObject("Secret", "mended", `features: "typo=false"`))
		w.expectHeld(t, "mended", "FeaturesInvalid", "typo")
		editByHand(t, "mended")
		w.apply(t, values, moved)
		expectFlagKept(t, "mended")
	})
}

func (w *world) testVersionRange(t *testing.T) {
	r := release{name: "range", version: ">=2.13.0", spec: []string{inline(`features: "embedded-cluster-api=false"`)}}
	w.apply(t, r)
	w.expect(t, r.name, "2.13.3")

	t.Log("a chart that lacks the flag is held")
	w.flux.moveRange(r.name, "2.14.4")
	w.expectHeld(t, r.name, "FeaturesInvalid", "embedded-cluster-api")
	w.flux.moveRange(r.name, "2.13.4")
	w.expect(t, r.name, "2.13.3", "2.13.4")

	t.Log("with the service down, so is any chart")
	w.stopReplicas(t)
	for _, version := range []string{"2.14.1", "2.13.5"} {
		w.flux.moveRange(r.name, version)
		w.expectShown(t, r.name, "chart "+version+": create: failed to create: Internal error occurred: failed calling webhook")
	}
	w.expect(t, r.name, "2.13.3", "2.13.4")

	t.Log("Flux has stalled, and is told to go on")
	w.startReplicas(t)
	w.expect(t, r.name, "2.13.3", "2.13.4", "2.13.5")
}

func (w *world) testValuesEditedWhileDown(t *testing.T) {
	const name = "edited"
	w.apply(t, valuesObject("ConfigMap", name, "hostname: a"), release{name: name, spec: []string{valuesFrom("ConfigMap", name)}})
	w.expect(t, name, "2.13.3")
	w.stopReplicas(t)
	w.apply(t, valuesObject("ConfigMap", name, "hostname: b", `features: "harvester=false"`))
	w.expectShown(t, name, "failed calling webhook")
	if revisions := w.flux.upgrades(name); len(revisions) != 1 {
		t.Errorf("Helm was given %v", revisions[1].values)
	}
	w.startReplicas(t)
	w.expectShown(t, name, "in sync")
	revisions := w.flux.upgrades(name)
	if last := revisions[len(revisions)-1]; len(revisions) != 2 || !strings.Contains(asJSON(last.values), "harvester=false,") {
		t.Errorf("there are %d revisions, and the last has %v", len(revisions), last.values)
	}
}

func (w *world) testOnlyNewRevisionsOfOptedInReleases(t *testing.T) {
	w.apply(t, release{name: "guarded"})
	w.expect(t, "guarded", "2.13.3")
	w.apply(t, release{name: "guarded", version: "2.13.4"})
	w.expect(t, "guarded", "2.13.3", "2.13.4")
	w.expectShown(t, "guarded", "in sync")
	byHand := w.flux.helm(w.release(t, "guarded"), upgrade{chart: w.flux.upgrades("guarded")[1].chart})
	if err := byHand.run(t.Context()); err == nil || !strings.Contains(err.Error(), "has yet to check these values") {
		t.Errorf("an unpatched upgrade by hand gives %v", err)
	}

	t.Log("with the service down, other releases go out, even under that name elsewhere")
	w.stopReplicas(t)
	defer w.startReplicas(t)
	w.apply(t, release{name: "bystander", optedOut: true},
		release{name: "elsewhere", optedOut: true, spec: []string{"releaseName: guarded", "storageNamespace: default"}})
	w.expectShown(t, "bystander", "in sync")
	w.expectShown(t, "elsewhere", "in sync")

	t.Log("and so do a rollback and an uninstall")
	cp.Must(t, action.NewRollback(byHand.config).Run("guarded"))
	_, err := action.NewUninstall(byHand.config).Run("guarded")
	cp.Must(t, err)
}

func (w *world) testOutOfReach(t *testing.T) {
	r := release{name: "remote", version: "2.13.x", spec: []string{"kubeConfig: {secretRef: {name: remote}}"}}
	w.apply(t, r)
	w.expectHeld(t, r.name, "VersionFloating", "spec.kubeConfig")
	cp.Must(t, w.patch(t, r.name, `{"metadata": {"annotations": {"farrier.io/allow": "version-floating"}}}`))
	w.expect(t, r.name, "2.13.3")
	if events := strings.Join(w.events(t, r.name), "\n"); strings.Contains(events, " --") {
		t.Errorf("an Event names a flag:\n%s", events)
	}
}

func (w *world) testNewHelmName(t *testing.T) {
	w.apply(t, release{name: "renamed"})
	w.expect(t, "renamed", "2.13.3")
	cp.Must(t, w.patch(t, "renamed", `{"spec": {"releaseName": "its-new-name"}}`))
	cp.Eventually(t, "Flux to be let go on", func() error {
		_, err := w.compose(t, "renamed")
		return err
	})
	var guarding registrationv1.ValidatingWebhookConfiguration
	cp.Must(t, w.Client.Get(t.Context(), client.ObjectKey{Name: "farrier"}, &guarding))
	if !strings.Contains(guarding.String(), "its-new-name") {
		t.Error("Flux may go on before the revision webhook has the new name")
	}
}
