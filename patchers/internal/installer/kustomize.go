package installer

// kustomize merges valuesFile and valuesInline as valuesMerge says, and adds each of
// additionalValuesFiles. Its patches then run on all that Helm prints, hooks included.

import (
	"cmp"
	"path"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/schemas"
)

// Inflation is one entry of a kustomization's helmCharts, in one build.
type Inflation struct {
	Install
	Document *Document
	Entry    schemas.Path
	// Components are the kustomization's own, and Overlays those that the build applies after it, in order.
	Components, Overlays []*Document
	// OwnsPatches is false for all but one of our charts in a kustomization, since nothing says whose a patch is.
	OwnsPatches bool
	Files       Files
}

var atPatches = schemas.Path{"patches"}

func (k *Inflation) field(name string) string {
	return k.Document.text(k.Entry.Child(name))
}

// Folder is where the chart is, unless it comes from a repository.
func (k *Inflation) Folder() string {
	if k.field("repo") != "" {
		return ""
	}
	home := cmp.Or(k.Document.text(schemas.Path{"helmGlobals", "chartHome"}), "charts")
	return path.Join(path.Dir(k.Document.Abs), home, k.field("name"))
}

// Read implements Installer.
func (k *Inflation) Read() *release.Release {
	d, name := k.Document, cmp.Or(k.field("releaseName"), k.field("name"))
	r := k.start(name, marks{document: d, scope: name})
	switch {
	case k.Base != nil:
	case k.field("repo") == "":
		r.Source.At = d.place(k.Entry)
		r.Source.AtPath(k.field("name"))
	default:
		k.source(k.field("repo"), k.field("name"), d, k.Entry.Child("version"))
	}
	if !k.MayBeOurs() {
		return r
	}
	r.HelmName = k.known(cmp.Or(k.field("releaseName"), k.field("nameTemplate"), "release-name"))
	r.Routes = release.Routes{Remote: true, Crowded: true, At: d.place(atPatches)}
	if k.OwnsPatches && r.HelmName != "" {
		r.Routes.PostRender = release.PatchPostRender
	}
	k.readNamespace()
	k.checkName()
	k.readValues()
	for _, component := range k.Components {
		k.readPatches(k.Files, component, everyPatchField...)
	}
	k.readPatches(k.Files, d, everyPatchField[0])
	r.Routes.PatchLast = len(r.UserPatches()) > 0 // they run before any entry of patches
	k.readPatches(k.Files, d, everyPatchField[1:]...)
	for _, overlay := range k.Overlays {
		k.readPatches(k.Files, overlay, everyPatchField...)
	}
	return k.finish()
}

// readNamespace doubts a build that gives the chart's objects another namespace than Helm is told.
func (k *Inflation) readNamespace() {
	at := schemas.Path{"namespace"}
	last := k.Document
	for _, overlay := range k.Overlays {
		if overlay.text(at) != "" {
			last = overlay
		}
	}
	k.installsIn(cmp.Or(k.field("namespace"), last.text(at)), k.Document.place(k.Entry))
	if k.field("namespace") != "" && last.text(at) != "" && last.text(at) != k.field("namespace") {
		k.doubt(last.place(at), "the chart has another namespace, and which counts depends on kustomize's version")
	}
}

func (k *Inflation) readValues() {
	d, r, atInline := k.Document, k.release, k.Entry.Child("valuesInline")
	named := func(at schemas.Path) int {
		return k.file(k.Files, d.text(at), path.Join(path.Dir(d.Abs), d.text(at)), d.place(at))
	}
	file := -1
	readFile := func() {
		if k.field("valuesFile") != "" {
			file = named(k.Entry.Child("valuesFile"))
		}
	}
	inline, _ := d.get(atInline).(Object)
	switch merge := k.field("valuesMerge"); {
	case merge == "merge":
		r.Home = k.tree("valuesInline", d, atInline)
		if readFile(); k.field("valuesFile") == "" {
			why := because("beat valuesInline under valuesMerge: merge", finding.Do("use override"))
			k.unread("the chart's defaults", "", d.place(k.Entry.Child("valuesMerge")), why)
		}
	case merge == "replace" && len(inline) > 0:
		r.Home = k.tree("valuesInline", d, atInline)
	case merge == "replace" && k.field("valuesFile") != "": // a key in valuesInline would hide the whole file
		readFile()
		r.Home = max(file, 0)
	default:
		readFile()
		r.Home = k.tree("valuesInline", d, atInline)
	}
	if file >= 0 && !r.Layers[file].Inherited {
		r.Home = file
	}
	for i := range k.Entry.Child("additionalValuesFiles").List(d.Value) {
		named(k.Entry.Child("additionalValuesFiles").Index(i))
	}
}

// Write implements Installer.
func (k *Inflation) Write(plan Plan) (bool, error) {
	if !k.OwnsPatches {
		return k.Install.Write(plan)
	}
	return k.write(plan, atPatches, func(patches []schemas.Patch) []any {
		var ours []any
		for _, patch := range patches {
			ours = append(ours, asTree(patch))
		}
		users := slices.DeleteFunc(slices.Clone(atPatches.List(k.Document.Value)), func(entry any) bool {
			return release.OurPatch(schemas.Path{"patch"}.Text(entry))
		})
		return release.Arrange(k.release.Routes, ours, users)
	})
}
