package build

import (
	"path"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
)

// Chain is the kustomizations through which one build passes what a kustomization generates.
// It serves helmCharts, which cannot be built without Helm.
type Chain struct {
	// Build is nil for a kustomization that is not read under that name.
	Build *Build
	// Components are the kustomization's own. Overlays follow it, in the order in which they apply.
	Components, Overlays []*inputs.Object
	Gaps                 []Gap
}

// Chains has one for each build that takes the kustomization in, and at least one.
func (r *Repository) Chains(recipe *inputs.Object) (chains []Chain) {
	start := r.folders[path.Dir(recipe.File.Abs)]
	if start == nil || start.recipe != recipe || len(r.builders[start]) == 0 {
		return []Chain{{}}
	}
	for _, b := range r.builders[start] {
		chain := Chain{Build: b, Gaps: slices.Clone(start.gaps)}
		passed := map[*folder]bool{start: true}
		chain.Components = chain.componentsOf(start, passed)
		for _, f := range pathTo(b.top, start, map[*folder]bool{})[1:] {
			chain.Gaps, passed[f] = append(chain.Gaps, f.gaps...), true
			chain.Overlays = append(chain.Overlays, chain.componentsOf(f, passed)...)
			if f.recipe != nil {
				chain.Overlays = append(chain.Overlays, f.recipe)
			}
		}
		chains = append(chains, chain)
	}
	return chains
}

// pathTo lists the folders from the inner one out to the outer. It starts with the inner one even if none leads there.
func pathTo(outer, inner *folder, seen map[*folder]bool) []*folder {
	if outer == nil || outer == inner || seen[outer] {
		return []*folder{inner}
	}
	seen[outer] = true
	for _, included := range outer.folders {
		if found := pathTo(included, inner, seen); found[len(found)-1] == included {
			return append(found, outer)
		}
	}
	return []*folder{inner}
}

func (c *Chain) componentsOf(f *folder, passed map[*folder]bool) (recipes []*inputs.Object) {
	for _, included := range f.folders {
		if included.recipe != nil && included.recipe.Kind() == "Component" && !passed[included] {
			passed[included], c.Gaps = true, append(c.Gaps, included.gaps...)
			recipes = append(append(recipes, c.componentsOf(included, passed)...), included.recipe)
		}
	}
	return recipes
}
