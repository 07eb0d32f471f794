package patchers_test

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/fixture"
)

const boundariesFile = "testdata/boundaries.txt"

// behaviour lists what patch does to one version, and what the catalog says of it.
func behaviour(t *testing.T, product *catalog.Product, v catalog.Version) []string {
	release := given{Chart: product.Name, Version: v.String(), Profile: fixture.Tolerant + ", " + fixture.Disabling}
	plan := decide(release.Object(t), release.Chosen(t))
	var facts []string
	say := func(format string, args ...any) { facts = append(facts, fmt.Sprintf(format, args...)) }
	for _, key := range plan.Written {
		say("writes %s", key)
	}
	for _, f := range plan.Report.Findings {
		say("finds %s", f.Code)
	}
	for _, w := range product.Workloads(v, v) {
		say("%s: a %s, hook %v, optional %v, linux by %q, removed by %v", w.Name, w.Kind, w.Hook, w.Optional, w.OS, w.RemovedBy)
		var builtIn []string
		for _, toleration := range w.BuiltIn {
			builtIn = append(builtIn, toleration.Key[strings.LastIndexByte(toleration.Key, '/')+1:]+"="+toleration.Value)
		}
		say("%s: tolerates %v, copies taints %q", w.Name, builtIn, w.TaintCopy)
		if w.Replicas != nil {
			say("%s: reads hostNetwork: %v", w.Name, w.Replicas.HostPorts["hostNetwork"].Admits(v))
		}
		for _, feed := range w.FedBy {
			say("%s: fed by %s", w.Name, feed.Key)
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
	for _, product := range catalog.Products() {
		var before []string
		for i, v := range product.Versions() {
			now := behaviour(t, product, v)
			changes := slices.Concat(onlyIn(before, now, "-"), onlyIn(now, before, "+"))
			if len(changes) > 0 {
				fmt.Fprintf(&got, "%s %s\n%s", product.Name, v, strings.Join(changes, ""))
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
	if diff := cmp.Diff(string(want), got.String()); err != nil || diff != "" {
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
