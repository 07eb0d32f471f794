package installer

// Flux's order, weakest first: the chart's valuesFiles, each entry of valuesFrom,
// the service's supplement, which is the last such entry, and spec.values.

import (
	"maps"
	"path"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

// ReferenceState says how much is known of a valuesFrom entry.
type ReferenceState int

// The states.
const (
	// Unread: it may hold anything.
	Unread ReferenceState = iota
	// Missing: the object or its key is known not to exist.
	Missing
	// Read: Data holds it.
	Read
)

// Reference is the content behind one entry of valuesFrom.
type Reference struct {
	State ReferenceState
	Data  []byte
	// Obstacle, if known, is why it is unread. Locked, if set, is why it must not change. Both continue "it ...".
	Obstacle, Locked *finding.Obstacle
	// Variables are those that Flux substitutes in Data. When nil, they are the release's.
	Variables *variables.Set
	// File holds the data, from line FirstLine on. They serve findings only.
	File      string
	FirstLine int
}

// valuesFiles is the field, and the layer's name in a record.
const valuesFiles = "valuesFiles"

func (h *HelmRelease) readLayers(r *release.Release) {
	h.entries = map[int]int{}
	if layer, has := h.valuesFilesLayer(); has {
		r.Layers = append(r.Layers, layer)
	}
	for i, entry := range h.typed.Spec.ValuesFrom {
		layer, faults := h.referenceLayer(i, entry)
		h.entries[len(r.Layers)] = i
		r.Layers, r.Unreadable = append(r.Layers, layer), append(r.Unreadable, faults...)
	}
	inline := release.Layer{
		Layer: values.Layer{Tree: h.typed.Spec.Values}, Variables: h.Variables, Declared: h.Locate.find(atValues),
		Locate: func(key schemas.Path) finding.Place { return h.Locate.find(atValues.Child(key...)) },
	}
	supplement := inline
	supplement.Tree = nil
	r.Supplement, r.Home = len(r.Layers), len(r.Layers)+1
	r.Layers = append(r.Layers, supplement, inline)
}

// valuesFilesLayer has the files that source-controller merges into the chart's
// defaults. A key that Farrier writes replaces a default whole, so they count.
func (h *HelmRelease) valuesFilesLayer() (release.Layer, bool) {
	spec, at := h.chartSpec()
	own := "values.yaml"
	if HoldsFolders(spec) { // paths start at the source's root
		own = path.Join(schemas.Path{"chart"}.Text(spec), own)
	}
	// The beta APIs also have a field for one file.
	files := slices.Concat(schemas.Path{valuesFiles}.List(spec), []any{spec["valuesFile"]})
	isAnother := func(file any) bool {
		name, _ := file.(string)
		return name != "" && path.Clean(name) != own
	}
	if !slices.ContainsFunc(files, isAnother) {
		return release.Layer{}, false
	}
	if h.typed.Spec.Chart != nil {
		at = at.Child(valuesFiles)
	}
	declared := h.Locate.find(at)
	within := declared
	within.Within = "the chart's valuesFiles"
	layer := release.Layer{Name: valuesFiles, Declared: declared, Variables: h.Variables}
	layer.Locate = func(schemas.Path) finding.Place { return within }
	remedy := finding.Do("move those values into the release")
	if h.Service {
		remedy = finding.To(finding.GiveChart)
	}
	if h.Artifact == nil {
		cause := finding.Cause{Text: "cannot be read", Basis: finding.OnChart}
		layer.Unread = &finding.Obstacle{Cause: cause, Remedies: []finding.Remedy{remedy}}
		return layer, true
	}
	layer.Tree = Defaults(h.Artifact)
	maps.DeleteFunc(layer.Tree, func(_ string, value any) bool { return values.IsEmpty(value) })
	return layer, true
}

func (h *HelmRelease) referenceLayer(i int, entry schemas.ValuesReference) (release.Layer, []finding.Finding) {
	var reference Reference
	if i < len(h.References) {
		reference = h.References[i]
	}
	if h.typed.AwaitsService(entry) {
		reference, entry.Optional = Reference{State: Missing}, true
	}
	layer := release.Layer{
		Name: entry.Kind + "/" + entry.Name + "/" + entry.Key(), Secret: entry.Kind == "Secret", Referenced: true,
		Locked: reference.Locked, Variables: h.Variables, Declared: h.Locate.find(atValuesFrom.Index(i)),
	}
	if reference.Variables != nil {
		layer.Variables = *reference.Variables
	}
	text := Text{Data: reference.Data, File: reference.File, FirstLine: reference.FirstLine}
	switch reference.State {
	case Read:
		layer.Reference = entry
		return text.read(layer)
	case Unread:
		unread := finding.Because("cannot be read", finding.To(finding.SupplyFile))
		if reference.Obstacle != nil {
			unread = *reference.Obstacle
		}
		unread.Cause.Basis = finding.OnUnreadValues
		layer.Reference, layer.Unread = entry, &unread
	}
	layer.Locate = func(schemas.Path) finding.Place { return layer.Declared }
	if reference.State == Missing && !entry.Optional {
		f := finding.New(schemas.CodeValuesFromUnresolved, layer.Declared,
			"%s does not exist, so Flux will not install the release", layer.Name)
		return layer, []finding.Finding{f.Do("create it").Do("correct name and valuesKey")}
	}
	return layer, nil
}
