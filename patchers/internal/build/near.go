package build

// A reference names an object in the same cluster, and no file says which cluster a
// file is for. So the object's own build is asked first, then the other builds of
// its cluster, and then the nearest builds and loose files that are no other cluster's.

import (
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
)

// Found is the outcome of a look-up.
type Found struct {
	// Objects are all equally near.
	Objects []*Object
	// Anothers is a file with such an object that was skipped as another cluster's.
	Anothers string
}

// Sole is the object that was found, or nil if there is none or there are rivals that differ.
func (f Found) Sole() *Object {
	for _, o := range f.Objects {
		for _, field := range []string{"spec", "data", "stringData"} {
			if !reflect.DeepEqual(o.Value[field], f.Objects[0].Value[field]) {
				return nil
			}
		}
	}
	if len(f.Objects) == 0 {
		return nil
	}
	return f.Objects[0]
}

// place is a build, or a loose file, that may have what is looked for.
type place struct {
	home  string
	build *Build
	file  *inputs.File
}

type placesKey struct {
	kind, name, word string
}

// asker is the object whose cluster is meant.
type asker struct {
	builds     []*Build
	home       string
	kind, name string
}

func (o *Object) asker() asker {
	name := o.Name()
	if o.Source() != nil {
		name = o.Source().Name()
	}
	return asker{builds: []*Build{o.Build}, home: o.home(), kind: o.Kind(), name: name}
}

// Lookup finds what a reference of the object names. A namespace that is absent matches any.
func (o *Object) Lookup(kind, namespace, name string) Found {
	return o.repository.lookUp(o.asker(), kind, name, func(candidate *Object) bool {
		set := candidate.Variables()
		return set.String(candidate.Name()) == name && sameNamespace(set.String(candidate.Namespace()), namespace)
	})
}

// Nearby finds the nearest objects of a kind that pass a test, both as written and as
// built. Their files must have the word, which also stands for the test in a cache.
func (o *Object) Nearby(kind, word string, test func(inputs.Manifest) bool) []*Object {
	passes := func(written *inputs.Object) bool { return written.Kind() == kind && test(written.Manifest) }
	return o.nearby(kind, word, test, func(f *inputs.File) bool { return slices.ContainsFunc(f.Objects(), passes) })
}

func (o *Object) nearby(kind, word string, test func(inputs.Manifest) bool, mayHold func(*inputs.File) bool) []*Object {
	r := o.repository
	if len(r.OfKind(kind)) == 0 {
		return nil
	}
	places := r.placesOf(placesKey{kind: kind, word: word}, func() ([]*inputs.File, []*folder) {
		ruledOut := func(f *inputs.File) bool { return !f.Holds(word) || !mayHold(f) }
		return slices.DeleteFunc(slices.Clone(r.OfKind(kind)), ruledOut), nil
	})
	if len(places) == 0 {
		return nil
	}
	return r.nearest(o.asker(), places, kind, func(found *Object) bool { return test(found.Manifest) }).Objects
}

// SharesCluster is stricter than a look-up: of two objects that Flux Kustomizations
// apply, those must start in the same folder, or the other's in one above. Neither
// may be sent elsewhere by a kubeConfig that the other lacks.
func (o *Object) SharesCluster(other *Object) bool {
	if !reflect.DeepEqual(o.Build.kubeConfig(), other.Build.kubeConfig()) {
		return false
	}
	byFlux := func(o *Object) bool { return o.Build != nil && o.Build.kustomization != nil }
	if byFlux(o) && (other.Build == nil || other.Build.root() != o.Build.root()) {
		// What the cluster's start leaves out is never applied, however near it lies.
		start := o.Build.root()
		if start.synced || start.kustomization == nil && path.Dir(o.home()) == path.Dir(other.home()) {
			return false
		}
	}
	return !byFlux(o) || !byFlux(other) || inputs.Under(o.home(), path.Dir(other.home()))
}

// kubeConfig is the nearest that sends the build, which may be nil, to another cluster.
func (b *Build) kubeConfig() map[string]any {
	for ; b != nil; b = b.Parent {
		if config := b.spec.Map("spec", "kubeConfig"); config != nil {
			return config
		}
	}
	return nil
}

