package installer

// Argo CD's order, weakest first: valueFiles; valuesObject, or else values; parameters;
// those with forceString; fileParameters. It has no post-renderer.

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/schemas"
)

// Application is one source of an Argo CD Application. With a Base, that source is the folder of a chart.
type Application struct {
	Install
	Document *Document
	// Source is one of ApplicationSources.
	Source schemas.Path
	Files  Files
}

var (
	atSources     = schemas.Path{"spec", "sources"}
	atDestination = schemas.Path{"spec", "destination"}
)

// ApplicationSources lists the paths of an Application's sources.
func ApplicationSources(application Object) []schemas.Path {
	var paths []schemas.Path
	for i := range atSources.List(application) {
		paths = append(paths, atSources.Index(i))
	}
	if paths == nil {
		return []schemas.Path{{"spec", "source"}}
	}
	return paths
}

func (a *Application) field(at ...string) string {
	return a.Document.text(a.Source.Child(at...))
}

// Folder is that of the source's chart, if it has one among the inputs.
func (a *Application) Folder() string {
	if a.field("chart") != "" || a.field("path") == "" || a.isElsewhere(a.Source) {
		return ""
	}
	if chart := a.Files.FromRoot(a.Document, path.Join(a.field("path"), ChartFile)); chart != "" {
		return path.Dir(chart)
	}
	return ""
}

// isElsewhere says whether a source is another repository. A patch is taken back from wherever it went.
func (a *Application) isElsewhere(source schemas.Path) bool {
	return !a.Removing && Elsewhere(a.Files, a.Document, a.Document.text(source.Child("repoURL")))
}

var addRemote = finding.Do("if this is a fork or a mirror of that one, give Git its address with git remote add")

// Read implements Installer.
func (a *Application) Read() *release.Release {
	d, helm := a.Document, a.Source.Child("helm")
	r := a.start(d.text(atName), marks{document: d, annotations: atAnnotations})
	r.Namespace, r.HelmName = d.text(atNamespace), a.known(cmp.Or(a.field("helm", "releaseName"), r.Name))
	if a.readSource(); !a.MayBeOurs() {
		return r
	}
	a.installsIn(cmp.Or(a.field("helm", "namespace"), d.text(atDestination.Child("namespace"))), d.place(atDestination))
	r.Routes.Remote = d.text(atDestination.Child("name")) != "in-cluster" &&
		!strings.HasPrefix(d.text(atDestination.Child("server")), "https://kubernetes.default.svc")
	if d.get(a.Source.Child("plugin")) != nil {
		r.Refusal = append(r.Refusal, Unsupported(d.place(a.Source.Child("plugin")), "a plugin of Argo CD"))
	}
	a.checkName()
	for i := range helm.Child("valueFiles").List(d.Value) {
		a.readFile(i)
	}
	a.readInline(helm)
	a.readParameters(helm)
	a.readOverrides()
	return a.finish()
}

func (a *Application) readSource() {
	repository, atVersion := a.field("repoURL"), a.Source.Child("targetRevision")
	switch {
	case a.Base != nil:
	case a.field("chart") != "" && !strings.Contains(repository, "://"):
		a.source("oci://"+repository, a.field("chart"), a.Document, atVersion)
	case a.field("chart") != "", strings.HasPrefix(repository, "oci://"):
		a.source(repository, a.field("chart"), a.Document, atVersion)
	case a.Document.get(a.Source.Child("helm")) != nil && a.Folder() == "":
		a.release.Source.At = a.Document.place(a.Source.Child("path"))
		why := because("the chart at its path is not among the inputs", finding.Do("pass the folder that holds it too"))
		if a.isElsewhere(a.Source) {
			runThere := finding.Do("run Farrier there")
			why = because("its chart is in another repository", runThere, checkRendered, addRemote)
		}
		a.unnamed(why)
	}
}

func (a *Application) readFile(i int) {
	at := a.Source.Child("helm", "valueFiles").Index(i)
	name, entry, folder := a.Document.text(at), a.Document.place(at), a.Folder()
	reference, rest, _ := strings.Cut(name, "/")
	switch {
	case strings.Contains(name, "://"): // its name may hold a token
		why := because("is remote", finding.Do("keep it in the repository"))
		a.unread(fmt.Sprintf("valueFiles[%d]", i), "", entry, why)
	case strings.ContainsAny(strings.TrimPrefix(name, reference), "$*?[{") || strings.ContainsAny(reference, "*?[{"):
		a.unread(name, "", entry, because("is a pattern, or has a variable", finding.Do("name each file")))
	case a.reference(reference) != nil && a.isElsewhere(a.reference(reference)):
		why := because("is in another repository", finding.Do("set the key in the Application"), addRemote)
		a.unread(name, "", entry, why)
	case a.reference(reference) != nil && !a.Removing && a.spansRepositories():
		a.unread(name, "", entry, because("may be another repository's, since the source takes files from several",
			finding.Do("keep them in one, or set the key in the Application")))
	case a.reference(reference) != nil, reference == "" && folder != "":
		a.readLocal(name, a.Files.FromRoot(a.Document, rest), entry)
	case folder != "":
		a.readLocal(name, path.Join(folder, name), entry)
	case path.Clean(name) != ValuesFileName: // which is the chart's defaults
		a.unread(name, "", entry, because("is a file of the chart",
			finding.Do("keep it in the repository, and name it by a ref")))
	}
}

