package patchers

import (
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/judge"
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/rules"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

// patch plans a release whose product is known, and under check judges it too.
func (r *run) patch(identity resolve.Identity) {
	t, d := r.resolve(identity)
	if t == nil {
		return
	}
	r.undo(d)
	invalid, findings := rules.Validate(t, d.Values)
	r.passes(findings...)
	in := rules.Input{Target: t, Values: d.Values, Given: d.Given, Earlier: d.Earlier, Invalid: invalid}
	var planned rules.Planned
	if t.Profile != nil {
		planned = r.plan(in, d)
	}
	r.Report.Coverage = rules.Coverage(t, d.Values)
	if r.options.Check != nil && len(invalid) == 0 {
		r.check(t, d, planned)
	}
	for _, doubt := range r.release.Doubts {
		if r.options.Check == nil {
			doubt = doubt.As(schemas.SeverityWarning)
		}
		r.findings = append(r.findings, doubt)
	}
	if r.release.OnStuckHook != nil && hookSticks(t, r.Report.Coverage, planned) {
		r.findings = append(r.findings, *r.release.OnStuckHook)
	}
}

// hookSticks says whether a hook of the chart stays Pending, or with no verdicts, whether nothing gives it the profile.
func hookSticks(t *resolve.Target, coverage []schemas.Coverage, planned rules.Planned) bool {
	for i, w := range t.Workloads {
		unreached := coverage[i].Verdict == "" && len(planned.Wishes) > 0 && !t.Admits(w)
		if w.Hook && w.Origin == catalog.Chart && (coverage[i].Verdict == schemas.VerdictPending || unreached) {
			return true
		}
	}
	return false
}

// resolve gives no target if the rules cannot run.
func (r *run) resolve(identity resolve.Identity) (*resolve.Target, *write.Draft) {
	consent, findings := resolve.Consent(r.release, r.options)
	r.Reporter.Consent = consent
	if r.passes(r.release.Refusal...); len(r.release.Refusal) > 0 {
		return nil, nil
	}
	r.passes(findings...)
	versions, findings := resolve.ChooseVersion(r.release, identity, r.options)
	r.passes(findings...)
	if versions.Version != (catalog.Version{}) {
		r.Report.Version = versions.Version.String()
	}
	if !versions.Supported() {
		return nil, nil
	}
	r.passes(r.release.Findings...)
	if generated, editable := resolve.Generated(r.release, versions, r.Reporter); generated != nil {
		if r.passes(generated...); !editable {
			return nil, nil
		}
	}
	if conflict := resolve.ModeConflict(r.release); conflict != nil {
		r.passes(conflict...)
		return nil, nil
	}
	if large := render.RefuseLargePatches(r.release.Patches()); large != nil {
		r.passes(large...)
		return nil, nil
	}
	d := r.open()
	if d == nil {
		return nil, nil
	}
	r.Reporter.Consent = append(r.Reporter.Consent, d.Earlier.Allowed...)
	versions, findings = resolve.FollowImageTag(versions, identity.Product, d.Given)
	if r.passes(findings...); !versions.Supported() {
		return nil, nil
	}
	choice, findings := resolve.ChooseProfile(r.release, r.site, r.options)
	r.passes(findings...)
	r.Report.Profile = choice.Pin
	if choice.Profile != nil && choice.Pin.Digest == "" {
		r.Report.Profile = choice.Profile.Pin()
	}
	return resolve.NewTarget(r.release, identity, versions, choice, r.site, r.options), d
}

// plan runs the rules, makes their edits, and has the installer write them unless something forbids it.
func (r *run) plan(in rules.Input, d *write.Draft) rules.Planned {
	result := rules.Plan(in)
	r.passes(result.Findings...)
	for _, edit := range result.Edits {
		edit.Apply(d)
	}
	texts := d.Finish()
	planned := rules.Planned{Values: d.Values, Wishes: result.Wishes, Patches: result.Patches}
	if !r.passes(d.Findings...) || !r.passes(rules.Guard(in, planned)...) {
		return planned
	}
	if !r.passes(judge.Harm(in.Target, in.Given, planned.Values, r.options.Check)...) {
		return planned
	}
	r.passes(rules.Remark(in, planned)...)
	if r.release.Mode == release.OptedIn {
		const note = "the service patches this release, so Git holds only its pin; " +
			"the report shows it as the service would leave it"
		r.passes(finding.New(schemas.CodeClusterMode, r.release.Marks.Mode, note))
	}
	record := d.Seal(r.release.Marks, r.keptConsent(d.Earlier))
	record.Version = placement.RecordVersion(in.Profile.Spec)
	r.write(d, installer.Plan{
		Target: in.Target, Undone: in.Values, Texts: texts, Patches: result.Patches, Wishes: result.Wishes,
		Pin: in.Pin.String(), Record: &record,
	})
	return planned
}

// keptConsent is the consent to single flags that this plan needs, and that no annotation gives.
// That to a repair or to the end of the taint copy shows in the record of the edit itself.
func (r *run) keptConsent(earlier write.Record) schemas.Consent {
	var kept schemas.Consent
	for _, f := range r.findings {
		if f.Flag != "" && (r.options.Allow.Allows(f.Code, f.Flag) || earlier.Allowed.Allows(f.Code, f.Flag)) {
			kept = append(kept, string(f.Code)+":"+f.Flag)
		}
	}
	return kept
}