func sameNamespace(a, b string) bool {
	return a == b || a == "" || b == ""
}

func (r *Repository) lookUp(from asker, kind, name string, test func(*Object) bool) Found {
	if !slices.Contains(r.kinds, kind) {
		return Found{}
	}
	return r.nearest(from, r.placesNamed(kind, name), kind, test)
}

func (r *Repository) placesNamed(kind, name string) []place {
	return r.placesOf(placesKey{kind: kind, name: name}, func() (files []*inputs.File, _ []*folder) {
		for _, o := range r.Named(kind, name) {
			files = append(files, o.File)
		}
		return slices.Compact(files), r.generators[[2]string{kind, name}]
	})
}

// placesOf gives the places of some files and folders, sorted by home.
func (r *Repository) placesOf(key placesKey, list func() ([]*inputs.File, []*folder)) []place {
	r.mu.Lock()
	defer r.mu.Unlock()
	if places, known := r.places[key]; known {
		return places
	}
	var places []place
	files, folders := list()
	for _, file := range files {
		if r.isLoose(file) {
			places = append(places, place{home: file.Abs, file: file})
		}
		folders = slices.Concat(folders, r.listers[file.Abs])
	}
	seen := map[*Build]bool{}
	for _, f := range folders {
		for _, b := range r.builders[f] {
			if !seen[b] {
				seen[b], places = true, append(places, place{home: b.home, build: b})
			}
		}
	}
	slices.SortStableFunc(places, func(a, b place) int { return strings.Compare(a.home, b.home) })
	r.places[key] = places
	return places
}

// under are the places whose home is the path, or lies in it.
func under(places []place, name string) []place {
	byHome := func(p place, key string) int { return strings.Compare(p.home, key) }
	from := func(key string) int {
		i, _ := slices.BinarySearchFunc(places, key, byHome)
		return i
	}
	if exact := places[from(name):from(name+"\x00")]; len(exact) > 0 {
		return exact
	}
	name = strings.TrimSuffix(name, "/")
	return places[from(name+"/"):from(name+"0")] // 0 follows the slash
}

func (r *Repository) nearest(from asker, places []place, kind string, test func(*Object) bool) (found Found) {
	pick := func(p place) {
		passed := slices.DeleteFunc(r.objectsIn(p, kind), func(o *Object) bool { return !test(o) })
		found.Objects = append(found.Objects, passed...)
	}
	for _, b := range from.builds {
		if b != nil && len(found.Objects) == 0 {
			pick(place{build: b})
		}
	}
	for inner, outer := "", from.home; len(found.Objects) == 0 && inner != "/"; inner, outer = outer, path.Dir(outer) {
		// One on the way up beats one down a side branch.
		for _, onTheWay := range []bool{true, false} {
			if len(found.Objects) > 0 {
				break
			}
			for _, p := range under(places, outer) {
				switch {
				case inner != "" && inputs.Under(p.home, inner), (path.Dir(p.home) == outer) != onTheWay:
				case inner != "" && r.isAnothers(from, p, outer):
					found.Anothers = r.Shown(p.home)
				default:
					pick(p)
				}
			}
		}
	}
	return found
}

func (r *Repository) objectsIn(p place, kind string) []*Object {
	if p.build != nil {
		return slices.Clone(p.build.Objects(kind))
	}
	return r.looseIn(p.file, kind)
}

// isAnothers says whether a place under the shared folder belongs to another cluster:
// Flux syncs it on its own, or its branch has an object like the asker.
func (r *Repository) isAnothers(from asker, p place, shared string) bool {
	own := from.builds[len(from.builds)-1]
	if own != nil && p.build != nil && own.root().synced && p.build.root().synced {
		return true
	}
	branch, _, _ := strings.Cut(strings.TrimPrefix(p.home[len(shared):], "/"), "/")
	return len(under(r.placesNamed(from.kind, from.name), path.Join(shared, branch))) > 0
}
