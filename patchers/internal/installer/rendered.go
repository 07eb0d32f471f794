package installer

import (
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/kustomize"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/schemas"
)

// Rendered is a stream that is judged as it stands, with no post-renderer to come. It may hold other charts too.
type Rendered struct {
	Stream
	// Server is the one of the objects that is the chart's own server, and At its place.
	Server Object
	At     finding.Place
	Doubts []finding.Finding
}

// IsServer says whether the object is the server of one of our charts, and not a shard of it.
func IsServer(object Object) bool {
	s := Stream{Objects: []Object{object}}
	if !render.MakesPods(object) || !s.findProduct() {
		return false
	}
	// Fleet's have only their name to go by, and others have an agent of that name too.
	return s.main.Suffix != nil ||
		render.Name(object) == s.main.Name &&
			strings.Contains(render.AtContainer.Child("image").Text(object), catalog.Rancher)
}

// Read implements Installer.
func (s *Rendered) Read() *release.Release {
	all := s.Objects
	s.Objects = []Object{s.Server}
	s.findProduct()
	for _, object := range all {
		if s.belongs(object) && !IsServer(object) {
			s.Objects = append(s.Objects, object)
		}
	}
	r := s.Stream.Read()
	r.Routes, r.Doubts, r.Source.At = release.Routes{Remote: true}, s.Doubts, s.At
	r.Lacks = []finding.Action{finding.UseClusterMode, finding.GiveChart}
	if r.HelmNamespace == "" {
		r.HelmNamespace = atNamespace.Text(s.Server)
	}
	r.Layers[0].Locate = func(schemas.Path) finding.Place { return s.At }
	hasHooks := slices.ContainsFunc(s.Objects, func(o Object) bool { return render.Hook(o) != "" })
	if s.product.Name == catalog.Rancher && !hasHooks {
		f := finding.New(schemas.CodeUnchecked, s.At, "the chart's hooks are not among these objects")
		r.Doubts = append(r.Doubts, f.Do("give all that helm template prints"))
	}
	return r
}

// belongs says whether the object is of the server's release.
func (s *Rendered) belongs(object Object) bool {
	if own, its := atNamespace.Text(s.Server), atNamespace.Text(object); own != its && own != "" && its != "" {
		return false
	}
	if _, foreign := render.LabelledVersion(s.product, object); foreign {
		return false
	}
	label := schemas.Path{"metadata", "labels", "release"}
	return render.IsConfig(object) || label.Text(object) != "" && label.Text(object) == label.Text(s.Server) ||
		slices.ContainsFunc(s.product.Rows, func(row catalog.Row) bool {
			return row.Origin == catalog.Chart && render.MakesPods(object) && kustomize.Selects(row.Target, object)
		})
}
