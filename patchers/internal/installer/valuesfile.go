package installer

import (
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/schemas"
)

// ValuesFile is one chart's values in a file, for whoever runs Helm. With a Base, it is a further file
// of an umbrella chart.
type ValuesFile struct {
	Install
	Chart    string
	Document *Document
	// At leads to the values, as a map or as YAML in a string. It is empty if they are the whole file.
	At schemas.Path
}

// Read implements Installer.
func (f *ValuesFile) Read() *release.Release {
	kept := marks{document: f.Document, scope: f.At.String()}
	_, isText := f.Document.get(f.At).(string)
	if f.Base != nil {
		kept.scope = f.Base.Under.String()
	} else if !isText && IsJSON(f.Document.File, f.Document.Data) {
		// JSON has no comments, and the charts pass over keys that they do not know.
		kept.annotations = append(schemas.Path{}, f.At...)
	}
	r := f.start(f.Chart, kept)
	if f.Base == nil {
		at := finding.Place{File: f.Document.File}
		r.Source = release.Source{Name: f.Chart, Hints: []string{catalog.Rancher}, At: at}
	}
	r.Routes = release.Routes{PostRender: release.ExternalPostRender, Remote: true}
	if isText {
		r.Home = f.text("the values", f.Document, f.At)
	} else {
		r.Home = f.tree("the values", f.Document, f.At)
	}
	return f.finish()
}
