package installer

// Sylva's chart, sylva-units, makes a HelmRelease of each unit's helmrelease_spec, and
// passes the unit's annotations on to it. An environment's values override the chart's
// as Helm has them do, so each environment is a variant. The chart keeps its patches in
// _postRenderers, which run first, and leaves postRenderers to the environment.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	sigsjson "sigs.k8s.io/json"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// SylvaChart is the name of the chart that has the units.
const SylvaChart = "sylva-units"

// Unit is a unit of Sylva, as one file of values has it.
type Unit struct {
	Install
	Name     string
	Document *Document
	// InChart says that the document is the chart's own values.
	InChart bool
	// Defaults are the values that the document overrides, if they are known.
	// They are a Base too if they can be patched.
	Defaults *Document
	// Secrets are the environment's secrets.yaml, if that has the unit.
	Secrets *Document
	// Earlier are the environment's files that come between Defaults and these two, weakest first.
	// The last is the Base.
	Earlier []*Document
	// Unordered is another file of the environment that has the unit, if it is not known which comes first.
	Unordered *Document
	Flux      resolve.Flux
}

var renderersFields = []string{"_postRenderers", "postRenderers"}

func (u *Unit) at(steps ...string) schemas.Path {
	return schemas.Path{"units", u.Name}.Child(steps...)
}

// documents are all that the unit is merged from, weakest first.
func (u *Unit) documents() []*Document {
	all := slices.Concat([]*Document{u.Defaults}, u.Earlier, []*Document{u.Secrets, u.Document})
	return slices.DeleteFunc(all, func(d *Document) bool { return d == nil })
}

// holder is the strongest document that sets a field.
func (u *Unit) holder(at schemas.Path) *Document {
	for _, d := range slices.Backward(u.documents()) {
		if _, set := at.In(d.Value); set {
			return d
		}
	}
	return u.Document
}

func (u *Unit) get(steps ...string) any {
	return u.holder(u.at(steps...)).get(u.at(steps...))
}

func (u *Unit) field(steps ...string) string {
	text, _ := u.get(steps...).(string)
	return text
}

// Read implements Installer.
func (u *Unit) Read() *release.Release {
	r := u.start(u.Name, marks{document: u.Document, annotations: u.at("annotations")})
	u.templates = append(u.templates, "${") // Flux substitutes in a unit that has secret values
	r.Namespace, r.HelmName = "sylva-system", u.known(cmp.Or(u.field("helmrelease_spec", "releaseName"), u.Name))
	remote := u.get("helmrelease_spec", "kubeConfig") != nil
	hooks := fluxHooks(u.Flux, u.field("helmrelease_spec", "postRenderStrategy"))
	r.Routes = release.Routes{
		PostRender: release.PatchPostRender, Hooks: hooks,
		Remote: remote, Observed: !remote, At: u.Document.place(u.atRenderers()),
	}
	if u.Document == u.Secrets {
		r.Refusal = append(r.Refusal, finding.New(schemas.CodeValuesFromUnresolved, u.Document.place(u.at()),
			"patch writes to no secrets, and this environment has no %s", ValuesFileName).Do("create one"))
	}
	if u.Unordered != nil && !u.Removing {
		f := finding.New(schemas.CodeValuesFromUnresolved, u.Document.place(u.at()),
			"%s sets the unit for the same environment, in an order that is not known", u.Unordered.File)
		r.Refusal = append(r.Refusal,
			f.Do("pass the folder with the HelmRelease of %s too", SylvaChart).Do("keep the unit in one file"))
	}
	complete := u.readSource()
	if complete {
		u.installsIn(cmp.Or(u.field("helmrelease_spec", "targetNamespace"), r.Namespace), u.Document.place(u.at()))
	}
	u.readLayers(complete)
	u.readRenderers()
	return u.finish()
}

// readSource is false if the unit is only overridden here, and defined in values that are not known.
func (u *Unit) readSource() bool {
	r, atChart := u.release, u.at("helmrelease_spec", "chart", "spec")
	chart, atVersion := u.field("helmrelease_spec", "chart", "spec", "chart"), atChart.Child("version")
	u.source(u.field("helm_repo_url"), cmp.Or(chart, u.Name), u.holder(atVersion), atVersion)
	versions, _ := u.get("helm_chart_versions").(Object)
	switch {
	case chart == "" && u.get("helmrelease_spec") == nil:
		u.unnamed(because("the unit is defined in "+SylvaChart, giveSylva))
	case chart == "" && r.Source.Version == "":
		r.Source.Unversioned = "the unit's version is in the values of " + SylvaChart + ", and that chart was not given"
	case u.field("repo") != "" && u.field("helm_repo_url") == "":
		r.Source.AtPath(chart)
	case len(versions) > 0 && r.Source.Version == "":
		r.Source.Unversioned = "helm_chart_versions chooses the version"
	}
	return chart != ""
}

var giveSylva = finding.Do("give that chart with --chart, or pass its values.yaml too")

// readLayers puts the secret values and valuesFrom below the others, as the HelmRelease has them.
func (u *Unit) readLayers(complete bool) {
	d, r, atValues := u.Document, u.release, u.at("helmrelease_spec", "values")
	inherited := r.Layers
	r.Layers = nil
	for _, holder := range u.documents() {
		u.readOnly("helm_secret_values", holder, u.at("helm_secret_values"), true)
	}
	atFrom := u.at("helmrelease_spec", "valuesFrom")
	if holder := u.holder(atFrom); !values.IsEmpty(holder.get(atFrom)) {
		u.unread("valuesFrom", "", holder.place(atFrom), because("is in the cluster", checkRendered))
	}
	if !complete {
		u.unread("the unit in "+SylvaChart, "", d.place(u.at()), because("is not among the inputs", giveSylva))
		r.Doubts = append(r.Doubts,
			finding.New(schemas.CodeUnchecked, d.place(u.at()), "the unit is defined in %s", SylvaChart).Fix(giveSylva))
	}
	u.bequeathFrom = len(r.Layers)
	if r.Layers = append(r.Layers, inherited...); u.Base == nil {
		u.readOnly(SylvaChart, u.Defaults, atValues, false)
	}
	u.readOnly("secrets.yaml", u.Secrets, atValues, true)
	r.Home = u.tree("values", d, atValues)
	u.bequeath()
	u.readShared()
}

