package patchers_test

// What each stage finds must reach the report, and stop the stages after it.

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/schemas"
)

// altered is a HelmRelease with something that only other installers have.
type altered struct {
	*installer.HelmRelease
	alter   func(*release.Release)
	failure error
	written *bool
}

func (a altered) Read() *release.Release {
	r := a.HelmRelease.Read()
	if a.alter != nil {
		a.alter(r)
	}
	return r
}

func (a altered) Write(plan installer.Plan) (bool, error) {
	*a.written = true
	changed, _ := a.HelmRelease.Write(plan)
	return changed, a.failure
}

func run(t *testing.T, r given, a altered) (outcome patchers.Plan, written bool) {
	a.HelmRelease, a.written = r.Installer(t), &written
	outcome.Outcome = patchers.Run(a, r.Site, r.Chosen(t))
	return outcome, written
}

var onOneTaint = patchers.Options{Check: &patchers.Check{Taints: []string{"dedicated=infra:NoSchedule"}}}

func TestNothingIsWrittenPastAnError(t *testing.T) {
	const patched = `{"v":1,"set":{"features":["legacy"]},"in":{"features":"ConfigMap/c/values.yaml"}}`
	configMap := func(data string, locked bool) []fixture.From {
		return []fixture.From{{Entry: "{kind: ConfigMap, name: c}", Data: data, Locked: locked}}
	}
	indexed := []fixture.Patch{{Target: "{kind: Deployment}", Text: "- {op: remove, path: /spec/template/spec/containers/0/env/3}"}}
	clashing := []fixture.From{{Entry: "{kind: ConfigMap, name: c, targetPath: fleet.b}", Data: "c"}}
	for found, r := range map[string]given{
		"error schema-invalid: cannot be allowed":   {Metadata: "annotations: {farrier.io/allow: features-invalid}"},
		"error schema-invalid: damaged":             {Record: "{"},
		"error schema-invalid: clashes":             {Values: "fleet: a", From: clashing},
		"error values-from-unresolved: must be":     {Profile: fixture.Disabling, From: configMap("features: legacy=true", true)},
		"error values-from-unresolved: is shared":   {Options: remove, Record: patched, From: configMap("features: legacy=false", true)},
		"error values-from-unresolved: ConfigMap/c": {Options: remove, Record: patched, From: configMap("", false)},
		"error patch-overrides":                     {Profile: fixture.Disabling, Patches: indexed},
		"error patch-overrides: by its position": {
			Options: remove, Record: `{"v":1,"set":{"features":["legacy"]}}`, Values: "features: legacy=false", Patches: indexed,
		},
		"error render-failed: the limit": {Patches: slices.Repeat([]fixture.Patch{{Text: "[]"}}, 2000)},
	} {
		plan, written := run(t, r, altered{})
		if fixture.Reported(t, graver(plan), found); written || !plan.Refused {
			t.Errorf("with %s, it is written", found)
		}
	}
	plan, _ := run(t, given{}, altered{failure: errors.New("no room")})
	if fixture.Reported(t, graver(plan), "error edit-failed: no room"); plan.Report.Changed {
		t.Error("a write that failed counts as a change")
	}
}

func TestCheckReportsWhatTheRenderShows(t *testing.T) {
	const twice = "{proxy: a, extraEnv: [{name: NO_PROXY}]}"
	check := patchers.Options{Check: &patchers.Check{}}
	pinned := func(r given) patchers.Object { return decide(r.Object(t), r.Chosen(t)).Release }
	options := given{Options: check}.Chosen(t)

	fixture.Reported(t, graver(decide(pinned(given{Values: twice}), options)), "error render-failed: NO_PROXY twice")
	// The prediction of a release that is about to change says nothing yet.
	fixture.Reported(t, graver(decide(given{Values: twice}.Object(t), options)), "error out-of-date: with this --profile")
	refused := given{Values: "{features: fleet=true, extraEnv: [{name: CATTLE_FEATURES, value: auth=true}]}"}
	fixture.Reported(t, graver(decide(refused.Object(t), options)), "error features-repaired")

	chart := fixture.Chart{Name: "rancher", Version: "2.13.3"}
	chart.Objects = []patchers.Object{fixture.Deployment(t, "novel", 1, "containers: [{env: [{name: A}, {name: A}]}]")}
	in := patchers.Input{Release: given{}.Object(t), Chart: chart, Options: options}
	fixture.Reported(t, graver(patchers.Decide(in)), "error out-of-date", "error render-failed: A twice")

	chart.Err = errors.New("no such value")
	in = patchers.Input{Release: pinned(given{}), Chart: chart, Options: given{Options: onOneTaint}.Chosen(t)}
	fixture.Reported(t, graver(patchers.Decide(in)), "error render-failed: no such value")
}

