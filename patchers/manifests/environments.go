package manifests

// An environment of Sylva is a kustomization that builds the HelmRelease of Sylva's chart, which lists
// its files of values in order. Each file that has the unit is a variant of the one before it.

import (
	"cmp"
	"path"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/schemas"
)

// environments makes the releases of one unit.
type environments struct {
	*installs
	name string
	// bases define the unit. With none, given may.
	bases []*install
	given *installer.Document
	// files override it.
	files []*inputs.Object
	added map[stacked]*install
}

// stacked is a file on top of the release that it varies. That is nil for the first of an environment.
type stacked struct {
	file  *inputs.Object
	below *install
}

// addAll takes a file that no HelmRelease lists for an environment of its own.
func (e *environments) addAll() (err error) {
	if len(e.files) == 0 {
		return nil
	}
	listed := map[*inputs.Object]bool{}
	orders := map[*build.Build][]string{}
	for _, o := range e.repo.Find(helmReleaseKind, installer.SylvaChart) {
		if chart, _ := e.chartOf(o); path.Base(chart) != installer.SylvaChart {
			continue
		}
		order := e.valuesFilesOf(o)
		orders[o.Build] = append(orders[o.Build], order...)
		var below *install
		for _, file := range e.inOrder(order) {
			listed[file] = true
			n, addErr := e.addFile(stacked{file, below}, o.BuildName())
			below, err = n, cmp.Or(err, addErr)
			e.checkSecrets(n, order)
		}
	}
	for _, file := range e.files {
		if !listed[file] {
			_, addErr := e.addFile(stacked{file: file}, "")
			err = cmp.Or(err, addErr)
		}
	}
	e.markUnordered(orders)
	return err
}

// valuesFilesOf lists the files that a HelmRelease takes whole as values, weakest first.
func (e *environments) valuesFilesOf(o *build.Object) (files []string) {
	for _, name := range o.List("spec", "chart", "spec", "valuesFiles") {
		files = append(files, e.documents.FromRoot(e.documents.built(o), inputs.Text(name)))
	}
	for _, entry := range o.List(atValuesFrom...) {
		_, datum := readReference(lookUp(o, entry), keyOf(entry))
		if datum != nil && datum.Object == nil && inputs.Text(entry, "targetPath") == "" {
			files = append(files, datum.File.Abs)
		}
	}
	return files
}

// inOrder picks the files that are in the list. One that is there twice counts where it is stronger.
func (e *environments) inOrder(order []string) (files []*inputs.Object) {
	for i, name := range order {
		for _, file := range e.files {
			if file.File.Abs == name && !slices.Contains(order[i+1:], name) {
				files = append(files, file)
			}
		}
	}
	return files
}

func (e *environments) addFile(at stacked, buildName string) (*install, error) {
	if n := e.added[at]; n != nil {
		return n, nil
	}
	n, unit := e.newUnit(e.name, at.file)
	switch unit.Defaults = e.given; {
	case at.below != nil:
		below := unitOf(at.below)
		n.base, n.build = at.below, buildName
		unit.Defaults, unit.Earlier = below.Defaults, append(slices.Clip(below.Earlier), below.Secrets, below.Document)
	case len(e.bases) > 0:
		closeness := func(base *install) int { return inputs.Closeness(at.file.File.Abs, base.document.Abs) }
		n.base = slices.MaxFunc(e.bases, func(a, b *install) int { return closeness(a) - closeness(b) })
		unit.Defaults = n.base.document
	}
	e.added[at] = n
	return n, e.add(n)
}

func unitOf(n *install) *installer.Unit {
	unit, _ := n.InFiles.(*installer.Unit)
	return unit
}

// checkSecrets reports secrets with values that do not lie right below the file beside them, where a unit puts them.
func (e *environments) checkSecrets(n *install, order []string) {
	unit, at := unitOf(n), schemas.Path{"units", e.name, "helmrelease_spec"}
	if unit.Secrets == nil || unit.Secrets == unit.Document {
		return
	}
	if _, sets := at.In(unit.Secrets.Value); !sets {
		return
	}
	from, to := slices.Index(order, unit.Secrets.Abs), slices.Index(order, unit.Document.Abs)
	if from < 0 || to < from || len(e.inOrder(order[from+1:to])) > 0 {
		e.unsupported(unit.Secrets.Locate(at), "an environment with its secrets in this order")
	}
}

// markUnordered finds the builds that have several of the files, and no HelmRelease that lists them all.
func (e *environments) markUnordered(orders map[*build.Build][]string) {
	for _, b := range e.repo.Builds {
		named := slices.DeleteFunc(slices.Clone(e.files), func(o *inputs.Object) bool { return !b.Names(o.File.Abs) })
		if len(named) < 2 || len(orders[b]) > 0 && len(b.Gaps()) == 0 {
			continue
		}
		for at, n := range e.added {
			if i := slices.Index(named, at.file); i >= 0 && !slices.Contains(orders[b], at.file.File.Abs) {
				unitOf(n).Unordered = e.documents.plain(named[(i+1)%len(named)])
			}
		}
	}
}
