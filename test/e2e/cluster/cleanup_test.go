//go:build e2e

package cluster

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/farrier-io/farrier/test/internal/binary"
	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

func TestNothingIsLeftBehind(t *testing.T) {
	w := start(t)
	w.apply(t, valuesObject("ConfigMap", "values", "hostname: rancher.example.com"), valuesObject("ConfigMap", "own", tolerating("own")))
	const userRenderer = `postRenderers: [{kustomize: {images: [{name: rancher, newTag: pinned}]}}]`

	for name, spec := range map[string][]string{
		"undeclared": {inline(tolerating("own"), `features: "harvester=false"`)},
		"declared":   {inline(tolerating("own")), valuesFrom("ConfigMap", "values"), userRenderer},
		"empty":      {inline(tolerating("own")), "valuesFrom: []", "postRenderers: []"},
		"no-values":  {valuesFrom("ConfigMap", "own")},
		"merged":     {inline(tolerating("own"), `extraEnv: [{name: CATTLE_FEATURES, value: "legacy=true"}]`)},
	} {
		t.Run("dropping a toleration, then opting out: "+name, func(t *testing.T) {
			both, one := profile{name: name, taints: []string{"kept", "dropped"}}, profile{name: name, taints: []string{"kept"}}
			w.apply(t, both, release{name: name, pin: both.pin(), spec: spec})
			w.expect(t, name, "2.13.3 own kept dropped")
			w.apply(t, one, release{name: name, pin: one.pin(), spec: spec})
			w.expect(t, name, "2.13.3 own kept dropped", "2.13.3 own kept")
			secret, err := w.valuesSecret(t, name)
			cp.Must(t, err)
			if text := asJSON(w.release(t, name)) + fmt.Sprintf("%s", secret.Data); strings.Contains(text, "dropped") {
				t.Errorf("the toleration lives on in %s", text)
			}
			w.apply(t, release{name: name, optedOut: true, spec: spec})
			w.expectAsInGit(t, name, spec)
			w.expectEvent(t, name, "Warning SettingRemembered", "fleet.tolerations")
		})
	}

	spec := []string{inline(tolerating("own"), `features: "harvester=false"`)}
	t.Run("opting out by hand restores what Git said", func(t *testing.T) {
		w.apply(t, release{name: "by-hand", spec: spec})
		w.expect(t, "by-hand", "2.13.3 own")
		cp.Must(t, w.patch(t, "by-hand", `{"metadata": {"labels": {"farrier.io/enabled": "false"}}}`))
		w.expectAsInGit(t, "by-hand", spec)
	})

	t.Run("moving to Git mode and back never unpatches", func(t *testing.T) {
		patch := func(release string, args ...string) string {
			result := binary.Run(t, "", release, append([]string{"patch", "-"}, args...)...)
			if result.Exit != 0 {
				t.Fatalf("got %+v", result)
			}
			return result.Stdout
		}
		w.apply(t, release{name: "moving", spec: spec})
		w.expect(t, "moving", "2.13.3 own")
		// Git now declares the very values that the webhook wrote.
		next := release{name: "moving", version: "2.13.4", spec: spec}.String()
		inGit := patch(strings.Replace(next, `farrier.io/enabled: "true"`, "", 1))
		w.apply(t, inGit)
		w.expect(t, "moving", "2.13.3 own", "2.13.4 own")
		w.expectNoValuesSecret(t, "moving")
		w.expectEvent(t, "moving", "Normal OptedOut", "")
		w.apply(t, strings.NewReplacer("2.13.4", "2.13.5", "labels: {}", `labels: {farrier.io/enabled: "true"}`).Replace(patch(inGit, "--remove")))
		w.expect(t, "moving", "2.13.3 own", "2.13.4 own", "2.13.5 own")
		if events := strings.Join(w.events(t, "moving"), "\n"); strings.Contains(events, "SettingRemembered") {
			t.Errorf("Git still sets every key, and the Events are:\n%s", events)
		}
	})

	t.Run("the last toleration leaves no empty list, and Rancher's memory is reported", func(t *testing.T) {
		w.apply(t, profile{name: "last", taints: []string{"a"}}, release{name: "last", pin: "last"})
		w.expect(t, "last", "2.13.3 a")
		w.apply(t, profile{name: "last"})
		w.expect(t, "last", "2.13.3 a", "2.13.3")
		values, err := w.compose(t, "last")
		cp.Must(t, err)
		if got, want := fmt.Sprint(values["extraTolerations"], values["fleet"], w.release(t, "last").Spec.PostRenderers), "<nil> <nil> []"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		w.expectEvent(t, "last", "Warning SettingRemembered", "fleet.tolerations")
	})

	t.Run("deleting a release deletes its values Secret", func(t *testing.T) {
		secret, err := w.valuesSecret(t, "last")
		cp.Must(t, err)
		if owners := secret.OwnerReferences; len(owners) != 1 || owners[0].UID != w.release(t, "last").UID || secret.Labels["reconcile.fluxcd.io/watch"] != "Enabled" {
			t.Fatalf("the values Secret's metadata is %v", secret.ObjectMeta)
		}
		cp.Must(t, w.Client.Delete(t.Context(), w.release(t, "last")))
		w.expectNoValuesSecret(t, "last")
	})

	t.Run("opting out while suspended, with the service down", func(t *testing.T) {
		w.apply(t, release{name: "asleep", spec: spec})
		w.expect(t, "asleep", "2.13.3 own")
		w.stopReplicas(t)
		if err := w.patch(t, "asleep", `{"spec": {"interval": "2h"}}`); err == nil {
			t.Fatal("with the service down, an opted-in release could be changed")
		}
		suspended := append([]string{"suspend: true"}, spec...)
		w.apply(t, release{name: "asleep", optedOut: true, spec: suspended})
		w.startReplicas(t)
		w.expectAsInGit(t, "asleep", suspended)
	})
}

