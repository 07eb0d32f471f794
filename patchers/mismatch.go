package patchers

// The catalog is held against the chart by rendering it with a marked toleration
// in each list. That shows which value feeds which pod, whatever the user's are.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

const probePrefix = "probe.farrier.io/"

func (p *planner) compareWithCatalog(tree values.Tree) {
	for _, list := range p.product.Lists {
		probe := Object{"key": probePrefix + list.Key, "operator": "Exists"}
		if probed, err := values.Set(tree, values.Key(list.Key), []any{probe}); err == nil {
			tree = probed
		}
	}
	objects, err := p.render(tree, nil)
	if err != nil {
		p.findMismatch("it does not render with tolerations in its values")
		return
	}
	seen := make([]bool, len(p.workloads))
	for _, object := range slices.DeleteFunc(objects, func(o Object) bool { return !makesPods(o) }) {
		i := workloadOf(p.product, p.workloads, object)
		if i < 0 {
			p.findStranger(object)
			continue
		}
		seen[i] = true
		p.compareWorkload(p.workloads[i], object, tree)
	}
	for i, w := range p.workloads {
		if w.Origin == catalog.Chart && !seen[i] && !w.Optional && !disabled(w, tree) {
			p.findMismatch("it does not render " + w.Kind + " " + w.Name)
		}
	}
}

func (p *planner) compareWorkload(w catalog.Workload, object Object, probed values.Tree) {
	if isHook := hookOf(object) != ""; isHook && !w.Hook {
		p.findMismatch(w.Name + " is a hook")
	} else if !isHook && w.Hook {
		p.findMismatch(w.Name + " is not a hook")
	}
	expected, got := union(nil, p.fed(w, probed)), union(nil, renderedTolerations(object))
	all := union(expected, got)
	switch {
	case len(all) > len(got) && w.Value != "" && !slices.ContainsFunc(got, func(t toleration) bool { return t.Key == probePrefix+w.Value }):
		p.findMismatch(w.Value + " does not reach " + w.Name)
	case len(all) > len(got), len(all) > len(expected):
		p.findMismatch(w.Name + " has other tolerations of its own, or takes them from another value")
	}
}

func (p *planner) findStranger(object Object) {
	p.findMismatch("it renders " + text(object, "kind") + " " + text(object, "metadata", "name") + ", which Farrier does not know")
}

func (p *planner) findMismatch(difference string) {
	p.find(p.chartSource().at, schemas.CodeCatalogMismatch, "the chart differs from Farrier's catalog for %s %s: %s; "+
		"upgrade Farrier, or give that pod its tolerations with a post-renderer of your own", p.product.Name, p.chart, difference)
}
