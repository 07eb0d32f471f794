package manifests

// The inputs, as the installers other than Flux read them.

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/redact"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// documents implements installer.Files.
type documents struct {
	set *inputs.Set
	// repo is nil in a run over plain values.
	repo *build.Repository
	// copies gains those of each file that is opened.
	copies    redact.Copies
	mentions  func() map[string][]mention
	helmfiles func() []helmfile

	mu      sync.Mutex
	opened  map[*inputs.File]opened
	origins map[*installer.Document]origin
}

type opened struct {
	document *installer.Document
	err      error
}

// origin is where a document is written.
type origin struct {
	file *inputs.File
	// object is nil for a file that is one map of values. It is nil too for a built object that no file holds.
	object *inputs.Object
	built  *build.Object
}

func newDocuments(set *inputs.Set, repo *build.Repository, copies redact.Copies, templates []File) *documents {
	d := &documents{
		set: set, repo: repo, copies: copies,
		opened: map[*inputs.File]opened{}, origins: map[*installer.Document]origin{},
	}
	d.helmfiles = sync.OnceValue(func() []helmfile { return findHelmfiles(set, templates) })
	d.mentions = sync.OnceValue(d.findMentions)
	return d
}

func (d *documents) origin(document *installer.Document) origin {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.origins[document]
}

// id is the same for each build of one written document.
func (d *documents) id(document *installer.Document) string {
	if o := d.origin(document); o.object != nil {
		return o.object.ID()
	}
	return document.Abs
}

func newDocument(file *inputs.File, value installer.Object, line func(schemas.Path) int) *installer.Document {
	return &installer.Document{
		File: file.Path, Abs: file.Abs, Data: file.Data, Value: value,
		Variables: variables.Set{Knowledge: variables.Off},
		Locate:    func(at schemas.Path) finding.Place { return finding.Place{File: file.Path, Line: line(at)} },
		TextLine:  func(schemas.Path) int { return 0 },
	}
}

