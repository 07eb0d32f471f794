package manifests

// Finding the releases of each installer other than Flux.

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/schemas"
)

const (
	argoGroup       = "argoproj.io"
	applicationKind = "Application"
	cattleGroup     = "helm.cattle.io"
	helmChartKind   = "HelmChart"
	chartConfigKind = "HelmChartConfig"
	// requirementsFile has the dependencies of a chart for Helm 2.
	requirementsFile = "requirements.yaml"
)

// installerFinders start with the umbrella charts, which others install, and end with what none has taken.
var installerFinders = []func(*installs) error{
	findUmbrellas, findApplications, findHelmCharts, findBundles, findInflations, findUnits,
	findUnsupported, findUmbrellaInstalls,
}

// words are those of which the file of a release holds one: a chart's name, or the folder of an umbrella chart.
func (s *installs) words(all string) []string {
	words := ourWords()
	for folder := range s.charts {
		words = append(words, path.Base(folder))
	}
	return orAll(words, all)
}

// plainObjects are the maps that are no Kubernetes objects, in the files that pass a test.
func (s *installs) plainObjects(test func(*inputs.File) bool) (objects []*inputs.Object, err error) {
	files := slices.DeleteFunc(slices.Clone(s.repo.Files), func(f *inputs.File) bool { return !test(f) })
	for _, file := range files {
		if file.Parse() != nil && !looksLikeTemplate(file.Data) && plainlyInstalls(file.Data) {
			return nil, file.Parse()
		}
		for _, o := range file.Objects() {
			if o.Kind() == "" || o.Kind() == "Kustomization" || o.Kind() == "Component" {
				objects = append(objects, o)
			}
		}
	}
	return objects, nil
}

// builtObjects are those of a kind that may be ours. A file of them that is broken is an error.
func (s *installs) builtObjects(group, kind string) ([]*build.Object, error) {
	for _, file := range s.repo.OfKind(kind) {
		if file.Holds(group) && plainlyInstalls(file.Data) && file.Parse() != nil && !looksLikeTemplate(file.Data) {
			return nil, file.Parse()
		}
	}
	if !slices.ContainsFunc(s.repo.OfKind(kind), func(f *inputs.File) bool { return f.Holds(group) }) {
		return nil, nil
	}
	return slices.DeleteFunc(s.repo.Find(kind, s.words(group)...), func(o *build.Object) bool {
		return !o.Is(group, kind)
	}), nil
}

// ofBuilt is the release of an object, with what its build lacks.
func (s *installs) ofBuilt(
	o *build.Object, i installer.InFiles, document *installer.Document, entry schemas.Path,
) *install {
	n := &install{InFiles: i, document: document, entry: entry, anchor: o, build: o.BuildName()}
	if o.Build != nil {
		n.findings = n.doubtGaps(o.Build, o.Build.Gaps())
		for i := range n.findings {
			if s.Check == nil {
				n.findings[i].Severity = schemas.SeverityWarning
			}
		}
		namesKind := func(text []byte) bool { return inputs.Holds(text, o.Kind()) }
		n.untriable = o.Build.Failed() && o.Build.Patches(namesKind)
	}
	return n
}

// doubtGaps returns those that only cost the build other objects, and so leave the verdicts standing.
func (n *install) doubtGaps(b *build.Build, gaps []build.Gap) (partial []finding.Finding) {
	for _, gap := range gaps {
		if f := unchecked(b, gap, finding.Place{File: gap.At.File.Path, Line: gap.At.Line}); gap.Partial {
			partial = append(partial, f)
		} else {
			n.State().Doubts = append(n.State().Doubts, f)
		}
	}
	return partial
}

func (s *installs) ofPlain(
	o *inputs.Object, i installer.InFiles, document *installer.Document, entry schemas.Path,
) *install {
	return &install{InFiles: i, document: document, entry: entry, anchor: s.repo.Loose(o)}
}

// withBases makes a release for each of ours that the chart in a folder holds. With no chart there, it makes one.
func (s *installs) withBases(folder string, newInstall func() *install) (made []*install) {
	for _, base := range s.charts[folder] {
		n := newInstall()
		n.base = base
		made = append(made, n)
	}
	if made != nil {
		return made
	}
	n := newInstall()
	if folder != "" && s.documents.file(path.Join(folder, installer.ChartFile)) != nil {
		if n.State().Base = installer.Vendored(s.documents, folder); n.State().Base == nil {
			return nil
		}
	}
	return []*install{n}
}

var furtherValues = regexp.MustCompile(`(?i)values.*\.ya?ml$`)

