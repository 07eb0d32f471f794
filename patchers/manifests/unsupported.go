package manifests

// Naming the installs that Farrier sees and cannot patch, so that check does not pass over them.

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// chartLine finds a line that names one of our charts, outside a comment.
var chartLine = sync.OnceValue(func() *regexp.Regexp {
	var names []string
	for _, product := range catalog.Products() {
		names = append(append(names, product.Name), product.Aliases...)
	}
	key := `(?:(?:chart|chart_ref|chartName)"?: *["']?(?:[^\s"'#,]*/)?|url"?: *["']?oci://\S*/)`
	packed := `(?:-v?\d[\w.+-]*\.tgz)?`
	return regexp.MustCompile(`^[^#]*\b` + key + `(` + strings.Join(names, "|") + `)` + packed + `["']?\s*([,}#]|$)`)
})

// repositoryLine finds one that takes a chart from a repository which has only Rancher's. What merely
// declares that repository calls it a url.
var repositoryLine = regexp.MustCompile(`^[^#]*\b(?i:(?:chart_?|helm)?repo(?:sitory)?(?:url)?|chart_repo_url)` +
	`"?: *["']?https://\w+\.rancher\.com/server-charts`)

// installLine is the number of the first line that installs one of our charts, or 0.
func installLine(data []byte) int {
	number, charts := 0, patchers.Charts()
	for line := range bytes.Lines(data) {
		if number++; !inputs.Holds(line, "chart", "url") || !inputs.Holds(line, charts...) {
			continue
		}
		match := chartLine().FindSubmatch(line)
		if match != nil && isOurChart(string(match[1]), data) || repositoryLine.Match(line) {
			return number
		}
	}
	return 0
}

// isOurChart takes the text around the name, since another vendor has a chart named fleet.
func isOurChart(name string, data []byte) bool {
	product := catalog.Find(name)
	return product != nil && (product.Homonym == nil ||
		inputs.Holds(data, catalog.Rancher, "cattle-") && !inputs.Holds(data, product.Homonym.Mark))
}

func plainlyInstalls(data []byte) bool {
	return inputs.Holds(data, patchers.Charts()...) && installLine(data) > 0
}

func (s *installs) unsupported(at finding.Place, name string) {
	same := func(f finding.Finding) bool {
		return f.Code == schemas.CodeInstallerUnsupported && f.At.File == at.File && f.At.Line == at.Line
	}
	if !s.Remove && !slices.ContainsFunc(s.findings, same) { // several builds may hold it
		s.findings = append(s.findings, installer.Unsupported(at, name))
	}
}

// settledKinds are those that a finder has read, or that only hold, patch or fetch another object.
var settledKinds = []string{
	helmReleaseKind, helmChartKind, "OCIRepository", applicationKind, "Kustomization", "Component",
	"ConfigMap", "Secret", "Warehouse",
}

const (
	applicationSetKind = "ApplicationSet"
	resourceSetKind    = "ResourceSet"
	generatorKind      = "HelmChartInflationGenerator"
)

func findUnsupported(s *installs) error {
	for _, template := range s.templates {
		if line := installLine(template.Data); line > 0 {
			s.unsupported(finding.Place{File: template.Path, Line: line}, "a template")
		}
	}
	for _, file := range s.repo.Files {
		switch {
		case !file.Holds(patchers.Charts()...), onlyReleases(file), !plainlyInstalls(file.Data):
		case path.Ext(file.Path) == ".lock":
		case build.IsKustomization(file.Path), s.repo.IsPatch(file):
			s.findGenerator(file)
		default:
			s.findUnsupportedIn(file)
		}
	}
	s.findSets(applicationSetKind, "generators")
	s.findSets(resourceSetKind, "inputs")
	return nil
}

// onlyReleases spares the usual file a search of its lines.
func onlyReleases(file *inputs.File) bool {
	for kind := range inputs.Split(file.Data) {
		if kind != helmReleaseKind {
			return false
		}
	}
	return file.Parse() == nil
}

var generatorLine = regexp.MustCompile(`(?m)^[^#\n]*[hH]elmChartInflationGenerator`)

// findGenerator looks for kustomize's other spellings of helmCharts: an older field, and a generator.
func (s *installs) findGenerator(file *inputs.File) {
	before := 0
	for _, document := range inputs.Split(file.Data) {
		if line := installLine(document); line > 0 && generatorLine.Match(document) {
			s.unsupported(finding.Place{File: file.Path, Line: before + line}, "a "+generatorKind)
		}
		before += bytes.Count(document, []byte("\n"))
	}
}

var heldInstall = regexp.MustCompile(`(?m)^ {3,}kind: *["']?(HelmChart|HelmRelease|Application)\b`)

func (s *installs) findUnsupportedIn(file *inputs.File) {
	if file.Parse() != nil {
		s.unsupported(finding.Place{File: file.Path, Line: installLine(file.Data)}, "a template")
		return
	}
	before := 0
	for kind, document := range inputs.Split(file.Data) {
		at := finding.Place{File: file.Path, Line: before + installLine(document)}
		switch {
		case at.Line == before:
		case (kind == "ConfigMap" || kind == "Secret") && heldInstall.Match(document):
			s.unsupported(at, "a manifest in this "+kind)
		case slices.Contains(settledKinds, kind):
		case kind != "":
			s.unsupported(at, "this "+kind)
		case helmfileReleases.Match(document):
			s.unsupported(at, "helmfile")
		case !s.read[file.Abs] && !inputs.Holds(document, settledKinds...) &&
			inputs.Holds(document, "cattle-", "rancher.com", "rancher.github.io"):
			s.unsupported(at, "this file")
		}
		before += bytes.Count(document, []byte("\n"))
	}
}

// chartParameter finds the key that a set's template takes its chart from.
var chartParameter = regexp.MustCompile(`\bchart: *["']?[^\s"']*(?:\{\{|<<)-? *[\w.]*?(\w+)[ |}>]`)

// findSets reports the sets that name one of our charts only among their parameters, which are in a field.
func (s *installs) findSets(kind, field string) {
	for _, file := range s.repo.OfKind(kind) {
		if !file.Holds(patchers.Charts()...) || plainlyInstalls(file.Data) {
			continue
		}
		for _, o := range file.Objects() {
			spec := yamldoc.Marshal(o.Map("spec"))
			for _, match := range chartParameter.FindAllStringSubmatch(spec, -1) {
				namesOurs := func(key string, value any) bool {
					name, _ := value.(string)
					return key == match[1] && isOurChart(path.Base(name), file.Data)
				}
				if o.Kind() == kind && hasField(o.List("spec", field), namesOurs) {
					line := o.Line(schemas.Path{"spec", field})
					s.unsupported(finding.Place{File: file.Path, Line: line}, "this "+kind)
					break
				}
			}
		}
	}
}

// hasField says whether a field at any depth passes a test.
func hasField(value any, test func(key string, value any) bool) bool {
	switch v := value.(type) {
	case map[string]any:
		for key, field := range v {
			if test(key, field) || hasField(field, test) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return hasField(item, test) })
	}
	return false
}
