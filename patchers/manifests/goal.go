package manifests

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// goal is what a build should give for a release.
type goal struct {
	// from is the release with the earlier patch taken back, and plan the decision on that.
	from state
	plan patchers.Plan
	// texts has what each valuesFrom entry should hold.
	texts [][]byte
	// differs says that the release, as it stands, does not meet the goal.
	differs bool
}

// goalFields are those in which a build must come out as planned.
var goalFields = []schemas.Path{atPin, atRecord, atValues, atPostRenderers}

func newGoal(from state, plan patchers.Plan) *goal {
	g := &goal{from: from, plan: plan}
	for i, reference := range from.input.References {
		g.texts = append(g.texts, reference.Data)
		if text, changes := plan.References[i]; changes {
			g.texts[i] = text
		}
	}
	return g
}

func (t *trial) findGoal(rel *release) *fault {
	approach := rel.family.approach()
	if rel.Build == nil || t.repo == t.run.repo && !rel.hasOwnPatch() && !approach.inlines {
		rel.goal = newGoal(rel.state, rel.plan)
		rel.goal.differs = rel.plan.Report.Changed
		return nil
	}
	from, why := t.undone(rel)
	if why != nil {
		return why
	}
	in := from.input
	if approach.undoesBase {
		in.Release = patchers.KeepChoices(rel.Value, in.Release)
	}
	in = withConsent(in, rel.plan)
	plan := t.decide(from, in)
	if approach.inlines && len(plan.References) > 0 {
		in.Release = inlined(in, plan)
		plan = t.decide(from, in)
	}
	rel.goal = newGoal(from, plan)
	steady := func() bool { return !rel.plan.Report.Changed && !rel.plan.Refused }
	rel.goal.differs = !rel.goal.isMetBy(rel.state, steady)
	return nil
}

// undone is the release once the earlier patch is taken back, unless its overlays depend on that patch.
func (t *trial) undone(rel *release) (state, *fault) {
	const remedy = "write the overlay's patches so that they fit the release without Farrier's additions"
	from, exists := rel.again(t.repo)
	if !exists {
		cause := "taking Farrier's patch back would break it: " + t.failureOf(rel.Build)
		return from, unprovable(rel, rel.Build, cause, remedy)
	}
	if rel.family.approach().undoesBase && !rel.hasOwnPatch() && !sameRenderers(rel.Manifest, from.Manifest) {
		return from, unprovable(rel, rel.Build, "a patch counts Farrier's entry among the post-renderers", remedy)
	}
	return from, nil
}

func (t *trial) failureOf(b *build.Build) string {
	if again := t.repo.Build(b.Name()); again != nil && again.Failed() {
		return again.Failure()
	}
	return "the release is no longer there"
}

// withConsent adds the consent that an earlier patch implies. Taking that back would lose it.
func withConsent(in patchers.Input, earlier patchers.Plan) patchers.Input {
	for _, f := range earlier.Report.Findings {
		if f.Allowed && (f.Code == schemas.CodeFeaturesRepaired || f.Code == schemas.CodeTaintCopyOff) {
			in.Allow = append(slices.Clip(in.Allow), string(f.Code))
		}
	}
	return in
}

// isMetBy says whether a state is the goal. One that patch would leave alone will
// also do if it has another record, or has a list of values in another order.
func (g *goal) isMetBy(s state, steady func() bool) bool {
	sameText := func(text []byte, got patchers.Reference) bool { return sameValues(text, got.Data) }
	if !slices.EqualFunc(g.texts, s.input.References, sameText) {
		return false
	}
	if sameIn(goalFields, g.plan.Release, s.Value) {
		return true
	}
	if !sameIn([]schemas.Path{atPin, atPostRenderers}, g.plan.Release, s.Value) {
		return false
	}
	wanted, _ := atValues.In(g.plan.Release)
	got, _ := atValues.In(s.Value)
	return reflect.DeepEqual(sorted(wanted), sorted(got)) && steady()
}

func sameIn(fields []schemas.Path, a, b patchers.Object) bool {
	return !slices.ContainsFunc(fields, func(at schemas.Path) bool {
		inA, _ := at.In(a)
		inB, _ := at.In(b)
		return !reflect.DeepEqual(inA, inB)
	})
}

// sorted is the value with each list's items in one order.
func sorted(value any) any {
	switch v := value.(type) {
	case map[string]any:
		fields := maps.Clone(v)
		for key, field := range v {
			fields[key] = sorted(field)
		}
		return fields
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			encoded, _ := json.Marshal(item) // it was parsed from YAML
			items[i] = string(encoded)
		}
		slices.Sort(items)
		return items
	}
	return value
}

// sameValues says whether two texts are the same, or hold the same values.
func sameValues(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	inA, errA := yamldoc.ParseValues(a)
	inB, errB := yamldoc.ParseValues(b)
	return errA == nil && errB == nil && reflect.DeepEqual(inA.Tree, inB.Tree)
}

// steadyText keeps a datum's text where only taking a patch back and making it again has changed it.
func (r *run) steadyText(d *build.Datum, text []byte) []byte {
	if given := r.givenText(d); sameValues(given, text) {
		return given
	}
	return text
}

func (r *run) givenText(d *build.Datum) []byte {
	if d.Object == nil {
		return r.repo.File(d.File.Abs).Data
	}
	return []byte(r.repo.Set.Again(d.Object).Text(d.At...))
}
