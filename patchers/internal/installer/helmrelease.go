package installer

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

var (
	atValues        = schemas.Path{"spec", "values"}
	atValuesFrom    = schemas.Path{"spec", "valuesFrom"}
	atPostRenderers = schemas.Path{"spec", "postRenderers"}
)

// HelmRelease is an install by Flux.
type HelmRelease struct {
	Object Object
	// Source is what its sourceRef or chartRef points to, if known.
	Source Object
	// References holds what each entry of valuesFrom points to. Entries beyond its end are unread.
	References []Reference
	// Artifact is the chart as source-controller serves it, if that is to be had.
	Artifact  release.Chart
	Locate    Locator
	Variables variables.Set
	Flux      resolve.Flux
	// Service says that the caller carries out cluster mode.
	Service   bool
	PatchLast bool

	// Patched is the object as it should be. Data has the new data of the
	// valuesFrom entries that change, and Supplement the service's values.
	Patched    Object
	Data       map[int][]byte
	Supplement values.Tree

	typed schemas.HelmRelease
	// entries has the valuesFrom index of each layer that is one of them.
	entries map[int]int
}

// Encrypted says whether SOPS has encrypted the object. Any edit would break its MAC.
func Encrypted(object Object) bool {
	return schemas.Path{"sops", "mac"}.Text(object) != ""
}

func refuseEncrypted(object Object, at finding.Place) []finding.Finding {
	if !Encrypted(object) {
		return nil
	}
	f := finding.New(schemas.CodeEncrypted, at, "it is encrypted with SOPS, and an edit would break its MAC")
	return []finding.Finding{f.Do("decrypt it, patch it and encrypt it again").Fix(finding.To(finding.UseClusterMode))}
}

// Read implements Installer.
func (h *HelmRelease) Read() *release.Release {
	var faults []schemas.Fault
	h.typed, faults = schemas.DecodeRelease(h.Object)
	h.Patched, h.Variables = h.Object, h.Variables.For(h.Object)
	if h.Service {
		h.Variables = variables.Set{Knowledge: variables.Off}
	}
	metadata := h.typed.Metadata
	r := &release.Release{
		Name: metadata.Name, Namespace: metadata.Namespace, Variables: h.Variables, Mode: h.mode(),
		Source: h.source(), Marks: annotatedMarks(h.Object, atAnnotations, h.Locate),
	}
	// Most releases are another chart's.
	if r.Source.Name != "" && !catalog.Resembles(r.Source.Name) && !r.Marks.Record.Present && !h.Service {
		return r
	}
	r.HelmName, r.HelmNamespace = h.helmNames()
	r.Marks.Mode = h.Locate.find(schemas.Path{"metadata", "labels", schemas.EnabledLabel})
	r.Routes, r.PostRenderers = h.routes(), h.postRenderers()
	r.LocatePatch = func(i, j int) finding.Place {
		return h.Locate.find(atPostRenderers.Index(i).Child("kustomize", "patches").Index(j))
	}
	h.validate(r, faults)
	h.readLayers(r)
	return r
}

func (h *HelmRelease) mode() release.Mode {
	switch {
	case h.Service:
		return release.Served
	case h.typed.ClusterMode():
		return release.OptedIn
	}
	return release.InGit
}

// helmNames are as helm-controller makes them.
func (h *HelmRelease) helmNames() (name, namespace string) {
	metadata, spec := h.typed.Metadata, h.typed.Spec
	name = metadata.Name
	if spec.TargetNamespace != "" {
		name = spec.TargetNamespace + "-" + name
	}
	name, _ = h.Variables.Text(cmp.Or(spec.ReleaseName, name))
	if len(name) > 53 {
		name = fmt.Sprintf("%s-%.6x", name[:40], sha256.Sum256([]byte(name)))
	}
	filled, _ := h.Variables.Scalar(cmp.Or(spec.TargetNamespace, metadata.Namespace))
	namespace, _ = filled.(string)
	return name, namespace
}

func (h *HelmRelease) routes() release.Routes {
	kubeConfig, _ := schemas.Path{"spec", "kubeConfig"}.In(h.Object)
	routes := release.Routes{
		PostRender: release.PatchPostRender, PatchLast: h.PatchLast,
		Hooks:  fluxHooks(h.Flux, h.Variables.String(h.typed.Spec.PostRenderStrategy)),
		Remote: kubeConfig != nil, Observed: kubeConfig == nil, At: h.Locate.find(atPostRenderers),
	}
	// Once it is last it stays there, or the release would be out of date when it is seen by itself.
	if renderers := h.typed.Spec.PostRenderers; len(renderers) > 1 {
		last := renderers[len(renderers)-1].Kustomize.Patches
		routes.PatchLast = routes.PatchLast || len(last) > 0 && release.OurPatch(last[0].Patch)
	}
	return routes
}

func fluxHooks(flux resolve.Flux, strategy string) release.Hooks {
	switch version, known := catalog.ParseFluxVersion(flux.Version); {
	case known && catalog.PostRendersHooks(version, flux.Gates, strategy):
		return release.HooksPatched
	case known, strategy == "nohooks":
		return release.HooksUnpatched
	}
	return release.HooksUnknown
}

