package manifests

// An umbrella chart is judged on its own values, in its product's namespace. These are the installs
// of it that may make that untrue, and that are not read as its variants.

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// umbrella is a chart that holds one of ours, at any depth.
type umbrella struct {
	folder string
	// name is empty if it is one of our charts' too, since an install of that name is taken for ours.
	name string
	// key leads to our chart's values, and namespace is the one that it is judged in.
	key       schemas.Path
	namespace string
}

// chartUse is an install of any chart.
type chartUse struct {
	installer string
	at        finding.Place
	// chart is a name or an address. folder is the chart's, if that is among the inputs.
	chart, folder, namespace string
	// settings has the fields that may give it values. It is nil if they cannot be read.
	settings any
}

func findUmbrellaInstalls(s *installs) error {
	s.findUnitReleases()
	if len(s.charts) == 0 {
		return nil
	}
	umbrellas := s.umbrellas()
	var words []string
	for _, u := range umbrellas {
		words = append(words, path.Base(u.folder), cmp.Or(u.name, path.Base(u.folder)))
	}
	for _, use := range slices.Concat(s.releaseUses(words), s.objectUses(words), s.plainUses(), s.helmfileUses()) {
		if slices.ContainsFunc(umbrellas, use.changes) {
			s.unsupported(use.at, use.installer)
		}
	}
	s.findUmbrellaSets(words)
	return nil
}

var archiveSuffix = regexp.MustCompile(`(-v?\d[\w.+-]*\.tgz|:[\w.+-]+)$`)

func (use chartUse) changes(u umbrella) bool {
	named := use.folder == "" && archiveSuffix.ReplaceAllString(path.Base(use.chart), "") == u.name
	moved := use.namespace != "" && use.namespace != u.namespace
	return (named || use.folder == u.folder) && (moved || use.settings == nil || hasField(use.settings, u.maySet))
}

// maySet says whether an installer's field may change our chart.
func (u umbrella) maySet(field string, value any) bool {
	items, _ := value.([]any)
	switch field {
	case "values", "valuesObject", "valuesInline", "valuesContent":
		if text, isText := value.(string); isText {
			return strings.Contains(text, u.key[0]+":") || strings.Contains(text, u.key[0]+`"`)
		}
		// helmfile has a list of maps and of the names of files.
		maySet := func(item any) bool { return inputs.Text(item) != "" || u.isSetIn(item) }
		return u.isSetIn(value) || slices.ContainsFunc(items, maySet)
	case "set", "setString", "parameters", "fileParameters", "templateValues":
		return strings.Contains(yamldoc.Marshal(value), u.key[0])
	case "valuesFile", "postRenderer":
		return value != nil
	case "valueFiles", "valuesFiles", "additionalValuesFiles", "valuesFrom", "valuesSecrets", "valuesTemplate",
		"inherit", "postRenderers", "jsonPatches", "strategicMergePatches":
		return len(items) > 0
	}
	return false
}

func (u umbrella) isSetIn(values any) bool {
	tree, _ := values.(map[string]any)
	_, set := u.key.In(tree)
	return set
}

// umbrellas lists them with the charts that depend on them, and reports each of those that has values for ours.
func (s *installs) umbrellas() (all []umbrella) {
	for _, folder := range slices.Sorted(maps.Keys(s.charts)) {
		for _, base := range s.charts[folder] {
			if product := catalog.Find(base.given.Source.Name); product != nil {
				all = append(all, umbrella{folder, s.chartName(folder), base.given.Under, product.Namespace})
			}
		}
	}
	charts := slices.DeleteFunc(slices.Clone(s.repo.Files), func(f *inputs.File) bool {
		return path.Base(f.Abs) != installer.ChartFile
	})
	type link struct{ parent, child, key string }
	seen := map[link]bool{} // charts may depend on each other in a circle
	for i := 0; i < len(all); i++ {
		for _, chart := range charts {
			child, folder := all[i], path.Dir(chart.Abs)
			for _, key := range s.keysOf(child, chart) {
				if l := (link{folder, child.folder, key + "." + child.key[len(child.key)-1]}); !seen[l] {
					at := schemas.Path{key}.Child(child.key...)
					parent := umbrella{folder, s.chartName(folder), at, child.namespace}
					seen[l], all = true, append(all, parent)
					s.findParentValues(parent)
				}
			}
		}
	}
	return all
}

