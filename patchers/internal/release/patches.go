package release

import (
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/schemas"
)

// PatchMark starts each of Farrier's patches. It is how they are found again,
// so stored releases depend on it.
const PatchMark = "# " + schemas.ManagedAnnotation + "\n"

// OurPatch says whether a patch's text is one that Farrier wrote.
func OurPatch(text string) bool {
	return strings.HasPrefix(text, PatchMark)
}

// Patch is a post-render patch, with its place.
type Patch struct {
	schemas.Patch
	At finding.Place
}

// Patches lists the release's post-render patches in the order in which they run.
func (r *Release) Patches() []Patch {
	var patches []Patch
	for i, renderer := range r.PostRenderers {
		for j, patch := range renderer.Kustomize.Patches {
			patches = append(patches, Patch{Patch: patch, At: r.LocatePatch(i, j)})
		}
	}
	return patches
}

// UserPatches leaves out Farrier's.
func (r *Release) UserPatches() []Patch {
	return slices.DeleteFunc(r.Patches(), func(p Patch) bool { return OurPatch(p.Patch.Patch) })
}

// PatchesWith is Patches, once Farrier's are those given.
func (r *Release) PatchesWith(ours []schemas.Patch) []Patch {
	placed := make([]Patch, len(ours))
	for i, patch := range ours {
		placed[i] = Patch{Patch: patch, At: r.Routes.At}
	}
	return Arrange(r.Routes, placed, r.UserPatches())
}

// PostRenderersWith is PostRenderers, once Farrier's patches are those given.
func (r *Release) PostRenderersWith(ours []schemas.Patch) []schemas.PostRenderer {
	var own, users []schemas.PostRenderer
	if len(ours) > 0 {
		own = append(own, schemas.PostRenderer{Kustomize: schemas.Kustomize{Patches: ours}})
	}
	for _, renderer := range r.PostRenderers {
		all := renderer.Kustomize.Patches
		rest := slices.DeleteFunc(slices.Clone(all), func(p schemas.Patch) bool { return OurPatch(p.Patch) })
		renderer.Kustomize.Patches = rest
		if len(rest) == len(all) || len(rest)+len(renderer.Kustomize.Images) > 0 {
			users = append(users, renderer)
		}
	}
	return Arrange(r.Routes, own, users)
}

// Arrange puts Farrier's post-rendering first, so that the user's has the last word, unless it must go last.
func Arrange[T any](routes Routes, ours, users []T) []T {
	if routes.PatchLast {
		return slices.Concat(users, ours)
	}
	return slices.Concat(ours, users)
}
