package installer

// Fleet's order, weakest first: the bundle's values, then its valuesFiles; the same of
// the target; templateValues; valuesFrom. Each target that has options of its own is a
// variant of the bundle.

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/schemas"
)

// Bundle is a fleet.yaml, or one of its targets. Without a target, a Base is the chart in its folder.
type Bundle struct {
	Install
	Document *Document
	// Target is zero for the bundle itself.
	Target BundleTarget
	Files  Files
}

// BundleTarget is a target that could get another result than its bundle.
type BundleTarget struct {
	At schemas.Path
	// Name tells it from the others.
	Name string
	// Merged says that a cluster may get it together with another.
	Merged bool
}

// BundleTargets lists those of a bundle.
func BundleTargets(bundle Object) (targets []BundleTarget) {
	taken := map[string]bool{"": true}
	for _, list := range []schemas.Path{{"targets"}, {"targetCustomizations"}} {
		for i, entry := range list.List(bundle) {
			options, _ := entry.(Object)
			varies := func(option string) bool { return options[option] != nil }
			if options["doNotDeploy"] == true ||
				!slices.ContainsFunc([]string{"helm", "kustomize", "namespace", "defaultNamespace"}, varies) {
				continue
			}
			name, _ := options["name"].(string)
			target := BundleTarget{At: list.Index(i), Name: "target " + name}
			if taken[name] || strings.ContainsAny(name, "()\r\n") {
				target.Name = target.At.String()
			}
			// With several, it is enough that each after the first says so.
			target.Merged = bundle["targetCustomizationMode"] == "AllMatches" && len(targets) > 0
			taken[name], targets = true, append(targets, target)
		}
	}
	return targets
}

// option is the path of one that the target sets, or else of the bundle's.
func (b *Bundle) option(at ...string) schemas.Path {
	if own := b.Target.At.Child(at...); b.Document.get(own) != nil && b.Document.get(own) != "" {
		return own
	}
	return at
}

func (b *Bundle) field(at ...string) string {
	return b.Document.text(b.option(at...))
}

// Folder is where the bundle's chart is, unless it comes from a repository.
func (b *Bundle) Folder() string {
	if b.field("helm", "repo") != "" || strings.Contains(b.field("helm", "chart"), "://") {
		return ""
	}
	return path.Join(path.Dir(b.Document.Abs), b.field("helm", "chart"))
}

// Read implements Installer.
func (b *Bundle) Read() *release.Release {
	d, helm := b.Document, b.Target.At.Child("helm")
	r := b.start(cmp.Or(b.field("name"), b.field("helm", "releaseName"), path.Base(path.Dir(d.Abs))),
		marks{document: d, scope: cmp.Or(b.Target.Name, "helm")})
	b.templates = append(b.templates, "global.fleet.clusterLabels.")
	if d.get(b.option("helm", "disablePreProcess")) != true {
		b.templates = append(b.templates, "${")
	}
	r.HelmName = b.known(b.field("helm", "releaseName"))
	r.Routes = release.Routes{Remote: true, Hooks: release.HooksUnpatched}
	b.readSource()
	if b.installsIn(cmp.Or(b.field("namespace"), b.field("defaultNamespace")), d.place(helm)); r.HelmNamespace == "" {
		f := finding.New(schemas.CodeUnchecked, d.place(helm),
			"the bundle names no namespace, so it gets its GitRepo's, or default")
		r.Doubts = append(r.Doubts, f.Do("set defaultNamespace"))
	}
	b.checkName()
	r.Home = b.tree("helm.values", d, helm.Child("values"))
	for i := range helm.Child("valuesFiles").List(d.Value) {
		at := helm.Child("valuesFiles").Index(i)
		b.file(b.Files, d.text(at), path.Join(path.Dir(d.Abs), d.text(at)), d.place(at))
	}
	b.bequeath()
	b.readLate(schemas.Path{"helm"})
	if len(b.Target.At) > 0 {
		b.readLate(helm)
	}
	if b.Target.Merged {
		b.doubt(d.place(schemas.Path{"targetCustomizationMode"}),
			"a cluster may get several targets at once, and each is judged alone")
	}
	// Fleet runs a kustomization in the bundle as Helm's post-renderer.
	if k := kustomizationIn(b.Files, path.Join(path.Dir(d.Abs), b.field("kustomize", "dir"))); k != nil {
		b.readPatches(b.Files, k, everyPatchField...)
		b.doubtNested(k)
	}
	return b.finish()
}

func (b *Bundle) readSource() {
	chart := b.field("helm", "chart")
	switch {
	case b.Folder() == "":
		b.source(b.field("helm", "repo"), chart, b.Document, b.option("helm", "version"))
	case b.Base == nil && chart != "",
		len(b.Target.At) > 0 && b.Document.text(b.Target.At.Child("helm", "chart")) != "":
		b.release.Source = release.Source{Hints: []string{chart}, At: b.Document.place(b.option("helm", "chart"))}
		b.release.Source.AtPath(chart)
	}
}

// readLate adds the values that Fleet finds only once it has a cluster.
func (b *Bundle) readLate(helm schemas.Path) {
	d := b.Document
	late, _ := d.get(helm.Child("templateValues")).(Object)
	for _, key := range slices.Sorted(maps.Keys(late)) {
		at := d.place(helm.Child("templateValues", key))
		if len(b.under) == 0 {
			b.unread("templateValues."+key, key, at, templated())
		} else if key == b.under[0] {
			b.unread("templateValues."+key, "", at, templated())
		}
	}
	for i := range helm.Child("valuesFrom").List(d.Value) {
		at := helm.Child("valuesFrom").Index(i)
		name := cmp.Or(d.text(at.Child("secretKeyRef", "name")), d.text(at.Child("configMapKeyRef", "name")))
		if name != "" {
			b.unread("valuesFrom/"+name, "", d.place(at),
				because("is in the target cluster", finding.Do("keep those values in the bundle")))
		}
	}
}
