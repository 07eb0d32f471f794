package manifests

// What each kustomization builds.

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

func (r *repository) addKustomization(o *object) {
	switch {
	case o.inGroup(kustomizeGroup):
		r.addOverlays(o, schemas.Path{"spec"})
	case isKustomization(o.file.Path) && slices.Contains([]string{"", "Kustomization", "Component"}, o.kind()):
		for _, included := range o.includes() {
			r.includers[included] = append(r.includers[included], o)
		}
		r.addGenerators(o)
		r.addOverlays(o, nil)
	default:
		return
	}
	r.kustomizations = append(r.kustomizations, o)
}

// includes has the paths that a kustomization lists.
func (o *object) includes() (paths []string) {
	for _, resource := range slices.Concat(o.list("resources"), o.list("bases"), o.list("components")) {
		paths = append(paths, o.beside(text(resource)))
	}
	return paths
}

// appliesAnywhere marks a Component or a Flux Kustomization, of which the files
// need not say what they take in.
func appliesAnywhere(kustomization *object) bool {
	return kustomization.kind() == "Component" || kustomization.inGroup(kustomizeGroup)
}

// builds says whether a kustomization is known to take in the file.
func (r *repository) builds(kustomization *object, name string) bool {
	if r.built[kustomization] == nil {
		r.built[kustomization] = r.includedBy(kustomization)
	}
	return r.built[kustomization][path.Clean(name)]
}

func (r *repository) includedBy(kustomization *object) map[string]bool {
	seen := map[string]bool{}
	for queue := []*object{kustomization}; len(queue) > 0; queue = queue[1:] {
		seen[path.Clean(queue[0].file.Path)] = true
		for _, included := range queue[0].includes() {
			if !seen[included] {
				queue, seen[included] = append(queue, r.kustomizationIn(included)...), true
			}
		}
	}
	return seen
}

func (r *repository) kustomizationIn(folder string) []*object {
	for _, name := range kustomizationNames {
		if f := r.byPath[path.Join(folder, name)]; f != nil {
			return f.objects
		}
	}
	return nil
}

// isOverlay says whether a kustomization uses the object's file as a patch.
// Writing lists there would replace those of the base.
func (r *repository) isOverlay(o *object) bool {
	return len(r.patchFiles[path.Clean(o.file.Path)]) > 0
}

// patchesAnInput says whether the object is only a patch of another release
// among the inputs, whose name may since have gained a prefix or a suffix.
func (r *repository) patchesAnInput(patch *object) bool {
	return slices.ContainsFunc(r.patchFiles[path.Clean(patch.file.Path)], func(owner *object) bool {
		return slices.ContainsFunc(r.releases, func(base *object) bool {
			return strings.Contains(patch.name(), base.name()) && !r.isOverlay(base) && (appliesAnywhere(owner) || r.builds(owner, base.file.Path))
		})
	})
}

func withoutChart(release patchers.Object) patchers.Object {
	spec, _ := release["spec"].(patchers.Object)
	release, spec = maps.Clone(release), maps.Clone(spec)
	delete(spec, "chart")
	delete(spec, "chartRef")
	release["spec"] = spec
	return release
}
