package build

// Which builds there are. Flux Kustomizations make others and patch them on the
// way, so each that may make one is built before its children are known.

import (
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/parallel"
	"github.com/farrier-io/farrier/patchers/limit"
)

// maxDepth ends a Kustomization that makes itself under ever longer names.
const maxDepth = 16

func (r *Repository) discover() {
	r.folders, r.generated = map[string]*folder{}, map[string]*folder{}
	candidates := slices.Concat(r.readKustomizations(), r.drafts())
	for len(candidates) > 0 {
		// First those that no other holds, as written. Once they are made, some that seemed held may not be.
		r.index(slices.Concat(r.Builds, candidates))
		var roots, held []*Build
		for _, b := range candidates {
			if r.heldByAnother(b) {
				held = append(held, b)
			} else {
				roots = append(roots, b)
			}
		}
		if len(roots) == 0 { // they hold each other
			roots, held = held[:1], held[1:]
		}
		r.grow(roots)
		candidates = slices.DeleteFunc(held, r.heldByAnother)
	}

	// An overlay that a Flux Kustomization turns out to build is no cluster of its own.
	built := map[*Build]bool{}
	for _, b := range r.Builds {
		built[b] = b.kustomization == nil && r.heldByAnother(b)
	}
	r.Builds = slices.DeleteFunc(r.Builds, func(b *Build) bool { return built[b.root()] })
	r.nameBuilds()
	r.index(r.Builds)
}

// readKustomizations gives a build for each that no other includes.
func (r *Repository) readKustomizations() (overlays []*Build) {
	files := slices.DeleteFunc(slices.Clone(r.Files), func(f *inputs.File) bool { return !IsKustomization(f.Path) })
	if !r.count(len(files)) {
		return nil
	}
	parallel.Each(len(files), func(i int) { _ = files[i].Parse() })
	var tops []*folder
	for _, file := range files {
		f := r.folderAt(path.Dir(file.Abs))
		if f.file == file && (f.recipe == nil || !f.recipe.Is(fluxGroup, fluxKind)) {
			tops = append(tops, f)
		}
	}
	included := map[*folder]bool{}
	r.patchFiles, r.generators = map[string]bool{}, map[[2]string][]*folder{}
	for _, f := range closure(tops...) {
		for _, inner := range f.folders {
			included[inner] = true
		}
		for _, name := range f.others {
			r.patchFiles[r.Real(name)] = true
		}
		for _, g := range f.generatorsOf("") {
			r.generators[[2]string{g.kind, g.name}] = append(r.generators[[2]string{g.kind, g.name}], f)
		}
	}
	for _, f := range tops {
		if !included[f] && !r.IsPatch(f.file) && (f.recipe == nil || f.recipe.Kind() != "Component") {
			overlays = append(overlays, &Build{repository: r, top: f, folders: closure(f), home: f.file.Abs})
		}
	}
	return overlays
}

func (r *Repository) count(kustomizations int) bool {
	r.Count(limit.Kustomizations, kustomizations)
	return r.Err() == nil
}

// drafts gives a build for each Flux Kustomization as it is written.
func (r *Repository) drafts() (drafts []*Build) {
	var written []*Object
	for _, kind := range []string{fluxKind, instanceKind} {
		files := slices.DeleteFunc(slices.Clone(r.OfKind(kind)), r.IsPatch)
		parallel.Each(len(files), func(i int) { _ = files[i].Parse() })
		for _, file := range files {
			written = append(written, r.looseIn(file, kind)...)
		}
	}
	r.sourceUses = map[string]int{}
	for i, k := range written {
		switch {
		case k.Kind() == instanceKind:
			written[i] = syncOf(k)
		case !k.Is(fluxGroup, fluxKind) || k.Map("spec", "sourceRef") == nil:
			written[i] = nil
		default:
			r.sourceUses[k.Text("spec", "sourceRef", "name")]++
		}
	}
	for _, k := range written {
		if k != nil && r.count(1) {
			drafts = append(drafts, r.fluxBuild(k, nil))
		}
	}
	return drafts
}

