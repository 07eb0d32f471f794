//go:build e2e

package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/ssa"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

var ownValues = []string{
	"hostname: rancher.example.com", `features: "harvester=false"`, "extraEnv: [{name: OWN, value: kept}]", tolerating("own"),
}

func (w *world) testInstallAndRest(t *testing.T) {
	infra := profile{name: "infra", taints: []string{"infra"}}
	commit := []any{
		infra,
		release{name: "inline", pin: infra.pin(), spec: []string{inline(ownValues...)}},
		release{name: "configmap", pin: infra.pin(), spec: []string{valuesFrom("ConfigMap", "values")}},
		release{name: "secret", pin: infra.pin(), spec: []string{valuesFrom("Secret", "values")}},
		valuesObject("ConfigMap", "values", ownValues...), valuesObject("Secret", "values", ownValues...),
	}
	names := []string{"configmap", "inline", "secret"}
	w.apply(t, commit...)

	t.Run("the first values are patched", func(t *testing.T) {
		for _, name := range names {
			w.expect(t, name, "2.13.3 own infra")
			values := w.flux.upgrades(name)[0].values
			if got, want := fmt.Sprint(values["hostname"], " ", values["features"], " ", values["extraEnv"].([]any)[0]),
				"rancher.example.com harvester=false,managed-system-upgrade-controller=false map[name:OWN value:kept]"; got != want {
				t.Errorf("%s has %s, want %s", name, got, want)
			}
			w.expectEvent(t, name, "Normal Patched", infra.pin())
			w.expectShown(t, name, "in sync")
		}
		expectCount(t, w.leader(t), "patched", 3)
	})

	t.Run("a release is patched as it is created, or in a second pass for valuesFrom", func(t *testing.T) {
		for passes, r := range map[int64]release{
			1: {name: "early", pin: infra.pin(), spec: []string{inline(ownValues...)}},
			2: {name: "referring", pin: infra.pin(), spec: []string{valuesFrom("Secret", "values")}},
		} {
			w.apply(t, r)
			w.expect(t, r.name, "2.13.3 own infra")
			w.expectEvent(t, r.name, "Normal Patched", infra.pin())
			if generation := w.release(t, r.name).Generation; generation != passes {
				t.Errorf("%s took %d generations, want %d", r.name, generation, passes)
			}
		}
		cp.Must(t, w.Client.Delete(t.Context(), w.release(t, "referring")))
	})

	t.Run("the profile's status has its digest and releases", func(t *testing.T) {
		expectStatus := func(names ...string) {
			want := fmt.Sprintf("map[digest:%s held:0 observedGeneration:1 releases:[cattle-system/%s]]", infra.spec().Digest(), strings.Join(names, " cattle-system/"))
			cp.Eventually(t, "the status "+want, func() error {
				if got := w.profileStatus(t, infra.name); got != want {
					return fmt.Errorf("it is %s", got)
				}
				return nil
			})
		}
		expectStatus("configmap", "early", "inline", "secret")
		cp.Must(t, w.Client.Delete(t.Context(), w.release(t, "early")))
		expectStatus(names...)
		expectCount(t, w.leader(t), "patched", 3)
	})

	t.Run("twenty applies change nothing, and the service writes nothing", func(t *testing.T) {
		generations := func() (all []int64) {
			for _, name := range names {
				all = append(all, w.release(t, name).Generation)
			}
			return all
		}
		before, seen := generations(), len(w.Requests(t))
		for i := range 20 {
			for _, entry := range w.Apply(t, texts(commit)...).Entries {
				if entry.Action != ssa.UnchangedAction {
					t.Fatalf("apply %d: %s", i, entry)
				}
			}
			// As helm-controller does. Each goes through the webhook and wakes the controller.
			cp.Must(t, w.patch(t, names[i%len(names)], fmt.Sprintf(`{"metadata": {"finalizers": ["example.com/f%d"]}}`, i)))
		}
		if after := generations(); !slices.Equal(before, after) {
			t.Errorf("generations went from %v to %v", before, after)
		}
		w.expectNoWrites(t, seen)
	})
}

// expectNoWrites looks at the service's requests from a point on, until it has
// renewed its lease three times.
func (w *world) expectNoWrites(t *testing.T, since int) {
	cp.Eventually(t, "three renewals of the lease", func() error {
		renewals, reads := 0, 0
		for _, request := range w.Requests(t)[since:] {
			switch {
			case request.ObjectRef.Resource == "leases" && request.Verb == "update":
				renewals++
			case request.ObjectRef.Resource == "secrets" && request.Verb == "get":
				reads++
			case !slices.Contains([]string{"get", "list", "watch"}, request.Verb):
				t.Fatalf("at rest, the service asked for %+v", request)
			}
		}
		if renewals < 3 || reads == 0 {
			return fmt.Errorf("%d renewals, and %d signs of the controller", renewals, reads)
		}
		return nil
	})
}
