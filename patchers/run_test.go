package patchers_test

import (
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/schemas"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "1500")
	os.Exit(m.Run())
}

type given = fixture.Release

const optedIn = `labels: {farrier.io/enabled: "true"}`

var remove = patchers.Options{Remove: true}

func decide(release patchers.Object, options patchers.Options) patchers.Plan {
	return patchers.Decide(patchers.Input{Release: release, Options: options})
}

// graver leaves out the notes and the warnings that every patch has.
func graver(plan patchers.Plan) []schemas.Finding {
	return slices.DeleteFunc(slices.Clone(plan.Report.Findings), func(f schemas.Finding) bool { return f.Severity != schemas.SeverityError && !f.Allowed })
}

func TestAnErrorLeavesTheReleaseAsItWas(t *testing.T) {
	encrypted := given{}.Object(t)
	encrypted["sops"] = patchers.Object{"mac": "ENC[a]"}
	for found, release := range map[string]patchers.Object{
		"error encrypted":         encrypted,
		"error mode-conflict":     given{Metadata: optedIn, Record: `{"v":1}`}.Object(t),
		"error pin-mismatch":      given{Metadata: "annotations: {farrier.io/profile: gone}"}.Object(t),
		"error schema-invalid":    given{Spec: "value: {}"}.Object(t),
		"error features-repaired": given{Values: "features: 'fleet=true,'"}.Object(t),
		"error features-invalid":  given{Values: "features: rke2=false"}.Object(t),
		"error version-unknown":   given{Version: "${V}"}.Object(t),
	} {
		plan := decide(release, patchers.Options{})
		fixture.Reported(t, graver(plan), found)
		if !plan.Refused || plan.Report.Changed || !reflect.DeepEqual(plan.Release, release) {
			t.Errorf("with %s, the release becomes %v", found, plan.Release)
		}
	}
}