func (s *installs) chartName(folder string) string {
	chart, _ := s.documents.Open(path.Join(folder, installer.ChartFile))
	if chart == nil || catalog.Find(inputs.Text(chart.Value, "name")) != nil {
		return ""
	}
	return inputs.Text(chart.Value, "name")
}

// keysOf are those under which a chart has an umbrella for a dependency.
func (s *installs) keysOf(u umbrella, chart *inputs.File) (keys []string) {
	folder := path.Dir(chart.Abs)
	if chart.Holds(u.name) && chart.Holds("dependencies") {
		for _, o := range chart.Objects() {
			for _, dependency := range o.List("dependencies") {
				name := inputs.Text(dependency, "name")
				local, isLocal := strings.CutPrefix(inputs.Text(dependency, "repository"), "file://")
				if isLocal && path.Join(folder, local) == u.folder || !isLocal && name == u.name {
					keys = append(keys, cmp.Or(inputs.Text(dependency, "alias"), name))
				}
			}
		}
	}
	if keys == nil && path.Dir(u.folder) == path.Join(folder, "charts") { // which needs no entry
		return []string{cmp.Or(u.name, path.Base(u.folder))}
	}
	return keys
}

func (s *installs) findParentValues(parent umbrella) {
	for _, name := range s.repo.Children(parent.folder) {
		if !furtherValues.MatchString(path.Base(name)) {
			continue
		}
		if d, _ := s.documents.Open(name); d != nil && parent.isSetIn(d.Value) {
			s.unsupported(d.Locate(parent.key), "the parent of an umbrella chart")
		}
	}
}

// chartFolder takes the chart's path from the root of the document's repository.
func (s *installs) chartFolder(d *installer.Document, name string) string {
	if chart := s.documents.FromRoot(d, path.Join(name, installer.ChartFile)); name != "" && chart != "" {
		return path.Dir(chart)
	}
	return ""
}

// folderBeside takes it from the folder of a file.
func (s *installs) folderBeside(file, name string) string {
	if folder := path.Join(path.Dir(file), name); s.documents.file(path.Join(folder, installer.ChartFile)) != nil {
		return folder
	}
	return ""
}

func (s *installs) isVariant(d *installer.Document, entry schemas.Path) bool {
	return s.byWritten[s.documents.id(d)+entry.String()] != nil
}

const foreignRelease = "the HelmRelease of another chart"

func (s *installs) releaseUses(words []string) (uses []chartUse) {
	for _, o := range s.repo.Find(helmReleaseKind, append(orAll(slices.Clip(words), helmReleaseKind), "chartRef")...) {
		chart, folder := s.chartOf(o)
		uses = append(uses, chartUse{
			installer: foreignRelease, at: s.documents.built(o).Locate(atValues), chart: chart, folder: folder,
			namespace: o.Variables().String(cmp.Or(o.Text("spec", "targetNamespace"), o.Namespace())),
			settings:  o.Map("spec"),
		})
	}
	return uses
}

// chartOf gives the name or address of a HelmRelease's chart, and its folder if that is among the inputs.
func (s *installs) chartOf(o *build.Object) (chart, folder string) {
	filled, spec := o.Variables().String, o.Map("spec", "chart", "spec")
	if ref := o.Map("spec", "chartRef"); ref != nil {
		namespace := filled(cmp.Or(inputs.Text(ref, "namespace"), o.Namespace()))
		for _, source := range o.Lookup(inputs.Text(ref, "kind"), namespace, filled(inputs.Text(ref, "name"))).Objects {
			spec = source.Map("spec")
		}
	}
	chart = filled(cmp.Or(inputs.Text(spec, "url"), inputs.Text(spec, "chart")))
	if !installer.HoldsFolders(spec) {
		return chart, ""
	}
	d := s.documents.built(o)
	sources := s.repo.Named("GitRepository", filled(inputs.Text(spec, "sourceRef", "name")))
	mayBeHere := func(g *inputs.Object) bool { return !installer.Elsewhere(s.documents, d, g.Text("spec", "url")) }
	if len(sources) > 0 && !slices.ContainsFunc(sources, mayBeHere) {
		return chart, ""
	}
	return chart, s.chartFolder(d, chart)
}