func findUmbrellas(s *installs) error {
	charts, err := s.plainObjects(func(f *inputs.File) bool {
		name := path.Base(f.Abs)
		return (name == installer.ChartFile || name == requirementsFile || !f.Found) && f.Holds("dependencies") &&
			f.Holds(patchers.Charts()...)
	})
	for _, o := range charts {
		s.read[o.File.Abs] = true // it names each chart, whatever the repository
		for i, dependency := range o.List("dependencies") {
			if isOurDependency(dependency) {
				err = cmp.Or(err, s.addUmbrella(o, schemas.Path{"dependencies"}.Index(i)))
			}
		}
	}
	return err
}

func isOurDependency(dependency any) bool {
	name := inputs.Text(dependency, "name")
	if product := catalog.Find(name); product != nil && product.Homonym != nil {
		return !strings.Contains(inputs.Text(dependency, "repository"), product.Homonym.Mark)
	}
	return catalog.Resembles(name)
}

// addUmbrella also adds each further file of values in the chart's folder that no installer names.
func (s *installs) addUmbrella(o *inputs.Object, at schemas.Path) error {
	chart, folder := s.documents.plain(o), path.Dir(o.File.Abs)
	umbrella := &installer.Umbrella{Chart: chart, Dependency: at, Files: s.documents}
	base := s.ofPlain(o, umbrella, chart, at)
	err := s.add(base)
	s.charts[folder] = append(s.charts[folder], base)
	for _, name := range s.repo.Children(folder) {
		if !furtherValues.MatchString(path.Base(name)) || path.Base(name) == installer.ValuesFileName ||
			len(s.documents.readersOf(name)) > 0 {
			continue
		}
		if d, _ := s.documents.Open(name); d != nil && d.Value[umbrella.Key()] != nil {
			file := &installer.ValuesFile{Chart: umbrella.Key(), Document: d}
			n := s.ofPlain(o, file, d, schemas.Path{umbrella.Key()})
			n.base = base
			err = cmp.Or(err, s.add(n))
		}
	}
	return err
}

func findApplications(s *installs) error {
	objects, err := s.builtObjects(argoGroup, applicationKind)
	for _, o := range objects {
		d := s.documents.built(o)
		var ours []*install
		for _, at := range installer.ApplicationSources(o.Value) {
			application := installer.Application{Document: d, Source: at, Files: s.documents}
			application.Removing = s.Remove // which its folder depends on
			for _, n := range s.withBases(application.Folder(), func() *install {
				own := application
				return s.ofBuilt(o, &own, d, at)
			}) {
				may, limitErr := s.mayBeOurs(n)
				if err = cmp.Or(err, limitErr); may {
					ours = append(ours, n)
				}
			}
		}
		// Its marks make each source look like ours.
		if named := slices.DeleteFunc(slices.Clone(ours), isUnnamed); len(named) > 0 {
			ours = named
		} else {
			ours = ours[:min(len(ours), 1)]
		}
		if len(ours) > 1 { // they would share one record
			s.unsupported(d.Locate(ours[1].entry), "an Application with several of Rancher's charts")
		} else if len(ours) == 1 {
			s.join(ours[0])
		}
	}
	return err
}

func isUnnamed(n *install) bool {
	return !catalog.Resembles(n.given.Source.Name)
}

func findHelmCharts(s *installs) error {
	charts, err := s.builtObjects(cattleGroup, helmChartKind)
	configs, configErr := s.builtObjects(cattleGroup, chartConfigKind)
	err = cmp.Or(err, configErr)
	for _, o := range configs {
		namespace := o.Variables().String(o.Namespace())
		isChart := func(c *build.Object) bool { return c.Is(cattleGroup, helmChartKind) }
		if !slices.ContainsFunc(o.Lookup(helmChartKind, namespace, o.Name()).Objects, isChart) {
			charts = append(charts, o)
		}
	}
	for _, o := range charts {
		filled := o.Variables().String
		h := &installer.HelmChart{Document: s.documents.built(o), Secret: func(name, key string) installer.Reference {
			reference, _ := readReference(o.Lookup("Secret", filled(o.Namespace()), name), key)
			return reference
		}}
		found := o.Lookup(chartConfigKind, filled(o.Namespace()), filled(o.Name()))
		if found.Sole() != nil {
			found.Objects = found.Objects[:1]
		}
		for _, config := range found.Objects {
			h.Configs = append(h.Configs, s.documents.built(config))
		}
		err = cmp.Or(err, s.add(s.ofBuilt(o, h, h.Document, schemas.Path{"spec"})))
	}
	return err
}

