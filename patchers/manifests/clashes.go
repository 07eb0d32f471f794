package manifests

// What planning again cannot show: an overlay that the patch breaks, and one
// whose outcome is not known.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

// clash describes the problem, if any. The arguments say whether the overlay
// fails on the patched release, and whether it failed on the given one.
func (v *variant) clash(o overlay, fails, failed bool) string {
	file := v.base.object.file.Path
	if outcome := v.shifted(o, fails); outcome != "" {
		return fmt.Sprintf("Farrier's entry comes first in spec.postRenderers of %s, which shifts yours by one, so this patch %s; "+
			"add 1 to each index after /spec/postRenderers/", file, outcome)
	}
	if fails && !failed {
		return fmt.Sprintf("this patch no longer applies once %s is patched, so kustomize build fails; correct its paths", file)
	}
	if field := v.replacedField(o); field != "" {
		return fmt.Sprintf("this replacement writes %s, so the patch of %s cannot be proved; use a patch instead, or "+
			"prove it with: kustomize build OVERLAY | farrier check -", field, file)
	}
	return ""
}

var rendererIndex = regexp.MustCompile(`^/spec/postRenderers/(\d+)(/|$)`)

// shifted says what becomes of a JSON patch that counts post-renderers without Farrier's.
func (v *variant) shifted(o overlay, fails bool) string {
	if o.documents == nil || o.target == nil || ourEntry(v.release) != 0 || !selects(*o.target, v.release, v.chain) {
		return ""
	}
	var indexes []string
	for _, document := range o.documents() {
		operations, _ := document.([]any)
		for _, operation := range operations {
			for _, field := range []string{"path", "from"} {
				if match := rendererIndex.FindStringSubmatch(text(operation, field)); match != nil {
					indexes = append(indexes, match[1])
				}
			}
		}
	}
	without := replaced(v.release, atPostRenderers, atPostRenderers.List(v.release)[1:]).(patchers.Object)
	switch _, failsWithout := o.apply(without, v.chain); {
	case len(indexes) == 0, failsWithout:
		return ""
	case fails:
		return "no longer applies, and kustomize build fails"
	case slices.Contains(indexes, "0"):
		return "lands on Farrier's entry"
	case ourEntry(v.given) != 0: // later, a corrected index looks just the same
		return "lands on another entry"
	}
	return ""
}

// ourEntry is the index of Farrier's post-renderer, or -1.
func ourEntry(release patchers.Object) int {
	return slices.IndexFunc(atPostRenderers.List(release), func(entry any) bool {
		return strings.HasPrefix(text(entry, "kustomize", "patches", "0", "patch"), "# "+schemas.ManagedAnnotation)
	})
}

// replacedField finds a field that a replacement writes, and the patch rests on.
func (v *variant) replacedField(o overlay) string {
	if len(o.fields) == 0 {
		return ""
	}
	var guarded []string
	if selects(*o.target, v.release, v.chain) {
		guarded = []string{"spec.chart.spec.version", "spec.chartRef.name", atValuesFrom.String(), atPostRenderers.String()}
		for _, key := range v.base.Written {
			guarded = append(guarded, atValues.String()+"."+key)
		}
	}
	if selects(*o.target, v.source, v.chain) {
		guarded = append(guarded, "spec.ref", "spec.version")
	}
	for _, field := range o.fields {
		written := text(field) + "."
		if slices.ContainsFunc(guarded, func(g string) bool { return strings.HasPrefix(written, g+".") || strings.HasPrefix(g, written) }) {
			return text(field)
		}
	}
	return ""
}
