package manifests

// Values that several releases or builds read from one ConfigMap or file.

import (
	"maps"
	"reflect"
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// use is one valuesFrom entry of a release, with the text that it needs there.
type use struct {
	release *release
	index   int
	text    []byte
}

// uses lists those of each datum, in a fixed order.
func (t *trial) uses() [][]use {
	byDatum := map[datumID][]use{}
	for _, f := range t.all {
		for _, rel := range f.releases {
			g := rel.goal
			if f.settled {
				g = newGoal(rel.state, patchers.Plan{})
			}
			for i, datum := range g.from.data {
				if datum != nil && rel.plan.Report.Chart != "" {
					byDatum[idOf(datum)] = append(byDatum[idOf(datum)], use{rel, i, g.texts[i]})
				}
			}
		}
	}
	var uses [][]use
	for _, id := range slices.Sorted(maps.Keys(byDatum)) {
		uses = append(uses, byDatum[id])
	}
	return uses
}

// refuseSharedEdits fails a family that would change values which another release needs otherwise.
func (t *trial) refuseSharedEdits() {
	failed := map[*family]bool{}
	for _, all := range t.uses() {
		if !slices.ContainsFunc(all, func(u use) bool { return !sameValues(u.text, all[0].text) }) {
			continue
		}
		for _, u := range all {
			f := u.release.family
			if f.settled || failed[f] || sameValues(u.text, u.release.goal.from.input.References[u.index].Data) {
				continue
			}
			t.spoilt, failed[f] = true, true
			f.failOverSharedValues(u.fault())
		}
	}
}

func (u use) fault() *fault {
	at := u.release.input.Locate(atValuesFrom.Index(u.index))
	at.Path = atValuesFrom.Index(u.index)
	file := u.release.goal.from.data[u.index].File
	return &fault{u.release, finding.New(schemas.CodeValuesFromUnresolved, at,
		"the values in %s must change, but another release or build shares them and needs them otherwise", file.Path).
		Do("give each its own").Fix(inlineRemedy, finding.To(finding.UseClusterMode))}
}

// inlined is the release with a copy, in its own values, of each key that the plan would change elsewhere.
// A key with a variable stays where it is, since the quotes around one count only in a text.
func inlined(in patchers.Input, plan patchers.Plan) patchers.Object {
	release := in.Release
	var copyChanged func(at schemas.Path, given, planned values.Tree)
	copyChanged = func(at schemas.Path, given, planned values.Tree) {
		for key, value := range given {
			inner, isMap := value.(values.Tree)
			plannedInner, staysMap := planned[key].(values.Tree)
			if isMap && staysMap {
				copyChanged(at.Child(key), inner, plannedInner)
			} else if !reflect.DeepEqual(value, planned[key]) && !in.Variables.In(value) {
				release = at.Child(key).With(release, value)
			}
		}
	}
	for i, text := range plan.References {
		given, errGiven := yamldoc.ParseValues(in.References[i].Data)
		planned, errPlanned := yamldoc.ParseValues(text)
		if errGiven == nil && errPlanned == nil && holdsValues(in.Release, i) {
			copyChanged(atValues, given.Tree, planned.Tree)
		}
	}
	return release
}

// holdsValues says whether a valuesFrom entry names a whole file of values, and not one value.
func holdsValues(release patchers.Object, entry int) bool {
	return atValuesFrom.Index(entry).Child("targetPath").Text(release) == ""
}
