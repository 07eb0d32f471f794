package patchers

// Post-render patches reach what the chart renders and no value feeds, hooks
// above all. Each sets the whole list, since no patch can append to a list that
// may be absent.

import (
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
	if len(hooks) > 0 && (!p.admissionRuns() || !p.admissionSeesChart()) {
		p.warnOfHooks(sentence(hooks))
	}
}

func (p *planner) warnOfHooks(hooks string) {
	switch rendered, known := p.postRendersHooks(); {
	case !known:
		p.find(atPostRenderers, schemas.CodeHooksNeedFlux, "only some Flux versions post-render hooks (%s), and the patches for %s depend on it; "+
			"confirm yours with --flux-version, or run farrier serve --pod-admission", catalog.HookVersions(), hooks)
	case !rendered:
		p.find(atPostRenderers, schemas.CodeHooksNeedFlux, "Flux will not post-render this release's hooks, so the patches for %s do nothing; "+
			"run farrier serve --pod-admission, or a Flux that does (%s)", hooks, catalog.HookVersions())
	}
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
	for _, entry := range atPostRenderers.List(p.Release) {
		if theirs, remains := withoutOurPatches(entry); remains {
			entries = append(entries, theirs)
		}
	}
	return entries
}

// withoutOurPatches keeps whatever the user has put into Farrier's entry.
func withoutOurPatches(entry any) (rest any, remains bool) {
	at := schemas.Path{"kustomize", "patches"}
	patches := at.List(entry)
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
