package rules

// A post-render patch is only as good as the post-renderer that runs it: there may
// be none, and hooks pass through it only under some versions of Helm and Flux.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/schemas"
)

func postRenderRoute(in Input, planned Planned) []finding.Finding {
	routes := in.Release.Routes
	if routes.PostRender == release.DirectPostRender {
		return renderedObjects(in, planned)
	}
	var all, hooks []string
	for _, w := range postRendered(in, planned.Wishes) {
		all = append(all, w.Name)
		if w.Hook && !in.Admits(w) {
			hooks = append(hooks, w.Name)
		}
	}
	switch {
	case routes.PostRender == release.ExternalPostRender && len(all) > 0:
		f := finding.New(schemas.CodeNeedsPostRender, routes.At, "no value reaches %s", finding.Sentence(all))
		return []finding.Finding{f.Fix(finding.To(finding.UsePostRenderer))}
	case len(hooks) > 0 && routes.Hooks == release.HooksUnknown:
		const problem = "only some Flux versions post-render hooks (%s), and the patches for %s depend on it"
		f := finding.New(schemas.CodeHooksNeedFlux, routes.At, problem, catalog.HookVersions(), finding.Sentence(hooks))
		return []finding.Finding{f.Fix(finding.To(finding.GiveFluxVersion), in.RunAdmission())}
	case len(hooks) > 0 && routes.Hooks == release.HooksUnpatched:
		const problem = "Flux will not post-render this release's hooks, so the patches for %s do nothing"
		f := finding.New(schemas.CodeHooksNeedFlux, routes.At, problem, finding.Sentence(hooks))
		return []finding.Finding{f.Fix(in.RunAdmission()).Do("use a Flux that does (%s)", catalog.HookVersions())}
	}
	return nil
}

// renderedObjects reports what a stream has and the catalog lacks, and the hooks that Helm kept from it.
func renderedObjects(in Input, planned Planned) []finding.Finding {
	var findings []finding.Finding
	for _, object := range in.Release.Rendered {
		_, known := render.WorkloadOf(in.Target, in.Values.Typed, object)
		if render.MakesPods(object) && !known && len(planned.Wishes) > 0 {
			findings = append(findings, render.Stranger(in.Target, object))
		}
	}
	var hooks []string
	for _, w := range in.Workloads {
		if w.Origin == catalog.Chart && w.Hook {
			hooks = append(hooks, w.Name)
		}
	}
	isHook := func(o release.Object) bool { return render.Hook(o) != "" }
	if len(hooks) > 0 && !slices.ContainsFunc(in.Release.Rendered, isHook) {
		findings = append(findings, finding.New(schemas.CodeHooksMissing, finding.Place{},
			"it was given no hooks, as under Helm 3, so nothing here reaches %s", finding.Sentence(hooks)).
			Do("use Helm 4").Fix(in.RunAdmission()))
	}
	return findings
}
