package patchers

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/patchers/internal/redact"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/rules"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

// Outcome is what a run says of one release. The installer has the edits.
type Outcome struct {
	// Ours is false for another chart's release, which needs no report.
	Ours   bool
	Report schemas.ReleaseReport
	// Refused says that a finding forbids the edits, so that there are none.
	Refused bool
	// Written lists the keys that the edits write, such as fleet.tolerations.
	Written []string
	// Reporter words a caller's further findings about the release, with its consent.
	Reporter finding.Reporter
}

// run carries the findings and the report of one release from stage to stage. It decides nothing itself.
type run struct {
	Outcome
	installer installer.Installer
	release   *release.Release
	site      Site
	options   Options
	findings  []finding.Finding
	// shown are the values for the report, which are redacted once they are final.
	shown *release.Values
}

// Run decides on one release of any installer. Findings that rest on something awaited are left out of the report.
func Run(i installer.Installer, site Site, options Options, awaited ...finding.Basis) Outcome {
	r := &run{installer: i, release: i.Read(), site: site, options: options}
	identity, findings := resolve.Identify(r.release, options)
	removes := options.Remove && r.release.Marks.Record.Present
	if !identity.Ours && !removes {
		return Outcome{}
	}
	r.Ours, r.Reporter = true, options.Reporter()
	r.Reporter.Awaited, r.Reporter.Lacks = awaited, r.release.Lacks
	r.Report = schemas.ReleaseReport{
		Namespace: r.release.Namespace, Name: r.release.Name, Values: map[string]any{}, Coverage: []schemas.Coverage{},
		PostRenderers: append([]schemas.PostRenderer{}, redact.PostRenderers(r.release.PostRenderers)...),
	}
	if r.release.Cluster != nil {
		r.Report.Cluster = r.release.Cluster.Group
	}
	if identity.Product != nil {
		r.Report.Chart = identity.Product.Name
	}
	switch {
	case removes: // the record alone decides, whichever chart it is
		r.remove()
	case identity.Product == nil:
		r.passes(findings...)
	case options.Remove:
		r.passes(nothingToRemove(r.release)...)
	default:
		r.findings = findings
		r.patch(identity)
	}
	if r.shown != nil {
		r.Report.Values = site.Copies.Hide(redact.Values(r.shown.Typed))
	}
	r.Report.Findings = r.Reporter.Report(r.findings...)
	return r.Outcome
}

// passes adds a stage's findings, and says whether the release may still be edited.
func (r *run) passes(findings ...finding.Finding) bool {
	r.findings = append(r.findings, findings...)
	r.Refused = r.Refused || r.Reporter.Blocks(findings)
	return !r.Refused
}

// open composes the release's values as they came. It is nil if they cannot be read.
func (r *run) open() *write.Draft {
	earlier, damaged := write.ReadRecord(r.release.Marks.Record)
	unreadable := slices.Concat(r.release.Unreadable, damaged)
	if r.passes(unreadable...); len(unreadable) > 0 {
		return nil
	}
	d := write.NewDraft(r.release, earlier, r.options.IgnoreValuesFrom)
	if d.Values == nil || !d.CanUndo() {
		r.passes(d.Findings...)
		return nil
	}
	r.show(d, d.Given)
	return d
}

func (r *run) undo(d *write.Draft) {
	if r.release.Marks.Record.Present {
		write.UndoFlags(d, rules.WantedFlags(resolve.EarlierProfile(r.release, r.site, r.options)))
		write.UndoSwitchOff(d)
		placement.Undo(d)
		write.UndoCopies(d)
	}
}

func (r *run) show(d *write.Draft, v *release.Values) {
	r.shown = d.WithoutSecrets(v)
}

// write hands a plan that stands to the installer.
func (r *run) write(d *write.Draft, plan installer.Plan) {
	plan.Values, plan.Earlier = d.Values, d.Earlier
	changed, err := r.installer.Write(plan)
	if err != nil {
		r.passes(finding.New(schemas.CodeEditFailed, r.release.At(), "%v", err))
		return
	}
	r.Report.Changed, r.Written = changed, d.Written
	r.show(d, d.Values)
	if r.release.Routes.PostRender != release.DirectPostRender {
		renderers := redact.PostRenderers(r.release.PostRenderersWith(plan.Patches))
		r.Report.PostRenderers = append([]schemas.PostRenderer{}, renderers...)
	}
}

func (r *run) remove() {
	if !r.passes(r.release.Refusal...) {
		return
	}
	d := r.open()
	if d == nil {
		return
	}
	r.undo(d)
	texts := d.Finish()
	if !r.passes(d.Findings...) {
		return
	}
	t := &resolve.Target{Release: r.release}
	in := rules.Input{Target: t, Values: d.Values, Given: d.Given, Earlier: d.Earlier}
	if r.passes(rules.ReviewRemoval(in)...) {
		r.write(d, installer.Plan{Target: t, Texts: texts, Pin: d.Earlier.Pin})
	}
}

func nothingToRemove(r *release.Release) []finding.Finding {
	if r.Mode != release.InGit {
		return nil
	}
	f := finding.New(schemas.CodeOptionIgnored, r.Marks.Record.At,
		"nothing is taken back, since there is no %s record", schemas.ManagedAnnotation)
	return []finding.Finding{f.Do("if the release was patched, restore the record from Git history")}
}