// installsUmbrella says whether a HelmRelease's chart only has a path like one of ours, and is their parent.
func (s *installs) installsUmbrella(o *build.Object) bool {
	_, folder := s.chartOf(o)
	if folder == "" || s.Remove && o.Text(atRecord...) != "" {
		return false
	}
	for _, name := range []string{installer.ChartFile, requirementsFile} {
		d, _ := s.documents.Open(path.Join(folder, name))
		if d == nil {
			continue
		}
		dependencies := schemas.Path{"dependencies"}.List(d.Value)
		needsOurs := slices.ContainsFunc(dependencies, isOurDependency)
		if !needsOurs && (len(dependencies) == 0 || s.chartName(folder) == "") {
			continue
		}
		if !s.repo.Listed(d.Abs) { // so no finder will judge it
			s.unsupported(s.documents.built(o).Locate(atChartName), foreignRelease)
		}
		return true
	}
	return false
}

// objectUses are those of Argo CD, RKE2 and K3s.
func (s *installs) objectUses(words []string) (uses []chartUse) {
	for _, o := range s.repo.Find(applicationKind, orAll(words, argoGroup)...) {
		d, filled := s.documents.built(o), o.Variables().String
		for _, at := range installer.ApplicationSources(o.Value) {
			source := inputs.Manifest{Value: o.Map(at...)}
			application := &installer.Application{Document: d, Source: at, Files: s.documents}
			use := chartUse{
				installer: "this " + applicationKind, at: d.Locate(at), chart: filled(source.Text("chart")),
				folder: application.Folder(), settings: source.Value,
				namespace: filled(cmp.Or(source.Text("helm", "namespace"), o.Text("spec", "destination", "namespace"))),
			}
			if address := source.Text("repoURL"); use.chart == "" && strings.HasPrefix(address, "oci://") {
				use.chart = filled(address)
			}
			if !s.isVariant(d, at) {
				uses = append(uses, use)
			}
		}
	}
	for _, o := range s.repo.Find(helmChartKind, orAll(words, cattleGroup)...) {
		d, filled, at := s.documents.built(o), o.Variables().String, schemas.Path{"spec"}
		if !o.Is(cattleGroup, helmChartKind) || s.isVariant(d, at) {
			continue
		}
		settings := []any{o.Map(at...)}
		for _, config := range o.Lookup(chartConfigKind, filled(o.Namespace()), filled(o.Name())).Objects {
			settings = append(settings, config.Map(at...))
		}
		uses = append(uses, chartUse{
			installer: "this " + helmChartKind, at: d.Locate(at), chart: filled(o.Text("spec", "chart")),
			namespace: filled(cmp.Or(o.Text("spec", "targetNamespace"), o.Namespace())), settings: settings,
		})
	}
	return uses
}

// plainUses are those of Fleet and kustomize.
func (s *installs) plainUses() (uses []chartUse) {
	// The finders have reported those that are broken.
	objects, _ := s.plainObjects(func(f *inputs.File) bool {
		return isBundleName(f.Abs) || build.IsKustomization(f.Path) && f.Holds("helmCharts")
	})
	for _, o := range objects {
		d := s.documents.plain(o)
		if at := (schemas.Path{"helm"}); isBundleName(o.File.Abs) && !s.isVariant(d, at) {
			uses = append(uses, chartUse{
				installer: "this bundle", at: d.Locate(at), chart: o.Text("helm", "chart"), settings: o.Value,
				folder:    (&installer.Bundle{Document: d, Files: s.documents}).Folder(),
				namespace: cmp.Or(o.Text("namespace"), o.Text("defaultNamespace")),
			})
		}
		for i, entry := range o.List("helmCharts") {
			if at := (schemas.Path{"helmCharts"}).Index(i); !s.isVariant(d, at) {
				uses = append(uses, chartUse{
					installer: "this kustomization", at: d.Locate(at),
					chart: inputs.Text(entry, "name"), settings: entry,
					folder:    (&installer.Inflation{Document: d, Entry: at, Files: s.documents}).Folder(),
					namespace: cmp.Or(o.Text("namespace"), inputs.Text(entry, "namespace")),
				})
			}
		}
	}
	return uses
}

