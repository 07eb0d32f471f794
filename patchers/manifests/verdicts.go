package manifests

// An overlay can undo a patch of its base, mask what it reads, or change the
// version. So the release is planned again as the overlay has it. If that plan
// has more to do, the overlay and the patch do not go together.

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

const (
	overlayRemedy = "move the change to the base, or use cluster mode"
	maskRemedy    = "move that to the release's own values, where an overlay's patch can append to a list, or use cluster mode"
)

var (
	atValues        = schemas.Path{"spec", "values"}
	atValuesFrom    = schemas.Path{"spec", "valuesFrom"}
	atPostRenderers = schemas.Path{"spec", "postRenderers"}
	// decisive are the fields of a release that its plan depends on.
	decisive = []schemas.Path{
		{"metadata", "annotations", schemas.PinAnnotation}, {"spec", "chart"}, {"spec", "chartRef"}, atValues, atValuesFrom, atPostRenderers,
	}
)

func planAlike(a, b patchers.Input) bool {
	return len(differing(a.Release, b.Release, decisive)) == 0 && reflect.DeepEqual(a.Source, b.Source) &&
		slices.EqualFunc(a.References, b.References, func(a, b patchers.Reference) bool { return a.State == b.State && bytes.Equal(a.Data, b.Data) })
}

// verdictOn is what is wrong with a variant of the release. It has no code if nothing is.
func (r *release) verdictOn(in patchers.Input, guessed bool) schemas.Finding {
	plan, file := patchers.Decide(in), r.object.file.Path
	holds := !guessed && !in.IgnoreValuesFrom
	fault, masked, undone := newError(plan, r.Report.Findings), r.masked(in, plan), undone(in, plan)
	switch {
	case fault != nil && fault.Code == schemas.CodeValuesFromUnresolved && holds:
		return fault.Code.Finding("%s cannot be patched for this overlay: %s", file, fault.Message)
	case fault != nil:
		return schemas.CodeOverlayOverrides.Finding("with this overlay, the release of %s would have the error %s: %s", file, fault.Code, fault.Message)
	case masked != "" && holds:
		return schemas.CodeValuesFromUnresolved.Finding("%s must be written in %s, and would mask what this overlay's values have there; %s", masked, file, maskRemedy)
	case masked != "":
		return schemas.CodeOverlayOverrides.Finding("the patch of %s masks what this overlay's values have in %s; %s", file, masked, maskRemedy)
	case len(undone) > 0:
		return schemas.CodeOverlayOverrides.Finding("with this overlay, the patch of %s is wrong in %s%s; %s", file, strings.Join(undone, ", "), harm(in, plan), overlayRemedy)
	}
	return schemas.Finding{}
}

// newError finds an error of the plan whose code is not among the known ones.
func newError(plan patchers.Plan, known []schemas.Finding) *schemas.Finding {
	for _, f := range plan.Report.Findings {
		if f.Severity == schemas.SeverityError && !slices.ContainsFunc(known, func(own schemas.Finding) bool { return own.Code == f.Code }) {
			return &f
		}
	}
	return nil
}

func inlineValue(release patchers.Object, key string) (value any, set bool) {
	return values.Get(release, atValues.Child(values.Key(key)...))
}

func isInline(release patchers.Object, key string) bool {
	_, set := inlineValue(release, key)
	return set
}

// masked names the keys that the base has written inline, and that the plan leaves to a reference.
func (r *release) masked(in patchers.Input, plan patchers.Plan) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(r.Written), func(key string) bool {
		_, effective := values.Get(plan.Report.Values, values.Key(key))
		return !effective || !isInline(in.Release, key) || isInline(plan.Release, key)
	}), ", ")
}

// undone names what the plan would change.
func undone(in patchers.Input, plan patchers.Plan) []string {
	keys := patchers.Object{}
	for _, release := range []patchers.Object{in.Release, plan.Release} {
		inline, _ := atValues.In(release)
		tree, _ := inline.(patchers.Object)
		maps.Copy(keys, tree)
	}
	var fields []schemas.Path
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		fields = append(fields, atValues.Child(key))
	}
	names := differing(in.Release, plan.Release, append(fields, atPostRenderers))
	for _, i := range slices.Sorted(maps.Keys(plan.References)) {
		names = append(names, "ConfigMap "+atValuesFrom.Index(i).Child("name").Text(in.Release))
	}
	return names
}

// harm says what breaks without the plan, where that is known.
func harm(in patchers.Input, plan patchers.Plan) string {
	if features, _ := inlineValue(in.Release, "features"); !values.IsEmpty(features) &&
		slices.ContainsFunc((schemas.Path{"extraEnv"}).List(plan.Report.Values), func(entry any) bool { return text(entry, "name") == flags.Env }) {
		return ", so " + flags.Env + " is set twice, which fails the upgrade"
	}
	const pending = "some pods lack tolerations and may stay Pending"
	var harms []string
	for _, key := range plan.Written {
		has, _ := inlineValue(in.Release, key)
		needs, inline := inlineValue(plan.Release, key)
		switch {
		case values.IsEmpty(needs) && inline, reflect.DeepEqual(has, needs) && (inline || len(plan.References) == 0):
		case strings.HasSuffix(key, "olerations"):
			harms = append(harms, pending)
		case key == "features":
			harms = append(harms, "Rancher does not get the profile's feature flags")
		default:
			harms = append(harms, "system-upgrade-controller may stay on")
		}
	}
	if ourEntry(in.Release) < 0 && ourEntry(plan.Release) >= 0 {
		harms = append(harms, pending)
	}
	if len(harms) == 0 {
		return ""
	}
	return ", so " + strings.Join(slices.Compact(harms), ", and ")
}

func differing(a, b patchers.Object, fields []schemas.Path) (names []string) {
	for _, field := range fields {
		inA, _ := field.In(a)
		if inB, _ := field.In(b); !reflect.DeepEqual(inA, inB) {
			names = append(names, field.String())
		}
	}
	return names
}
