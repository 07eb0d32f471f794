package manifests

// Planning the releases of installers other than Flux. A base is planned before its
// variants, which then get only what they still lack. An edit of one reaches the
// others, so they are patched together or not at all.

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/parallel"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

// install is one release, in one build.
type install struct {
	installer.InFiles
	// document is the one that the report names, and entry leads to the release in it.
	document *installer.Document
	entry    schemas.Path
	// anchor is where to look for its cluster. It is nil for plain values.
	anchor *build.Object
	build  string
	base   *install
	// untriable says that its build fails, and has patches that could clash with an edit.
	untriable bool

	// written is the same for each build of one release.
	written string
	outcome patchers.Outcome
	// given is what its variants build on before any edit.
	given *installer.Base
	// result is that of the plan which is to be written.
	result   installer.Install
	changed  bool
	findings []finding.Finding
}

// lineage is the builds of one base, and their variants. Each base comes before its own.
type lineage struct {
	installs []*install
	// held says that none of them is written.
	held bool
}

// installs gathers what the finders of installers.go find.
type installs struct {
	*run
	documents *documents
	lineages  []*lineage
	byWritten map[string]*lineage
	// charts has the releases of each umbrella chart, by its folder.
	charts map[string][]*install
	// read has the files in which an installer has found a release, or its values.
	read map[string]bool
	// firstReport is the index of theirs among the run's.
	firstReport int
}

func newInstalls(r *run, set *inputs.Set) *installs {
	r.installs = &installs{
		run: r, documents: newDocuments(set, r.repo, r.copies, r.templates),
		byWritten: map[string]*lineage{}, charts: map[string][]*install{}, read: map[string]bool{},
	}
	return r.installs
}

func planInstalls(r *run) error {
	s := r.installs
	for _, find := range installerFinders {
		if err := find(s); err != nil || r.repo.Err() != nil {
			return err
		}
	}
	s.plan()
	return nil
}

// add takes a release on, if it may be ours.
func (s *installs) add(n *install) error {
	ours, err := s.mayBeOurs(n)
	if ours {
		s.join(n)
	}
	return err
}

// mayBeOurs reads a release, and counts it towards the limits if it may be.
func (s *installs) mayBeOurs(n *install) (bool, error) {
	tally, state := s.documents.set.Tally(), n.State()
	if err := n.countAssignments(tally); err != nil {
		return false, inputs.Located(n.document.File, err)
	}
	state.Removing = s.Remove
	if n.base != nil {
		state.Base = n.base.given
	}
	layers := n.Read().Layers
	n.given, n.written = state.AsGiven, s.documents.id(n.document)+n.entry.String()
	if n.base == nil && !state.MayBeOurs() {
		return false, nil
	}
	err := cmp.Or(tally.Add(limit.Releases, 1), tally.Add(limit.Values, s.largestProfile()))
	for _, layer := range layers {
		err = cmp.Or(err, yamldoc.CountValues(tally, layer.Tree), tally.Add(limit.Values, len(layers)))
	}
	if err != nil {
		return false, inputs.Located(n.document.File, err)
	}
	return true, nil
}

// countAssignments comes before they are read, since each makes a list as long as its index.
func (n *install) countAssignments(tally *limit.Tally) (err error) {
	entry := inputs.Manifest{Value: inputs.Manifest{Value: n.document.Value}.Map(n.entry...)}
	for key, value := range entry.Map("set") {
		err = cmp.Or(err, countReference(tally, key, inputs.Text(value)))
	}
	for _, parameter := range entry.List("helm", "parameters") {
		err = cmp.Or(err, countReference(tally, inputs.Text(parameter, "name"), inputs.Text(parameter, "value")))
	}
	return err
}

func (s *installs) join(n *install) {
	k := s.byWritten[n.written]
	if n.base != nil {
		k = cmp.Or(s.byWritten[n.base.written], k)
	}
	if k == nil {
		k = &lineage{}
		s.lineages = append(s.lineages, k)
	}
	s.byWritten[n.written], k.installs = k, append(k.installs, n)
	for _, d := range append(n.State().Documents(), n.document) {
		s.read[d.Abs] = true
	}
}

// plan decides on the releases, and reports on them as far as is known before they are written.
func (s *installs) plan() {
	parallel.Each(len(s.lineages), func(i int) {
		for _, n := range s.lineages[i].installs {
			s.decide(n)
		}
		s.review(s.lineages[i])
	})
	s.firstReport, s.reports = len(s.reports), append(s.reports, s.ownReports()...)
}

