//go:build e2e

// Package cluster tests cluster mode against a real control plane.
package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/fluxcd/pkg/chartutil"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
	cp "github.com/farrier-io/farrier/test/internal/controlplane"
)

// TestReleases shares one cluster, since starting one takes longer than any of
// these. Each also passes alone.
func TestReleases(t *testing.T) {
	w := start(t)
	t.Run("InstallAndRest", w.testInstallAndRest)
	t.Run("ProfileAndPin", w.testProfileAndPin)
	t.Run("TolerationMovesIntoGit", w.testTolerationMovesIntoGit)
	t.Run("Holds", w.testHolds)
	t.Run("SecretsStayInSecrets", w.testSecretsStayInSecrets)
	t.Run("StoppingReplicaAnswersOpenConnections", w.testStoppingReplicaAnswersOpenConnections)
	t.Run("DroppedLabel", w.testDroppedLabel)
	t.Run("DeletedWebhooks", w.testDeletedWebhooks)
	t.Run("LongName", w.testLongName)
	t.Run("NewHelmName", w.testNewHelmName)
	t.Run("PasswordInline", w.testPasswordInline)
	t.Run("LargestRequests", w.testLargestRequests)
	t.Run("ClientCertificates", w.testClientCertificates)
	t.Run("Sources", w.testSources) // last, as it ends the replicas
}

// world is a cluster with Flux and Farrier's chart.
type world struct {
	*cp.Cluster
	farrier  *cp.Installation
	flux     *flux
	replicas []*cp.Replica
	commits  int
	// tb is the test that the replicas last for.
	tb testing.TB
}

// bare has Flux's CRDs and nothing of Farrier's.
func bare(tb testing.TB) *world {
	w := &world{Cluster: cp.Start(tb), tb: tb}
	w.InstallFlux(tb)
	w.InstallCRDs(tb, "github.com/fluxcd/kustomize-controller/api/v1")
	w.AddNamespaces(tb, "flux-system")
	w.Apply(tb, apps)
	w.farrier = w.NewInstallation(tb)
	w.flux = newFlux(tb, w.Cluster, w.farrier.Source)
	return w
}

// install starts neither Flux nor Farrier.
func install(tb testing.TB, helmArgs ...string) *world {
	w := bare(tb)
	w.farrier.Install(tb, helmArgs...)
	return w
}

func start(t *testing.T) *world {
	t.Parallel()
	w := install(t)
	w.flux.start()
	w.startReplicas(t)
	return w
}

// startReplicas starts two at once, and waits until the API server can call them.
func (w *world) startReplicas(tb testing.TB, args ...string) {
	w.replicas = []*cp.Replica{w.farrier.Launch(w.tb, args...), w.farrier.Launch(w.tb, args...)}
	for _, replica := range w.replicas {
		replica.WaitReady(tb)
	}
	cp.Eventually(tb, "the webhook to answer", func() error { return w.probe(tb) })
}

// stopReplicas fails unless each ends cleanly.
func (w *world) stopReplicas(tb testing.TB) {
	for _, replica := range w.replicas {
		if exit := replica.Stop(); exit != 0 {
			tb.Errorf("a replica stopped with exit code %d", exit)
		}
	}
}

// probe sends a dry run through the release webhook.
func (w *world) probe(tb testing.TB) error {
	probe := &helmv2.HelmRelease{Spec: helmv2.HelmReleaseSpec{ChartRef: &helmv2.CrossNamespaceSourceReference{Kind: "HelmChart", Name: "probe"}}}
	probe.Namespace, probe.Name, probe.Labels = namespace, "probe", map[string]string{"farrier.io/enabled": "true"}
	if err := w.Client.Create(tb.Context(), probe, client.DryRunAll); err != nil {
		return err
	}
	if len(probe.Spec.ValuesFrom) == 0 {
		return errors.New("the webhook was not called")
	}
	return nil
}

func (w *world) release(tb testing.TB, name string) *helmv2.HelmRelease {
	tb.Helper()
	var release helmv2.HelmRelease
	cp.Must(tb, w.Client.Get(tb.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &release))
	return &release
}

// patch changes a release as a person or another controller would.
func (w *world) patch(tb testing.TB, name, patch string) error {
	return w.Client.Patch(tb.Context(), w.release(tb, name), mergePatch(patch), client.FieldOwner("flux"))
}

func mergePatch(text string) client.Patch {
	return client.RawPatch("application/merge-patch+json", []byte(text))
}

func (w *world) profileStatus(tb testing.TB, name string) string {
	live := unstructured.Unstructured{Object: map[string]any{"apiVersion": "farrier.io/v1alpha1", "kind": "PatchProfile"}}
	cp.Must(tb, w.Client.Get(tb.Context(), client.ObjectKey{Name: name}, &live))
	return fmt.Sprint(live.Object["status"])
}

func (w *world) valuesSecret(tb testing.TB, name string) (*corev1.Secret, error) {
	var secret corev1.Secret
	return &secret, w.Client.Get(tb.Context(), client.ObjectKey{Namespace: namespace, Name: name + "-farrier"}, &secret)
}

