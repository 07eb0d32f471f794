package build

// The build of a Flux Kustomization.

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

const (
	fluxGroup = "kustomize.toolkit.fluxcd.io"
	fluxKind  = "Kustomization"
	// bootstrapName is that of the source and the Kustomization that flux bootstrap makes.
	bootstrapName = "flux-system"
)

// fluxBuild sets up the build of a Kustomization, which a parent may have made.
func (r *Repository) fluxBuild(k *Object, parent *Build) *Build {
	b := &Build{repository: r, Parent: parent, kustomization: k, spec: k.Manifest, home: k.home()}
	if parent != nil && parent.kustomization != nil {
		b.spec = k.Filled()
	}
	root, dir := r.locatePath(k, b.spec)
	if dir == "" && parent != nil && variables.Unknown(b.spec.Text("spec", "path")) {
		root, dir = r.likelyPath(b)
	}
	if dir == "" {
		b.gaps = []Gap{{
			At: k.Locate(schemas.Path{"spec", "path"}), Cause: "its path is not among the inputs",
			Remedy: "pass the whole repository, or " + checkRendered, Lacks: b.spec.Text("spec", "path"),
		}}
		return b
	}
	b.top = r.folderAt(dir)
	if b.top == nil {
		b.top = r.generatedAt(root, dir)
	}
	b.folders = closure(append([]*folder{b.top}, r.componentsOf(b)...)...)
	return b
}

// likelyPath follows a variable that may be overridden. With no build, the files there would be judged
// alone, and could pass without the Kustomization's patches.
func (r *Repository) likelyPath(b *Build) (root, dir string) {
	k := b.kustomization
	likely, _ := k.Variables().Likely().Fill(k.Value).(map[string]any)
	b.gaps = []Gap{{
		At: k.Locate(schemas.Path{"spec", "path"}),
		Cause: "its path has a variable that a later entry of substituteFrom, " +
			"which is not among the inputs, may override",
		Remedy: "list that entry first, or pass its file",
	}}
	return r.locatePath(k, inputs.Manifest{Value: likely})
}

func (r *Repository) componentsOf(b *Build) (components []*folder) {
	for i, entry := range b.spec.List("spec", "components") {
		name := inputs.Text(entry)
		if component := r.folderAt(b.top.resolve(name)); component != nil && !remote.MatchString(name) {
			components, b.components = append(components, component), append(b.components, name)
		} else if b.spec.Map("spec")["ignoreMissingComponents"] != true {
			b.gaps = append(b.gaps, missing(b.kustomization.Locate(schemas.Path{"spec", "components"}.Index(i)), name))
		}
	}
	return components
}

// locatePath finds spec.path among the inputs. It starts at the root of the source,
// which no file states: that is the first folder above the Kustomization that has the
// path, counting inwards from the top of the inputs, and then outwards.
func (r *Repository) locatePath(k *Object, spec inputs.Manifest) (root, dir string) {
	relative := path.Clean("/" + spec.Text("spec", "path"))
	if variables.Unknown(relative) || relative == "/" && !r.isOwnSource(spec) {
		return "", ""
	}
	var inside, outside []string
	for above := k.file().Abs; above != "/"; {
		above = path.Dir(above)
		if inputs.Under(above, r.Top()) {
			inside = slices.Insert(inside, 0, above)
		} else {
			outside = append(outside, above)
		}
	}
	for _, root := range append(inside, outside...) {
		dir := path.Join(root, relative)
		if inputs.Under(dir, r.Top()) && len(r.Children(dir)) > 0 {
			return root, dir
		}
	}
	return "", ""
}

// isOwnSource tells this repository from others, whose root is no folder of the inputs.
func (r *Repository) isOwnSource(spec inputs.Manifest) bool {
	name := spec.Text("spec", "sourceRef", "name")
	return name == bootstrapName || r.sourceUses[bootstrapName] == 0 &&
		r.sourceUses[name] == slices.Max(append(slices.Collect(maps.Values(r.sourceUses)), 0))
}

// generatedAt lists what Flux does in a folder with no kustomization: each YAML file,
// and each folder that has one.
func (r *Repository) generatedAt(root, dir string) *folder {
	if r.generated[dir] != nil {
		return r.generated[dir]
	}
	f := &folder{path: dir}
	var patterns []gitignore.Pattern
	for above := path.Dir(dir); dir != root && inputs.Under(above, root); above = path.Dir(above) {
		patterns = append(r.ignorePatterns(above), patterns...)
		if above == root {
			break
		}
	}
	r.scan(f, root, dir, patterns)
	r.generated[dir] = f
	return f
}

func (r *Repository) scan(f *folder, root, dir string, patterns []gitignore.Pattern) {
	patterns = slices.Concat(patterns, r.ignorePatterns(dir))
	ignored := sourceignore.NewDefaultMatcher(patterns, steps(root))
	for _, child := range r.Children(dir) {
		isFile := r.Listed(child)
		switch extension := path.Ext(child); {
		case isFile && (extension != ".yaml" && extension != ".yml" || ignored.Match(steps(child), false)):
			continue
		case isFile:
			f.resources = append(f.resources, child)
		case r.folderAt(child) == nil || ignored.Match(steps(r.folderAt(child).file.Abs), false):
			r.scan(f, root, child, patterns)
			continue
		default:
			f.folders = append(f.folders, r.folderAt(child))
		}
		f.generated = append(f.generated, "./"+strings.TrimPrefix(child[len(f.path):], "/"))
	}
}

func (r *Repository) ignorePatterns(dir string) []gitignore.Pattern {
	file := r.File(path.Join(dir, sourceignore.IgnoreFile))
	if file == nil {
		return nil
	}
	return sourceignore.ReadPatterns(bytes.NewReader(file.Data), steps(dir))
}

func steps(abs string) []string {
	return strings.Split(strings.TrimSuffix(abs, "/"), "/")
}

// fluxSpec is the Kustomization's spec as JSON, with the components that exist.
func (b *Build) fluxSpec() []byte {
	spec := map[string]any{"components": b.components}
	fields := []string{"targetNamespace", "namePrefix", "nameSuffix", "patches", "images", "commonMetadata"}
	for _, field := range fields {
		spec[field] = b.spec.Map("spec")[field]
	}
	return asJSON(spec)
}

// syncOf is the Kustomization that the Flux operator makes for a FluxInstance, or nil.
func syncOf(instance *Object) *Object {
	sync := instance.Map("spec", "sync")
	if sync == nil {
		return nil
	}
	name := cmp.Or(inputs.Text(sync, "name"), instance.Namespace(), bootstrapName)
	manifest := inputs.Manifest{Value: map[string]any{
		"kind":     fluxKind,
		"metadata": map[string]any{"name": name, "namespace": instance.Namespace()},
		"spec":     map[string]any{"path": sync["path"], "sourceRef": map[string]any{"name": bootstrapName}},
	}}
	return &Object{repository: instance.repository, implied: instance.file(), Manifest: manifest}
}