func isBundleName(name string) bool {
	return path.Base(name) == bundleFile || path.Base(name) == "fleet.yml"
}

// isBundle also knows one by its shape, since a stream has no file name.
func isBundle(name string, o inputs.Manifest) bool {
	return o.Kind() == "" && (isBundleName(name) || o.Map("helm") != nil && o.Value["defaultNamespace"] != nil ||
		o.Value["targetCustomizations"] != nil)
}

func findBundles(s *installs) error {
	bundles, err := s.plainObjects(func(f *inputs.File) bool {
		return (isBundleName(f.Abs) || !f.Found || f.Holds("defaultNamespace")) &&
			(f.Holds(ourWords()...) || len(s.charts) > 0)
	})
	for _, o := range bundles {
		if !isBundle(o.File.Abs, o.Manifest) && (o.File.Found || o.Text("helm", "chart") == "") {
			continue
		}
		d := s.documents.plain(o)
		bundle := installer.Bundle{Document: d, Files: s.documents}
		for _, base := range s.withBases(bundle.Folder(), func() *install {
			own := bundle
			return s.ofPlain(o, &own, d, schemas.Path{"helm"})
		}) {
			err = cmp.Or(err, s.add(base), s.addTargets(o, base))
		}
	}
	return err
}

func (s *installs) addTargets(o *inputs.Object, base *install) error {
	for _, target := range installer.BundleTargets(base.document.Value) {
		bundle := &installer.Bundle{Document: base.document, Target: target, Files: s.documents}
		n := s.ofPlain(o, bundle, base.document, target.At)
		n.build, n.State().Base = target.Name, base.given
		if s.byWritten[base.written] != nil {
			n.base = base
		} else if target.At.Child("helm", "chart").Text(base.document.Value) == "" {
			continue
		}
		if err := s.add(n); err != nil {
			return err
		}
	}
	return nil
}

func findInflations(s *installs) error {
	recipes, err := s.plainObjects(func(f *inputs.File) bool {
		return (build.IsKustomization(f.Path) || !f.Found) && f.Holds("helmCharts") && f.Holds(s.words("helmCharts")...)
	})
	for _, o := range recipes {
		for _, chain := range s.repo.Chains(o) {
			err = cmp.Or(err, s.addInflations(o, chain))
		}
	}
	return err
}

func (s *installs) addInflations(o *inputs.Object, chain build.Chain) error {
	inflation := installer.Inflation{Document: s.documents.plain(o), OwnsPatches: true, Files: s.documents}
	for _, recipe := range chain.Components {
		inflation.Components = append(inflation.Components, s.documents.plain(recipe))
	}
	for _, recipe := range chain.Overlays {
		inflation.Overlays = append(inflation.Overlays, s.documents.plain(recipe))
	}
	for i := range o.List("helmCharts") {
		inflation.Entry = schemas.Path{"helmCharts"}.Index(i)
		for _, n := range s.withBases(inflation.Folder(), func() *install {
			own := inflation
			return s.ofPlain(o, &own, inflation.Document, inflation.Entry)
		}) {
			if chain.Build != nil {
				n.build = chain.Build.Name()
				n.doubtGaps(chain.Build, chain.Gaps)
				s.doubtApplications(n, chain.Build)
			}
			if err := s.add(n); err != nil {
				return err
			}
			inflation.OwnsPatches = inflation.OwnsPatches && !n.State().MayBeOurs()
		}
	}
	return nil
}

// doubtApplications looks for one that patches the build further.
func (s *installs) doubtApplications(n *install, b *build.Build) {
	top := b.Start().File.Abs
	for _, file := range s.repo.OfKind(applicationKind) {
		if !file.Holds("kustomize") || !file.Holds(path.Base(path.Dir(top))) {
			continue
		}
		for _, o := range file.Objects() {
			for _, at := range installer.ApplicationSources(o.Value) {
				patches := o.List(at.Child("kustomize", "patches")...)
				components := o.List(at.Child("kustomize", "components")...)
				changes := len(patches)+len(components) > 0
				if changes && strings.HasSuffix(path.Dir(top), path.Join("/", o.Text(at.Child("path")...))) {
					place := finding.Place{File: file.Path, Line: o.Line(at.Child("kustomize"))}
					f := finding.New(schemas.CodeUnchecked, place,
						"this Application patches the build, and may change the chart's pods")
					n.State().Doubts = append(n.State().Doubts, f.Do("move that to the kustomization"))
				}
			}
		}
	}
}
