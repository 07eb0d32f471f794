package installer

// An umbrella chart keeps a dependency's values in its own values.yaml, under the
// dependency's alias or name. Whatever installs that chart is a variant of it.

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// The files of a chart.
const (
	ChartFile      = "Chart.yaml"
	ValuesFileName = "values.yaml"
)

// Umbrella is one dependency of a chart.
type Umbrella struct {
	Install
	// Chart is Chart.yaml, or requirements.yaml. Dependency leads to the entry.
	Chart      *Document
	Dependency schemas.Path
	Files      Files
}

// Key is that of the dependency's values.
func (u *Umbrella) Key() string {
	return cmp.Or(u.Chart.text(u.Dependency.Child("alias")), u.Chart.text(u.Dependency.Child("name")))
}

// Read implements Installer.
func (u *Umbrella) Read() *release.Release {
	chart, name, key := u.Chart, u.Chart.text(u.Dependency.Child("name")), u.Key()
	own, err := u.Files.Open(path.Join(path.Dir(chart.Abs), ValuesFileName))
	r := u.start(key, marks{document: cmp.Or(own, chart), scope: key})
	u.source(chart.text(u.Dependency.Child("repository")), name, chart, u.Dependency.Child("version"))
	r.Source.Fetched = u.locked(name)
	r.Routes = release.Routes{PostRender: release.ExternalPostRender, Remote: true}
	declared := chart.place(u.Dependency)
	if product := catalog.Find(name); product != nil && product.NameOverride != "" && key != name {
		// Helm gives the chart its alias for a name.
		named := values.Layer{Tree: values.Tree{product.NameOverride: key}}
		u.add(release.Layer{Layer: named, Name: "alias", Declared: declared, Variables: noVariables})
	}
	u.under = schemas.Path{key}
	if own != nil {
		r.Home = u.tree(ValuesFileName, own, nil)
		return u.finish()
	}
	why := because("is not beside the chart", finding.To(finding.SupplyFile), finding.Do("create an empty one"))
	if err != nil {
		why = because("cannot be read: "+err.Error(), finding.Do("correct it"))
	}
	r.Home = u.unread(ValuesFileName, "", declared, why)
	r.Refusal = append(r.Refusal, why.Finding(schemas.CodeValuesFromUnresolved, declared, ValuesFileName+" "))
	return u.finish()
}

// locked is the version in the chart's lock file, or empty.
func (u *Umbrella) locked(name string) string {
	lock, _ := u.Files.Open(strings.TrimSuffix(u.Chart.Abs, ".yaml") + ".lock")
	if lock == nil || lock.text(u.Dependency.Child("name")) != name {
		return ""
	}
	return lock.text(u.Dependency.Child("version"))
}

// checkName is for a variant that names Helm's release. Pod admission knows Rancher's pods by their service account.
func (n *Install) checkName() {
	r := n.release
	if len(n.under) > 0 && catalog.Find(r.Source.Name) == catalog.Find(catalog.Rancher) &&
		!strings.Contains(r.HelmName+n.under[0], catalog.Rancher) {
		f := finding.New(schemas.CodeUnchecked, r.Source.At,
			"pod admission knows Rancher by its name, which is in neither the alias nor the release's name")
		r.Doubts = append(r.Doubts, f.Do("put it in one of them"))
	}
}

// Vendored is the base of the releases that install the chart in a folder. It is nil unless that is a
// copy of one of ours.
func Vendored(files Files, folder string) *Base {
	chart, _ := files.Open(path.Join(folder, ChartFile))
	defaults, _ := files.Open(path.Join(folder, ValuesFileName))
	if chart == nil || defaults == nil || catalog.Find(chart.text(schemas.Path{"name"})) == nil ||
		!upstreamLink.Match(chart.Data) {
		return nil
	}
	copied := &ValuesFile{Chart: chart.text(schemas.Path{"name"}), Document: defaults}
	copied.Read()
	base, atVersion := copied.AsGiven, schemas.Path{"version"}
	base.Marks, base.Source.Version, base.Source.At = release.Marks{}, chart.text(atVersion), chart.place(atVersion)
	return base
}

var upstreamLink = regexp.MustCompile(`rancher\.com|github\.com/rancher|cattle\.io`)
