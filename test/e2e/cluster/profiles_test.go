//go:build e2e

package cluster

import (
	"strings"
	"testing"
)

func (w *world) testProfileAndPin(t *testing.T) {
	values := []string{inline(tolerating("own"))}

	// Each order is forced by waiting until the controller has seen the first half.
	orders := map[string]func(t *testing.T, p profile, r release){
		"together": func(t *testing.T, p profile, r release) { w.apply(t, r, p) },
		"release-first": func(t *testing.T, p profile, r release) {
			w.apply(t, r)
			w.expectHeld(t, r.name, "PinMismatch", map[int]string{1: "no such PatchProfile", 2: "not what the pin says"}[len(p.taints)])
			w.apply(t, p)
		},
		"profile-first": func(t *testing.T, p profile, r release) {
			w.apply(t, p)
			if len(p.taints) > 1 {
				w.expectHeld(t, r.name, "PinMismatch", p.spec().Digest())
			}
			w.apply(t, r)
		},
	}
	for name, apply := range orders {
		t.Run(name, func(t *testing.T) {
			first, second := profile{name: name, taints: []string{"a"}}, profile{name: name, taints: []string{"b", "c"}}
			apply(t, first, release{name: name, pin: first.pin(), spec: values})
			w.expect(t, name, "2.13.3 own a")
			apply(t, second, release{name: name, pin: second.pin(), spec: values})
			w.expect(t, name, "2.13.3 own a", "2.13.3 own b c")
		})
	}

	t.Run("a pin with no digest follows the profile", func(t *testing.T) {
		w.apply(t, profile{name: "followed", taints: []string{"a"}}, release{name: "follower", pin: "followed", spec: values})
		w.expect(t, "follower", "2.13.3 own a")
		w.apply(t, profile{name: "followed", taints: []string{"b"}})
		w.expect(t, "follower", "2.13.3 own a", "2.13.3 own b")
	})

	t.Run("a change to valuesFrom reaches every route", func(t *testing.T) {
		w.apply(t, valuesObject("ConfigMap", "moving", tolerating("a")), release{name: "moving", spec: []string{valuesFrom("ConfigMap", "moving")}})
		w.expect(t, "moving", "2.13.3 a")
		w.apply(t, valuesObject("ConfigMap", "moving", tolerating("b")))
		w.expect(t, "moving", "2.13.3 a", "2.13.3 b")
	})

	t.Run("an unknown field in a profile is refused", func(t *testing.T) {
		_, err := w.TryApply(t.Context(), "apiVersion: farrier.io/v1alpha1\nkind: PatchProfile\nmetadata: {name: typo}\nspec: {toleration: []}")
		if err == nil || !strings.Contains(err.Error(), ".spec.toleration: field not declared") {
			t.Errorf("got %v", err)
		}
	})
}
