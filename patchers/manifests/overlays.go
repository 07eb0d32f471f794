package manifests

// kustomize replaces a HelmRelease's lists and strings whole, so an overlay that
// sets one silently undoes what Farrier wrote in the base.

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// overlay is one patch of a kustomization, or of a Flux Kustomization.
type overlay struct {
	owner *object
	at    schemas.Path
	// The patch is either in a file or inline.
	path, inline string
	target       any
}

func (r *repository) addOverlays(owner *object, under schemas.Path) {
	for _, field := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
		for i, entry := range owner.list(under.Child(field)...) {
			o := overlay{owner: owner, at: under.Child(field).Index(i), path: text(entry, "path"), inline: text(entry, "patch")}
			o.target, _ = schemas.Path{"target"}.In(entry)
			if bare := text(entry); strings.Contains(bare, "\n") {
				o.inline = bare
			} else if bare != "" {
				o.path = bare
			}
			if o.path != "" {
				o.path = owner.beside(o.path)
				r.patchFiles[o.path] = true
			}
			r.overlays = append(r.overlays, o)
		}
	}
}

// isOverlay says whether a kustomization uses the object's file as a patch.
// Writing lists there would replace those of the base.
func (r *repository) isOverlay(o *object) bool {
	return r.patchFiles[path.Clean(o.file.Path)]
}

func withoutChart(release patchers.Object) patchers.Object {
	spec, _ := release["spec"].(patchers.Object)
	release, spec = maps.Clone(release), maps.Clone(spec)
	delete(spec, "chart")
	delete(spec, "chartRef")
	release["spec"] = spec
	return release
}

func (r *repository) warnOfOverlays(releases []*release) {
	releases = slices.DeleteFunc(slices.Clone(releases), func(r *release) bool { return len(r.Written) == 0 || r.clusterMode() })
	if len(releases) == 0 {
		return
	}
	for _, o := range r.overlays {
		for _, patch := range r.patchesOf(o) {
			for _, release := range releases {
				if !o.selects(patch, release.object) {
					continue
				}
				if replaced := release.replacedBy(patch); len(replaced) > 0 && r.builds(o.owner, release.object.file.Path) {
					release.warnOfOverlay(o.owner, o.at, strings.Join(replaced, ", "))
				}
			}
		}
	}
	for _, release := range releases {
		r.warnOfGenerators(release)
	}
}

func (r *release) clusterMode() bool {
	return r.object.text("metadata", "labels", schemas.EnabledLabel) == "true"
}

func (r *release) warnOfOverlay(owner *object, at schemas.Path, what string) {
	r.Report.Findings = append(r.Report.Findings, owner.finding(at, schemas.CodeOverlayOverrides.Finding(
		"this overlay replaces %s, which the patch of %s depends on; move the change to the base, or use cluster mode", what, r.object.file.Path)))
}

// warnOfGenerators looks for an overlay that generates a patched ConfigMap anew.
func (r *repository) warnOfGenerators(release *release) {
	record := text(release.Release, "metadata", "annotations", schemas.ManagedAnnotation)
	for i, entry := range release.object.list("spec", "valuesFrom") {
		name, key := text(entry, "name"), schemas.ValuesReference{ValuesKey: text(entry, "valuesKey")}.Key()
		used := release.sources[i]
		if used == nil || !strings.Contains(record, "ConfigMap/"+name+"/"+key) {
			continue
		}
		for _, g := range r.generated[[2]string{"ConfigMap", name}] {
			source, behavior := g.source(key), text(g.entry, "behavior")
			if source != "" && source != used.path() && (behavior == "merge" || behavior == "replace") && r.builds(g.kustomization, release.object.file.Path) {
				release.warnOfOverlay(g.kustomization, g.at, key+" of ConfigMap "+name)
			}
		}
	}
}

// patchesOf parses an overlay that may concern a HelmRelease.
func (r *repository) patchesOf(o overlay) []any {
	data, kind := []byte(o.inline), text(o.target, "kind")
	if kind != "" && !wholeMatch(kind, "HelmRelease") {
		return nil
	}
	if o.path != "" {
		data, _ = r.read(o.path)
	}
	if o.target == nil && !holdsAny(data, "HelmRelease") {
		return nil
	}
	parsed, err := yamldoc.Parse(data)
	if err != nil { // kustomize will say so itself
		return nil
	}
	var patches []any
	for _, document := range parsed.Documents {
		patches = append(patches, document.Value)
	}
	return patches
}

func (o overlay) selects(patch any, release *object) bool {
	if o.target == nil {
		return text(patch, "kind") == "HelmRelease" && text(patch, "metadata", "name") == release.name()
	}
	name := text(o.target, "name")
	return name == "" || wholeMatch(name, release.name())
}

func wholeMatch(pattern, name string) bool {
	if pattern == regexp.QuoteMeta(pattern) {
		return pattern == name
	}
	matched, _ := regexp.MatchString("^(?:"+pattern+")$", name)
	return matched
}

// replacedBy lists the fields of the plan that a patch sets whole.
func (r *release) replacedBy(patch any) []string {
	fields := []schemas.Path{{"spec", "chart", "spec", "version"}}
	for _, key := range r.Written {
		fields = append(fields, schemas.Path{"spec", "values"}.Child(values.Key(key)...))
	}
	if len(r.Report.PostRenderers) > 0 {
		fields = append(fields, schemas.Path{"spec", "postRenderers"})
	}
	var replaced []string
	for _, field := range fields {
		if replaces(patch, field) {
			replaced = append(replaced, field.String())
		}
	}
	return replaced
}

func replaces(patch any, field schemas.Path) bool {
	if operations, isJSONPatch := patch.([]any); isJSONPatch {
		pointer := "/" + strings.Join(field, "/") + "/"
		return slices.ContainsFunc(operations, func(operation any) bool {
			return text(operation, "op") != "test" && strings.HasPrefix(pointer, text(operation, "path")+"/")
		})
	}
	for _, step := range field {
		fields, isMap := patch.(patchers.Object)
		if !isMap {
			return patch != nil
		}
		var set bool
		if patch, set = fields[step]; !set {
			return false
		}
	}
	return true
}

// builds says whether a kustomization takes in the file. A Component or a Flux
// Kustomization may be applied to anything.
func (r *repository) builds(kustomization *object, name string) bool {
	if kustomization.kind() == "Component" || kustomization.inGroup(kustomizeGroup) {
		return true
	}
	name = path.Clean(name)
	seen := map[string]bool{}
	for queue := []*object{kustomization}; len(queue) > 0; queue = queue[1:] {
		for _, resource := range slices.Concat(queue[0].list("resources"), queue[0].list("bases"), queue[0].list("components")) {
			included := queue[0].beside(text(resource))
			if included == name {
				return true
			}
			if !seen[included] {
				queue, seen[included] = append(queue, r.kustomizationIn(included)...), true
			}
		}
	}
	return false
}

func (r *repository) kustomizationIn(folder string) []*object {
	for _, name := range kustomizationNames {
		if f := r.byPath[path.Join(folder, name)]; f != nil {
			if !f.tried {
				_ = f.parse() // one that is broken builds nothing
			}
			return f.objects
		}
	}
	return nil
}
