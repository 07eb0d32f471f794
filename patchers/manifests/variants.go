package manifests

// An overlay can undo a patch of its base, mask what it reads, or change the
// version. So each is applied to the patched release, which is then planned
// again. If that plan has more to do, the overlay and the patch do not go together.

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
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

func (r *repository) tryOverlays(releases []*release) {
	releases = slices.DeleteFunc(slices.Clone(releases), func(r *release) bool {
		return r.Report.Profile.Digest == "" || text(r.Release, "metadata", "annotations", schemas.ManagedAnnotation) == ""
	})
	if len(releases) == 0 {
		return
	}
	for _, o := range r.overlays {
		documents := r.documentsOf(o)
		for _, release := range releases {
			if len(documents) > 0 && r.builds(o.owner, release.object.file.Path) {
				release.try(o.owner, o.at, r.overlaid(release, o, documents))
			}
		}
	}
	for _, release := range releases {
		r.tryGenerators(release)
	}
}

// patched is the release's input once its plan is carried out.
func (r *release) patched() patchers.Input {
	in := r.input
	in.Release, in.References, in.Line, in.Check = r.Release, slices.Clone(in.References), nil, nil
	for i, data := range r.References {
		in.References[i].Data = data
	}
	return in
}

func (r *repository) overlaid(base *release, o overlay, documents []*yamldoc.Document) patchers.Input {
	in := base.patched()
	in.Release = o.apply(documents, in.Release)
	if in.Source != nil {
		in.Source = o.apply(documents, in.Source)
	}
	// What the overlay adds is looked for from where the overlay is.
	moved := &object{file: o.owner.file, value: in.Release}
	entries, known := base.object.list(atValuesFrom...), in.References
	in.References = nil
	for _, entry := range moved.list(atValuesFrom...) {
		i := slices.IndexFunc(entries, func(e any) bool { return reflect.DeepEqual(e, entry) })
		if i < 0 {
			_, reference := r.resolve(moved, entry)
			in.References = append(in.References, reference)
			continue
		}
		reference := known[i]
		if source := base.sources[i]; source != nil && source.object != nil && source.object.kind() == "ConfigMap" {
			configMap := replaced(source.object.value, schemas.Path{"data"}, patchers.Object{source.key: string(reference.Data)})
			reference.Data = []byte(text(o.apply(documents, configMap.(patchers.Object)), "data", source.key))
		}
		in.References = append(in.References, reference)
	}
	return in
}

// tryGenerators looks for an overlay that generates a valuesFrom entry's data anew.
func (r *repository) tryGenerators(release *release) {
	for i, entry := range release.object.list(atValuesFrom...) {
		key, used := schemas.ValuesReference{ValuesKey: text(entry, "valuesKey")}.Key(), release.sources[i]
		for _, g := range r.generated[[2]string{text(entry, "kind"), text(entry, "name")}] {
			source, behavior := g.source(key), text(g.entry, "behavior")
			if used != nil && source != "" && source != used.path() && (behavior == "merge" || behavior == "replace") &&
				r.builds(g.kustomization, release.object.file.Path) {
				in := release.patched()
				_, in.References[i] = g.provide(r, key)
				release.try(g.kustomization, g.at, in)
			}
		}
	}
}

// try plans the release as an overlay has it, and reports at that overlay.
func (r *release) try(owner *object, at schemas.Path, in patchers.Input) {
	base := r.patched()
	if len(differing(base.Release, in.Release, decisive)) == 0 && reflect.DeepEqual(base.Source, in.Source) && reflect.DeepEqual(base.References, in.References) {
		return
	}
	plan, file := patchers.Decide(in), r.object.file.Path
	const remedy = "move the change to the base, or use cluster mode"
	var finding schemas.Finding
	if fault := r.newError(plan); fault != nil {
		finding = schemas.CodeOverlayOverrides.Finding("with this overlay, the release of %s would have the error %s: %s", file, fault.Code, fault.Message)
	} else if masked := masked(in, plan); masked != "" && !in.IgnoreValuesFrom && !appliesAnywhere(owner) {
		r.holdBack(owner.finding(at, schemas.CodeValuesFromUnresolved.Finding(
			"%s must be written in %s, and would mask what this overlay's values have there; %s", masked, file, remedy)))
		return
	} else if undone := undone(in, plan); len(undone) > 0 {
		finding = schemas.CodeOverlayOverrides.Finding("with this overlay, the patch of %s is wrong in %s; %s", file, strings.Join(undone, ", "), remedy)
	} else {
		return
	}
	r.Report.Findings = append(r.Report.Findings, owner.finding(at, finding))
}

// newError finds an error of the plan that the release does not have anyway.
func (r *release) newError(plan patchers.Plan) *schemas.Finding {
	for _, f := range plan.Report.Findings {
		if f.Severity == schemas.SeverityError && !slices.ContainsFunc(r.Report.Findings, func(own schemas.Finding) bool { return own.Code == f.Code }) {
			return &f
		}
	}
	return nil
}

// masked names the keys that are inline, and that the plan moves to a reference.
func masked(in patchers.Input, plan patchers.Plan) string {
	inline := func(release patchers.Object, key string) bool {
		_, set := values.Get(release, atValues.Child(values.Key(key)...))
		return set
	}
	return strings.Join(slices.DeleteFunc(slices.Clone(plan.Written), func(key string) bool {
		return len(plan.References) == 0 || !inline(in.Release, key) || inline(plan.Release, key)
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

func differing(a, b patchers.Object, fields []schemas.Path) (names []string) {
	for _, field := range fields {
		inA, _ := field.In(a)
		if inB, _ := field.In(b); !reflect.DeepEqual(inA, inB) {
			names = append(names, field.String())
		}
	}
	return names
}
