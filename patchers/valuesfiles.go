package patchers

// source-controller merges a chart's valuesFiles into its defaults, and a key that
// Farrier writes replaces a default whole. Only the service has that artifact.

import (
	"maps"
	"path"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// valuesFiles is the field, and its name among the entries that a record ignores.
const valuesFiles = "valuesFiles"

// hasValuesFiles also says which field of the release leads to them.
func (p *planner) hasValuesFiles() (at schemas.Path, has bool) {
	at = schemas.Path{"spec", "chart", "spec"}
	spec, _ := at.In(p.Release)
	if at = at.Child(valuesFiles); p.release.Spec.ChartRef != nil {
		at, spec = schemas.Path{"spec", "chartRef"}, p.Source["spec"]
	}
	chart, _ := spec.(Object)
	own := "values.yaml"
	if holdsFolders(text(chart, "sourceRef", "kind")) { // paths start at the source's root
		own = path.Join(text(chart, "chart"), own)
	}
	// The beta APIs also have a field for one file.
	return at, slices.ContainsFunc(slices.Concat(schemas.Path{valuesFiles}.List(chart), []any{chart["valuesFile"]}), func(file any) bool {
		name, _ := file.(string)
		return name != "" && path.Clean(name) != own
	})
}

// readValuesFiles makes them the weakest layer, if it can.
func (p *planner) readValuesFiles() {
	at, has := p.hasValuesFiles()
	if !has {
		return
	}
	if !p.Service || p.Chart == nil {
		p.unreadFiles = at
		return
	}
	defaults, _ := asTree(p.Chart.Defaults()).(values.Tree)
	maps.DeleteFunc(defaults, func(_ string, value any) bool { return values.IsEmpty(value) })
	p.stack, p.origins = append(p.stack, values.Layer{Tree: defaults}), append(p.origins, origin{index: -1, files: at})
}

// noValuesFileSets says whether a key that no layer sets may be written.
func (p *planner) noValuesFileSets(key schemas.Path) bool {
	const cause = "the chart's valuesFiles could set it, and cannot be read"
	switch at := p.unreadFiles; {
	case at == nil:
	case p.Service:
		p.findUnresolved(at, key, cause, "let Farrier reach source-controller")
		return false
	case p.release.ClusterMode():
		p.find(at, schemas.CodeValuesFromUnread, "this result leaves out the chart's valuesFiles; the service will read them")
	case !p.IgnoreValuesFrom && !slices.Contains(p.earlier.Ignored, valuesFiles):
		p.findUnresolved(at, key, cause, "move those values into the release, "+unresolvedRemedy)
		return false
	case !slices.Contains(p.record.Ignored, valuesFiles):
		p.record.Ignored = append(p.record.Ignored, valuesFiles)
	}
	return true
}
