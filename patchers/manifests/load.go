package manifests

// Most files of a repository have nothing to do with Rancher, and parsing is
// what costs. So a file that was found in a folder is parsed only when its
// bytes hold the words of something that is needed.

import (
	"bytes"
	"errors"
	"maps"
	"path"
	"slices"
	"unicode/utf8"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/redact"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

const (
	helmGroup      = "helm.toolkit.fluxcd.io"
	sourceGroup    = "source.toolkit.fluxcd.io"
	kustomizeGroup = "kustomize.toolkit.fluxcd.io"
)

// repository is the files of one run, and what has been found in them.
type repository struct {
	Request
	tally  *limit.Tally
	files  []*file
	byPath map[string]*file

	releases []*object
	profiles []locatedProfile
	// named has the objects that releases refer to, by kind and name.
	named map[[2]string][]*object
	// generated has the ConfigMaps and Secrets that kustomize generates, likewise.
	generated map[[2]string][]generator
	// kustomizations are kustomize's and Flux's, and overlays what each changes, in order.
	kustomizations []*object
	overlays       map[*object][]overlay
	// includers has the kustomizations that list a file or folder, by its path.
	includers map[string][]*object
	// patchFiles has the kustomizations that use a file as a patch, likewise.
	patchFiles map[string][]*object
	// built caches the paths that each kustomization takes in.
	built map[*object]map[string]bool
	// homes has each release's name with each folder that it lies in or under.
	homes    map[[2]string]bool
	findings []schemas.Finding
	copies   redact.Copies
}

func holdsAny(data []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(data, []byte(word)) })
}

// Relevant says whether a file that was found in a folder could matter to
// Patch. A caller may leave the others out, to save memory.
func Relevant(file File) bool {
	return isKustomization(file.Path) || !utf8.Valid(file.Data) ||
		holdsAny(file.Data, ".toolkit.fluxcd.io", schemas.ProfileKind, "ConfigMap", "Secret")
}

func mentionsOurs(data []byte) bool {
	return holdsAny(data, schemas.Group) || slices.ContainsFunc(catalog.Products(), func(p *catalog.Product) bool { return holdsAny(data, p.Name) })
}

func load(request Request) (*repository, error) {
	r := &repository{
		Request: request, tally: limit.NewTally(request.Caps), byPath: map[string]*file{}, findings: []schemas.Finding{},
		named: map[[2]string][]*object{}, generated: map[[2]string][]generator{},
		overlays: map[*object][]overlay{}, includers: map[string][]*object{}, patchFiles: map[string][]*object{},
		built: map[*object]map[string]bool{}, homes: map[[2]string]bool{},
	}
	for _, input := range request.Files {
		f := &file{File: input}
		r.files, r.byPath[path.Clean(f.Path)] = append(r.files, f), f
	}
	if err := r.parseWhere(isSeed, looksOurs); err != nil {
		return nil, err
	}
	// A release may name our chart only through its chartRef.
	var charts []string
	r.eachObject(func(o *object) {
		if o.inGroup(sourceGroup) && (o.kind() == "HelmChart" || o.kind() == "OCIRepository") {
			charts = append(charts, o.name())
		}
	})
	refers := func(f *file) bool { return holdsAny(f.Data, "chartRef") && mayName(f.Data, charts) }
	if err := r.parseWhere(refers, func(f *file) bool { return holdsAny(f.Data, helmGroup) && holdsAny(f.Data, charts...) }); err != nil {
		return nil, err
	}

	wanted := r.findReleases()
	if len(r.releases) > 0 {
		r.eachObject(r.addKustomization)
	}
	anyName := r.overlaysMention("valuesFrom")
	referred := func(f *file) bool {
		return holdsAny(f.Data, "ConfigMap", "Secret", sourceGroup) && (anyName || mayName(f.Data, wanted))
	}
	if err := r.parseWhere(referred, looksOurs); err != nil {
		return nil, err
	}
	r.eachObject(r.index)
	r.findHomes()
	return r, nil
}

func isSeed(f *file) bool {
	return !f.Found || !utf8.Valid(f.Data) || isKustomization(f.Path) || holdsAny(f.Data, schemas.ProfileKind) ||
		holdsAny(f.Data, ".toolkit.fluxcd.io") && mentionsOurs(f.Data)
}

// mayName says whether the data could hold one of the names. Past a few dozen,
// looking for each costs more than parsing.
func mayName(data []byte, names []string) bool {
	return len(names) > 48 || holdsAny(data, names...)
}

// parseWhere parses the files that are needed. A failure is reported if the file is ours.
func (r *repository) parseWhere(needed, ours func(*file) bool) error {
	failures := make([]error, len(r.files))
	each(len(r.files), func(i int) {
		if f := r.files[i]; !f.tried && needed(f) {
			failures[i] = f.parse(r.tally)
		}
	})
	var unreadable []error
	for i, failure := range failures {
		switch f := r.files[i]; {
		case failure == nil:
		case errors.As(failure, new(*limit.Error)):
			return inputError(f.Path, failure)
		case !f.Found || ours(f) && !looksLikeTemplate(f.Data):
			unreadable = append(unreadable, inputError(f.Path, failure))
		case ours(f):
			r.skip(f, "it is a template, and may hold a release; if it does, render it and pass the result")
		case !utf8.Valid(f.Data):
			r.skip(f, "it is not UTF-8; if it is a manifest, save it as UTF-8")
		}
	}
	return errors.Join(unreadable...)
}

func (r *repository) skip(f *file, reason string) {
	finding := schemas.CodeFileSkipped.Finding("skipped, since %s", reason)
	finding.File = f.Path
	r.findings = append(r.findings, finding)
}

func looksOurs(f *file) bool {
	return holdsAny(f.Data, schemas.APIVersion) || holdsAny(f.Data, helmGroup) && mentionsOurs(f.Data)
}

func (r *repository) eachObject(visit func(*object)) {
	for _, f := range r.files {
		for _, o := range f.objects {
			visit(o)
		}
	}
}

// findReleases returns the names that the releases refer to.
func (r *repository) findReleases() []string {
	names := map[string]bool{}
	r.eachObject(func(o *object) {
		if o.kind() != "HelmRelease" || !o.inGroup(helmGroup) {
			return
		}
		r.releases = append(r.releases, o)
		names[o.text("spec", "chartRef", "name")] = true
		for _, entry := range o.list("spec", "valuesFrom") {
			names[text(entry, "name")] = true
		}
	})
	delete(names, "")
	return slices.Collect(maps.Keys(names))
}

func (r *repository) index(o *object) {
	switch kind := o.kind(); {
	case kind == schemas.ProfileKind:
		r.addProfile(o)
	case kind == "ConfigMap", kind == "Secret", o.inGroup(sourceGroup):
		key := [2]string{kind, o.name()}
		r.named[key] = append(r.named[key], o)
	}
}
