package patchers_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/fixture"
)

const boundariesFile = "testdata/boundaries.txt"

// behaviour lists what patch does to one version, and what the catalog says of it.
func behaviour(t *testing.T, product *catalog.Product, v catalog.Version) []string {
	var facts []string
	say := func(format string, args ...any) { facts = append(facts, fmt.Sprintf(format, args...)) }
	workloads := product.Workloads(v, v)
	if !product.Cluster {
		release := given{Chart: product.Name, Version: v.String(), Profile: fixture.Tolerant + ", " + fixture.Disabling}
		plan := decide(release.Object(t), release.Chosen(t))
		for _, key := range plan.Written {
			say("writes %s", key)
		}
		for _, f := range plan.Report.Findings {
			say("finds %s", f.Code)
		}
	}
	if product.Bundle != nil {
		workloads = append(workloads, catalog.HelmInstall("kube-system", product.Name, true))
	}
	for _, w := range workloads {
		say("%s: a %s, hook %v, optional %v, linux by %q, removed by %v", w.Name, w.Kind, w.Hook, w.Optional, w.OS, w.RemovedBy)
		var builtIn []string
		for _, toleration := range w.BuiltIn {
			builtIn = append(builtIn, toleration.Key+"="+cmp.Or(toleration.Value, toleration.Operator)+":"+toleration.Effect)
		}
		say("%s: tolerates %v, copies taints %q", w.Name, builtIn, w.TaintCopy)
		say("%s: %s", w.Name, restOf(w))
		if w.Replicas != nil {
			say("%s: reads hostNetwork: %v", w.Name, w.Replicas.HostPorts["hostNetwork"].Admits(v))
		}
		for _, feed := range w.FedBy {
			say("%s: fed by %s", w.Name, strings.Join(slices.Concat([]string{feed.Key}, feed.OverriddenBy), ", overridden by "))
			if feed.Affinity != nil {
				say("%s: %s replaces %v", w.Name, feed.Key, feed.Affinity.Default)
			}
			if feed.Through != "" {
				say("%s: gets %s through %s", w.Name, feed.Key, feed.Through)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(product.Features)) {
		if product.Accepts(name, v) {
			say("accepts %s", name)
		}
	}
	for _, tag := range product.ImageTags {
		say("reads %s: %v", tag.Key, tag.Versions.Admits(v))
	}
	for _, conflict := range product.Conflicts {
		say("needs %s: %v", conflict.Flag, conflict.Versions.Admits(v))
	}
	for _, selector := range product.ControlPlaneSelectors {
		say("copies from %s: %v", selector.Selector.Requirements[0].Key(), selector.Versions.Admits(v))
	}
	return facts
}

// restOf has the other traits of a workload that are set.
func restOf(w catalog.Workload) string {
	traits := map[string]any{
		"origin": w.Origin, "role": w.Role, "main": w.Main, "off by": w.DisabledBy, "shards": w.Shards, "selector": w.Selector,
		"masks": w.ClusterField, "admitted": w.Admissible(), "taken over": w.TakenOver != nil,
	}
	if w.Match != nil {
		traits["in"], traits["asked for by"] = w.Match.Namespaces, w.Match.Requesters
	}
	maps.DeleteFunc(traits, func(_ string, value any) bool { return reflect.ValueOf(value).IsZero() })
	return strings.TrimPrefix(fmt.Sprint(traits), "map")
}

// ranges finds every range of versions in a part of the catalog.
func ranges(value reflect.Value) (found []catalog.Range) {
	switch {
	case value.Type() == reflect.TypeFor[catalog.Range]():
		return []catalog.Range{value.Interface().(catalog.Range)}
	case value.Kind() == reflect.Pointer && !value.IsNil():
		return ranges(value.Elem())
	case value.Kind() == reflect.Slice, value.Kind() == reflect.Map:
		for _, item := range value.Seq2() {
			found = append(found, ranges(item)...)
		}
	case value.Kind() == reflect.Struct:
		for field, inner := range value.Fields() {
			if field.IsExported() {
				found = append(found, ranges(inner)...)
			}
		}
	}
	return found
}

// Each boundary in the catalog has its two sides in the file. After a change
// that is meant, run this with UPDATE=1, and review the file's diff.
func TestEveryVersionBoundary(t *testing.T) {
	var got strings.Builder
	for _, product := range slices.Concat(catalog.Products(), catalog.Clusters().All()) {
		name := product.Name
		if product.Cluster {
			name = "a Cluster of " + name
		}
		var before []string
		for i, v := range product.Versions() {
			now := behaviour(t, product, v)
			changes := slices.Concat(onlyIn(before, now, "-"), onlyIn(now, before, "+"))
			if len(changes) > 0 {
				fmt.Fprintf(&got, "%s %s\n%s", name, v, strings.Join(changes, ""))
			}
			for _, r := range ranges(reflect.ValueOf(product)) {
				if i > 0 && len(changes) == 0 && r.Admits(v) != r.Admits(product.Versions()[i-1]) {
					t.Errorf("%s: no case shows the boundary of %q at %s", product.Name, r, v)
				}
			}
			before = now
		}
	}
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(boundariesFile, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(boundariesFile)
	if diff := gocmp.Diff(string(want), got.String()); err != nil || diff != "" {
		t.Errorf("%s differs (-file +now): %v\n%s", boundariesFile, err, diff)
	}
}

func onlyIn(facts, others []string, sign string) (lines []string) {
	for _, fact := range facts {
		if !slices.Contains(others, fact) {
			lines = append(lines, "  "+sign+" "+fact+"\n")
		}
	}
	return lines
}