func writeInstalls(r *run) error {
	s := r.installs
	if len(s.lineages) == 0 {
		return nil
	}
	err := s.write()
	copy(s.reports[s.firstReport:], s.ownReports())
	return err
}

func (s *installs) ownReports() (reports []schemas.ReleaseReport) {
	for _, k := range s.lineages {
		for _, n := range k.installs {
			if n.outcome.Ours {
				reports = append(reports, n.report(k))
			}
		}
	}
	return reports
}

// decide judges a variant on its base as it stands, and plans it on its base as it will be.
func (s *installs) decide(n *install) {
	site, options := patchers.Site{Profiles: s.Profiles, Copies: s.copies}, s.Options
	if n.anchor != nil {
		site, options = s.site(n.anchor), s.options(n.anchor)
	}
	n.outcome = patchers.Run(n, site, options)
	planned := n.outcome
	if n.base.willChange() && n.base.result.AsPlanned != nil && !s.Remove {
		n.State().Base, options.Check = n.base.result.AsPlanned, nil
		planned = patchers.Run(n, site, options)
		if s.Check == nil || planned.Refused && !n.outcome.Refused {
			n.outcome = planned
		}
	}
	n.result, n.changed = *n.State(), planned.Report.Changed
	if n.base != nil && !n.changed {
		// It needs no record of its own, and is out of date only if its base is, which says so.
		n.outcome.Report.Findings = slices.DeleteFunc(n.outcome.Report.Findings, func(f schemas.Finding) bool {
			return f.Code == schemas.CodeOutOfDate || f.Code == schemas.CodeOptionIgnored && s.Remove
		})
	}
}

// willChange says whether the release is to get other values than it has. It is false for nil.
func (n *install) willChange() bool {
	return n != nil && (n.changed || n.base.willChange())
}

// review holds a lineage back if one of it cannot be patched, or if two builds need different edits of one file.
func (s *installs) review(k *lineage) {
	wanted := map[[2]string]installer.Edit{}
	for _, n := range k.installs {
		unplanned := n.result.AsPlanned == nil && n.base.willChange() && !s.Remove
		switch {
		case n.outcome.Refused:
			s.leave(k, n)
		case unplanned:
			cause := "the patch would also reach " + n.label() + ", which cannot be planned"
			k.hold(n.base, cause, "give that values of its own")
		case n.untriable && n.changed && !s.Remove:
			k.hold(n, "the build "+n.build+" fails, so its patches cannot be tried on the result", "correct that build")
		}
		for _, edit := range n.result.Edits {
			key := [2]string{n.written, s.documents.id(edit.Document)}
			first, seen := wanted[key]
			// Those of built objects are compared by building them again.
			canCompare := seen && s.documents.origin(edit.Document).built == nil
			if canCompare && !reflect.DeepEqual(first.Patched, edit.Patched) {
				k.hold(n, "its builds need different patches", sameBuildsRemedy)
			}
			wanted[key] = edit
		}
	}
}

const sameBuildsRemedy = "give each build a release of its own, " +
	"or patch the overlay's values with --values CHART --at KEY.PATH"

// leave holds a lineage back over the errors of one of its releases, and tells the others why.
func (s *installs) leave(k *lineage, refused *install) {
	for _, n := range k.installs {
		if n != refused && n.changed && !k.held && s.Check == nil {
			n.findings = append(n.findings, finding.New(schemas.CodeOverlayOverrides, n.place(),
				"left as it is, since %s has errors for the same values", refused.label()).Do("correct those"))
		}
	}
	k.held = true
}

// hold holds a lineage back with an error for one of its releases.
func (k *lineage) hold(n *install, cause, remedy string) {
	if !k.held {
		f := finding.New(schemas.CodeOverlayOverrides, n.place(), "left as it is: %s", cause)
		n.findings, k.held = append(n.findings, f.As(schemas.SeverityError).Do("%s", remedy)), true
	}
}

func (n *install) place() finding.Place {
	return n.document.Locate(n.entry)
}

func (n *install) label() string {
	if n.build == "" {
		return "the release in " + n.document.File
	}
	return n.build + " of " + n.document.File
}

func (n *install) report(k *lineage) schemas.ReleaseReport {
	report := n.outcome.Report
	report.File, report.Build, report.Changed = n.document.File, n.build, n.changed && !k.held
	report.Findings = append(slices.Clone(report.Findings), n.outcome.Reporter.Report(n.findings...)...)
	for i, f := range report.Findings {
		if f.File == report.File {
			report.Findings[i].File = ""
		}
	}
	return report
}