func TestInvalidValuesGetNoVerdict(t *testing.T) {
	plan, _ := run(t, given{Values: "extraTolerations: a", Options: onOneTaint}, altered{})
	fixture.Reported(t, graver(plan), "error schema-invalid")
}

func TestARefusedReleaseIsStillToBePatched(t *testing.T) {
	r := given{Profile: fixture.Tolerant, Values: "features: nope=true", Options: onOneTaint}
	plan, _ := run(t, r, altered{})
	fixture.Reported(t, graver(plan)[:2], "error features-invalid", "error unschedulable: run farrier patch -w")

	// The service would hold it, so Helm gets none of the plan.
	r.Metadata = optedIn
	if plan, _ = run(t, r, altered{}); plan.Report.Coverage[0].Verdict != schemas.VerdictPending {
		t.Errorf("got %+v", plan.Report.Coverage[0])
	}
}

func TestAnInstallersDoubtLeavesEveryVerdictUnknown(t *testing.T) {
	doubting := altered{alter: func(r *release.Release) {
		r.Doubts = []finding.Finding{finding.New(schemas.CodeUnchecked, r.At(), "in doubt")}
	}}
	plan, written := run(t, given{}, doubting)
	if fixture.Reported(t, plan.Report.Findings, "warning unchecked: in doubt"); !written {
		t.Error("it is not patched")
	}
	plan, _ = run(t, given{Options: onOneTaint}, doubting)
	fixture.Reported(t, graver(plan), "error out-of-date", "error unchecked: in doubt")
	for _, row := range plan.Report.Coverage {
		if row.Verdict != schemas.VerdictUnknown {
			t.Errorf("got %+v", row)
		}
	}
}

func TestAnInstallerHearsOfAHookThatSticks(t *testing.T) {
	warning := altered{alter: func(r *release.Release) {
		r.OnStuckHook = new(finding.New(schemas.CodeUnchecked, r.At(), "stuck"))
	}}
	admitted := resolve.Site{Admission: &resolve.Admission{}}
	untainted := patchers.Options{Check: &patchers.Check{Taints: []string{"a:PreferNoSchedule"}}}
	for name, c := range map[string]struct {
		given given
		stuck bool
	}{
		"nothing to give":           {given{}, false},
		"nothing gives it":          {given{Profile: fixture.Tolerant}, true},
		"admission does":            {given{Profile: fixture.Tolerant, Site: admitted}, false},
		"the chart has no hook":     {given{Chart: "fleet-agent", Version: "0.14.3", Profile: fixture.Tolerant}, false},
		"it is judged Pending":      {given{Options: onOneTaint}, true},
		"it schedules all the same": {given{Profile: fixture.Tolerant, Options: untainted}, false},
	} {
		plan, _ := run(t, c.given, warning)
		if slices.ContainsFunc(plan.Report.Findings, func(f schemas.Finding) bool { return f.Message == "stuck" }) != c.stuck {
			t.Errorf("%s: got %v", name, plan.Report.Findings)
		}
	}
}

func TestTheReportNamesTheReleaseItsProfileAndItsPatches(t *testing.T) {
	report := decide(given{Metadata: "annotations: {farrier.io/profile: control-plane}"}.Object(t), patchers.Options{}).Report
	if report.Namespace != "cattle-system" || report.Name != "rancher" || len(report.PostRenderers) != 1 ||
		!strings.HasPrefix(report.Profile.String(), "control-plane@sha256:") {
		t.Errorf("got %+v", report)
	}
	report = decide(given{Metadata: "annotations: {farrier.io/profile: gone}"}.Object(t), patchers.Options{}).Report
	if report.Profile.Name != "gone" {
		t.Errorf("got %+v", report.Profile)
	}
}

func TestRemoveGoesByTheRecordWhicheverTheChart(t *testing.T) {
	r := given{Chart: "nginx", Values: "features: legacy=false", Record: `{"v":1,"set":{"features":["legacy"]}}`}
	if plan := decide(r.Object(t), remove); !plan.Report.Changed || (schemas.Path{"spec", "values", "features"}).Text(plan.Release) != "" {
		t.Errorf("got %v", plan.Release)
	}
}

func TestAnAnnotationsConsentIsNotKept(t *testing.T) {
	r := given{Version: "2.13.99", Values: "features: novel=true", Metadata: "annotations: {farrier.io/allow: feature-unproven}"}
	patched := decide(r.Object(t), patchers.Options{}).Release
	withdrawn := schemas.Path{"metadata", "annotations", schemas.AllowAnnotation}.Without(patched)
	fixture.Reported(t, graver(decide(withdrawn, patchers.Options{})), "error feature-unproven")
}
