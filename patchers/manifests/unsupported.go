package manifests

// Naming the installs that Farrier sees and cannot patch, so that check does not pass over them.

import (
	"bytes"
	"maps"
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
)

// chartLine finds a line that names one of our charts, outside a comment.
var chartLine = sync.OnceValue(func() *regexp.Regexp {
	var names []string
	for _, product := range catalog.Products() {
		names = append(append(names, product.Name), product.Aliases...)
	}
	key := `(?:(?:chart|chart_ref|chartName)"?: *["']?(?:[^\s"'#,]*/)?|url"?: *["']?oci://\S*/)`
	return regexp.MustCompile(`^[^#]*\b` + key + `(` + strings.Join(names, "|") + `)["']?\s*([,}#]|$)`)
})

// installLine is the number of the first line that installs one of our charts, or 0. Another vendor
// has a chart named fleet.
func installLine(data []byte) int {
	number, charts := 0, patchers.Charts()
	for line := range bytes.Lines(data) {
		if number++; !inputs.Holds(line, "chart", "url") || !inputs.Holds(line, charts...) {
			continue
		}
		if match := chartLine().FindSubmatch(line); match != nil {
			homonym := catalog.Find(string(match[1])).Homonym
			if homonym == nil || inputs.Holds(data, catalog.Rancher, "cattle-") && !inputs.Holds(data, homonym.Mark) {
				return number
			}
		}
	}
	return 0
}

func plainlyInstalls(data []byte) bool {
	return inputs.Holds(data, patchers.Charts()...) && installLine(data) > 0
}

func (s *installs) unsupported(at finding.Place, name string) {
	if !s.Remove {
		s.findings = append(s.findings, installer.Unsupported(at, name))
	}
}

// settledKinds are those that a finder has read, or that only hold or patch another object.
var settledKinds = []string{
	helmReleaseKind, helmChartKind, "OCIRepository", applicationKind, "Kustomization", "Component", "ConfigMap", "Secret",
}

func findUnsupported(s *installs) error {
	for _, template := range s.templates {
		s.unsupported(finding.Place{File: template.Path, Line: installLine(template.Data)}, "a template")
	}
	for _, file := range s.repo.Files {
		if plainlyInstalls(file.Data) && !build.IsKustomization(file.Path) && !s.repo.IsPatch(file) {
			s.findUnsupportedIn(file)
		}
	}
	s.findUmbrellaReleases()
	s.findUmbrellaSets()
	return nil
}

func (s *installs) findUnsupportedIn(file *inputs.File) {
	if file.Parse() != nil {
		s.unsupported(finding.Place{File: file.Path, Line: installLine(file.Data)}, "a template")
		return
	}
	before := 0
	for kind, document := range inputs.Split(file.Data) {
		at := finding.Place{File: file.Path, Line: before + installLine(document)}
		switch {
		case at.Line == before, slices.Contains(settledKinds, kind):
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

var helmfileReleases = regexp.MustCompile(`(?m)^releases:`)

// findUmbrellaReleases reports the HelmReleases that override the values of an umbrella chart, or of Sylva's.
func (s *installs) findUmbrellaReleases() {
	hasUnits := func(f *inputs.File) bool { return f.Holds("helmrelease_spec") }
	if len(s.charts) == 0 && !slices.ContainsFunc(s.repo.OfKind(helmReleaseKind), hasUnits) {
		return
	}
	for _, o := range s.repo.Find(helmReleaseKind, s.words(helmReleaseKind)...) {
		d := s.documents.built(o)
		overrides := o.Map("spec", "values", "units", catalog.Rancher, "helmrelease_spec") != nil
		chart := s.documents.FromRoot(d, path.Join(o.Text(atChartName...), installer.ChartFile))
		for _, base := range s.charts[path.Dir(chart)] {
			overrides = overrides || o.Map(atValues...)[base.given.Under[0]] != nil ||
				len(o.List(atValuesFrom...))+len(o.List(atPostRenderers...))+len(o.List("spec", "chart", "spec", "valuesFiles")) > 0
		}
		if overrides {
			s.unsupported(d.Locate(atValues), "the HelmRelease of another chart")
		}
	}
}

// findUmbrellaSets reports the ApplicationSets that give values to an umbrella chart, whose folder they name.
func (s *installs) findUmbrellaSets() {
	for _, folder := range slices.Sorted(maps.Keys(s.charts)) {
		for _, file := range s.repo.OfKind(applicationSetKind) {
			if !file.Holds(path.Base(folder)) {
				continue
			}
			for _, o := range file.Objects() {
				template := []byte(yamldoc.Marshal(o.Map("spec")))
				if o.Kind() == applicationSetKind && inputs.Holds(template, path.Base(folder)) && overridesValues.Match(template) {
					s.unsupported(finding.Place{File: file.Path, Line: o.Line(nil)}, "this "+applicationSetKind)
				}
			}
		}
	}
}

const applicationSetKind = "ApplicationSet"

var overridesValues = regexp.MustCompile(`(?s)helm:.*(values|valuesObject|valueFiles|parameters):`)
