package manifests

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

func isKustomization(name string) bool {
	return slices.Contains(kustomizationNames, path.Base(name))
}

// generator is an entry of configMapGenerator or secretGenerator.
type generator struct {
	kustomization *object
	kind          string
	at            schemas.Path
	entry         any
}

func (r *repository) addGenerators(kustomization *object) {
	for _, kind := range []string{"ConfigMap", "Secret"} {
		field := strings.ToLower(kind[:1]) + kind[1:] + "Generator"
		for i, entry := range kustomization.list(field) {
			key := [2]string{kind, text(entry, "name")}
			g := generator{kustomization, kind, schemas.Path{field}.Index(i), entry}
			r.generated[key] = append(r.generated[key], g)
			if behavior := text(entry, "behavior"); behavior == "merge" || behavior == "replace" {
				r.overlays[kustomization] = append(r.overlays[kustomization], overlay{owner: kustomization, at: g.at, generator: &g})
			}
		}
	}
}

func (g generator) place() (path, namespace string) {
	return g.kustomization.file.Path, cmp.Or(g.kustomization.text("namespace"), text(g.entry, "namespace"))
}

// source is the path of the file behind a key, or "".
func (g generator) source(key string) string {
	for _, item := range g.kustomization.list(g.at.Child("files")...) {
		name, source, renamed := strings.Cut(text(item), "=")
		if !renamed {
			name, source = path.Base(name), name
		}
		if name == key {
			return g.kustomization.beside(source)
		}
	}
	return ""
}

// decides is false for a generator that merges other keys into an object.
func (g generator) decides(key string) bool {
	return text(g.entry, "behavior") != "merge" || g.source(key) != "" ||
		slices.ContainsFunc(g.kustomization.list(g.at.Child("literals")...), func(literal any) bool { return strings.HasPrefix(text(literal), key+"=") })
}

// provide leaves a key from literals or envs unread, since it has no file to edit.
func (g generator) provide(r *repository, key string) definition {
	source := g.source(key)
	d := definition{key: key, path: cmp.Or(source, g.kustomization.file.Path)}
	d.value = patchers.Object{"kind": g.kind, "metadata": patchers.Object{"name": text(g.entry, "name")}}
	if source == "" {
		d.Obstacle = obstacle("its generator in " + d.path + " does not take it from a file; list it under files, not literals or envs")
	} else if data, err := r.read(source); err == nil {
		d = d.holding(data)
		d.source, d.File, d.FirstLine = &datum{whole: &File{Path: source, Data: data}}, source, 1
	}
	return d
}

// beside resolves a path that is relative to the object's file.
func (o *object) beside(relative string) string {
	return path.Join(path.Dir(o.file.Path), relative)
}

func (r *repository) read(name string) ([]byte, error) {
	if f := r.byPath[name]; f != nil {
		return f.Data, nil
	}
	if r.Read == nil || name == "" {
		return nil, fs.ErrNotExist
	}
	return r.Read(name)
}
