package patchers

// A check judges a Git-mode release as it stands, and a cluster-mode release as
// the service would leave it.

import (
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/judge"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/rules"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

// check adds findings that forbid no edit.
func (r *run) check(t *resolve.Target, d *write.Draft, planned rules.Planned) {
	judged, patches := d.Given, r.release.Patches()
	outOfDate := r.Report.Changed
	if r.release.Mode == release.OptedIn && !r.Refused {
		judged, patches = planned.Values, r.release.PatchesWith(planned.Patches)
		// With no pin, the service takes the default profile.
		outOfDate = outOfDate && !t.Implied
	}
	if outOfDate {
		r.findings = append(r.findings, r.outOfDate(t))
	}
	// What the user chose to patch over reaches Helm all the same.
	judged = judged.Map(func(l release.Layer) release.Layer {
		l.Ignored = false
		return l
	})
	subject := render.Subject{
		Values: judged, Public: d.WithoutSecrets(judged), Copies: r.site.Copies,
		Patches: patches, KubeVersion: r.options.Check.KubeVersion,
	}
	manifest, findings := render.Render(t, subject)
	r.findings = append(r.findings, findings...)
	if manifest == nil {
		return
	}
	// What patch would mend is not reported a second time.
	if !manifest.Predicted || !r.Refused && !outOfDate {
		r.findings = append(r.findings, judge.RepeatedEnv(t, manifest)...)
	}
	nodes, findings := judge.Nodes(r.release, r.options.Check)
	r.findings = append(r.findings, findings...)
	switch {
	case len(nodes.Linux) == 0:
	case len(r.release.Doubts) > 0:
		for i := range r.Report.Coverage {
			r.Report.Coverage[i].Verdict = schemas.VerdictUnknown
		}
	default:
		in := judge.Input{Target: t, Values: judged, Manifest: manifest, Nodes: nodes}
		in.OutOfDate = outOfDate || r.Refused
		r.Report.Coverage, findings = judge.Verdicts(in, rules.Coverage(t, judged))
		r.findings = append(r.findings, findings...)
	}
}

func (r *run) outOfDate(t *resolve.Target) finding.Finding {
	remedy := r.release.RunPatch()
	if r.options.Profile != nil {
		remedy.Detail += " with this --profile"
	}
	return finding.New(schemas.CodeOutOfDate, r.release.Marks.Pin.At,
		"the release is not as profile %s would have it", t.Pin.Name).Fix(remedy)
}
