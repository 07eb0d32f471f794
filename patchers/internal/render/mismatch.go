package render

// The catalog is checked against the chart by rendering it with a marked toleration
// in each list. That shows which value feeds which pod, whatever the user's are.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/toleration"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

const probePrefix = "probe.farrier.io/"

// Tolerations are those in a pod's spec.
func Tolerations(spec Object) toleration.List {
	return toleration.ReadList(spec[string(catalog.FieldTolerations)])
}

// probe renders the chart with the marks in the values.
func probe(t *resolve.Target, tree values.Tree, kubeVersion string) (values.Tree, []Object, error) {
	for _, value := range t.Values(catalog.FieldTolerations) {
		mark := Object{"key": probePrefix + value.Key, "operator": "Exists"}
		if probed, err := values.Set(tree, values.Key(value.Key), []any{mark}); err == nil {
			tree = probed
		}
	}
	objects, err := helm(t, tree, kubeVersion)
	return tree, objects, err
}

func workloadNames(objects []Object) (names []string) {
	for _, object := range objects {
		if MakesPods(object) {
			names = append(names, Kind(object)+"/"+Name(object))
		}
	}
	slices.Sort(names)
	return names
}

// compareWithCatalog probes with the chart's defaults where those give the workloads
// that were rendered, so that many clusters share one render.
func compareWithCatalog(t *resolve.Target, own values.Tree, rendered []Object, kubeVersion string) []finding.Finding {
	tree, objects, err := probe(t, values.Tree{}, kubeVersion)
	if err != nil || !slices.Equal(workloadNames(objects), workloadNames(rendered)) {
		// The user's own objects are not the catalog's to know.
		tree, objects, err = probe(t, schemas.Path{t.Product.ExtraObjects}.Without(own), kubeVersion)
	}
	if err != nil {
		return []finding.Finding{mismatch(t, "it does not render with tolerations in its values")}
	}
	var findings []finding.Finding
	seen := map[string]bool{}
	for _, object := range slices.DeleteFunc(objects, func(o Object) bool { return !MakesPods(o) }) {
		w, known := WorkloadOf(t, tree, object)
		seen[w.Name] = true
		if !known {
			findings = append(findings, Stranger(t, object))
		} else if differs := difference(w, object, tree); differs != "" {
			findings = append(findings, mismatch(t, differs))
		}
	}
	for _, w := range t.Workloads {
		if w.Origin == catalog.Chart && !seen[w.Name] && !w.Optional && !resolve.Disabled(w, tree) {
			findings = append(findings, mismatch(t, "it does not render "+w.Kind+" "+w.Name))
		}
	}
	return findings
}

func difference(w catalog.Workload, object Object, probed values.Tree) string {
	expected, got := Tolerations(PredictSpec(w, probed)), Tolerations(PodSpec(object))
	feed, fed := w.Feed(catalog.FieldTolerations)
	switch isHook := Hook(object) != ""; {
	case isHook && !w.Hook:
		return w.Name + " is a hook"
	case !isHook && w.Hook:
		return w.Name + " is not a hook"
	case fed && !slices.ContainsFunc(got, func(t toleration.Item) bool { return t.Key == probePrefix+feed.Key }):
		return feed.Key + " does not reach " + w.Name
	case len(expected.Beyond(got))+len(got.Beyond(expected)) > 0:
		return w.Name + " has other tolerations of its own, or takes them from another value"
	}
	return ""
}

// Stranger reports a workload of the chart that the catalog lacks.
func Stranger(t *resolve.Target, object Object) finding.Finding {
	return mismatch(t, "it renders "+Kind(object)+" "+Name(object)+", which Farrier does not know")
}

func mismatch(t *resolve.Target, difference string) finding.Finding {
	return finding.New(schemas.CodeCatalogMismatch, t.Release.Source.At,
		"the chart differs from Farrier's catalog for %s %s: %s", t.Product.Name, t.Chart, difference).
		Do("upgrade Farrier").Do("give that pod its tolerations with a post-renderer of your own")
}
