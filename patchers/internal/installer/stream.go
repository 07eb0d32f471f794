package installer

// A post-renderer has only rendered objects. They are read back into the values
// that would give them, so that the same rules decide.

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/flags"
	"github.com/farrier-io/farrier/patchers/internal/kustomize"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/toleration"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

var atEnv = render.AtContainer.Child("env")

// Stream is the objects that Helm has rendered of a chart.
type Stream struct {
	Objects []Object
	// Chart is the chart's name, or empty to tell it from the objects.
	Chart string

	// Patched has the objects as they should be, in the same order.
	Patched []Object

	product *catalog.Product
	// main is the chart's server, at that index of Objects, or -1.
	main      catalog.Workload
	mainIndex int
}

// Read implements Installer.
func (s *Stream) Read() *release.Release {
	s.Patched = s.Objects
	off := variables.Set{Knowledge: variables.Off}
	routes := release.Routes{PostRender: release.DirectPostRender}
	r := &release.Release{Rendered: s.Objects, Routes: routes, Variables: off}
	if !s.findProduct() {
		return r
	}
	var main Object
	if s.mainIndex >= 0 {
		main = s.Objects[s.mainIndex]
	}
	image, _, _ := strings.Cut(render.AtContainer.Child("image").Text(main), "@")
	tag := image[strings.LastIndexByte(image, ':')+1:]
	labelled, _ := render.LabelledVersion(s.product, main)
	r.Source = release.Source{Name: s.product.Name, Version: cmp.Or(labelled, tag), Hints: []string{catalog.Rancher}}
	if _, exact := catalog.ParseVersion(r.Source.Version); !exact {
		r.Source.Version, r.Source.Unversioned = "", "neither the labels nor the image's tag give the chart's version"
	}
	r.Name = cmp.Or(schemas.Path{"metadata", "labels", "release"}.Text(main), s.product.Name)
	tree := values.Key(s.product.ImageTags[0].Key).With(s.values(main), tag)
	if name := render.Name(main); s.main.Suffix != nil && name != "" {
		// With these, the chart's full name is the server's.
		r.HelmName, tree[s.product.NameOverride] = name, name
		r.HelmNamespace = env.Values(atEnv.List(main))[s.product.Env.Leading[0]]
	}
	nowhere := func(schemas.Path) finding.Place { return finding.Place{} }
	r.Layers = []release.Layer{{Layer: values.Layer{Tree: tree}, Variables: off, Locate: nowhere}}
	return r
}

func (s *Stream) findProduct() bool {
	s.product, s.mainIndex = catalog.Find(s.Chart), -1
	for _, product := range catalog.Products() {
		if s.product != nil && s.product != product {
			continue
		}
		for _, version := range []catalog.Version{product.Oldest(), product.Newest()} {
			s.main = catalog.Main(product.Workloads(version, version))
			s.mainIndex = slices.IndexFunc(s.Objects, func(o Object) bool {
				_, foreign := render.LabelledVersion(product, o)
				return !foreign && kustomize.Selects(s.main.Target, o)
			})
			if s.mainIndex >= 0 {
				s.product = product
				return true
			}
		}
	}
	return s.product != nil
}

// values are those that would render the objects, as far as the rules read them.
func (s *Stream) values(main Object) values.Tree {
	own := render.Tolerations(render.PodSpec(main)).Beyond(toleration.Of(s.main.BuiltIn...))
	tree := values.Key(s.product.OwnTolerations().Key).With(nil, own.Typed())
	if i := slices.IndexFunc(s.Objects, render.IsConfig); i >= 0 {
		for _, value := range s.product.Values {
			if text := (schemas.Path{"data", value.ConfigKey}).Text(s.Objects[i]); text != "" {
				tree[values.Key(value.Key)[0]] = text
			}
		}
	}
	if s.product.Features != nil {
		entries := atEnv.List(main)
		if found := env.Find(entries, flags.Env); len(found) > 1 { // the first came from the features value
			tree[catalog.FeaturesKey] = env.Value(entries[found[0]])
			entries = slices.Delete(slices.Clone(entries), found[0], found[0]+1)
		}
		tree[catalog.EnvKey] = entries
	}
	return tree
}

// Write implements Installer.
func (s *Stream) Write(plan Plan) (bool, error) {
	s.Patched = slices.Clone(s.Objects)
	given, planned := plan.Target.Release.Layers[0].Tree, plan.Values.Typed
	for i, object := range s.Objects {
		if render.IsConfig(object) {
			s.Patched[i] = s.withConfig(object, given, planned)
		}
		if w, known := render.WorkloadOf(plan.Target, planned, object); known && render.MakesPods(object) {
			for _, wish := range plan.Wishes {
				if plan.Target.Route(w, wish.Field()) == schemas.RouteAdmission {
					continue
				}
				at := render.PodSpecPath(render.Kind(object)).Child(string(wish.Field()))
				s.Patched[i] = at.With(s.Patched[i], wish.Merge(render.PodSpec(object)))
			}
		}
	}
	entries := schemas.Path{catalog.EnvKey}.List(planned)
	if features := (schemas.Path{catalog.FeaturesKey}).Text(planned); features != "" {
		entries = append(slices.Clone(entries), env.Entry(flags.Env, features))
	}
	if s.mainIndex >= 0 && len(entries) > 0 {
		if _, hasContainer := render.AtContainer.In(s.Objects[s.mainIndex]); hasContainer {
			s.Patched[s.mainIndex] = atEnv.With(s.Patched[s.mainIndex], entries)
		}
	}
	return !reflect.DeepEqual(s.Patched, s.Objects), nil
}

func (s *Stream) withConfig(config Object, given, planned values.Tree) Object {
	for _, value := range s.product.Values {
		top := values.Key(value.Key)[0]
		if value.ConfigKey != "" && !reflect.DeepEqual(planned[top], given[top]) {
			config = schemas.Path{"data", value.ConfigKey}.With(config, render.ConfigText(planned[top]))
		}
	}
	for _, key := range cmp.Or(s.product.Bundle, &catalog.Bundle{}).Passes {
		if text := (schemas.Path{key}).Text(planned); text != "" {
			config = schemas.Path{"data", key}.With(config, text)
		}
	}
	return config
}
