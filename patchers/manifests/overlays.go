package manifests

// What each kustomization changes.

import (
	"slices"
	"strings"
	"sync"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/kustomize"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// overlay is one change that a kustomization makes: a patch, a generator that
// overrides an object, or a replacement.
type overlay struct {
	owner *object
	at    schemas.Path

	patch     []byte
	documents func() []any
	// target is nil when each of a patch's documents names its own object.
	target *schemas.Target

	generator *generator
	// fields are the paths that a replacement writes in its target.
	fields []any
}

// overlaidKinds are those of the objects that a plan depends on.
var overlaidKinds = []string{"HelmRelease", "HelmChart", "OCIRepository", "ConfigMap", "Secret"}

// addOverlays keeps kustomize's order.
func (r *repository) addOverlays(owner *object, under schemas.Path) {
	for _, field := range []string{"patchesStrategicMerge", "patches", "patchesJson6902", "replacements", "transformers"} {
		for i, entry := range owner.list(under.Child(field)...) {
			switch o := (overlay{owner: owner, at: under.Child(field).Index(i)}); field {
			case "replacements":
				r.addReplacement(o, entry)
			case "transformers":
				r.addTransformers(o, entry)
			default:
				r.addPatch(o, entry)
			}
		}
	}
}

// content is an entry's text, which is inline or in the file that it names.
func (r *repository) content(owner *object, entry any) (data []byte, path string) {
	name, inline := text(entry, "path"), text(entry, "patch")
	if bare := text(entry); strings.Contains(bare, "\n") {
		inline = bare
	} else if bare != "" {
		name = bare
	}
	if name == "" {
		return []byte(inline), ""
	}
	data, _ = r.read(owner.beside(name))
	return data, owner.beside(name)
}

// documentsOf has none for a text that is broken: kustomize will say so itself.
func documentsOf(data []byte) (documents []any) {
	if parsed, err := yamldoc.Parse(data); err == nil {
		for _, document := range parsed.Documents {
			documents = append(documents, document.Value)
		}
	}
	return documents
}

func (r *repository) addPatch(o overlay, entry any) {
	data, path := r.content(o.owner, entry)
	if path != "" {
		r.patchFiles[path] = append(r.patchFiles[path], o.owner)
	}
	o.patch, o.target, o.documents = data, targetOf(entry, "target"), sync.OnceValue(func() []any { return documentsOf(data) })
	if slices.ContainsFunc(overlaidKinds, func(kind string) bool {
		return o.target == nil && holdsAny(data, kind) || o.target != nil && kustomize.Matches(o.target.Kind, kind)
	}) {
		r.overlays[o.owner] = append(r.overlays[o.owner], o)
	}
}

func (r *repository) addReplacement(o overlay, entry any) {
	replacements := []any{entry}
	if data, path := r.content(o.owner, entry); path != "" {
		replacements = documentsOf(data)
		if len(replacements) > 0 {
			listed, _ := replacements[0].([]any)
			replacements = append(replacements, listed...)
		}
	}
	for _, replacement := range replacements {
		for _, target := range (schemas.Path{"targets"}).List(replacement) {
			if o.target, o.fields = targetOf(target, "select"), (schemas.Path{"fieldPaths"}).List(target); o.target != nil {
				r.overlays[o.owner] = append(r.overlays[o.owner], o)
			}
		}
	}
}

func (r *repository) addTransformers(o overlay, entry any) {
	data, _ := r.content(o.owner, entry)
	for _, transformer := range documentsOf(data) {
		if text(transformer, "kind") == "PatchTransformer" {
			r.addPatch(o, transformer)
		}
		for _, replacement := range (schemas.Path{"replacements"}).List(transformer) {
			r.addReplacement(o, replacement)
		}
	}
}

func targetOf(entry any, field string) *schemas.Target {
	target, given := schemas.Path{field}.In(entry)
	if !given {
		return nil
	}
	return &schemas.Target{
		Kind: text(target, "kind"), Name: text(target, "name"),
		LabelSelector: text(target, "labelSelector"), AnnotationSelector: text(target, "annotationSelector"),
	}
}

func (r *repository) overlaysMention(word string) bool {
	return slices.ContainsFunc(r.kustomizations, func(k *object) bool {
		return slices.ContainsFunc(r.overlays[k], func(o overlay) bool { return holdsAny(o.patch, word) })
	})
}

// selects says whether the target selects the object under any of the names
// and labels that it has had on its way through the kustomizations.
func selects(target schemas.Target, object patchers.Object, through []*object) bool {
	if object == nil || !kustomize.Matches(target.Kind, text(object, "kind")) {
		return false
	}
	for ; !kustomize.Selects(target, object); through = through[1:] {
		if len(through) == 0 {
			return false
		}
		object = kustomize.Identity(object, through[0].value)
	}
	return true
}

// apply returns the object as the overlay's patch leaves it. A patch that fails leaves it alone.
func (o overlay) apply(object patchers.Object, through []*object) (after patchers.Object, failed bool) {
	if o.documents == nil || o.target != nil && !selects(*o.target, object, through) {
		return object, false
	}
	for _, patch := range o.documents() {
		named := schemas.Target{Kind: text(patch, "kind"), Name: text(patch, "metadata", "name")}
		if o.target != nil || named.Kind != "" && named.Name != "" && selects(named, object, through) {
			patched, err := kustomize.Patch(object, patch)
			if err != nil {
				return object, true
			}
			object = patched
		}
	}
	return object, false
}
