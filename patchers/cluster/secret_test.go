package cluster_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
)

func emptyProfile(name string) []*schemas.PatchProfile {
	profile := &schemas.PatchProfile{}
	profile.Name = name
	return []*schemas.PatchProfile{profile}
}

func TestAHoldReachesTheReadyCondition(t *testing.T) {
	const reason = "a \"quoted\" \\ reason: with\ttabs, é and 😀"
	passed := cluster.Decide(input(release(t)))
	data := cluster.Input{}.ClosedData(passed.Hold(reason), passed.Release)
	_, err := chartutil.ReadValues(data[passed.Key])
	if err == nil || data["approval"] != nil {
		t.Fatalf("Helm can read %q", data)
	}
	ready := patchers.Object{"type": "Ready", "status": "False", "message": "reference 'cattle-system/rancher-farrier': " + err.Error()}
	live := set(t, passed.Release, []any{ready}, "status", "conditions")
	if got := cluster.HoldShown(live); got != reason || !cluster.Stopped(live) || cluster.Refused(live) {
		t.Errorf("got %q from %v", got, err)
	}
}

func TestAChartThatCannotBePlacedIsHeldWithItsReason(t *testing.T) {
	decision := cluster.Decide(input(set(t, release(t), "rancher-stable", "spec", "chart", "spec", "chart")))
	if notice := string(cluster.Input{}.ClosedData(decision, decision.Release)[decision.Key]); !strings.Contains(notice, "holds this release: chart-ambiguous") {
		t.Errorf("it is %s, with %s", decision.State, notice)
	}
}

func TestWhatHasPassedOutlastsOnlyAWait(t *testing.T) {
	in := input(release(t))
	passed := cluster.Decide(in)
	data, _ := in.OpenData(passed)
	bumped := set(t, passed.Release, "2.13.4", "spec", "chart", "spec", "version")
	for name, tc := range map[string]struct {
		decision cluster.Decision
		live     patchers.Object
		kept     bool
	}{
		"a wait":                          {passed.Await("soon"), passed.Release, true},
		"a hold":                          {passed.Hold("never"), passed.Release, false},
		"a write that missed the webhook": {passed.Await("soon"), bumped, false},
		"a later generation":              {passed.Await("soon"), cluster.Decide(input(cluster.Strip(bumped, cluster.Request{}))).Release, false},
	} {
		got := cluster.Input{Stored: data}.ClosedData(tc.decision, tc.live)
		if kept := maps.EqualFunc(got, data, slices.Equal); kept != tc.kept || !kept && (len(got) != 2 || got["baseline"] == nil) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestTheEntryInGitChangesNothing(t *testing.T) {
	plain := cluster.Decide(input(release(t, fromConfigMap), "{}"))
	git := release(t, "valuesFrom: [{kind: Secret, name: rancher-farrier}, {kind: ConfigMap, name: values}]")
	if got := cluster.Decide(input(cluster.Strip(git, cluster.Request{}), "{}")); asJSON(got.Release) != asJSON(plain.Release) || cluster.Gated(git) {
		t.Errorf("got %v", got.Release)
	}
}

func TestLongNamesFit(t *testing.T) {
	name := strings.Repeat("a.", 126) + "b"
	faults := slices.Concat(validation.IsDNS1123Subdomain(cluster.ValuesSecretName(name)), validation.IsValidLabelValue(cluster.ReleaseLabelValue(name)))
	if len(faults) > 0 || cluster.ValuesSecretName(name) == cluster.ValuesSecretName(name[:252]+"c") {
		t.Errorf("%s: %v", cluster.ValuesSecretName(name), faults)
	}
}

func TestSomeoneElsesSecretHoldsTheRelease(t *testing.T) {
	in := input(release(t))
	in.NameTaken = true
	decision := cluster.Decide(in)
	if decision.State != cluster.Held || !slices.Equal(errorCodes(decision), []schemas.Code{schemas.CodeOverlayConflict}) {
		t.Errorf("it is %s, with %v", decision.State, decision.Report.Findings)
	}
	if shown := cluster.HoldShown(decision.Release); shown != "overlay-conflict" {
		t.Errorf("its key shows %q", shown)
	}
}

func errorCodes(decision cluster.Decision) (codes []schemas.Code) {
	for _, finding := range decision.Report.Findings {
		if finding.Severity == schemas.SeverityError {
			codes = append(codes, finding.Code)
		}
	}
	return codes
}
