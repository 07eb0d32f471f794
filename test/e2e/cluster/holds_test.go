//go:build e2e

package cluster

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

func (w *world) testHolds(t *testing.T) {
	flagged := profile{name: "flagged", features: map[string]bool{"embedded-cluster-api": false}}
	plain := profile{name: "plain"}
	w.apply(t, flagged, plain)

	for _, tc := range []struct {
		good, bad, fixed release
		reason, text     string
		want             string
	}{
		{
			good:   release{name: "unknown-flag", pin: flagged.pin()},
			bad:    release{pin: flagged.pin(), version: "2.14.1"},
			fixed:  release{pin: plain.pin(), version: "2.14.1"},
			reason: "FeaturesInvalid", text: "embedded-cluster-api", want: "2.14.1",
		},
		{
			good:   release{name: "pin-mismatch", pin: plain.pin()},
			bad:    release{pin: "plain@" + flagged.spec().Digest(), version: "2.13.4"},
			fixed:  release{pin: plain.pin(), version: "2.13.4"},
			reason: "PinMismatch", text: "profile plain is now " + plain.spec().Digest(), want: "2.13.4",
		},
		{
			good:   release{name: "unsafe-toleration"},
			bad:    release{spec: []string{inline("extraTolerations: [{operator: Exists}]")}},
			fixed:  release{spec: []string{inline(tolerating("own"))}},
			reason: "TolerationUnsafe", text: "extraTolerations[0] tolerates a cordon", want: "2.13.3 own",
		},
		{
			good:   release{name: "chart-schema"},
			bad:    release{version: "2.13.4", spec: []string{inline("replicas: three")}},
			fixed:  release{version: "2.13.4", spec: []string{inline("replicas: 3")}},
			reason: "SchemaInvalid", text: "by the chart's schema, replicas", want: "2.13.4",
		},
	} {
		name := tc.good.name
		tc.bad.name, tc.fixed.name = name, name
		t.Run(name, func(t *testing.T) {
			w.apply(t, tc.good)
			w.expect(t, name, "2.13.3")
			w.apply(t, tc.bad)
			w.expectHeld(t, name, tc.reason, tc.text)
			expectCount(t, w.leader(t), "held", 1)
			if pin, _, _ := strings.Cut(tc.bad.pin, "@"); pin != "" {
				w.expectHeldOf(t, pin, 1)
				defer w.expectHeldOf(t, pin, 0)
			}
			w.expect(t, name, "2.13.3")
			w.apply(t, tc.fixed)
			w.expect(t, name, "2.13.3", tc.want)
			expectCount(t, w.leader(t), "held", 0)
		})
	}

	t.Run("values that come late", func(t *testing.T) {
		w.apply(t, release{name: "late", spec: []string{valuesFrom("Secret", "late")}})
		w.expectHeld(t, "late", "ValuesFromUnresolved", "Secret/late/values.yaml does not exist")
		w.apply(t, valuesObject("Secret", "late", tolerating("own")))
		w.expect(t, "late", "2.13.3 own")
	})

	t.Run("someone else's Secret", func(t *testing.T) {
		theirs := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "taken-farrier"}, StringData: map[string]string{"a": "b"}}
		cp.Must(t, w.Client.Create(t.Context(), theirs))
		w.apply(t, release{name: "taken"})
		w.expectEvent(t, "taken", "Warning OverlayConflict", "taken-farrier is not Farrier's")
		w.expectShown(t, "taken", "held-for-overlay-conflict")
		if now, _ := w.valuesSecret(t, "taken"); now.ResourceVersion != theirs.ResourceVersion {
			t.Errorf("it became %v", now)
		}
		cp.Must(t, w.Client.Delete(t.Context(), theirs))
		w.expect(t, "taken", "2.13.3")
	})

	t.Run("outside the release namespaces", func(t *testing.T) {
		w.apply(t, release{name: "outside", namespace: "default"})
		w.expectEvent(t, "outside", "Warning NamespaceUnwatched", "releaseNamespaces")
	})
}

// expectHeldOf reads the column HELD of kubectl get patchprofiles.
func (w *world) expectHeldOf(t *testing.T, profile string, want int) {
	t.Helper()
	cp.Eventually(t, fmt.Sprintf("profile %s to show %d held", profile, want), func() error {
		if got := w.cell(t, "/apis/farrier.io/v1alpha1/patchprofiles/"+profile, "Held"); got != fmt.Sprint(want) {
			return fmt.Errorf("it shows %q", got)
		}
		return nil
	})
}

func (w *world) testLongName(t *testing.T) {
	name := strings.Repeat("long-", 14) + "name"
	w.apply(t, release{name: name})
	w.expect(t, name, "2.13.3")
}
