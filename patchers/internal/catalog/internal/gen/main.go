// Command gen writes the manual's support table from the catalog.
package main

import (
	"bytes"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/placement"
)

const introduction = `<!-- Generated from the catalog by make generate. DO NOT EDIT. -->

# Supported versions

An older chart is left as it is. A newer one gets the rules of the nearest known version, and check asks for the chart.

| Route | How a field of the profile gets to the pod |
|---|---|
| values | Through a value of the chart |
| post-render | Through a patch in the release's postRenderers |
| admission | Only through [pod admission](pods.md) |
| cluster | Through Rancher's [Cluster local](downstream.md#ranchers-own-cluster), where that is patched too |
| none | It does not: the pod is left as it is, or runs in a downstream cluster |

Flux post-renders hooks in %s. Pod admission reaches them under any Flux.
`

func main() {
	var page bytes.Buffer
	fmt.Fprintf(&page, introduction, catalog.HookVersions())
	for _, product := range catalog.Products() {
		fmt.Fprintf(&page, "\n## %s %s to %s\n", product.Name, product.Oldest(), product.Newest())
		fmt.Fprintf(&page, "\nKnown up to %s.\n", list(product.LastPatches))
		writeWorkloads(&page, product)
		writeFeatures(&page, product)
	}
	clusters := catalog.Clusters()
	for i, title := range []string{"Downstream Clusters of Rancher's", "Rancher's Cluster local", "Fleet Clusters"} {
		fmt.Fprintf(&page, "\n## %s\n\nThe values are fields of the [Cluster](downstream.md)'s spec.\n", title)
		writeWorkloads(&page, clusters.All()[i])
	}
	if err := os.WriteFile("../../../docs/support.md", page.Bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}

func list(versions []catalog.Version) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(versions), "[]"), " ", ", ")
}

func writeWorkloads(page *bytes.Buffer, product *catalog.Product) {
	type row struct{ name, cells string }
	var rows []row
	versions := map[row][]catalog.Version{}
	for _, version := range product.Versions() {
		for _, w := range product.Workloads(version, version) {
			r := row{w.Name, describe(w)}
			if versions[r] == nil {
				rows = append(rows, r)
			}
			versions[r] = append(versions[r], version)
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return strings.Compare(a.name, b.name) })
	page.WriteString("\n| Workload | Versions | Kind |")
	for _, field := range placement.Fields {
		fmt.Fprintf(page, " `%s` |", field.Name())
	}
	fmt.Fprintf(page, "\n|---|---|---|%s\n", strings.Repeat("---|", len(placement.Fields)))
	for _, r := range rows {
		fmt.Fprintf(page, "| %s | %s | %s |\n", r.name, spans(product, versions[r]), r.cells)
	}
}

func describe(w catalog.Workload) string {
	cells := w.Kind
	if w.Hook {
		cells += ", a hook"
	}
	if w.Origin == catalog.Downstream {
		cells += ", downstream"
	}
	for _, field := range placement.Fields {
		cells += " | " + string(w.Route(field.Name()))
		if feed, fed := w.Feed(field.Name()); fed {
			cells += ": `" + feed.Key + "`"
		}
		if w.TakenOver != nil {
			cells += " at first; admission once Fleet redeploys it"
		}
	}
	return cells
}

func writeFeatures(page *bytes.Buffer, product *catalog.Product) {
	if product.Features == nil {
		return
	}
	page.WriteString("\n| Feature flag | Versions |\n|---|---|\n")
	for _, name := range slices.Sorted(maps.Keys(product.Features)) {
		lacksFlag := func(v catalog.Version) bool { return !product.Accepts(name, v) }
		versions := slices.DeleteFunc(product.Versions(), lacksFlag)
		fmt.Fprintf(page, "| `%s` | %s |\n", name, spans(product, versions))
	}
}

// spans names the unbroken runs among the product's versions.
func spans(product *catalog.Product, versions []catalog.Version) string {
	known := product.Versions()
	if len(versions) == len(known) {
		return "all"
	}
	var runs []string
	for len(versions) > 0 {
		start, n := slices.Index(known, versions[0]), 1
		for n < len(versions) && versions[n] == known[start+n] {
			n++
		}
		switch first, last := versions[0], versions[n-1]; {
		case last == product.Newest():
			runs = append(runs, "from "+first.String())
		case first == last:
			runs = append(runs, first.String())
		default:
			runs = append(runs, first.String()+" to "+last.String())
		}
		versions = versions[n:]
	}
	return strings.Join(runs, ", ")
}
