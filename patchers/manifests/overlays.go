package manifests

// Reading kustomizations: what each builds, and what it changes.

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/kustomize"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// overlay is one patch of a kustomization, or of a Flux Kustomization.
type overlay struct {
	owner *object
	at    schemas.Path
	// The patch is either in a file or inline.
	path, inline string
	// target is nil when each document names its own object.
	target *schemas.Target
}

// overlaidKinds are those of the objects that a plan depends on.
var overlaidKinds = []string{"HelmRelease", "HelmChart", "OCIRepository", "ConfigMap"}

func (r *repository) addOverlays(owner *object, under schemas.Path) {
	for _, field := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
		for i, entry := range owner.list(under.Child(field)...) {
			o := overlay{owner: owner, at: under.Child(field).Index(i), path: text(entry, "path"), inline: text(entry, "patch"), target: targetOf(entry)}
			if bare := text(entry); strings.Contains(bare, "\n") {
				o.inline = bare
			} else if bare != "" {
				o.path = bare
			}
			if o.path != "" {
				o.path = owner.beside(o.path)
				r.patchFiles[o.path] = true
			}
			if o.target == nil || slices.ContainsFunc(overlaidKinds, func(kind string) bool { return kustomize.Matches(o.target.Kind, kind) }) {
				r.overlays = append(r.overlays, o)
			}
		}
	}
}

func targetOf(entry any) *schemas.Target {
	target, given := schemas.Path{"target"}.In(entry)
	if !given {
		return nil
	}
	return &schemas.Target{
		Kind: text(target, "kind"), Name: text(target, "name"),
		LabelSelector: text(target, "labelSelector"), AnnotationSelector: text(target, "annotationSelector"),
	}
}

// isOverlay says whether a kustomization uses the object's file as a patch.
// Writing lists there would replace those of the base.
func (r *repository) isOverlay(o *object) bool {
	return r.patchFiles[path.Clean(o.file.Path)]
}

func withoutChart(release patchers.Object) patchers.Object {
	spec, _ := release["spec"].(patchers.Object)
	release, spec = maps.Clone(release), maps.Clone(spec)
	delete(spec, "chart")
	delete(spec, "chartRef")
	release["spec"] = spec
	return release
}

// documentsOf has none for a patch that is broken: kustomize will say so itself.
func (r *repository) documentsOf(o overlay) []*yamldoc.Document {
	data := []byte(o.inline)
	if o.path != "" {
		data, _ = r.read(o.path)
	}
	if o.target == nil && !holdsAny(data, overlaidKinds...) {
		return nil
	}
	parsed, err := yamldoc.Parse(data)
	if err != nil {
		return nil
	}
	return parsed.Documents
}

// apply returns the object as the overlay's documents leave it.
func (o overlay) apply(documents []*yamldoc.Document, object patchers.Object) patchers.Object {
	if o.target != nil && !kustomize.Selects(*o.target, object) {
		return object
	}
	for _, document := range documents {
		patch := document.Value
		if o.target != nil || text(patch, "kind") == text(object, "kind") && text(patch, "metadata", "name") == text(object, "metadata", "name") {
			if patched, err := kustomize.Patch(object, patch); err == nil {
				return patched
			}
			break
		}
	}
	return object
}

// appliesAnywhere marks a Component or a Flux Kustomization, of which the files
// do not say what they take in.
func appliesAnywhere(kustomization *object) bool {
	return kustomization.kind() == "Component" || kustomization.inGroup(kustomizeGroup)
}

// builds says whether a kustomization may take in the file.
func (r *repository) builds(kustomization *object, name string) bool {
	if appliesAnywhere(kustomization) {
		return true
	}
	if r.built[kustomization] == nil {
		r.built[kustomization] = r.includedBy(kustomization)
	}
	return r.built[kustomization][path.Clean(name)]
}

func (r *repository) includedBy(kustomization *object) map[string]bool {
	seen := map[string]bool{}
	for queue := []*object{kustomization}; len(queue) > 0; queue = queue[1:] {
		for _, resource := range slices.Concat(queue[0].list("resources"), queue[0].list("bases"), queue[0].list("components")) {
			if included := queue[0].beside(text(resource)); !seen[included] {
				queue, seen[included] = append(queue, r.kustomizationIn(included)...), true
			}
		}
	}
	return seen
}

func (r *repository) kustomizationIn(folder string) []*object {
	for _, name := range kustomizationNames {
		if f := r.byPath[path.Join(folder, name)]; f != nil {
			if !f.tried {
				_ = f.parse() // one that is broken builds nothing
			}
			return f.objects
		}
	}
	return nil
}
