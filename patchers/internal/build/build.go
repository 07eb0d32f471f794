package build

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"sync"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/variables"
)

const checkRendered = "pass the output of kustomize build to farrier check -"

// Build is what one Flux Kustomization applies, or what one kustomization that
// nothing includes gives. It is made when first asked for, and is safe for concurrent use.
type Build struct {
	// Parent is the build that makes this one's Flux Kustomization, if any does.
	Parent *Build

	name       string
	repository *Repository
	// kustomization is nil for a plain overlay. spec is the same, with its parent's variables filled in.
	kustomization *Object
	spec          inputs.Manifest
	components    []string
	// home is the file at which its cluster starts, and synced says that Flux applies that file itself.
	home   string
	synced bool

	// top is nil if the path is not among the inputs.
	top     *folder
	folders []*folder
	gaps    []Gap

	making  sync.Once
	answer  answer
	mu      sync.Mutex
	objects map[string][]*Object

	listing sync.Once
	listed  []patch

	substituting sync.Once
	variables    variables.Set
}

// Gap is a reason why a build may differ from the cluster's.
type Gap struct {
	At            Place
	Cause, Remedy string
	// Partial says that objects are missing, and that those which were built are right.
	Partial bool
	// Lacks is the path or URL of what is missing, if anything is. A URL can hold a token, so it is never shown.
	Lacks string
}

// Name says which build it is, and is the same after the files are edited. An overlay
// goes by its folder, and a Flux Kustomization by its cluster's and its own name.
func (b *Build) Name() string {
	return b.name
}

func (b *Build) plainName() string {
	if b.kustomization == nil {
		return b.repository.Shown(b.top.path)
	}
	cluster := b.home
	if IsKustomization(cluster) {
		cluster = path.Dir(cluster)
	}
	return b.repository.Shown(cluster) + ":" + path.Join(b.spec.Namespace(), b.spec.Name())
}

// Start is where the build is declared.
func (b *Build) Start() Place {
	if b.kustomization != nil {
		return b.kustomization.Locate(nil)
	}
	return Place{File: b.top.file, Line: 1}
}

// Failed says whether there is no output at all. It makes the build.
func (b *Build) Failed() bool {
	return b.make().Failure != ""
}

// Failure says why there is none, and quotes no value.
func (b *Build) Failure() string {
	return b.make().Failure
}

// WrittenGaps are those that show without making the build.
func (b *Build) WrittenGaps() []Gap {
	gaps := slices.Clone(b.gaps)
	for _, f := range b.folders {
		gaps = append(gaps, f.gaps...)
	}
	return gaps
}

// Gaps lists why the build may differ from the cluster's, causes first. It makes the build.
func (b *Build) Gaps() []Gap {
	gaps := b.WrittenGaps()
	if b.Failed() && len(gaps) == 0 {
		gaps = append(gaps, b.failureGap())
	}
	if b.Parent != nil {
		for _, gap := range b.Parent.Gaps() {
			if !gap.Partial || b.Parent.Failed() {
				gaps = append(gaps, gap)
			}
		}
	}
	return gaps
}

// failureGap names the file, where the failure is over a missing one.
func (b *Build) failureGap() Gap {
	for _, f := range b.folders {
		i := slices.IndexFunc(f.others, func(name string) bool { return b.repository.File(name) == nil })
		if i >= 0 && b.answer.Failure == errNotInput.Error() {
			before, _, _ := bytes.Cut(f.file.Data, []byte(path.Base(f.others[i])))
			line := 1 + bytes.Count(bytes.TrimSuffix(before, f.file.Data), []byte("\n"))
			return missing(Place{f.file, line}, b.repository.Shown(f.others[i]))
		}
	}
	return Gap{At: b.Start(), Cause: b.answer.Failure, Remedy: "run kustomize build on it, and correct what it names"}
}

// Objects are the build's of a kind that the repository was opened for. If the
// build fails they are as its files have them.
func (b *Build) Objects(kind string) []*Object {
	made := b.make()
	b.mu.Lock()
	defer b.mu.Unlock()
	if objects, decoded := b.objects[kind]; decoded {
		return objects
	}
	var objects []*Object
	for _, object := range made.Objects {
		if object.Kind == kind {
			manifest := b.repository.cache.decode(b.repository.Set, object.JSON)
			built := &Object{Manifest: manifest, Build: b, repository: b.repository, trace: object.Source}
			objects = append(objects, built)
		}
	}
	if made.Failure != "" {
		for _, source := range b.Written(kind) {
			written := &Object{Manifest: source.Manifest, Build: b, repository: b.repository, source: source}
			objects = append(objects, written)
		}
	}
	if b.objects == nil {
		b.objects = map[string][]*Object{}
	}
	b.objects[kind] = objects
	return objects
}

// Written lists the objects of a kind in the build's resources, before any patch.
func (b *Build) Written(kind string) []*inputs.Object {
	var objects []*inputs.Object
	for file := range b.resources {
		if !file.MayHold(kind) {
			continue
		}
		for _, o := range file.Objects() {
			if o.Kind() == kind {
				objects = append(objects, o)
			}
		}
	}
	return objects
}

// resources yields the files that were not left out as holding nothing of interest.
func (b *Build) resources(yield func(*inputs.File) bool) {
	for _, f := range b.folders {
		for _, name := range f.resources {
			if !b.repository.LeftOut(name) && !yield(b.repository.File(name)) {
				return
			}
		}
	}
}

// MayHold is false if the build certainly has no object of the kind. It does not make the build.
func (b *Build) MayHold(kind string) bool {
	for file := range b.resources {
		if file.MayHold(kind) {
			return true
		}
	}
	return false
}

// Mentions says whether any of the words is in a file of the build, or in its Flux
// Kustomization. It does not make the build.
func (b *Build) Mentions(words ...string) bool {
	for file := range b.resources {
		if file.Holds(words...) {
			return true
		}
	}
	for _, f := range b.folders {
		if f.file != nil && f.file.Holds(words...) {
			return true
		}
		for _, name := range f.others {
			if file := b.repository.File(name); file != nil && file.Holds(words...) {
				return true
			}
		}
	}
	return b.kustomization != nil && inputs.Holds(asJSON(b.spec.Value["spec"]), words...)
}

// Patches says whether the test passes for one of the build's patches, given its
// entry and its text together. It does not make the build.
func (b *Build) Patches(test func(text []byte) bool) bool {
	return slices.ContainsFunc(b.patches(), func(p patch) bool {
		if p.file != nil {
			return test(append(asJSON(p.written), p.file.Data...))
		}
		return test(asJSON(p.written))
	})
}

func asJSON(value any) []byte {
	encoded, _ := json.Marshal(value) // it was parsed from YAML
	return encoded
}

func (b *Build) holds(f *folder) bool {
	return slices.Contains(b.folders, f)
}

func (b *Build) holdsFile(abs string) bool {
	return slices.ContainsFunc(b.folders, func(f *folder) bool { return slices.Contains(f.resources, abs) })
}

func (b *Build) root() *Build {
	for b.Parent != nil {
		b = b.Parent
	}
	return b
}

func byName(a, b *Build) int {
	return cmp.Compare(a.Name(), b.Name())
}

// Names says whether a kustomization of the build names the file, other than as a resource. It does not make the build.
func (b *Build) Names(abs string) bool {
	return slices.ContainsFunc(b.folders, func(f *folder) bool { return slices.Contains(f.others, abs) })
}