func (u *Unit) readOnly(name string, d *Document, at schemas.Path, secret bool) {
	if d == nil || d.get(at) == nil {
		return
	}
	i := u.tree(name, d, at)
	delete(u.slots, i)
	layer := &u.release.Layers[i]
	layer.Secret, layer.Inherited = secret, !secret
	layer.Locked = because("is Sylva's own", finding.Do("set the key in the environment's values"))
}

// readShared looks at what Sylva merges into many units. It joins lists there, which no order of layers can stand for.
func (u *Unit) readShared() {
	shared := []schemas.Path{{"unit_helmrelease_spec_default"}, {"unit_definition_defaults", "helmrelease_spec"}}
	for _, list := range []schemas.Path{u.at("unit_templates"), {"unit_definition_defaults", "unit_templates"}} {
		for _, name := range list.List(u.holder(list).Value) {
			shared = append(shared, schemas.Path{"unit_templates", fmt.Sprint(name), "helmrelease_spec"})
		}
	}
	for _, at := range shared {
		for _, d := range u.documents() {
			tree, _ := d.get(at.Child("values")).(values.Tree)
			for _, key := range slices.Sorted(maps.Keys(tree)) {
				u.unread(at.String(), key, d.place(at.Child("values", key)),
					because("is merged into the unit", finding.Do("move that key to the unit")))
			}
			for _, field := range append([]string{"valuesFrom"}, renderersFields...) {
				if !values.IsEmpty(d.get(at.Child(field))) {
					u.doubt(d.place(at.Child(field)), "this is merged into the unit, and may change its pods")
				}
			}
		}
	}
	for _, field := range []string{"_patches", "patches", "_components", "components"} {
		if at := u.at("kustomization_spec", field); !values.IsEmpty(u.holder(at).get(at)) {
			u.doubt(u.holder(at).place(at), "this may change the unit's HelmRelease")
		}
	}
}

func (u *Unit) atRenderers() schemas.Path {
	if own := u.at("helmrelease_spec", "_postRenderers"); u.InChart || u.Defaults == nil && u.Document.get(own) != nil {
		return own
	}
	return u.at("helmrelease_spec", "postRenderers")
}

func (u *Unit) readRenderers() {
	r := u.release
	for _, field := range renderersFields {
		at := u.at("helmrelease_spec", field)
		d := u.holder(at)
		if slices.Equal(at, u.atRenderers()) {
			r.Routes.PatchLast = len(r.UserPatches()) > 0 // those of the chart run before any of this list
		}
		if _, isList := d.get(at).([]any); !isList && d.get(at) != nil {
			r.Refusal = append(r.Refusal, templated().Finding(schemas.CodeValuesFromUnresolved, d.place(at), field+" "))
		}
		for i, entry := range at.List(d.Value) {
			var renderer schemas.PostRenderer
			encoded, _ := json.Marshal(entry)
			if u.holdsTemplate(entry) && placementWords.Match(encoded) || json.Unmarshal(encoded, &renderer) != nil {
				u.doubt(d.place(at.Index(i)), "this post-renderer is filled in later, and may change the chart's pods")
			} else if !u.holdsTemplate(entry) {
				u.addPostRenderer(renderer, func(j int) finding.Place {
					return d.place(at.Index(i).Child("kustomize", "patches").Index(j))
				})
			}
		}
	}
}

// Write implements Installer.
func (u *Unit) Write(plan Plan) (bool, error) {
	at := u.atRenderers()
	if u.Base != nil && u.hidesPatches() {
		base := *u.Base
		base.Patches, u.Base = nil, &base
	}
	if d := u.holder(at); d != u.Document && u.hasUsersRenderers(d, at) && len(u.ownPatches(plan)) > 0 {
		return false, fmt.Errorf("a list at %s would replace the one in %s; copy that one here", at, d.File)
	}
	return u.write(plan, at, func(patches []schemas.Patch) []any {
		return renderersWith(at.List(u.Document.Value), u.release.Routes, patches)
	})
}

// hidesPatches says whether a list of the document replaces one in which its base may have Farrier's patches.
func (u *Unit) hidesPatches() bool {
	_, replacesCharts := u.at("helmrelease_spec", "_postRenderers").In(u.Document.Value)
	_, hasOwn := u.atRenderers().In(u.Document.Value)
	onlyOurs := len(u.atRenderers().List(u.Document.Value)) > 0 && !u.hasUsersRenderers(u.Document, u.atRenderers())
	return replacesCharts || len(u.Earlier) > 0 && hasOwn && !onlyOurs
}

func (u *Unit) hasUsersRenderers(d *Document, at schemas.Path) bool {
	return len(renderersWith(at.List(d.Value), u.release.Routes, nil)) > 0
}

// Defaults are a chart's own values, as if they were parsed from its file.
func Defaults(chart release.Chart) Object {
	var tree Object
	encoded, _ := json.Marshal(chart.Defaults())
	_ = sigsjson.UnmarshalCaseSensitivePreserveInts(encoded, &tree) // it was just encoded
	return tree
}
