package manifests

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

// PatchValues is Patch for files that each hold the chart's plain values: at the path, or with none as the whole file.
func PatchValues(chart string, at schemas.Path, request Request) (Result, error) {
	if catalog.Find(chart) == nil {
		return Result{}, fmt.Errorf("no rules for the values of %q; use one of %s", chart,
			strings.Join(patchers.Charts(), ", "))
	}
	if request.ProfileName != "" {
		var err error
		if request.Profile, err = FindProfile(request.Profiles, request.ProfileName); err != nil {
			return Result{}, err
		}
	}
	r := &run{
		Request: request, reports: []schemas.ReleaseReport{}, edits: &inputs.Edits{}, copies: findCopies(request.Files),
	}
	set := inputs.New(request.Files, request.Disk, limit.NewTally(request.Caps))
	s := newInstalls(r, set)
	for _, file := range set.Files {
		d, err := s.valuesIn(file, chart, at)
		if err == nil {
			d.Variables = variables.Set{} // the file may be a ConfigMap's, which Flux fills in
			valuesFile := &installer.ValuesFile{Chart: chart, Document: d, At: at}
			err = s.add(&install{InFiles: valuesFile, document: d, entry: at})
		}
		if err != nil {
			return Result{}, err
		}
	}
	s.plan()
	if err := writeInstalls(r); err != nil {
		return Result{}, err
	}
	return r.result()
}

// valuesIn finds the document of a file that has the values.
func (s *installs) valuesIn(file *inputs.File, chart string, at schemas.Path) (*installer.Document, error) {
	if len(at) > 0 {
		return s.holderOf(file, at)
	}
	d, err := s.documents.Open(file.Abs)
	// An earlier release wrote to such files, and that can still be taken back.
	if err != nil || s.Remove && file.Holds("# "+schemas.ManagedAnnotation+":") {
		return d, err
	}
	if key, what := s.anothers(d, chart); key != "" {
		return nil, fmt.Errorf("%s:%d: this is %s, and the chart would not read keys at its top; "+
			"leave out --values, or add --at KEY.PATH", file.Path, d.Locate(schemas.Path{key}).Line, what)
	}
	return d, nil
}

func (s *installs) holderOf(file *inputs.File, at schemas.Path) (*installer.Document, error) {
	if err := file.Parse(); err != nil {
		return nil, err
	}
	holders := slices.DeleteFunc(slices.Clone(file.Objects()), func(o *inputs.Object) bool {
		_, holds := at.In(o.Value)
		return !holds
	})
	switch len(holders) {
	case 0:
		return nil, fmt.Errorf("%s:1: has no %.200s; correct --at, or write {} there", file.Path, at)
	case 1:
		return s.documents.plain(holders[0]), nil
	}
	return nil, fmt.Errorf("%s:%d: a second document has %.200s; give it a file of its own", file.Path,
		holders[1].Line(at), at)
}

// anothers finds a key which shows that a file is another installer's, and says whose.
func (s *installs) anothers(d *installer.Document, chart string) (key, what string) {
	m := inputs.Manifest{Value: d.Value}
	switch {
	case m.Kind() != "" && m.Value["apiVersion"] != nil:
		return "kind", fmt.Sprintf("a %.60s", m.Kind())
	case m.Text("helm", "chart") != "", isBundle("", m), isBundleName(d.Abs) && m.Map("helm") != nil:
		return "helm", "a Fleet bundle"
	case m.Map("units") != nil:
		return "units", "Sylva's values"
	case m.List("helmCharts") != nil:
		return "helmCharts", "a kustomization"
	case m.List("releases") != nil:
		return "releases", "a helmfile"
	case m.List("dependencies") != nil:
		return "dependencies", "a chart's own description"
	}
	keys := []string{chart}
	if parent, _ := s.documents.Open(path.Join(path.Dir(d.Abs), installer.ChartFile)); parent != nil {
		for _, dependency := range (schemas.Path{"dependencies"}).List(parent.Value) {
			if catalog.Find(inputs.Text(dependency, "name")) == catalog.Find(chart) {
				keys = append(keys, inputs.Text(dependency, "alias"))
			}
		}
	}
	for _, key := range keys {
		if m.Map(key) != nil || len(keys) > 1 && path.Base(d.Abs) == installer.ValuesFileName {
			return key, "an umbrella chart's values"
		}
	}
	return "", ""
}
