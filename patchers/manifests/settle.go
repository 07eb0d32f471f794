package manifests

// Patching builds. The earlier patch is taken back, and each build is planned from
// what it then gives: that is its goal. The base gets one patch, and a build that
// still misses its goal gets a patch of its own. Last, each is built again as proof.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/parallel"
	"github.com/farrier-io/farrier/schemas"
)

// trial is one attempt at all the families that are not settled. Its edits are to the files as they were given.
type trial struct {
	*run
	all, families []*family
	edits         *inputs.Edits
	// repo has the edits up to the last step.
	repo *build.Repository
	// spoilt says that a family has dropped out or changed its approach, so the edits are void.
	spoilt bool
}

// settle adds the edits that give every family its goals, as far as they can be proved.
func (r *run) settle(families []*family) error {
	for _, f := range families {
		f.survey()
	}
	for {
		t := &trial{run: r, all: families, edits: r.edits.Clone(), repo: r.repo}
		t.families = slices.DeleteFunc(slices.Clone(families), func(f *family) bool { return f.settled })
		steps := []func(){t.undo, t.aim, t.writeBases, t.writeOwnPatches, t.prove}
		if r.Remove {
			steps = []func(){t.undo, t.proveRemoval}
		}
		if err := t.take(steps); err != nil {
			return err
		}
		if !t.spoilt {
			t.accept()
			return nil
		}
	}
}

// survey settles a family that has errors, or that needs nothing.
func (f *family) survey() {
	needsWork := false
	for _, rel := range f.releases {
		// An error may be down to Farrier's own patch, which is about to go.
		stale := rel.hasOwnPatch() && !rel.input.Remove
		if rel.plan.Refused && !stale || rel.input.Check == nil && rel.plan.Reporter.Blocks(rel.findings) {
			f.leave(rel)
			return
		}
		needsWork = needsWork || rel.plan.Report.Changed || rel.hasOwnPatch()
	}
	undoesBase := f.releases[0].input.Remove && f.base != nil && f.base.Text(atRecord...) != ""
	f.settled = !needsWork && !undoesBase
}

// take runs the steps, each on the repository as those before it leave it.
func (t *trial) take(steps []func()) error {
	built := slices.ContainsFunc(t.families, func(f *family) bool { return !f.isLoose() })
	for _, step := range steps {
		before := t.edits.Count()
		step()
		if t.spoilt {
			return nil
		}
		if built && t.edits.Count() > before {
			changes, err := t.edits.Apply()
			if err != nil {
				return err
			}
			t.repo = t.run.repo.With(changes)
		}
	}
	return nil
}

func (t *trial) accept() {
	t.run.edits = t.edits
	for _, f := range t.families {
		f.edited = true
		for _, rel := range f.releases {
			if t.Check != nil && rel.goal.differs && !rel.plan.Report.Changed {
				at, _ := rel.OwnPatch()
				if at.File == nil {
					at = rel.Locate(nil)
				}
				stale := finding.New(schemas.CodeOutOfDate, placeIn(rel.Object, at),
					"Farrier's patch for the build %s hides a later change", rel.BuildName())
				rel.findings = append(rel.findings, stale.Fix(finding.To(finding.RunPatch)))
			}
		}
	}
}

// each runs a step for every release, on all cores. A fault ends its family's approach.
func (t *trial) each(step func(*release) *fault) {
	var releases []*release
	for _, f := range t.families {
		releases = append(releases, f.releases...)
	}
	faults := make([]*fault, len(releases))
	parallel.Each(len(releases), func(i int) { faults[i] = step(releases[i]) })
	failed := map[*family]bool{}
	for _, why := range faults {
		if why != nil && !failed[why.release.family] {
			failed[why.release.family] = true
			t.fail(why)
		}
	}
}

func (t *trial) fail(why *fault) {
	t.spoilt = true
	why.release.family.fail(why, t.Remove)
}

// undo takes the earlier patch back.
func (t *trial) undo() {
	for _, f := range t.families {
		for _, rel := range f.releases {
			if rel.provable() {
				t.edits.Undo(rel.RemoveOwnPatches)
			}
		}
		if f.isLoose() {
			t.undoLoose(f.releases[0])
		} else if f.approach().undoesBase {
			t.undoBase(f)
		}
	}
}

