package manifests

// Finding Sylva's units. The file that names a unit's chart defines it, and each other
// file that has the unit belongs to an environment.

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

const sylvaSecrets = "secrets.yaml"

// releaseFields are those of a unit that bear on its HelmRelease.
var releaseFields = []string{
	"helmrelease_spec", "helm_secret_values", "helm_chart_versions", "kustomization_spec", "unit_templates",
}

func findUnits(s *installs) error {
	files, err := s.plainObjects(func(f *inputs.File) bool { return f.Holds("units") && f.Holds(patchers.Charts()...) })
	holders := map[string][]*inputs.Object{}
	for _, o := range files {
		for name := range o.Map("units") {
			holders[name] = append(holders[name], o)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(holders)) {
		namesOurs := func(o *inputs.Object) bool { return catalog.Resembles(path.Base(chartOfUnit(o, name))) }
		namesAny := func(o *inputs.Object) bool { return chartOfUnit(o, name) != "" }
		if slices.ContainsFunc(holders[name], namesOurs) ||
			catalog.Find(name) != nil && !slices.ContainsFunc(holders[name], namesAny) {
			err = cmp.Or(err, s.addUnit(name, holders[name]))
		}
	}
	return err
}

func chartOfUnit(o *inputs.Object, name string) string {
	return o.Text("units", name, "helmrelease_spec", "chart", "spec", "chart")
}

func (s *installs) isChartValues(o *inputs.Object) bool {
	folder, name := path.Split(o.File.Abs)
	return name == installer.ValuesFileName && s.documents.file(folder+installer.ChartFile) != nil
}

func (s *installs) addUnit(name string, holders []*inputs.Object) (err error) {
	lacksChart := func(o *inputs.Object) bool { return chartOfUnit(o, name) == "" }
	defining := slices.DeleteFunc(slices.Clone(holders), lacksChart)
	var given *installer.Document
	if slices.ContainsFunc(defining, s.isChartValues) {
		defining = slices.DeleteFunc(defining, func(o *inputs.Object) bool { return !s.isChartValues(o) })
	} else if given = s.givenSylva(); given != nil {
		defining = nil
	}
	var bases []*install
	for _, o := range defining {
		n, unit := s.newUnit(name, o)
		unit.InChart = s.isChartValues(o)
		bases, err = append(bases, n), cmp.Or(err, s.add(n))
	}
	e := &environments{installs: s, name: name, bases: bases, given: given, added: map[stacked]*install{}}
	for _, o := range holders {
		if !slices.Contains(defining, o) && s.isEnvironment(o, name, holders, len(bases) > 0) {
			e.files = append(e.files, o)
		}
	}
	return cmp.Or(err, e.addAll())
}

// isEnvironment says whether the file's unit needs a report. Where the unit is defined among the
// inputs, that takes an override.
func (s *installs) isEnvironment(o *inputs.Object, name string, holders []*inputs.Object, defined bool) bool {
	overrides := func(o *inputs.Object) bool {
		unit := o.Map("units", name)
		return slices.ContainsFunc(releaseFields, func(field string) bool { return unit[field] != nil }) ||
			inputs.Text(unit, "annotations", schemas.PinAnnotation) != ""
	}
	if path.Base(o.File.Abs) == sylvaSecrets { // it is read with the values beside it
		beside := path.Join(path.Dir(o.File.Abs), installer.ValuesFileName)
		return overrides(o) && !slices.ContainsFunc(holders, func(h *inputs.Object) bool {
			return h.File.Abs == beside && overrides(h)
		})
	}
	enabled := o.Map("units", name)["enabled"]
	return overrides(o) || !defined && enabled != nil && enabled != false && enabled != "no"
}

func (s *installs) newUnit(name string, o *inputs.Object) (*install, *installer.Unit) {
	unit := &installer.Unit{Name: name, Document: s.documents.plain(o)}
	beside := func(file string) *installer.Document {
		d, _ := s.documents.Open(path.Join(path.Dir(o.File.Abs), file))
		return d
	}
	switch path.Base(o.File.Abs) {
	case installer.ValuesFileName:
		unit.Secrets = beside(sylvaSecrets)
	case sylvaSecrets:
		unit.Secrets, unit.Document = unit.Document, cmp.Or(beside(installer.ValuesFileName), unit.Document)
	}
	n := s.ofPlain(o, unit, unit.Document, schemas.Path{"units", name})
	unit.Flux = patchers.Flux(n.anchor.Flux()).Given(s.Options)
	return n, unit
}

// givenSylva has the values of Sylva's chart, if that was given as a chart and so is not to be patched.
func (s *installs) givenSylva() *installer.Document {
	if s.Charts == nil {
		return nil
	}
	chart, _ := s.Charts.Find(patchers.ChartQuery{Name: installer.SylvaChart, Unversioned: true})
	if chart == nil {
		return nil
	}
	return &installer.Document{
		File: installer.SylvaChart, Value: installer.Defaults(chart),
		Variables: variables.Set{Knowledge: variables.Off},
		Locate:    func(schemas.Path) finding.Place { return finding.Place{Within: installer.SylvaChart} },
	}
}
