package patchers

// The user's post-render patches run after Farrier's, and can undo the plan.

import (
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/kustomize"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

func (p *planner) warnOfOverridingPatches() {
	for i, renderer := range p.release.Spec.PostRenderers {
		for j, patch := range renderer.Kustomize.Patches {
			if !strings.HasPrefix(patch.Patch, patchMark) {
				p.warnIfOverriding(atPostRenderers.Index(i).Child("kustomize", "patches").Index(j), patch)
			}
		}
	}
}

func (p *planner) warnIfOverriding(at schemas.Path, patch schemas.Patch) {
	for _, name := range p.ownEnv() {
		if strings.Contains(patch.Patch, name) {
			p.find(at, schemas.CodePatchOverrides, "this patch sets %s, and so replaces what the values set or, worse, sets it twice; move it to %s", name, envKey)
		}
	}
	if len(p.tolerations) == 0 {
		return
	}
	target, replaces := replacesTolerations(patch)
	if replaces && slices.ContainsFunc(p.workloads, func(w catalog.Workload) bool { return w.Origin == catalog.Chart && mayTarget(target, w) }) {
		p.find(at, schemas.CodePatchOverrides,
			"this patch runs after Farrier's and replaces the whole tolerations list; move its tolerations to %s, and delete it", p.product.Lists[0].Key)
	}
}

// replacesTolerations says whether a user's patch sets or drops a whole list, and on what.
func replacesTolerations(patch schemas.Patch) (target schemas.Target, replaces bool) {
	file, err := yamldoc.Parse([]byte(patch.Patch))
	if err != nil {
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
	return kustomize.Matches(target.Kind, w.Kind) && (kustomize.Matches(target.Name, w.Name) || kustomize.Matches(w.Target.Name, target.Name))
}