var helmfileChart = regexp.MustCompile(`\bchart: *["']?([^\s"',}]+)`)

func (s *installs) helmfileUses() (uses []chartUse) {
	for _, h := range s.documents.helmfiles() {
		add := func(at finding.Place, chart, namespace string, settings any) {
			uses = append(uses, chartUse{"helmfile", at, chart, s.folderBeside(h.abs, chart), namespace, settings})
		}
		if h.file == nil || h.file.Parse() != nil {
			h.each(helmfileChart, func(at finding.Place, match [][]byte) { add(at, string(match[1]), "", nil) })
			continue
		}
		for _, o := range h.file.Objects() {
			for i, release := range o.List("releases") {
				at := finding.Place{File: h.path, Line: o.Line(schemas.Path{"releases"}.Index(i))}
				// Its secrets are files of values.
				settings := []any{release, map[string]any{"values": schemas.Path{"secrets"}.List(release)}}
				add(at, inputs.Text(release, "chart"), inputs.Text(release, "namespace"), settings)
			}
		}
	}
	return uses
}

// findUnitReleases reports the HelmReleases and ConfigMaps that hold overrides of the values of Sylva's chart.
func (s *installs) findUnitReleases() {
	const field = "helmrelease_spec"
	at, hasUnits := schemas.Path{"units", catalog.Rancher, field}, func(f *inputs.File) bool { return f.Holds(field) }
	for _, kind := range []string{helmReleaseKind, "ConfigMap", "Secret"} {
		if !slices.ContainsFunc(s.repo.OfKind(kind), hasUnits) {
			continue
		}
		for _, o := range s.repo.Find(kind, field) {
			if o.Map(atValues.Child(at...)...) != nil {
				s.unsupported(s.documents.built(o).Locate(atValues), foreignRelease)
			}
			if o.Source() == nil { // a generator's files are read as such
				continue
			}
			for _, data := range []string{"data", "stringData"} {
				for _, key := range slices.Sorted(maps.Keys(o.Map(data))) {
					if text := []byte(o.Text(data, key)); setsKey(text, at) {
						place := s.documents.built(o).Locate(schemas.Path{data, key})
						s.unsupported(place, "Sylva, with the values in this "+kind+",")
					}
				}
			}
		}
	}
}

func setsKey(text []byte, at schemas.Path) bool {
	if !inputs.Holds(text, at[len(at)-1]) {
		return false
	}
	parsed, err := yamldoc.ParseValues(text)
	return err == nil && inputs.Manifest{Value: parsed.Tree}.Map(at...) != nil
}

var overridesValues = regexp.MustCompile(`(?s)helm:.*(values|valuesObject|valueFiles|parameters):`)

// findUmbrellaSets reports the ApplicationSets that give values to an umbrella chart, whose folder or name they have.
func (s *installs) findUmbrellaSets(words []string) {
	for _, file := range s.repo.OfKind(applicationSetKind) {
		if !file.Holds(words...) {
			continue
		}
		for _, o := range file.Objects() {
			namesOne := func(key string, value any) bool {
				text, _ := value.(string)
				isWord := func(part string) bool { return slices.Contains(words, part) }
				return key != "repoURL" && key != "project" && slices.ContainsFunc(strings.Split(text, "/"), isWord)
			}
			if o.Kind() != applicationSetKind {
				continue
			}
			spec := o.Map("spec")
			if hasField(spec, namesOne) && overridesValues.MatchString(yamldoc.Marshal(spec)) {
				s.unsupported(finding.Place{File: file.Path, Line: o.Line(nil)}, "this "+applicationSetKind)
			}
		}
	}
}