// built is the document of a Kubernetes object.
func (d *documents) built(o *build.Object) *installer.Document {
	document := newDocument(fileOf(o), o.Value, nil)
	document.Variables = o.Variables()
	document.Locate = func(at schemas.Path) finding.Place {
		place := o.Locate(at)
		return finding.Place{File: place.File.Path, Line: place.Line}
	}
	if o.Build == nil {
		document.TextLine = o.Source().BlockLine
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.origins[document] = origin{fileOf(o), o.Source(), o}
	return document
}

// plain is the document of a map that is no Kubernetes object. Alone in its file, it is read as Helm reads values.
func (d *documents) plain(o *inputs.Object) *installer.Document {
	if document, err := d.Open(o.File.Abs); err == nil && document != nil && len(o.At) == 0 {
		return document
	}
	document := newDocument(o.File, o.Value, o.Line)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.origins[document] = origin{file: o.File, object: o}
	return document
}

// Open implements installer.Files.
func (d *documents) Open(abs string) (*installer.Document, error) {
	file := d.file(abs)
	if file == nil {
		return nil, nil //nolint:nilnil // as the interface says
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	result, known := d.opened[file]
	if known {
		return result.document, result.err
	}
	if parsed, err := yamldoc.ParseValuesWithin(file.Data, d.set.Tally()); err != nil {
		result.err = inputs.Located(file.Path, err)
	} else {
		result.document = newDocument(file, parsed.Tree, parsed.Line)
		d.origins[result.document] = origin{file: file}
		d.copies.Find(file.Data)
	}
	d.opened[file] = result
	return result.document, result.err
}

func (d *documents) file(abs string) *inputs.File {
	if abs == "" {
		return nil
	}
	return d.set.File(abs)
}

// Data implements installer.Files.
func (d *documents) Data(abs string) []byte {
	if file := d.file(abs); file != nil {
		return file.Data
	}
	return nil
}

// FromRoot implements installer.Files. The root is the folder above the document that has .git. If no
// input shows that, it is the one folder above the document from which the path leads to a file.
func (d *documents) FromRoot(from *installer.Document, name string) string {
	var found []string
	for folder := from.Abs; folder != "/"; {
		folder = path.Dir(folder)
		candidate := path.Join(folder, name)
		if d.isRoot(folder) {
			found, folder = nil, "/"
		}
		if d.file(candidate) != nil {
			found = append(found, candidate)
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

func (d *documents) isRoot(folder string) bool {
	return d.file(path.Join(folder, ".git", "HEAD")) != nil || d.file(path.Join(folder, ".git")) != nil
}

var remoteAddress = regexp.MustCompile(`(?mi)^\s*(?:\[remote\b|(\[)|(?:push)?url *= *"?([^\s"]+))`)

// Remotes implements installer.Files. The addresses of submodules are in the same file, and do not count.
func (d *documents) Remotes(from *installer.Document) (addresses []string) {
	inRemote := false
	for _, match := range remoteAddress.FindAllSubmatch(d.set.GitConfig(from.Abs), -1) {
		if match[2] == nil {
			inRemote = match[1] == nil
		} else if inRemote {
			addresses = append(addresses, string(match[2]))
		}
	}
	return addresses
}

// mention is an entry that names a file of values.
type mention struct {
	at finding.Place
	// beside is the file if the name is relative to the entry's own. Otherwise the file's path ends in tail.
	beside, tail string
}

var mentionFields = []string{"valueFiles", "valuesFile", "valuesFiles", "additionalValuesFiles"}

// findMentions lists them by the file's base name, whichever chart they are for.
func (d *documents) findMentions() map[string][]mention {
	found := map[string][]mention{}
	var walk func(o *inputs.Object, value any, at schemas.Path, folder string)
	walk = func(o *inputs.Object, value any, at schemas.Path, folder string) {
		switch v := value.(type) {
		case map[string]any:
			for key, field := range v {
				walk(o, field, at.Child(key), cmp.Or(inputs.Text(v, "path"), folder))
			}
		case []any:
			for i, item := range v {
				walk(o, item, at.Index(i), folder)
			}
		case string:
			isMention := func(key string) bool { return slices.Contains(mentionFields, key) }
			if slices.ContainsFunc(at[max(len(at)-2, 0):], isMention) {
				found[path.Base(v)] = append(found[path.Base(v)], newMention(o, at, v, folder))
			}
		}
	}
	for _, file := range d.set.Files {
		if file.Holds(mentionFields...) {
			for _, o := range file.Objects() {
				walk(o, o.Value, nil, "")
			}
		}
	}
	for _, h := range d.helmfiles() {
		for _, m := range h.mentions() {
			found[path.Base(m.beside)] = append(found[path.Base(m.beside)], m)
		}
	}
	return found
}

// newMention takes the folder of an Argo CD source, if the entry is in one.
func newMention(o *inputs.Object, at schemas.Path, name, folder string) mention {
	m := mention{at: finding.Place{File: o.File.Path, Line: o.Line(at)}}
	switch first, rest, _ := strings.Cut(name, "/"); {
	case !slices.Contains(at, "valueFiles"):
		m.beside = path.Join(path.Dir(o.File.Abs), name)
	case first == "" || strings.HasPrefix(first, "$"):
		m.tail = path.Join("/", rest)
	case folder != "":
		m.tail = path.Join("/", folder, name)
	}
	return m
}

func (d *documents) readersOf(abs string) (readers []finding.Place) {
	for _, m := range d.mentions()[path.Base(abs)] {
		if d.set.Real(m.beside) == abs || m.tail != "" && strings.HasSuffix(abs, m.tail) {
			readers = append(readers, m.at)
		}
	}
	slices.SortFunc(readers, func(a, b finding.Place) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return readers
}

// OtherReader implements installer.Files.
func (d *documents) OtherReader(file *installer.Document, entry finding.Place) string {
	readers := d.readersOf(file.Abs)
	isOwn := func(p finding.Place) bool { return p.File == entry.File && p.Line == entry.Line }
	if own := slices.IndexFunc(readers, isOwn); own >= 0 {
		readers = slices.Delete(readers, own, own+1)
	}
	switch {
	case len(readers) > 0:
		return fmt.Sprintf("the entry at %s:%d", readers[0].File, readers[0].Line)
	case d.repo.IsPatch(d.file(file.Abs)):
		return "a generator of kustomize"
	case path.Base(file.Abs) == installer.ValuesFileName && d.isForeignChart(path.Dir(file.Abs)):
		return "the chart beside it"
	}
	return ""
}

// isForeignChart says whether a folder has a chart that is neither one of ours nor an umbrella of one.
func (d *documents) isForeignChart(folder string) bool {
	chart, err := d.Open(path.Join(folder, installer.ChartFile))
	if chart == nil {
		return err != nil
	}
	isOurs := func(named any) bool { return catalog.Find(inputs.Text(named, "name")) != nil }
	return !isOurs(chart.Value) && !slices.ContainsFunc(schemas.Path{"dependencies"}.List(chart.Value), isOurs)
}