// expectAsInGit compares a release with a twin that has never opted in.
func (w *world) expectAsInGit(t *testing.T, name string, spec []string) {
	t.Helper()
	w.expectNoValuesSecret(t, name)
	w.apply(t, release{name: name + "-twin", optedOut: true, spec: spec})
	live, twin := w.release(t, name), w.release(t, name+"-twin")
	if diff := cmp.Diff(asJSON(twin.Spec), asJSON(live.Spec)); diff != "" {
		t.Errorf("the spec differs from Git's:\n%s", diff)
	}
	live.Status = twin.Status
	if text := strings.ReplaceAll(asJSON(live), "farrier.io/enabled", ""); strings.Contains(text, "farrier") {
		t.Errorf("something of Farrier's is left in %s", text)
	}
}

func (w *world) expectNoValuesSecret(t *testing.T, name string) {
	t.Helper()
	cp.Eventually(t, "the values Secret to go", func() error {
		if _, err := w.valuesSecret(t, name); !apierrors.IsNotFound(err) {
			return fmt.Errorf("reading it gives %w", err)
		}
		return nil
	})
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func (w *world) testTolerationMovesIntoGit(t *testing.T) {
	for _, home := range []string{"inline", "configmap"} {
		for _, order := range []string{"together", "release-first", "profile-first"} {
			name := home + "-" + order
			t.Run(name, func(t *testing.T) {
				git := func(p profile, taints ...string) []any {
					if home == "inline" {
						return []any{release{name: name, pin: p.pin(), spec: []string{inline(tolerating(taints...))}}}
					}
					return []any{valuesObject("ConfigMap", name, tolerating(taints...)), release{name: name, pin: p.pin(), spec: []string{valuesFrom("ConfigMap", name)}}}
				}
				before, after := profile{name: name, taints: []string{"moved"}}, profile{name: name, taints: []string{"new"}}
				w.apply(t, append(git(before, "own"), before)...)
				w.expect(t, name, "2.13.3 own moved")

				// Git's list is now exactly what the webhook last wrote.
				first, second := git(after, "own", "moved"), []any{after}
				if order == "profile-first" {
					first, second = second, first
				}
				if order == "together" {
					second = append(second, first...)
				} else {
					w.apply(t, first...)
					w.expectHeld(t, name, "PinMismatch", "not what the pin says")
				}
				w.apply(t, second...)
				w.expect(t, name, "2.13.3 own moved", "2.13.3 own moved new")
			})
		}
	}
}
