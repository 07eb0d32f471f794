package patchers

// Post-render patches reach what the chart renders and no value feeds, hooks
// above all. Each sets the whole list, since no patch can append to a list that
// may be absent.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// patchMark starts each of Farrier's patches. It is how they are found again,
// so stored releases depend on it.
const patchMark = "# farrier.io/managed\n"

// disabled says whether the values leave the workload out.
func disabled(w catalog.Workload, tree values.Tree) bool {
	return slices.ContainsFunc(w.DisabledBy, func(key string) bool {
		value, _ := values.Get(tree, values.Key(key))
		return value == false
	})
}

func (p *planner) patchRendered() {
	if len(p.tolerations) == 0 {
		return
	}
	var patched, hooks []string
	for _, w := range p.workloads {
		if w.Route != schemas.RoutePostRender || disabled(w, p.composed) {
			continue
		}
		operation := Object{
			"op":    "add",
			"path":  "/" + strings.Join(podSpecPath(w.Kind), "/") + "/tolerations",
			"value": asTyped(union(typedTolerations(w.BuiltIn), p.tolerations)),
		}
		patch := patchMark + strings.TrimSuffix(yamldoc.Marshal([]any{operation}), "\n")
		p.patches = append(p.patches, schemas.Patch{Target: &w.Target, Patch: patch})
		if patched = append(patched, w.Name); w.Hook {
			hooks = append(hooks, w.Name)
		}
	}
	if p.ValuesFile && len(patched) > 0 {
		p.find(atValues, schemas.CodeNeedsPostRender, "no value reaches %s; give Helm farrier post-render as its post-renderer", sentence(patched))
		return
	}
	if rendered, known := p.postRendersHooks(); len(hooks) > 0 && (!rendered || !known) {
		p.find(atPostRenderers, schemas.CodeHooksNeedFlux, "only some Flux versions post-render hooks (%s), and the patches for %s depend on it; "+
			"confirm yours with --flux-version, or run farrier serve --pod-admission", catalog.HookVersions(), sentence(hooks))
	}
	p.warnOfOverridingPatches()
}

// postRendersHooks says whether Flux passes hooks to post-renderers. Where that
// is not known it assumes so, as current Flux does.
func (p *planner) postRendersHooks() (rendered, known bool) {
	strategy := p.release.Spec.PostRenderStrategy
	if flux, given := p.flux(); given {
		return catalog.PostRendersHooks(flux, strategy), true
	}
	return strategy != "nohooks", strategy == "nohooks"
}

// postRenderers is Farrier's entry, followed by the user's.
func (p *planner) postRenderers() []any {
	var entries []any
	if len(p.patches) > 0 {
		entries = append(entries, asTree(schemas.PostRenderer{Kustomize: schemas.Kustomize{Patches: p.patches}}))
	}
	given, _ := atPostRenderers.In(p.Release)
	givenEntries, _ := given.([]any)
	for _, entry := range givenEntries {
		if theirs, remains := withoutOurPatches(entry); remains {
			entries = append(entries, theirs)
		}
	}
	return entries
}

// withoutOurPatches keeps whatever the user has put into Farrier's entry.
func withoutOurPatches(entry any) (rest any, remains bool) {
	at := schemas.Path{"kustomize", "patches"}
	value, _ := at.In(entry)
	patches, _ := value.([]any)
	theirs := slices.DeleteFunc(slices.Clone(patches), func(patch any) bool {
		fields, _ := patch.(Object)
		return strings.HasPrefix(text(fields, "patch"), patchMark)
	})
	if len(theirs) == len(patches) {
		return entry, true
	}
	fields := withField(entry.(Object), at, theirs)
	return fields, len(fields) > 0
}

func (p *planner) warnOfOverridingPatches() {
	for i, renderer := range p.release.Spec.PostRenderers {
		for j, patch := range renderer.Kustomize.Patches {
			target, replaces := replacesTolerations(patch)
			if replaces && slices.ContainsFunc(p.workloads, func(w catalog.Workload) bool { return w.Origin == catalog.Chart && mayTarget(target, w) }) {
				p.find(atPostRenderers.Index(i).Child("kustomize", "patches").Index(j), schemas.CodePatchOverrides,
					"this patch runs after Farrier's and replaces the whole tolerations list; move its tolerations to %s, and delete it", p.product.Lists[0].Key)
			}
		}
	}
}

// replacesTolerations says whether a user's patch sets or drops a whole list, and on what.
func replacesTolerations(patch schemas.Patch) (target schemas.Target, replaces bool) {
	file, err := yamldoc.Parse([]byte(patch.Patch))
	if err != nil || strings.HasPrefix(patch.Patch, patchMark) {
		return target, false
	}
	for _, document := range file.Documents {
		operations, _ := document.Value.([]any)
		for _, operation := range operations {
			fields, _ := operation.(Object)
			replaces = replaces || text(fields, "op") != "test" && strings.HasSuffix(text(fields, "path"), "/spec/tolerations")
		}
		for _, kind := range []string{"Job", "CronJob"} {
			if _, sets := podSpecPath(kind).Child("tolerations").In(document.Value); sets {
				object := document.Value.(Object)
				target, replaces = schemas.Target{Kind: text(object, "kind"), Name: text(object, "metadata", "name")}, true
			}
		}
	}
	if patch.Target != nil {
		target = *patch.Target
	}
	return target, replaces
}

// mayTarget says whether a user's target can select the workload, whose real
// name may follow the release's.
func mayTarget(target schemas.Target, w catalog.Workload) bool {
	return matchesWhole(target.Kind, w.Kind) && (matchesWhole(target.Name, w.Name) || matchesWhole(w.Target.Name, target.Name))
}

// matchesWhole matches as a kustomize target does. An empty pattern matches all.
func matchesWhole(pattern, name string) bool {
	matched, _ := regexp.MatchString("^(?:"+pattern+")$", name)
	return pattern == "" || matched
}
