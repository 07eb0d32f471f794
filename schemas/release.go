package schemas

import "maps"

// HelmRelease is the part of a Flux HelmRelease that Farrier reads. Flux's own
// type cannot hold a file whose durations are still ${VARIABLES}.
type HelmRelease struct {
	Metadata ReleaseMetadata `json:"metadata"`
	Spec     ReleaseSpec     `json:"spec"`
}

// ReleaseMetadata names a release and carries Farrier's marks.
type ReleaseMetadata struct {
	Name        string            `json:"name"`
	Namespace   string            `json:"namespace,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// ReleaseSpec is the part of a release's spec that Farrier reads.
type ReleaseSpec struct {
	Chart              *ChartTemplate    `json:"chart,omitempty"`
	ChartRef           *SourceReference  `json:"chartRef,omitempty"`
	ReleaseName        string            `json:"releaseName,omitempty"`
	TargetNamespace    string            `json:"targetNamespace,omitempty"`
	Values             map[string]any    `json:"values,omitempty"`
	ValuesFrom         []ValuesReference `json:"valuesFrom,omitempty"`
	PostRenderers      []PostRenderer    `json:"postRenderers,omitempty"`
	PostRenderStrategy string            `json:"postRenderStrategy,omitempty" jsonschema:"enum=nohooks,enum=combined,enum=separate"`
	Upgrade            Upgrade           `json:"upgrade,omitzero"`
}

// ChartTemplate is a release's spec.chart.
type ChartTemplate struct {
	Spec ChartSpec `json:"spec"`
}

// ChartSpec says which chart to fetch, in a release or in a HelmChart.
type ChartSpec struct {
	Chart     string          `json:"chart"`
	Version   string          `json:"version,omitempty"`
	SourceRef SourceReference `json:"sourceRef,omitzero"`
}

// SourceReference points to a Flux source.
type SourceReference struct {
	Kind      string `json:"kind,omitempty"`
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// ValuesReference is one entry of valuesFrom.
type ValuesReference struct {
	Kind       string `json:"kind" jsonschema:"enum=ConfigMap,enum=Secret"`
	Name       string `json:"name"`
	ValuesKey  string `json:"valuesKey,omitempty"`
	TargetPath string `json:"targetPath,omitempty"`
	Optional   bool   `json:"optional,omitempty"`
	Literal    bool   `json:"literal,omitempty"`
}

// Key is the data key that Flux reads.
func (r ValuesReference) Key() string {
	if r.ValuesKey == "" {
		return "values.yaml"
	}
	return r.ValuesKey
}

// Upgrade is the part of spec.upgrade that bears on values.
type Upgrade struct {
	PreserveValues bool `json:"preserveValues,omitempty"`
}

// PostRenderer is one entry of postRenderers.
type PostRenderer struct {
	Kustomize Kustomize `json:"kustomize,omitzero"`
}

// Kustomize is one kustomize build over the rendered chart.
type Kustomize struct {
	Patches []Patch `json:"patches,omitempty"`
	Images  []Image `json:"images,omitempty"`
}

// Patch is a strategic-merge or JSON patch.
type Patch struct {
	Patch  string  `json:"patch"`
	Target *Target `json:"target,omitempty"`
}

// Target selects the objects of a patch. Its names are regular expressions.
type Target struct {
	Group              string `json:"group,omitempty"`
	Version            string `json:"version,omitempty"`
	Kind               string `json:"kind,omitempty"`
	Namespace          string `json:"namespace,omitempty"`
	Name               string `json:"name,omitempty"`
	AnnotationSelector string `json:"annotationSelector,omitempty"`
	LabelSelector      string `json:"labelSelector,omitempty"`
}

// Image replaces a container image.
type Image struct {
	Name    string `json:"name"`
	NewName string `json:"newName,omitempty"`
	NewTag  string `json:"newTag,omitempty"`
	Digest  string `json:"digest,omitempty"`
}

// DecodeRelease validates a parsed document and returns it as a release. With
// faults, it still returns the fields that could be read.
func DecodeRelease(document map[string]any) (HelmRelease, []Fault) {
	var release HelmRelease
	// The values are taken as they are: they are most of a release, and JSON
	// decoding would round their integers.
	rest := document
	spec, _ := document["spec"].(map[string]any)
	values, _ := spec["values"].(map[string]any)
	if values != nil {
		rest, spec = maps.Clone(document), maps.Clone(spec)
		rest["spec"], spec["values"] = spec, map[string]any{}
	}
	faults := WithoutVariables(decode(ReleaseSchema, rest, &release), document)
	release.Spec.Values = values
	if release.Spec.Chart != nil && release.Spec.ChartRef != nil {
		faults = append(faults, Fault{Path{"spec", "chartRef"}, "cannot go with spec.chart; keep one of them"})
	}
	return release, faults
}

// ClusterMode says whether the release has opted in to the service.
func (r *HelmRelease) ClusterMode() bool {
	return r.Metadata.Labels[EnabledLabel] == "true"
}

// ValuesSecretSuffix ends the name of the Secret that the service writes for a release.
const ValuesSecretSuffix = "-farrier"

// AwaitsService says whether the entry only keeps Flux from going on without the
// service, which puts its own in that entry's place.
func (r *HelmRelease) AwaitsService(entry ValuesReference) bool {
	named := entry.Kind == "Secret" && entry.Name == r.Metadata.Name+ValuesSecretSuffix
	return r.ClusterMode() && named && entry.ValuesKey == ""
}
