package manifests

// Objects that count only if the cluster really gets them. Being near is not enough.

import (
	"path"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
)

const (
	classKind  = "PriorityClass"
	bundleFile = "fleet.yaml"
)

// appliedWith finds the objects of a kind that pass a test, and go to the same cluster as the object.
func (r *run) appliedWith(o *build.Object, kind, word string, test func(inputs.Manifest) bool) []*build.Object {
	return slices.DeleteFunc(slices.Clone(o.Nearby(kind, word, test)), func(other *build.Object) bool {
		file := fileOf(other)
		switch {
		case other.Build != nil && other.Build == o.Build:
			return false
		case r.bundleOf(file) != r.bundleOf(fileOf(o)):
			return true
		case other.Build != nil:
			return other.Build.Failed() || !o.SharesCluster(other)
		}
		// Nothing applies a loose file, so it counts only for another, and if it is named or on the way up.
		return o.Build != nil || file.Found && !inputs.Under(fileOf(o).Abs, path.Dir(file.Abs))
	})
}

// bundleOf is the folder of the Fleet bundle that holds a file, if one does. Fleet sends it to other clusters.
func (r *run) bundleOf(file *inputs.File) string {
	for folder := path.Dir(file.Abs); ; folder = path.Dir(folder) {
		name := path.Join(folder, bundleFile)
		if r.repo.Listed(name) && isBundleFile(r.repo.File(name)) {
			return folder
		}
		if folder == "/" {
			return ""
		}
	}
}

// isBundleFile tells Fleet's file from a manifest of the same name.
func isBundleFile(file *inputs.File) bool {
	return file != nil && !slices.ContainsFunc(file.Objects(), func(o *inputs.Object) bool { return o.Kind() != "" })
}

// priorityClasses names those of the object's cluster that a profile could ask for.
func (r *run) priorityClasses(o *build.Object) (names []string) {
	for _, profile := range append(r.profilesFor(o), r.Profile) {
		if profile == nil || profile.Spec.PriorityClassName == "" {
			continue
		}
		name := profile.Spec.PriorityClassName
		isClass := func(m inputs.Manifest) bool { return m.Is("scheduling.k8s.io", classKind) && m.Name() == name }
		if !slices.Contains(names, name) && len(r.appliedWith(o, classKind, name, isClass)) > 0 {
			names = append(names, name)
		}
	}
	return names
}