// heldByAnother says whether a build of the index takes in what starts this one.
func (r *Repository) heldByAnother(b *Build) bool {
	holders := r.builders[b.top]
	if b.kustomization != nil {
		holders = r.Holders(b.kustomization.file())
	}
	return slices.ContainsFunc(holders, func(holder *Build) bool {
		// A Kustomization that applies itself comes before the overlays on its way.
		return holder != b && (holder.kustomization != nil || b.kustomization != nil && !b.holds(holder.top))
	})
}

// grow adds the builds and all that they make.
func (r *Repository) grow(roots []*Build) {
	r.index(slices.Concat(r.Builds, roots))
	level := slices.Clone(roots)
	for i, made := range r.children(roots) {
		level[i] = r.settle(roots[i], made)
	}
	for depth := 0; len(level) > 0 && depth < maxDepth && r.Err() == nil; depth++ {
		r.Builds = append(r.Builds, level...)
		r.index(r.Builds)
		level = slices.DeleteFunc(slices.Concat(r.children(level)...), (*Build).repeatsAnAncestor)
		r.count(len(level))
	}
	r.index(r.Builds)
}

// children gives the builds of the Flux Kustomizations that each parent makes.
func (r *Repository) children(parents []*Build) [][]*Build {
	made := make([][]*Object, len(parents))
	parallel.Each(len(parents), func(i int) {
		if parents[i].MayHold(fluxKind) {
			made[i] = parents[i].Objects(fluxKind)
		}
	})
	children := make([][]*Build, len(parents))
	for i, parent := range parents {
		for _, k := range made[i] {
			if k.Is(fluxGroup, fluxKind) {
				children[i] = append(children[i], r.fluxBuild(k, parent))
			}
		}
	}
	return children
}

// settle replaces a root with the Kustomization that it makes to apply itself, as
// flux bootstrap's does. Its own patches may have changed it.
func (r *Repository) settle(root *Build, children []*Build) *Build {
	settled := root
	for _, child := range children {
		if child.top != nil && (root.kustomization == nil && child.holds(root.top) || child.repeatsAnAncestor()) {
			if !reflect.DeepEqual(child.spec.Value["spec"], root.spec.Value["spec"]) {
				settled, child.Parent = child, nil
			}
			break
		}
	}
	k := settled.kustomization
	if k != nil && settled.top != nil && (k.implied != nil || settled.holdsFile(k.file().Abs)) {
		settled.synced, settled.home = true, path.Join(settled.top.path, kustomizationNames[0])
	}
	return settled
}

func (b *Build) repeatsAnAncestor() bool {
	for above := b.Parent; above != nil; above = above.Parent {
		if above.kustomization == nil {
			continue
		}
		if above.spec.Name() == b.spec.Name() && above.spec.Namespace() == b.spec.Namespace() {
			return true
		}
	}
	return false
}

// nameBuilds sorts them. Two of one name, such as one Kustomization for each of two clusters in a file, get numbers.
func (r *Repository) nameBuilds() {
	uses := map[string]int{}
	for _, b := range r.Builds {
		b.name = b.plainName()
		uses[b.name]++
		if uses[b.name] > 1 {
			b.name += "#" + strconv.Itoa(uses[b.name])
		}
	}
	slices.SortFunc(r.Builds, byName)
}

func compareName(b *Build, name string) int {
	return strings.Compare(b.name, name)
}

func (r *Repository) index(builds []*Build) {
	r.listers, r.builders, r.places = map[string][]*folder{}, map[*folder][]*Build{}, map[placesKey][]place{}
	for _, b := range builds {
		for _, f := range b.folders {
			if r.builders[f] == nil {
				for _, name := range f.resources {
					r.listers[r.Real(name)] = append(r.listers[r.Real(name)], f)
				}
			}
			r.builders[f] = append(r.builders[f], b)
		}
	}
}
