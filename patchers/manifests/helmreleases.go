package manifests

// Finding the HelmReleases of our charts, in builds and in loose files.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/parallel"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

// maxWords is how many names are looked for in the files' bytes. Past a few dozen, parsing costs less.
const maxWords = 48

func planHelmReleases(r *run) error {
	objects, err := r.findHelmReleases()
	if err != nil {
		return err
	}
	if err := r.repo.Tally().Add(limit.Releases, len(objects)); err != nil {
		return err
	}
	releases := make([]*release, len(objects))
	parallel.Each(len(objects), func(i int) { releases[i] = r.read(objects[i]) })
	if err := r.count(releases); err != nil || r.repo.Err() != nil {
		return err
	}
	families := groupBySource(releases)
	r.readers = r.findReaders(releases)
	if r.Check != nil && r.Charts != nil {
		build.Rest() // the charts' own processes come next
	}
	parallel.Each(len(releases), func(i int) { releases[i].plan = r.decide(releases[i].state, releases[i].judged()) })

	releases = slices.DeleteFunc(releases, func(rel *release) bool { return !rel.plan.Ours })
	if err := r.settle(withOurs(families)); err != nil {
		return err
	}
	for _, rel := range releases {
		r.reports = append(r.reports, rel.report())
	}
	r.findings = append(r.findings, r.unbuilt(releases)...)
	return nil
}

// findHelmReleases gives those that may be ours.
func (r *run) findHelmReleases() ([]*build.Object, error) {
	sources := r.ourSources()
	refers := func(f *inputs.File) bool {
		return f.Holds(sources...) && f.Holds("chartRef") && !f.Holds(ourWords()...)
	}
	unrelated := func(f *inputs.File) bool { return !refers(f) }
	found := slices.DeleteFunc(slices.Clone(r.repo.OfKind(helmReleaseKind)), unrelated)
	if err := r.require(r.repo.Set, found, refers); err != nil {
		return nil, err
	}
	words := slices.Concat(ourWords(), sources)
	objects := r.repo.Find(helmReleaseKind, append(words, "chart: ${", `chart: "${`, "chart: '${")...)
	objects = slices.DeleteFunc(objects, func(o *build.Object) bool {
		return !o.Is(helmGroup, helmReleaseKind) || !mayBeOurs(o, words) || r.installs.installsUmbrella(o)
	})

	// A loose one with no chart, beside one of its name that has a chart, is a patch that nothing uses.
	installs := map[string]bool{}
	for _, o := range objects {
		installs[o.WrittenName()] = installs[o.WrittenName()] || namesChart(o.Manifest)
	}
	return slices.DeleteFunc(objects, func(o *build.Object) bool {
		return o.Build == nil && o.Source().File.Found && !namesChart(o.Manifest) && installs[o.Name()]
	}), nil
}

func namesChart(release inputs.Manifest) bool {
	return release.Text(atChartName...) != "" || release.Map("spec", "chartRef") != nil
}

// ourSources has words for the releases that name our chart only through their chartRef.
func (r *run) ourSources() []string {
	hasOurChart := func(text string) bool { return inputs.Holds([]byte(text), patchers.Charts()...) }
	var names []string
	for _, kind := range []string{"OCIRepository", "HelmChart"} {
		for _, file := range r.repo.OfKind(kind) {
			if !file.Holds(patchers.Charts()...) {
				continue
			}
			for _, o := range file.Objects() {
				chart := o.Text("spec", "url") + o.Text("spec", "chart")
				if o.Kind() == kind && hasOurChart(chart) && !hasOurChart(o.Name()) {
					names = append(names, o.Name())
				}
			}
		}
	}
	slices.Sort(names)
	return orAll(slices.Compact(names), "chartRef")
}

// orAll gives the names, or if there are too many a word that all their users hold.
func orAll(names []string, word string) []string {
	if len(names) > maxWords {
		return []string{word}
	}
	return names
}

// mayBeOurs spares the other charts' releases the look-ups that planning takes.
func mayBeOurs(o *build.Object, words []string) bool {
	names := o.Text(atChartName...) + " " + o.Name() + " " + o.Text("spec", "releaseName")
	if schemas.HasVariable(o.Text(atChartName...)) {
		names += " " + o.Text("spec", "chart", "spec", "sourceRef", "name")
	}
	if ref := o.Text("spec", "chartRef", "name"); ref != "" {
		names += " chartRef " + ref
	}
	filled, _ := o.Variables().Text(names)
	return inputs.Holds([]byte(names+filled), words...) || o.Text(atPin...) != "" || o.Text(atRecord...) != "" ||
		o.Text("metadata", "labels", schemas.EnabledLabel) != ""
}