func TestRemoveGivesTheObjectBack(t *testing.T) {
	for name, original := range map[string]given{
		"a bare one":             {},
		"placeholders":           {Metadata: "annotations: {}", Spec: "{values: {}, postRenderers: []}"},
		"keys with nothing":      {Metadata: "annotations: null", Spec: "{values: null, postRenderers: null}"},
		"the user's own pin":     {Metadata: "annotations: {farrier.io/profile: minimal, a: b}"},
		"the user's own patches": {Patches: []fixture.Patch{{Target: "{kind: Service}", Text: "[]"}}},
		"a misspelt field":       {Spec: "novelty: true"},
	} {
		release := original.Object(t)
		first := decide(release, given{Profile: fixture.Tolerant + ", " + fixture.Disabling}.Chosen(t))
		second := decide(first.Release, given{Profile: "tolerations: [" + fixture.Edge + "]"}.Chosen(t))
		if !first.Report.Changed || !second.Report.Changed {
			t.Fatalf("%s: %v %v", name, first.Report.Findings, second.Report.Findings)
		}
		if diff := cmp.Diff(release, decide(second.Release, remove).Release); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestRemoveKeepsAProfilesFlagThatWasFlippedSince(t *testing.T) {
	profile := fixture.Profile(t, "features: {harvester: false, legacy: true}")
	patched := decide(given{}.Object(t), patchers.Options{Profile: profile}).Release
	at := schemas.Path{"spec", "values", "features"}
	edited := at.With(patched, "harvester=true,legacy=true")
	plan := patchers.Decide(patchers.Input{Release: edited, Options: remove, Site: patchers.Site{Profiles: []*schemas.PatchProfile{profile}}})
	if got := at.Text(plan.Release); got != "harvester=true" {
		t.Errorf("got %q", got)
	}
}

func TestRemoveMovesNoVariableThatAPatchCountsOn(t *testing.T) {
	patched := decide(given{}.Object(t), patchers.Options{}).Release
	since, _ := schemas.Path{"spec", "postRenderers"}.In(given{Patches: []fixture.Patch{
		{Target: "{kind: Deployment}", Text: "- {op: remove, path: /spec/template/spec/containers/0/env/3}"},
	}}.Object(t))
	edited := schemas.Path{"spec", "postRenderers"}.With(patched, since)
	fixture.Reported(t, graver(decide(edited, patchers.Options{})))
	fixture.Reported(t, graver(decide(edited, remove)), "error patch-overrides")
}

func TestConsentIsKeptForWhatItWasGivenTo(t *testing.T) {
	at := schemas.Path{"spec", "values", "features"}
	for code, c := range map[string]struct {
		given given
		// later changes the flags once more, in a way that needs new consent.
		later string
	}{
		"features-repaired": {given{Values: "features: 'fleet=true, auth=true'"}, ", token-hashing=true"},
		"feature-unproven":  {given{Version: "2.13.99", Values: "features: novel=true"}, ",other=true"},
		"taint-copy-off":    {given{Values: "{extraTolerations: [" + fixture.Edge + "], fleet: {nodeSelector: {a: b}}}"}, ""},
	} {
		release := c.given.Object(t)
		fixture.Reported(t, graver(decide(release, patchers.Options{})), "error "+code+": --allow "+code)
		annotated := schemas.Path{"metadata", "annotations", schemas.AllowAnnotation}.With(release, code)
		fixture.Reported(t, graver(decide(annotated, patchers.Options{})), "allowed "+code)

		patched := decide(release, patchers.Options{Allow: schemas.Consent{code}}).Release
		again := decide(patched, patchers.Options{})
		if fixture.Reported(t, graver(again), "allowed "+code); again.Report.Changed {
			t.Errorf("%s: a second run changes it", code)
		}
		if c.later != "" && !decide(at.With(patched, at.Text(patched)+c.later), patchers.Options{}).Refused {
			t.Errorf("%s: the consent covers %q too", code, c.later)
		}
	}
}

func TestCheckJudgesAReleaseAsItWillRun(t *testing.T) {
	check := func(release patchers.Object, profile *schemas.PatchProfile) []schemas.Finding {
		cluster := &patchers.Check{Taints: []string{"dedicated=infra:NoSchedule"}, Admission: true}
		site := patchers.Site{Profiles: []*schemas.PatchProfile{profile}, OnlyProfile: profile}
		findings := graver(patchers.Decide(patchers.Input{Release: release, Site: site, Options: patchers.Options{Check: cluster}}))
		return slices.DeleteFunc(findings, func(f schemas.Finding) bool { return f.Workload != "" && f.Workload != "rancher" })
	}
	profile := fixture.Profile(t, fixture.Tolerant)
	options := patchers.Options{Profile: profile}
	// Admission would reach Rancher itself, were it where admission trusts it.
	inGit, served := given{Spec: "targetNamespace: ui"}.Object(t), given{Spec: "targetNamespace: ui", Metadata: optedIn}.Object(t)

	fixture.Reported(t, check(inGit, profile), "error out-of-date", "error unschedulable: run farrier patch -w")
	fixture.Reported(t, check(decide(inGit, options).Release, profile))
	// Without the pin, the service would take the default profile.
	fixture.Reported(t, check(served, profile), "error out-of-date")
	implied := patchers.Decide(patchers.Input{Release: served, Options: patchers.Options{Check: &patchers.Check{}}})
	fixture.Reported(t, graver(implied))
	pinned := decide(served, options).Release
	fixture.Reported(t, check(pinned, profile))
	if _, patched := (schemas.Path{"spec", "values"}).In(pinned); patched {
		t.Errorf("Git has more than the pin: %v", pinned)
	}
}

func TestWhatASecretSetsIsNotReported(t *testing.T) {
	for _, service := range []bool{false, true} {
		in := patchers.Input{
			Release: given{From: []fixture.From{{Entry: "{kind: Secret, name: s}"}}}.Object(t), Service: service,
			References: []patchers.Reference{{State: patchers.Read, Data: []byte("{hostname: canary, extraEnv: [{name: A, value: canary}]}")}},
		}
		plan := patchers.Decide(in)
		if shown := cmp.Diff(nil, plan.Report.Values); strings.Contains(shown, "canary") || plan.Report.Values["hostname"] == nil {
			t.Errorf("the report has %v", plan.Report.Values)
		}
		if supplied := cmp.Diff(nil, plan.Supplement); strings.Contains(supplied, "canary") != service {
			t.Errorf("the supplement is %v", plan.Supplement)
		}
	}
}

func TestObserveHasTheReleasesOwnTolerations(t *testing.T) {
	appends := []fixture.Patch{{Target: "{kind: Deployment}", Text: "- {op: add, path: /spec/template/spec/tolerations/-, value: " + fixture.Edge + "}"}}
	own := given{Values: "{extraTolerations: [" + fixture.Infra + ", {value: faulty}], fleet: {tolerations: [{key: other}]}}", Patches: appends}
	got := patchers.Observe(patchers.Input{Release: own.Object(t)})
	if len(got) != 2 || got[0].Key != "dedicated" || got[1].Key != "edge" {
		t.Errorf("got %v", got)
	}
	own.Spec = "kubeConfig: {secretRef: {name: a}}"
	if remote := (patchers.Input{Release: own.Object(t)}); patchers.Observed(remote) || patchers.Observe(remote) != nil {
		t.Error("a release for another cluster is observed")
	}
}

func TestRemoveKeepsWhatTheUserPutInFarriersPostRenderer(t *testing.T) {
	at := schemas.Path{"spec", "postRenderers"}
	for field, text := range map[string]string{"images": "[{name: a, newTag: b}]", "patches": "[{patch: '[]', target: {kind: Service}}]"} {
		patched := decide(given{}.Object(t), given{Profile: fixture.Tolerant}.Chosen(t)).Release
		ours, within := at.List(patched)[0].(patchers.Object), schemas.Path{"kustomize", field}
		edited := within.With(ours, slices.Concat(within.List(ours), fixture.Parse(t, text).([]any)))
		left := at.List(decide(at.With(patched, []any{edited}), remove).Release)
		fixture.Equal(t, left, "[{kustomize: {"+field+": "+text+"}}]")
	}
}

func TestTheImageDecidesWhichFleetIsInstalled(t *testing.T) {
	for tag, hasHelmOps := range map[string]bool{"v2.13.3": true, "v2.10.3": false} {
		coverage := decide(given{Values: "rancherImageTag: " + tag}.Object(t), patchers.Options{}).Report.Coverage
		if slices.ContainsFunc(coverage, func(row schemas.Coverage) bool { return row.Workload == "helmops" }) != hasHelmOps {
			t.Errorf("%s has %v", tag, coverage)
		}
	}
}

func TestCheckCountsASecretThatWasPatchedOver(t *testing.T) {
	cluster := &patchers.Check{Taints: []string{"dedicated=infra:NoSchedule"}}
	coverage := patchers.Decide(patchers.Input{
		Release:    given{From: []fixture.From{{Entry: "{kind: Secret, name: s}"}}}.Object(t),
		References: []patchers.Reference{{State: patchers.Read, Data: []byte("extraTolerations: [" + fixture.Infra + "]")}},
		Options:    patchers.Options{IgnoreValuesFrom: true, Check: cluster},
	}).Report.Coverage
	if coverage[0].Workload != "rancher" || coverage[0].Verdict != schemas.VerdictSchedules {
		t.Errorf("got %+v", coverage[0])
	}
}

func TestAnImageOlderThanTheCatalogIsLeft(t *testing.T) {
	plan := decide(given{Values: "rancherImageTag: v2.8.5"}.Object(t), patchers.Options{})
	if fixture.Reported(t, plan.Report.Findings, "warning version-unsupported"); plan.Report.Changed {
		t.Error("it is changed")
	}
}

func TestTheGatesGivenBeatThoseOfTheRepository(t *testing.T) {
	in := patchers.Input{Release: given{}.Object(t), Options: given{Profile: fixture.Tolerant}.Chosen(t)}
	in.Flux = patchers.Flux{Version: "2.9.0", Gates: []string{"UseHelm3Defaults"}}
	bypassed := func() bool {
		return slices.ContainsFunc(patchers.Decide(in).Report.Findings, func(f schemas.Finding) bool { return f.Code == schemas.CodeHooksNeedFlux })
	}
	if !bypassed() {
		t.Error("the repository's gate is not seen")
	}
	if in.FluxGates = []string{}; bypassed() {
		t.Error("the repository's gate counts")
	}
}

func TestAnEncryptedReleaseIsNotTakenBack(t *testing.T) {
	patched := decide(given{}.Object(t), patchers.Options{}).Release
	plan := decide(schemas.Path{"sops", "mac"}.With(patched, "ENC[a]"), remove)
	if fixture.Reported(t, graver(plan), "error encrypted"); plan.Report.Changed {
		t.Error("it is changed")
	}
}
