package installer

import (
	"cmp"
	"path"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

// source reads a chart as Helm takes one: by name from a repository, by an OCI address, or by the URL of its archive.
// The version is at a path of the document.
func (n *Install) source(repository, chart string, d *Document, atVersion schemas.Path) {
	source := release.Source{
		Name: path.Base(cmp.Or(chart, repository)), Version: atVersion.Text(d.Value),
		Hints: []string{repository, chart}, At: d.place(atVersion),
	}
	switch {
	case strings.HasSuffix(chart, ".tgz"):
		source.AtPath(chart)
	case strings.HasPrefix(chart, "oci://"):
		source.Repository.URL = chart
	case strings.HasPrefix(repository, "oci://") && chart != "":
		source.Repository.URL = strings.TrimSuffix(repository, "/") + "/" + chart
	case strings.HasPrefix(repository, "oci://"), strings.HasPrefix(repository, "http"):
		source.Repository.URL = repository
	}
	if n.isUnknown(source.Repository.URL) {
		source.Repository.URL = ""
	}
	if _, isString := d.get(atVersion).(string); !isString && d.get(atVersion) != nil {
		source.Unversioned = "the version is a number, and YAML reads 2.10 as 2.1, so it needs quotes"
	} else if n.isTemplate(source.Version) {
		source.Version, source.Unversioned = "", "the version is a template"
	}
	n.release.Source = source
	if n.isUnknown(source.Name) {
		n.unnamed(because("the chart's name is filled in later", finding.Do("write it out"), checkRendered))
	}
}

func (n *Install) isUnknown(text string) bool {
	return n.isTemplate(text) || variables.Unknown(text)
}

// known is the text, or empty if it is filled in later.
func (n *Install) known(text string) string {
	if n.isUnknown(text) {
		return ""
	}
	return text
}

// unnamed is for a release whose chart cannot be told. It is reported if its own name is like one of ours.
func (n *Install) unnamed(why *finding.Obstacle) {
	r := n.release
	if r.Source.Name = ""; catalog.Resembles(r.Name) || catalog.Resembles(r.HelmName) || r.Marks.Pin.Present {
		r.Source.Unnamed = why
	}
}

// installsIn sets Helm's namespace. One that is filled in later puts the verdicts in doubt.
func (n *Install) installsIn(namespace string, at finding.Place) {
	if n.release.HelmNamespace = n.known(namespace); n.isUnknown(namespace) {
		n.doubt(at, "the chart's namespace is filled in later")
	}
}
