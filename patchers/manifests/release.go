package manifests

import (
	"cmp"
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/schemas"
)

// The fields of a HelmRelease.
var (
	atAnnotations   = schemas.Path{"metadata", "annotations"}
	atPin           = atAnnotations.Child(schemas.PinAnnotation)
	atRecord        = atAnnotations.Child(schemas.ManagedAnnotation)
	atChartName     = schemas.Path{"spec", "chart", "spec", "chart"}
	atValues        = schemas.Path{"spec", "values"}
	atValuesFrom    = schemas.Path{"spec", "valuesFrom"}
	atPostRenderers = schemas.Path{"spec", "postRenderers"}
)

// state is a HelmRelease as one build gives it, with all that it refers to.
type state struct {
	*build.Object
	input patchers.Input
	// data has where each valuesFrom entry's text is written, or nil.
	data []*build.Datum
}

// release is a state in the files as they were given, and what is to become of it.
type release struct {
	state
	family *family
	// plan is the decision on it as it stands.
	plan patchers.Plan
	// goal is what its build should give. It is nil until that is known.
	goal *goal
	// findings are about its build, and its place among the others.
	findings []finding.Finding
}

func (r *run) read(o *build.Object) *release {
	in := patchers.Input{Locate: locator(o), Variables: o.Variables(), Site: r.site(o), Options: r.options(o)}
	if !namesChart(o.Manifest) {
		in.Charts = nil // or --chart would make a release of a patch
	}
	if source := sourceOf(o); source != nil {
		in.Source = source.Value
		if source.Build != o.Build {
			in.Source = source.Filled().Value
		}
	}
	rel := &release{state: readState(o, in)}
	rel.findings = r.gaps(rel)
	return rel
}

// again is the release in an edited repository. It is false if its build has lost it.
func (rel *release) again(repo *build.Repository) (state, bool) {
	o := repo.Again(rel.Object)
	if o == nil || rel.provable() && o.Build.Failed() {
		return state{}, false
	}
	in := rel.input
	in.Check = nil
	return readState(o, in), true
}

// provable says that there is a build in which to try an edit.
func (s state) provable() bool {
	return s.Build != nil && !s.Build.Failed()
}

func (s state) hasOwnPatch() bool {
	_, has := s.OwnPatch()
	return has && s.provable()
}

// fileOf is where an object is written, or else where its build starts.
func fileOf(o *build.Object) *inputs.File {
	return o.Locate(nil).File
}

func (s state) file() string {
	return fileOf(s.Object).Path
}

// locator finds an object's fields, in whichever file sets them.
func locator(o *build.Object) func(schemas.Path) finding.Place {
	return func(at schemas.Path) finding.Place {
		return placeIn(o, o.Locate(at))
	}
}

// placeIn is a place for a finding of the object's report, which names no file for its own.
func placeIn(o *build.Object, place build.Place) finding.Place {
	if place.File.Abs == fileOf(o).Abs {
		return finding.Place{Line: place.Line}
	}
	return finding.Place{File: place.File.Path, Line: place.Line}
}

// sourceOf finds the release's chart source, unless rivals disagree.
func sourceOf(o *build.Object) *build.Object {
	reference := o.Map("spec", "chartRef")
	if reference == nil {
		reference = o.Map("spec", "chart", "spec", "sourceRef")
	}
	filled := o.Variables().String
	namespace := filled(cmp.Or(inputs.Text(reference, "namespace"), o.Namespace()))
	return o.Lookup(inputs.Text(reference, "kind"), namespace, filled(inputs.Text(reference, "name"))).Sole()
}

// judged is the input for the release as it stands. Nodes are left out where the build is in doubt.
func (rel *release) judged() patchers.Input {
	in := rel.input
	if in.Check != nil && rel.inDoubt() {
		in.Check = &patchers.Check{Admission: in.Check.Admission, KubeVersion: in.Check.KubeVersion}
	}
	return in
}

func (rel *release) report() schemas.ReleaseReport {
	plan, check := rel.plan, rel.input.Check
	if check == nil && rel.goal != nil && rel.hasOwnPatch() {
		plan = rel.goal.plan // the other was made with Farrier's old patch in the way
	}
	report := plan.Report
	report.File, report.Build = rel.file(), rel.BuildName()
	report.Changed = rel.family.edited && rel.goal != nil && rel.goal.differs
	report.Findings = slices.DeleteFunc(slices.Clone(report.Findings), func(f schemas.Finding) bool {
		// Running patch would not help.
		return f.Code == schemas.CodeOutOfDate && rel.family.failed
	})
	report.Findings = append(report.Findings, plan.Reporter.Report(rel.findings...)...)
	if rel.goal != nil && rel.goal.plan.Refused && !plan.Refused {
		report.Findings = append(report.Findings, errorsOf(rel.goal.plan)...)
	}
	for i, f := range report.Findings {
		if f.File == report.File {
			report.Findings[i].File = ""
		}
	}
	if check != nil && len(check.Nodes)+len(check.Taints) > 0 && rel.inDoubt() {
		for i := range report.Coverage {
			report.Coverage[i].Verdict = schemas.VerdictUnknown
		}
	}
	return report
}

func errorsOf(plan patchers.Plan) []schemas.Finding {
	isMilder := func(f schemas.Finding) bool { return f.Severity != schemas.SeverityError }
	return slices.DeleteFunc(slices.Clone(plan.Report.Findings), isMilder)
}