func (a *Application) readLocal(name, file string, entry finding.Place) {
	if a.Base != nil && file == path.Join(a.Folder(), ValuesFileName) {
		a.inherit()
	} else {
		a.file(a.Files, name, file, entry)
	}
}

// reference leads to the source that a file's name starts with, as in $git. It is nil if there is none.
func (a *Application) reference(name string) schemas.Path {
	for i, source := range atSources.List(a.Document.Value) {
		if "$"+(schemas.Path{"ref"}).Text(source) == name {
			return atSources.Index(i)
		}
	}
	return nil
}

// spansRepositories says whether the inputs seem to hold files of two repositories, of which only one can be theirs.
func (a *Application) spansRepositories() bool {
	repositories, files := map[string]bool{}, a.Source.Child("helm", "valueFiles")
	if a.Folder() != "" {
		repositories[plainAddress(a.field("repoURL"))] = true
	}
	for i := range files.List(a.Document.Value) {
		name, rest, _ := strings.Cut(a.Document.text(files.Index(i)), "/")
		if at := a.reference(name); at != nil && !a.isElsewhere(at) && a.Files.FromRoot(a.Document, rest) != "" {
			repositories[plainAddress(a.Document.text(at.Child("repoURL")))] = true
		}
	}
	return len(repositories) > 1
}

var addressDetail = regexp.MustCompile(`^(\w+://)?([^/]*@)?|(\.git)?/*$`)

// plainAddress is the same for a repository's HTTPS and SSH addresses.
func plainAddress(address string) string {
	return strings.ReplaceAll(addressDetail.ReplaceAllString(strings.ToLower(address), ""), ":", "/")
}

func (a *Application) readInline(helm schemas.Path) {
	d, r, atText, atObject := a.Document, a.release, helm.Child("values"), helm.Child("valuesObject")
	hasText := d.get(atText) != nil && d.get(atText) != ""
	if hasText && d.get(atObject) == nil {
		r.Home = a.text("values", d, atText)
		return
	}
	r.Home = a.tree("valuesObject", d, atObject)
	if hasText {
		r.Findings = append(r.Findings, finding.New(schemas.CodeValueIgnored, d.place(atText),
			"Argo CD ignores values, since there is a valuesObject").Do("move them there"))
	}
}

func (a *Application) readParameters(helm schemas.Path) {
	d, list := a.Document, helm.Child("parameters")
	var plain, forced []schemas.Path
	for i := range list.List(d.Value) {
		if at := list.Index(i); d.get(at.Child("forceString")) == true {
			forced = append(forced, at)
		} else {
			plain = append(plain, at)
		}
	}
	ordered, last := slices.Concat(plain, forced), map[string]int{}
	for i, at := range ordered {
		last[d.text(at.Child("name"))] = i
	}
	for i, at := range ordered {
		key, atValue := d.text(at.Child("name")), at.Child("value")
		switch own, ours := a.own(key); {
		case !ours || last[key] != i:
		case strings.Contains(atValue.Text(d.Value), "$"): // Argo CD expands it
			a.unread("the setting of "+key, own, d.place(atValue), templated())
		default:
			a.assign(key, d, atValue, i >= len(plain))
		}
	}
	for i := range helm.Child("fileParameters").List(d.Value) {
		at := helm.Child("fileParameters").Index(i)
		if key, ours := a.own(d.text(at.Child("name"))); ours {
			why := because("is not read", finding.Do("move it to the values"))
			a.unread("the file parameter "+key, key, d.place(at), why)
		}
	}
}

// readOverrides looks for the files beside a chart that replace fields of the source.
func (a *Application) readOverrides() {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + a.release.Name + ".yaml"} {
		if a.Folder() == "" {
			return
		}
		if d, err := a.Files.Open(path.Join(a.Folder(), name)); err != nil || d != nil && d.Value["helm"] != nil {
			a.unread(name, "", a.Document.place(a.Source),
				because("overrides the source", finding.Do("move its content to the Application")))
		}
	}
}
