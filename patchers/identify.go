package patchers

// Which chart. A release is ours when its chart is named rancher, fleet or
// fleet-agent, by name or last path segment. FleetDM's chart is also named
// fleet, so that name needs support from the version, the source or the chart.

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/schemas"
)

// chartSource is what a release and its source say of the chart.
type chartSource struct {
	// name is empty when nothing says it.
	name    string
	version string
	// unversioned sources, such as Git, take no version.
	unversioned bool
	// artifact is the version that the source has fetched.
	artifact string
	// hints are names and addresses that may tell whose chart it is.
	hints []string
	at    schemas.Path
}

func (p *planner) chartSource() chartSource {
	source, spec := chartSource{at: schemas.Path{"spec", "chartRef"}}, p.release.Spec
	url, kind := text(p.Source, "spec", "url"), text(p.Source, "kind")
	var chart schemas.ChartSpec
	switch {
	case spec.Chart != nil:
		chart, source.at = spec.Chart.Spec, schemas.Path{"spec", "chart", "spec", "version"}
	case kind == "HelmChart":
		chart.Chart, chart.Version = text(p.Source, "spec", "chart"), text(p.Source, "spec", "version")
		chart.SourceRef = schemas.SourceReference{Kind: text(p.Source, "spec", "sourceRef", "kind"), Name: text(p.Source, "spec", "sourceRef", "name")}
	case kind == "OCIRepository":
		chart.Chart = url
		chart.Version = cmp.Or(text(p.Source, "spec", "ref", "semver"), text(p.Source, "spec", "ref", "tag"))
		source.unversioned = chart.Version == "" && text(p.Source, "spec", "ref", "digest") != ""
	default:
		source.unversioned = true
	}
	if name, _ := withDefaults(chart.Chart); name != "" {
		source.name = path.Base(name)
	}
	if kind == "HelmChart" || kind == "OCIRepository" {
		source.artifact, _, _ = strings.Cut(text(p.Source, "status", "artifact", "revision"), "@")
	}
	source.version, source.hints = chart.Version, []string{url, chart.Chart, chart.SourceRef.Name}
	if holdsFolders(chart.SourceRef.Kind) {
		source.version, source.unversioned = "", true
	}
	return source
}

// holdsFolders says whether a kind of source has charts as folders, not as versioned archives.
func holdsFolders(kind string) bool {
	return kind == "GitRepository" || kind == "Bucket"
}

// identify says whether the release belongs in the report, and sets the product
// if it can be placed.
func (p *planner) identify() bool {
	source := p.chartSource()
	unnamed := source.name == "" || schemas.HasVariable(source.name) || strings.HasPrefix(source.name, "ENC[")
	suspect := catalog.Resembles(source.name) || unnamed && p.looksOurs()
	product := catalog.Find(source.name)
	if p.Chart != nil {
		name, version, _, links := p.Chart.Identity()
		if held := catalog.Find(name); p.Service || held != nil && (held == product || product == nil && suspect) {
			product, suspect, source.hints = held, held != nil || catalog.Resembles(name), append(source.hints, links...)
			source.name, source.artifact = name, version
		} else {
			p.Chart = nil // it is for another release of this run
		}
	}
	if product == nil {
		if suspect && p.notEncrypted() {
			p.findAmbiguous(source)
		}
		return suspect
	}
	ours, certain := p.notNamesake(product, source)
	if !certain {
		p.find(source.at, schemas.CodeChartAmbiguous, "left as it is: nothing says whether this %s chart is Rancher's or another vendor's; "+
			"give an exact version, or add its source to the inputs", product.Name)
		return true
	}
	if ours {
		p.product, p.report.Chart = product, product.Name
	}
	return ours
}

func (p *planner) looksOurs() bool {
	metadata, spec := p.release.Metadata, p.release.Spec
	return catalog.Resembles(metadata.Name) || catalog.Resembles(spec.ReleaseName) ||
		spec.ChartRef != nil && catalog.Resembles(spec.ChartRef.Name) ||
		metadata.Annotations[schemas.PinAnnotation] != "" || p.release.ClusterMode()
}

func (p *planner) findAmbiguous(source chartSource) {
	switch spec := p.release.Spec; {
	case source.name != "":
		p.find(source.at[:len(source.at)-1], schemas.CodeChartAmbiguous,
			"left as it is: the chart %q is not rancher, fleet or fleet-agent; if it is one of them, give it that name", source.name)
	case spec.ChartRef != nil:
		p.find(source.at, schemas.CodeChartAmbiguous,
			"left as it is: its chartRef, %s %s, is not among the inputs or names no chart; pass the file that holds it, or --chart", spec.ChartRef.Kind, spec.ChartRef.Name)
	case p.chartFieldsValid():
		p.find(schemas.Path{"spec"}, schemas.CodeChartAmbiguous,
			"left as it is: it is a kustomize patch, or names no chart; patch the base release")
	}
}

func (p *planner) notNamesake(product *catalog.Product, source chartSource) (ours, certain bool) {
	namesake := product.Namesake
	if namesake == nil {
		return true, true
	}
	mentions := func(word string) bool {
		return slices.ContainsFunc(source.hints, func(hint string) bool { return strings.Contains(strings.ToLower(hint), word) })
	}
	if mentions(namesake.Mark) {
		return false, true
	}
	stated, _ := withDefaults(source.version)
	for _, candidate := range []string{stated, source.artifact} {
		if version, exact := catalog.ParseVersion(candidate); exact {
			return !namesake.Versions.Admits(version), true
		}
	}
	if floor, bounded := firstVersion(stated); bounded && !strings.HasPrefix(stated, "<") {
		return !namesake.Versions.Admits(floor), true
	}
	if version, exact := catalog.ParseVersion(p.ChartVersion); exact && !namesake.Versions.Admits(version) {
		return true, true
	}
	namespace := cmp.Or(p.release.Spec.TargetNamespace, p.release.Metadata.Namespace)
	ours = mentions(catalog.Rancher) || strings.Contains(namespace, "cattle-")
	return ours, ours
}
