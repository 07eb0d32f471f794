package build

import (
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/schemas"
)

// generator is an entry of configMapGenerator or secretGenerator.
type generator struct {
	kind, name string
	folder     *folder
	at         schemas.Path
}

// generatorsOf lists the folder's generators of a kind, or of both for "".
func (f *folder) generatorsOf(kind string) (generators []generator) {
	if f.recipe == nil {
		return nil
	}
	for _, of := range [][2]string{{"ConfigMap", "configMapGenerator"}, {"Secret", "secretGenerator"}} {
		for i, entry := range f.recipe.List(of[1]) {
			if kind == "" || kind == of[0] {
				name, at := inputs.Text(entry, "name"), schemas.Path{of[1]}.Index(i)
				generators = append(generators, generator{of[0], name, f, at})
			}
		}
	}
	return generators
}

// generators lists those that may have made the object, the last to run first.
func (o *Object) generators() (generators []generator) {
	if o.Build == nil {
		return nil
	}
	for _, f := range slices.Backward(o.Build.folders) {
		for _, g := range f.generatorsOf(o.Kind()) {
			if strings.Contains(o.Name(), g.name) {
				generators = append(generators, g)
			}
		}
	}
	// A prefix or a suffix may have been added, so the longest name is the likeliest.
	slices.SortStableFunc(generators, func(a, b generator) int { return len(b.name) - len(a.name) })
	return generators
}

// WrittenName is the object's name before kustomize added a prefix, a suffix or a hash.
func (o *Object) WrittenName() string {
	if o.Source() != nil {
		return o.Source().Name()
	}
	if generators := o.generators(); len(generators) > 0 {
		return generators[0].name
	}
	return o.Name()
}

// Datum is where a key of a ConfigMap or Secret is written: a field of an object, or a whole file.
type Datum struct {
	File *inputs.File
	// Object is nil for a whole file.
	Object *inputs.Object
	At     schemas.Path
}

// DatumOf finds where the text at a key is written just as the build gives it.
// It is nil if there is no such place, as for a literal or an inline patch.
func (o *Object) DatumOf(at schemas.Path, text string) *Datum {
	key := at[len(at)-1]
	if o.Build != nil {
		for _, p := range slices.Backward(o.Build.patches()) {
			if datum := p.datumOf(o, at, text); datum != nil {
				return datum
			}
		}
	}
	for _, g := range o.generators() {
		for _, entry := range g.folder.recipe.List(g.at.Child("files")...) {
			named, name := keyAndFile(inputs.Text(entry))
			file := o.repository.File(g.folder.resolve(name))
			if named == key && file != nil && string(file.Data) == text {
				return &Datum{File: file}
			}
		}
	}
	if source := o.Source(); source != nil && source.Text(at...) == o.Text(at...) {
		return &Datum{source.File, source, at}
	}
	return nil
}

// datumOf finds the text in a merge patch that has a file of its own.
func (p patch) datumOf(o *Object, at schemas.Path, text string) *Datum {
	if p.file == nil || !p.file.Holds(o.Kind()) {
		return nil
	}
	for _, written := range p.file.Objects() {
		if value, found := at.In(written.Value); found && value == text && p.selects(o, written.Value) {
			return &Datum{p.file, written, at}
		}
	}
	return nil
}