// undoLoose only serves the spelling: a loose release's own plan starts by taking its patch back.
func (t *trial) undoLoose(rel *release) {
	plan := rel.plan
	if !t.Remove && rel.Text(atRecord...) == "" {
		return
	} else if !t.Remove {
		plan = removal(rel.input)
	}
	if !plan.Refused {
		t.edits.Undo(func(edits *inputs.Edits) { rel.family.write(edits, plan.Release) })
		t.undoTexts(rel.state, plan)
	}
}

func (t *trial) undoBase(f *family) {
	if f.base != nil && f.base.Text(atRecord...) != "" {
		model := f.model()
		plan := removal(asBase(model.state, f.base.Manifest))
		if plan.Refused {
			refusal := errorsOf(plan)[0]
			cause := "the earlier patch cannot be taken back: " + refusal.Cause
			t.fail(unprovable(model, model.Build, cause, refusal.Remedy))
			return
		}
		t.edits.Undo(func(edits *inputs.Edits) { f.write(edits, plan.Release) })
		if !model.hasOwnPatch() {
			t.undoTexts(model.state, plan)
		}
	}
	for _, rel := range f.releases {
		if rel.Text(atRecord...) != "" && len(rel.data) > 0 {
			t.undoTexts(rel.state, removal(rel.input))
		}
	}
}

func removal(in patchers.Input) patchers.Plan {
	in.Remove, in.Check = true, nil
	return patchers.Decide(in)
}

func (t *trial) undoTexts(s state, removal patchers.Plan) {
	for i, text := range removal.References {
		t.edits.Undo(func(edits *inputs.Edits) { t.setText(edits, s, i, text) })
	}
}

// aim finds the goals, and drops the families that have errors or that meet theirs already.
func (t *trial) aim() {
	t.each(t.findGoal)
	if t.spoilt {
		return
	}
	for _, f := range t.families {
		if i := slices.IndexFunc(f.releases, func(rel *release) bool { return rel.goal.plan.Refused }); i >= 0 {
			f.leave(f.releases[i])
		} else if !slices.ContainsFunc(f.releases, func(rel *release) bool { return rel.goal.differs }) {
			f.settled = true
		}
		t.spoilt = t.spoilt || f.settled
	}
	if !t.spoilt {
		t.refuseSharedEdits()
	}
}

func (t *trial) writeBases() {
	for _, f := range t.families {
		for _, rel := range f.releases {
			for i, text := range rel.goal.texts {
				if datum := rel.goal.from.data[i]; datum != nil {
					t.setText(t.edits, rel.goal.from, i, t.steadyText(datum, text))
				}
			}
		}
	}
	planned := make([]patchers.Object, len(t.families))
	parallel.Each(len(planned), func(i int) { planned[i] = t.planBase(t.families[i]) })
	for i, f := range t.families {
		if planned[i] != nil {
			f.write(t.edits, planned[i])
		}
	}
}

// planBase is nil for a base that is to have no patch.
func (t *trial) planBase(f *family) patchers.Object {
	if f.isLoose() {
		return f.releases[0].plan.Release
	}
	if !f.approach().patchesBase || f.isPlaceholder() {
		return nil
	}
	goal := f.model().goal
	in := asBase(goal.from, t.repo.Set.Again(f.base).Manifest)
	if f.approach().undoesBase {
		in.Release = patchers.KeepChoices(f.base.Value, in.Release)
	}
	// Where the builds agree on a profile that the base does not name, it gets theirs.
	pin := goal.plan.Report.Profile
	agree := !slices.ContainsFunc(f.releases, func(rel *release) bool { return rel.goal.plan.Report.Profile != pin })
	if in.Profile == nil && agree && atPin.Text(in.Release) == "" {
		in.Profile, _ = schemas.FindProfile(in.Profiles, pin)
	}
	if plan := patchers.Decide(withConsent(in, goal.plan)); plan.Ours && !plan.Refused {
		return plan.Release
	}
	return nil
}