// postRenderers takes the beta APIs' two further kinds of patch for the patches that they are.
func (h *HelmRelease) postRenderers() []schemas.PostRenderer {
	renderers := slices.Clone(h.typed.Spec.PostRenderers)
	for i := range renderers {
		at, kustomize := atPostRenderers.Index(i).Child("kustomize"), &renderers[i].Kustomize
		for _, merge := range at.Child("patchesStrategicMerge").List(h.Object) {
			text, _ := json.Marshal(merge) // what was parsed always encodes
			kustomize.Patches = append(slices.Clip(kustomize.Patches), schemas.Patch{Patch: string(text)})
		}
		for _, entry := range at.Child("patchesJson6902").List(h.Object) {
			var beta struct {
				Target *schemas.Target
				Patch  json.RawMessage
			}
			encoded, _ := json.Marshal(entry)
			_ = json.Unmarshal(encoded, &beta) // one that is malformed is Flux's to refuse
			patch := schemas.Patch{Patch: string(beta.Patch), Target: beta.Target}
			kustomize.Patches = append(slices.Clip(kustomize.Patches), patch)
		}
	}
	return renderers
}

// Write implements Installer.
func (h *HelmRelease) Write(plan Plan) (bool, error) {
	r := plan.Target.Release
	f := newFields(h.Object, plan)
	if r.Mode == release.OptedIn && plan.Record != nil {
		h.Patched = atAnnotations.Child(schemas.PinAnnotation).With(h.Object, plan.Pin)
		return r.Marks.Pin.Text != plan.Pin, nil
	}
	f.set(atValues, plan.Values.Layers[r.Home].Tree)
	f.set(atPostRenderers, renderersWith(atPostRenderers.List(h.Object), r.Routes, plan.Patches))
	if h.Service {
		h.Supplement = plan.Values.Layers[r.Supplement].Tree
	} else {
		f.annotate(atAnnotations, plan)
	}
	h.Patched, h.Data = f.object, map[int][]byte{}
	for layer, data := range plan.Texts {
		h.Data[h.entries[layer]] = data
	}
	if len(h.Data) == 0 && yamldoc.Equal(h.Patched, h.Object) {
		return false, nil
	}
	if len(h.Data) == 0 && !h.Service && h.meansTheSame(plan) {
		h.Patched = h.Object
		return false, nil
	}
	return true, nil
}

// meansTheSame says that a plan would only spell the record and the patches another way.
// So it is in a build's output, where variables are filled in and names have a prefix.
func (h *HelmRelease) meansTheSame(plan Plan) bool {
	r, earlier := plan.Target.Release, plan.Earlier
	if plan.Record == nil || !r.Marks.Record.Present || r.Marks.Pin.Text != plan.Pin ||
		!slices.Equal(plan.Record.Allowed, earlier.Allowed) || !slices.Equal(plan.Record.Ignored, earlier.Ignored) {
		return false
	}
	planned, _ := atValues.In(h.Patched)
	given, _ := atValues.In(h.Object)
	inForce := withoutSuperseded(r.Patches())
	return reflect.DeepEqual(planned, given) && slices.EqualFunc(inForce, r.PatchesWith(plan.Patches), h.samePatch)
}

func (h *HelmRelease) samePatch(a, b release.Patch) bool {
	textA, textB := a.Patch.Patch, b.Patch.Patch
	var inA, inB any
	parsed := yaml.Unmarshal([]byte(textA), &inA) == nil && yaml.Unmarshal([]byte(textB), &inB) == nil
	// Around a variable, the quotes count.
	same := textA == textB || parsed && reflect.DeepEqual(inA, inB) && !h.Variables.Changes(textA)
	return same && reflect.DeepEqual(a.Target, b.Target)
}

// withoutSuperseded leaves out each patch of Farrier's whose fields a later one sets anew. Sylva renders
// such a pair where an environment needs more than its chart.
func withoutSuperseded(patches []release.Patch) (rest []release.Patch) {
	fieldsOf := func(p release.Patch) (fields []struct{ Op, Path string }) {
		if !release.OurPatch(p.Patch.Patch) || yaml.Unmarshal([]byte(p.Patch.Patch), &fields) != nil {
			return nil
		}
		return fields
	}
	for i, patch := range patches {
		fields := fieldsOf(patch)
		supersedes := func(later release.Patch) bool {
			return reflect.DeepEqual(later.Target, patch.Target) && slices.Equal(fieldsOf(later), fields)
		}
		if len(fields) == 0 || !slices.ContainsFunc(patches[i+1:], supersedes) {
			rest = append(rest, patch)
		}
	}
	return rest
}

// renderersWith keeps all of the user's, and whatever they have put into Farrier's entry.
func renderersWith(renderers []any, routes release.Routes, patches []schemas.Patch) []any {
	var ours, users []any
	if len(patches) > 0 {
		ours = append(ours, asTree(schemas.PostRenderer{Kustomize: schemas.Kustomize{Patches: patches}}))
	}
	at := schemas.Path{"kustomize", "patches"}
	isOurs := func(patch any) bool { return release.OurPatch(schemas.Path{"patch"}.Text(patch)) }
	for _, entry := range renderers {
		all := at.List(entry)
		rest := slices.DeleteFunc(slices.Clone(all), isOurs)
		switch {
		case len(rest) == len(all):
			users = append(users, entry)
		case len(rest) > 0:
			users = append(users, at.With(entry.(Object), rest))
		case !values.IsEmpty(at.Without(entry.(Object))["kustomize"]):
			users = append(users, at.Without(entry.(Object)))
		}
	}
	return release.Arrange(routes, ours, users)
}

// asTree turns a typed value into plain ones.
func asTree[T schemas.PostRenderer | schemas.Patch](typed T) Object {
	tree, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&typed) // they hold only strings
	return tree
}
