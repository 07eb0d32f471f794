package placement

// Tolerations are the release's own, then the profile's. They are appended to
// each list as typed, without repeats. None may cover a cordon, since its pods
// would return to a node that is being drained.

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/cel"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/grant"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/scheduling"
	"github.com/farrier-io/farrier/patchers/internal/toleration"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

// Tolerations is the field of that name.
type Tolerations struct{}

// Name implements Field.
func (Tolerations) Name() catalog.Field {
	return catalog.FieldTolerations
}

// In implements Field.
func (Tolerations) In(profile schemas.ProfileSpec) bool {
	return len(profile.Tolerations) > 0
}

// Resolve implements Field.
func (Tolerations) Resolve(t *resolve.Target, v *release.Values) (Wish, []finding.Finding) {
	own := t.Product.OwnTolerations().Key
	listed, profiled := toleration.ReadList(v.Get(own)), toleration.Of(t.Profile.Spec.Tolerations...)
	patched, _ := PostRendered(t, v.Typed)
	var findings []finding.Finding
	if _, isVariable := v.Get(own).(string); isVariable && v.Get(own) != "" {
		f := v.Finding(schemas.CodeVariableUnchecked, values.Key(own),
			"%s is a ${...} variable, so its tolerations reach no other pod", own)
		findings = append(findings, f.Do("write them out").Fix(finding.To(finding.UseClusterMode)))
	}
	if !t.Profile.Spec.Drain.AllowCordonTolerations {
		findings = append(findings, refuseCordons(t, v, patched, profiled)...)
	}
	wish := tolerate{all: toleration.List{}.Union(listed, patched, profiled), forOwn: profiled}
	if len(wish.all) == 0 {
		return nil, findings
	}
	return wish, findings
}

// PostRendered lists the tolerations that the chart's server gets only from the user's
// post-render patches. They are the release's own too. Untried is a patch that may add others.
func PostRendered(t *resolve.Target, tree values.Tree) (added toleration.List, untried *release.Patch) {
	patches := t.Release.UserPatches()
	if len(patches) == 0 {
		return nil, nil
	}
	before := render.PredictMain(t, tree)
	after, doubts := render.Try([]release.Object{before}, patches)
	if i := slices.IndexFunc(doubts, func(u render.Untried) bool { return u.Placement }); i >= 0 {
		untried = &doubts[i].Patch
	}
	return render.Tolerations(render.PodSpec(after[0])).Beyond(render.Tolerations(render.PodSpec(before))), untried
}

// Own lists the release's own tolerations, as its pods get them.
func Own(t *resolve.Target, v *release.Values) toleration.List {
	patched, _ := PostRendered(t, v.Filled())
	listed := toleration.ReadList(v.GetFilled(t.Product.OwnTolerations().Key))
	return toleration.List{}.Union(listed, toleration.ReadList(t.Release.Variables.Fill(patched.Typed())))
}

func refuseCordons(t *resolve.Target, v *release.Values, patched, profiled toleration.List) []finding.Finding {
	const problem = "%s tolerates a cordon, so its pods return to a node that is being drained"
	var findings []finding.Finding
	refuse := func(list toleration.List, report func(i int) finding.Finding) {
		for i, item := range list {
			if coversCordon(item) {
				f := report(i).Do("name the key of your own taint")
				findings = append(findings, f.Do("set drain.allowCordonTolerations in the profile"))
			}
		}
	}
	for _, value := range t.Values(catalog.FieldTolerations) {
		refuse(toleration.ReadList(v.GetFilled(value.Key)), func(i int) finding.Finding {
			at := values.Key(value.Key).Index(i)
			return v.Finding(schemas.CodeTolerationUnsafe, at, problem, at)
		})
	}
	refuse(toleration.ReadList(t.Release.Variables.Fill(patched.Typed())), func(int) finding.Finding {
		const subject = "a toleration in a post-render patch"
		return finding.New(schemas.CodeTolerationUnsafe, t.Release.Routes.At, problem, subject)
	})
	refuse(profiled, func(i int) finding.Finding {
		at := t.InProfile("tolerations", strconv.Itoa(i))
		subject := fmt.Sprintf("in profile %s, spec.tolerations[%d]", t.Pin.Name, i)
		return finding.New(schemas.CodeTolerationUnsafe, at, problem, subject)
	})
	return findings
}

// coversCordon takes an effect that is not known to be the cordon's.
func coversCordon(item toleration.Item) bool {
	_, isMap := item.Typed.(release.Object)
	if variables.Unknown(item.Effect) {
		item.Effect = ""
	}
	return isMap && scheduling.ToleratesCordon(item.Core())
}

// Undo implements Field.
func (Tolerations) Undo(d *write.Draft, value catalog.Value) {
	write.UndoItems(d, value.Key, tolerationID)
}

// Admit implements Field.
func (Tolerations) Admit(g grant.Grant, w catalog.Workload, pod *corev1.PodSpec) []grant.Operation {
	return g.AdmitTolerations(w, pod)
}

// Mutation implements Field.
func (Tolerations) Mutation(g grant.Grant, longRunning string) cel.Mutation {
	return g.TolerationsMutation(longRunning)
}

// Lacks implements Field. A toleration is missed only by a pod that stays Pending.
func (Tolerations) Lacks(schemas.ProfileSpec, catalog.Workload, *corev1.PodSpec) bool {
	return false
}

func tolerationID(item any) string {
	return toleration.Read(item).ID
}

// tolerate is the wish for some tolerations.
type tolerate struct {
	all toleration.List
	// forOwn go to the release's own list, whose pods have the others already.
	forOwn toleration.List
}

func (tolerate) Field() catalog.Field {
	return catalog.FieldTolerations
}

func (w tolerate) Edits(value catalog.Value, v *release.Values) []write.Edit {
	wanted := w.all
	if value.Own {
		wanted = w.forOwn
	}
	present, set := values.Get(v.Typed, values.Key(value.Key))
	var defaults toleration.List
	if !set { // a list that is written out replaces the chart's default
		defaults = toleration.Of(value.Default...)
	}
	added := wanted.Beyond(toleration.ReadList(present).Union(defaults))
	if len(added) == 0 {
		return nil
	}
	return []write.Edit{write.Items{Key: value.Key, Items: defaults.Union(added).Typed(), ID: tolerationID}}
}

func (w tolerate) Merge(spec release.Object) any {
	return render.Tolerations(spec).Union(w.all).Typed()
}