// expect waits for the last of the upgrades, and fails unless they are all
// that Helm has recorded for the release, in that order.
func (w *world) expect(tb testing.TB, name string, want ...string) {
	tb.Helper()
	var got []string
	cp.Eventually(tb, fmt.Sprintf("%s to reach %q", name, want[len(want)-1]), func() error {
		got = nil
		for _, upgrade := range w.flux.upgrades(name) {
			got = append(got, upgrade.String())
		}
		if got = slices.Compact(got); len(got) < len(want) {
			return fmt.Errorf("Helm has recorded %q; Flux shows %q; Events: %q", got, w.shown(tb, name), w.events(tb, name))
		}
		return nil
	})
	if !slices.Equal(got, want) {
		tb.Fatalf("Helm recorded for %s:\n%s\nwant:\n%s", name, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (w *world) compose(tb testing.TB, name string) (map[string]any, error) {
	release := w.release(tb, name)
	return chartutil.ChartValuesFromReferences(tb.Context(), logr.Discard(), w.Client, namespace, release.GetValues(), release.Spec.ValuesFrom...)
}

// expectHeld waits for the Event, and for Flux to show the same reason.
func (w *world) expectHeld(tb testing.TB, name, reason, text string) {
	tb.Helper()
	w.expectEvent(tb, name, "Warning "+reason, text)
	if values, err := w.compose(tb, name); err == nil {
		tb.Fatalf("%s is not held: Flux composes %v", name, values)
	}
	cp.Eventually(tb, name+" to show the hold", func() error {
		// Flux stops at the first entry that it cannot read, which may be the user's own.
		shown := w.shown(tb, name)
		own := strings.Contains(shown, "reference '"+namespace+"/"+name+"'")
		if !own && (!strings.Contains(shown, "Farrier holds this release: ") || !strings.Contains(shown, text)) {
			return fmt.Errorf("it shows %q", shown)
		}
		return nil
	})
}

// shown is the column STATUS of kubectl get helmreleases.
func (w *world) shown(tb testing.TB, name string) string {
	return w.cell(tb, "/apis/helm.toolkit.fluxcd.io/v2/namespaces/"+namespace+"/helmreleases/"+name, "Status")
}

// cell asks for a table, as kubectl does.
func (w *world) cell(tb testing.TB, path, column string) string {
	var table metav1.Table
	text, _ := w.Clientset.Discovery().RESTClient().Get().AbsPath(path).
		SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").DoRaw(tb.Context())
	_ = json.Unmarshal(text, &table)
	i := slices.IndexFunc(table.ColumnDefinitions, func(c metav1.TableColumnDefinition) bool { return c.Name == column })
	if i < 0 {
		return ""
	}
	return fmt.Sprint(table.Rows[0].Cells[i])
}

func (w *world) expectShown(tb testing.TB, name, text string) {
	tb.Helper()
	cp.Eventually(tb, fmt.Sprintf("%s to show %q", name, text), func() error {
		shown := w.shown(tb, name)
		if !strings.Contains(shown, text) {
			return fmt.Errorf("it shows %q; Events: %q", shown, w.events(tb, name))
		}
		return nil
	})
}

// expectDiagnosis waits for doctor to fail on the live cluster, which needs a node, and to say that.
func (w *world) expectDiagnosis(tb testing.TB, code, text string) {
	tb.Helper()
	cp.Eventually(tb, "doctor to report "+code, func() error {
		result := binary.Run(tb, "", "", "doctor", "--kubeconfig", w.Kubeconfig, "-o", "json")
		var report schemas.Report
		cp.Must(tb, json.Unmarshal([]byte(result.Stdout), &report))
		for _, finding := range report.Findings {
			if result.Exit == 1 && string(finding.Code) == code && strings.Contains(finding.Message, text) {
				return nil
			}
		}
		return fmt.Errorf("it gives %+v", result)
	})
}

func (w *world) expectEvent(tb testing.TB, name, start, text string) {
	tb.Helper()
	cp.Eventually(tb, fmt.Sprintf("an Event %s with %q", start, text), func() error {
		events := w.events(tb, name)
		if !slices.ContainsFunc(events, func(e string) bool { return strings.HasPrefix(e, start+":") && strings.Contains(e, text) }) {
			return fmt.Errorf("%s has %q", name, events)
		}
		return nil
	})
}

func (w *world) events(tb testing.TB, name string) []string {
	var list corev1.EventList
	_ = w.Client.List(tb.Context(), &list, client.MatchingFields{"involvedObject.kind": "HelmRelease", "involvedObject.name": name})
	var events []string
	for _, event := range list.Items {
		events = append(events, fmt.Sprintf("%s %s: %s", event.Type, event.Reason, event.Message))
	}
	return events
}

// metric is -1 for a series that the replica does not report.
func metric(replica *cp.Replica, series string) float64 {
	text, _ := cp.Get(replica.URL + "/metrics")
	for line := range strings.Lines(text) {
		if number, found := strings.CutPrefix(strings.TrimSpace(line), series+" "); found {
			value, _ := strconv.ParseFloat(number, 64)
			return value
		}
	}
	return -1
}

func (w *world) leader(tb testing.TB) *cp.Replica {
	tb.Helper()
	var i int
	cp.Eventually(tb, "a leader", func() error {
		if i = slices.IndexFunc(w.replicas, func(r *cp.Replica) bool { return metric(r, "farrier_leader") == 1 }); i < 0 {
			return errors.New("no replica leads")
		}
		return nil
	})
	return w.replicas[i]
}

func expectCount(tb testing.TB, leader *cp.Replica, state string, want int) {
	tb.Helper()
	cp.Eventually(tb, fmt.Sprintf("%d releases to be %s", want, state), func() error {
		if got := metric(leader, `farrier_releases{state="`+state+`"}`); got != float64(want) {
			return fmt.Errorf("there are %v", got)
		}
		return nil
	})
}
