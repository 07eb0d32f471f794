package resolve

// A release is ours when its chart is named rancher, fleet or fleet-agent.
// FleetDM's chart is also named fleet, so that name needs support from the
// version, the source or the chart.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

// Identity says which chart a release installs.
type Identity struct {
	// Ours says that the release belongs in a report: it is one of our charts, or may be.
	Ours bool
	// Product is nil when that is not certain.
	Product *catalog.Product
	// Archive is the chart itself, if it is available.
	Archive release.Chart
}

// Identify finds the release's product.
func Identify(r *release.Release, o Options) (Identity, []finding.Finding) {
	source := r.Source
	if source.Product != nil {
		return Identity{Ours: true, Product: source.Product}, nil
	}
	product := catalog.Find(source.Name)
	suspect := catalog.Resembles(source.Name) || source.Name == "" && source.Unnamed != nil
	var findings []finding.Finding
	if source.Chart == nil && suspect && whose(product, source, r, o) != another {
		source.Chart, findings = findChart(product, r, o)
	}
	if source.Chart != nil {
		var links []string
		source.Name, source.Fetched, _, links = source.Chart.Identity()
		source.Hints = slices.Concat(source.Hints, links)
		product, suspect = catalog.Find(source.Name), catalog.Resembles(source.Name)
	}
	switch owner := whose(product, source, r, o); {
	case !suspect || owner == another:
		return Identity{}, nil
	case product == nil && len(r.Refusal) > 0:
		return Identity{Ours: true}, r.Refusal
	case owner == uncertain:
		return Identity{Ours: true}, append(findings, ambiguous(product, source))
	}
	return Identity{Ours: true, Product: product, Archive: source.Chart}, findings
}

func findChart(product *catalog.Product, r *release.Release, o Options) (release.Chart, []finding.Finding) {
	if o.Charts == nil || o.Remove {
		return nil, nil
	}
	query := ChartQuery{Version: r.Variables.String(r.Source.Version), Repository: r.Source.Repository}
	query.Unversioned = r.Source.Unversioned != "" || variables.Unknown(query.Version)
	if product != nil {
		query.Name = r.Source.Name
		if given, exact := catalog.ParseVersion(o.ChartVersion); exact && product.Numbers(given) {
			query.Version, query.Unversioned = o.ChartVersion, false
		}
	}
	chart, err := o.Charts.Find(query)
	if err == nil {
		return chart, nil
	}
	if o.Check == nil {
		const problem = "the values are checked by the catalog alone: %v"
		return nil, []finding.Finding{finding.New(schemas.CodeChartUnavailable, r.Source.At, problem, err)}
	}
	return nil, []finding.Finding{finding.New(schemas.CodeUnchecked, r.Source.At, "the chart is not rendered: %v", err)}
}

func ambiguous(product *catalog.Product, source release.Source) finding.Finding {
	obstacle := finding.Because("the chart "+source.Name+" is not rancher, fleet or fleet-agent",
		finding.Do("if it is one of them, give it that name"))
	switch {
	case product != nil:
		obstacle = finding.Because("nothing says whether this "+product.Name+" chart is Rancher's or another vendor's",
			finding.Do("give an exact version"), finding.Do("add its source to the inputs"))
	case source.Name == "":
		obstacle = *source.Unnamed
	}
	return obstacle.Finding(schemas.CodeChartAmbiguous, source.At, "left as it is: ").On(finding.OnChart)
}

// vendor says whose a chart is.
type vendor int

const (
	uncertain vendor = iota
	rancher
	another
)

func whose(product *catalog.Product, source release.Source, r *release.Release, o Options) vendor {
	if product == nil {
		return uncertain
	}
	homonym := product.Homonym
	if homonym == nil {
		return rancher
	}
	mentions := func(word string) bool {
		hasWord := func(hint string) bool { return strings.Contains(strings.ToLower(hint), word) }
		return slices.ContainsFunc(source.Hints, hasWord)
	}
	version, known := telling(r.Variables.String(source.Version), source.Fetched)
	given, isGiven := catalog.ParseVersion(o.ChartVersion)
	switch {
	case mentions(homonym.Mark), known && homonym.Versions.Admits(version):
		return another
	case known, isGiven && !homonym.Versions.Admits(given):
		return rancher
	case mentions(catalog.Rancher), strings.Contains(cmp.Or(r.HelmNamespace, r.Namespace), "cattle-"):
		return rancher
	}
	return uncertain
}

// telling is a version that the chart has, or at least has.
func telling(stated, fetched string) (catalog.Version, bool) {
	for _, candidate := range []string{stated, fetched} {
		if version, exact := catalog.ParseVersion(candidate); exact {
			return version, true
		}
	}
	floor, bounded := firstVersion(stated)
	return floor, bounded && !strings.HasPrefix(stated, "<")
}
