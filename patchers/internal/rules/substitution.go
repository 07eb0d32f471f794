package rules

// A toleration that is copied keeps its ${VARIABLES}, and must mean the same where it
// lands. That is not a given: quotes around a variable count inside a text, such as a
// ConfigMap's values or a patch, and are dropped everywhere else.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/toleration"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/schemas"
)

// A word, and a word that YAML takes for a boolean, stand in for what is not known.
var probes = []string{"x", "true"}

func substitution(in Input, planned Planned) []finding.Finding {
	own := in.Product.OwnTolerations().Key
	typed, isList := in.Values.Get(own).([]any)
	if !isList || !(variables.Set{}).In(typed) || in.Release.Mode != release.InGit {
		return nil
	}
	for _, probe := range probes {
		assume := func(l release.Layer) release.Layer {
			l.Variables = l.Variables.Assuming(probe)
			return l
		}
		originals := toleration.ReadList(in.Values.Map(assume).GetFilled(own))
		assumed := planned.Values.Map(assume)
		for where, copies := range copiesOf(in, assumed, planned.Patches, in.Release.Variables.Assuming(probe)) {
			differs := func(original toleration.Item) bool { return changed(original, copies, probe) }
			i := slices.IndexFunc(originals, differs)
			if i >= 0 {
				at := values.Key(own).Index(i)
				f := in.Values.Finding(schemas.CodeValuesFromUnresolved, at,
					"%s has a ${...} variable that could mean something else when it is copied to %s", at, where)
				f = f.Do("write it out").Do("keep both in the release's own values, as maps")
				return []finding.Finding{f.Fix(finding.To(finding.UseClusterMode))}
			}
		}
	}
	return nil
}

// copiesOf yields each list that the release's own tolerations were copied to, as Flux would fill it in.
func copiesOf(
	in Input, v *release.Values, patches []schemas.Patch, set variables.Set,
) func(func(string, toleration.List) bool) {
	setsTolerations := func(c render.Change) bool { return slices.Contains(c.Path, string(catalog.FieldTolerations)) }
	return func(yield func(string, toleration.List) bool) {
		for _, value := range in.Target.Values(catalog.FieldTolerations) {
			if in.Feeds(value) && !yield(value.Key, toleration.ReadList(v.GetFilled(value.Key))) {
				return
			}
		}
		for _, patch := range patches {
			text, _ := set.Text(patch.Patch)
			changes, readable := render.Changes(schemas.Patch{Patch: text})
			i := slices.IndexFunc(changes, setsTolerations)
			var copies toleration.List
			if i >= 0 {
				copies = toleration.ReadList(changes[i].Body["value"])
			}
			if (i >= 0 || !readable) && !yield("a post-render patch", copies) {
				return
			}
		}
	}
}

// changed says whether a sound toleration has no copy that means the same. No key is named true.
func changed(original toleration.Item, copies toleration.List, probe string) bool {
	fields, isMap := original.Typed.(release.Object)
	for name, field := range fields {
		text, isString := field.(string)
		if !isString && name != "tolerationSeconds" || text == probe && probe == "true" && name != "value" {
			return false
		}
	}
	return isMap && len(toleration.List{original}.Beyond(copies)) > 0
}
