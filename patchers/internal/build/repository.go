// Package build gives the objects that each cluster gets from a repository, and the
// file that each came from. It builds with kustomize's library, which sees only the
// inputs, and applies a Flux Kustomization as kustomize-controller does.
//
// A build starts at a Flux Kustomization whose path is among the inputs, or at a
// kustomization that no other includes. A file that no build holds stands alone.
package build

import (
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/parallel"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
)

// Repository is a set of files with its builds. It is safe for concurrent use.
type Repository struct {
	*inputs.Set
	// Builds are sorted by name.
	Builds []*Build

	kinds []string
	cache *cache

	// folders has nil for a path with no kustomization, and generated what Flux makes for it.
	folders, generated map[string]*folder
	// sourceUses counts the Flux Kustomizations of each source.
	sourceUses map[string]int
	// patchFiles are all that a kustomization names, other than as resources.
	patchFiles map[string]bool
	// generators has the folders that generate a kind and name.
	generators map[[2]string][]*folder

	listers  map[string][]*folder
	builders map[*folder][]*Build
	mu       sync.Mutex
	places   map[placesKey][]place
}

// Open finds the builds. Besides the kinds given, they keep those that Flux itself reads.
func Open(set *inputs.Set, kinds ...string) *Repository {
	r := &Repository{
		Set:   set,
		kinds: append([]string{fluxKind, instanceKind, "ConfigMap", "Secret", sealedKind, externalKind}, kinds...),
		cache: &cache{answers: map[[sha256.Size]byte]func() answer{}, objects: map[string]*cachedObject{}},
	}
	r.discover()
	return r
}

// With is the repository with other data in some of its files. It makes again only the builds that they change.
func (r *Repository) With(changes map[*inputs.File][]byte) *Repository {
	if len(changes) == 0 {
		return r
	}
	edited := &Repository{Set: r.Set.With(changes), kinds: r.kinds, cache: r.cache}
	edited.discover()
	return edited
}

// Build finds one by its name. It is nil if there is none.
func (r *Repository) Build(name string) *Build {
	i, found := slices.BinarySearchFunc(r.Builds, name, compareName)
	if !found {
		return nil
	}
	return r.Builds[i]
}

// Holders lists the builds that have the file as a resource.
func (r *Repository) Holders(file *inputs.File) []*Build {
	var builds []*Build
	for _, f := range r.listers[file.Abs] {
		builds = append(builds, r.builders[f]...)
	}
	if len(r.listers[file.Abs]) > 1 {
		slices.SortFunc(builds, byName)
	}
	return slices.Compact(builds)
}

// IsPatch says whether a kustomization names the file, other than as a resource.
func (r *Repository) IsPatch(file *inputs.File) bool {
	return r.patchFiles[file.Abs]
}

func (r *Repository) isLoose(file *inputs.File) bool {
	return len(r.listers[file.Abs]) == 0 && !r.IsPatch(file)
}

// Find lists the objects of a kind in the builds, and then in the loose files, that
// mention any of the words. It makes no other build, and parses no other file.
func (r *Repository) Find(kind string, words ...string) []*Object {
	files := r.OfKind(kind)
	found := make([][]*Object, len(r.Builds)+len(files))
	parallel.Each(len(found), func(i int) {
		if i < len(r.Builds) {
			if b := r.Builds[i]; b.MayHold(kind) && b.Mentions(words...) {
				found[i] = b.Objects(kind)
			}
		} else if file := files[i-len(r.Builds)]; r.isLoose(file) && file.Holds(words...) {
			found[i] = r.looseIn(file, kind)
		}
	})
	return slices.Concat(found...)
}

func (r *Repository) looseIn(file *inputs.File, kind string) []*Object {
	var objects []*Object
	for _, source := range file.Objects() {
		if source.Kind() == kind {
			objects = append(objects, r.Loose(source))
		}
	}
	return objects
}

// Again finds an object of the repository before its edit. It is nil if the object is gone.
func (r *Repository) Again(o *Object) *Object {
	if o.repository == r {
		return o
	}
	if o.Build == nil {
		if source := r.Set.Again(o.source); source != nil {
			return r.Loose(source)
		}
		return nil
	}
	if b := r.Build(o.Build.Name()); b != nil {
		for _, again := range b.Objects(o.Kind()) {
			if again.Name() == o.Name() && again.Namespace() == o.Namespace() {
				return again
			}
		}
	}
	return nil
}

// documents parses YAML that a string holds. There are none if it is broken.
func (r *Repository) documents(text string) []*yamldoc.Document {
	parsed, err := yamldoc.ParseWithin([]byte(text), r.Tally())
	if err != nil {
		return nil
	}
	return parsed.Documents
}
