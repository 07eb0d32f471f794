package installer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

var (
	atChartSpec = schemas.Path{"spec", "chart", "spec"}
	atChartRef  = schemas.Path{"spec", "chartRef"}
)

func (h *HelmRelease) sourceText(at ...string) string {
	return schemas.Path(at).Text(h.Source)
}

// chartSpec is spec.chart.spec, or the spec of the HelmChart that chartRef names, and the field that leads to it.
func (h *HelmRelease) chartSpec() (spec Object, at schemas.Path) {
	if h.typed.Spec.Chart == nil {
		spec, _ = h.Source["spec"].(Object)
		return spec, atChartRef
	}
	found, _ := atChartSpec.In(h.Object)
	spec, _ = found.(Object)
	return spec, atChartSpec
}

// HoldsFolders says whether a chart's source has charts at paths, not by name and version.
func HoldsFolders(spec Object) bool {
	return slices.Contains([]string{"GitRepository", "Bucket"}, schemas.Path{"sourceRef", "kind"}.Text(spec))
}

func (h *HelmRelease) source() release.Source {
	spec, at := h.chartSpec()
	field := func(path ...string) string { return schemas.Path(path).Text(spec) }
	kind, url := h.sourceText("kind"), h.Variables.String(h.sourceText("spec", "url"))
	source := release.Source{Chart: h.Artifact, Hints: []string{url, field("chart"), field("sourceRef", "name")}}
	name, _ := h.Variables.Text(field("chart"))
	switch {
	case h.typed.Spec.Chart == nil && kind == "OCIRepository":
		name, _ = h.Variables.Text(h.sourceText("spec", "url"))
		source.Name, source.Version = path.Base(name), cmp.Or(field("ref", "semver"), field("ref", "tag"))
		source.Repository = h.repository(url, field("ref", "digest"))
		if field("ref", "digest") != "" { // it beats both
			source.Version, source.Unversioned = "", "the chart is named by a digest, which has no version"
		}
	case HoldsFolders(spec):
		source.AtPath(name)
	default:
		source.Name, source.Version = path.Base(name), field("version")
		if strings.HasPrefix(url, "oci://") {
			url = strings.TrimSuffix(url, "/") + "/" + name
		}
		source.Repository = h.repository(url, "")
	}
	if h.typed.Spec.Chart != nil {
		at = at.Child("version")
	}
	if kind == "HelmChart" || kind == "OCIRepository" {
		source.Fetched, _, _ = strings.Cut(h.sourceText("status", "artifact", "revision"), "@")
	}
	source.Name = strings.Trim(source.Name, `"'`)
	if name == "" || variables.Unknown(source.Name) || strings.HasPrefix(name, "ENC[") {
		source.Name, source.Unnamed = "", h.whyUnnamed()
	}
	if source.Name == "" && h.typed.Spec.Chart == nil {
		source.Unversioned = "nothing names the chart's version"
	}
	source.At = h.Locate.find(at)
	return source
}

func (h *HelmRelease) repository(url, digest string) release.Repository {
	digest = h.Variables.String(digest)
	if variables.Unknown(url + digest) {
		return release.Repository{}
	}
	insecure, _ := schemas.Path{"spec", "insecure"}.In(h.Source)
	return release.Repository{URL: url, Digest: digest, Insecure: insecure == true}
}

// whyUnnamed is nil unless the release looks like one of ours all the same.
func (h *HelmRelease) whyUnnamed() *finding.Obstacle {
	metadata, spec := h.typed.Metadata, h.typed.Spec
	chartIsVariable := spec.Chart != nil && schemas.HasVariable(spec.Chart.Spec.Chart)
	looksOurs := catalog.Resembles(metadata.Name) || catalog.Resembles(spec.ReleaseName) ||
		spec.ChartRef != nil && catalog.Resembles(spec.ChartRef.Name) ||
		chartIsVariable && catalog.Resembles(atChartSpec.Child("sourceRef", "name").Text(h.Object)) ||
		metadata.Annotations[schemas.PinAnnotation] != "" || h.typed.ClusterMode()
	remedy := finding.Do("give the folder that builds it")
	obstacle := finding.Because("it is a kustomize patch, or names no chart", remedy)
	switch {
	case !looksOurs:
		return nil
	case spec.ChartRef != nil:
		ref := spec.ChartRef
		cause := fmt.Sprintf("its chartRef, %s %s, is not among the inputs or names no chart", ref.Kind, ref.Name)
		obstacle = finding.Because(cause, finding.To(finding.SupplyFile), finding.To(finding.GiveChart))
	case chartIsVariable:
		obstacle = release.UnknownVariable("the chart's name")
	}
	return &obstacle
}
