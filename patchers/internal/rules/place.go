package rules

// Each placement field goes to every value that feeds a pod in this version.
// Post-render patches take it to what the chart renders and no value feeds, hooks
// above all. Each sets the whole field, since no patch can append to a list that
// may be absent.

import (
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

func place(in Input) Result {
	var result Result
	for _, field := range placement.Fields {
		values := in.Target.Values(field.Name())
		if slices.ContainsFunc(values, func(value catalog.Value) bool { return in.invalid(value.Key) }) {
			continue
		}
		wish, findings := field.Resolve(in.Target, in.Values)
		result.Findings = append(result.Findings, findings...)
		if wish == nil {
			continue
		}
		result.Wishes = append(result.Wishes, wish)
		for _, value := range values {
			if in.Feeds(value) {
				result.Edits = append(result.Edits, wish.Edits(value, in.Values)...)
			}
		}
	}
	for _, w := range postRendered(in, result.Wishes) {
		patch, findings := patchFor(in, w, result.Wishes)
		result.Patches = append(result.Patches, patch)
		result.Findings = append(result.Findings, findings...)
	}
	return result
}

// postRendered lists the workloads that some wish reaches only by a post-renderer.
func postRendered(in Input, wishes []placement.Wish) []catalog.Workload {
	var workloads []catalog.Workload
	for _, w := range in.Workloads {
		if w.Origin != catalog.Chart {
			continue
		}
		needsPatch := func(wish placement.Wish) bool { return in.Route(w, wish.Field()) == schemas.RoutePostRender }
		if slices.ContainsFunc(wishes, needsPatch) && !resolve.Disabled(w, in.Values.Typed) {
			workloads = append(workloads, w)
		}
	}
	return workloads
}

func patchFor(in Input, w catalog.Workload, wishes []placement.Wish) (schemas.Patch, []finding.Finding) {
	object := render.PredictObject(in.Target, w, in.Values.Typed)
	var findings []finding.Finding
	if in.Release.Routes.PatchLast { // it must then keep what the user's patches have done
		patched, untried := render.Try([]release.Object{object}, in.Release.UserPatches())
		object = patched[0]
		if i := slices.IndexFunc(untried, func(u render.Untried) bool { return u.Placement }); i >= 0 {
			findings = append(findings, finding.New(schemas.CodePatchOverrides, untried[i].Patch.At,
				"Farrier's patch for %s must run after this one, and could undo it", w.Name).As(schemas.SeverityError).
				Do("select the object by kind and name").Do("move its placement to the profile"))
		}
	}
	var operations []any
	for _, wish := range wishes {
		if in.Route(w, wish.Field()) == schemas.RoutePostRender {
			path := "/" + strings.Join(render.PodSpecPath(w.Kind).Child(string(wish.Field())), "/")
			value := wish.Merge(render.PodSpec(object))
			operations = append(operations, release.Object{"op": "add", "path": path, "value": value})
		}
	}
	target := render.Selector(in.Target, w, in.Values.Filled())
	text := release.PatchMark + strings.TrimSuffix(yamldoc.Marshal(operations), "\n")
	return schemas.Patch{Target: &target, Patch: text}, findings
}
