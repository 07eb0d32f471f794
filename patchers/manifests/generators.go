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
	at            schemas.Path
	entry         any
}

func (r *repository) addGenerators(kustomization *object) {
	for _, kind := range []string{"ConfigMap", "Secret"} {
		field := strings.ToLower(kind[:1]) + kind[1:] + "Generator"
		for i, entry := range kustomization.list(field) {
			key := [2]string{kind, text(entry, "name")}
			r.generated[key] = append(r.generated[key], generator{kustomization, schemas.Path{field}.Index(i), entry})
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

// provide leaves a key from literals or envs unread, since it has no file to edit.
func (g generator) provide(r *repository, key string) (*datum, patchers.Reference) {
	source := g.source(key)
	data, err := r.read(source)
	if err != nil {
		return nil, patchers.Reference{}
	}
	reference := patchers.Reference{State: patchers.Read, Data: data, File: source, FirstLine: 1}
	return &datum{whole: &File{Path: source, Data: data}}, unlessEncrypted(reference)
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
