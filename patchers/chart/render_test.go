package chart

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/farrier-io/farrier/patchers"
)

const chartFile = "apiVersion: v2\nname: rancher\nversion: 2.13.3\n"

// chartOf loads a chart from names and texts in turn. A Chart.yaml among them replaces the plain one.
func chartOf(t *testing.T, files ...string) *Chart {
	t.Helper()
	var buffered []*loader.BufferedFile
	if !slices.Contains(files, "Chart.yaml") {
		files = append(files, "Chart.yaml", chartFile)
	}
	for pair := range slices.Chunk(files, 2) {
		buffered = append(buffered, &loader.BufferedFile{Name: pair[0], Data: []byte(pair[1])})
	}
	c, err := wrap(loader.LoadFiles(buffered))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func named(name string) string {
	return "kind: Pod\nmetadata:\n  name: " + name + "\n"
}

// names renders the chart, and joins the names of its objects.
func names(t *testing.T, c *Chart, values map[string]any) string {
	t.Helper()
	objects, err := c.Render(patchers.Rendering{Name: "r", Values: values})
	if err != nil {
		t.Errorf("rendering: %v", err)
	}
	var all []string
	for _, object := range objects {
		all = append(all, fmt.Sprint(object["metadata"].(patchers.Object)["name"]))
	}
	return strings.Join(all, " ")
}

func TestARunawayTemplateIsStopped(t *testing.T) {
	for _, c := range []struct {
		name, template, says string
		time                 time.Duration
	}{
		{"it loops", `{{ range 1000000 }}{{ range 1000000 }}{{ end }}{{ end }}`, "ran for more than 300ms", 300 * time.Millisecond},
		{"it grows", `{{ $s := "x" }}{{ range 64 }}{{ $s = print $s $s }}{{ end }}`, "more than 512 MiB", time.Minute},
		{"it asks for all at once", `{{ repeat 3000000000 "x" | len }}`, "more than 512 MiB", time.Minute},
		{"a map holds itself", `{{ $m := dict }}{{ $_ := set $m "m" $m }}{{ $m }}`, "recursed without end", time.Minute},
	} {
		t.Run(c.name, func(t *testing.T) {
			usual := maxRenderTime
			maxRenderTime = c.time
			runaway := chartOf(t, "templates/a.yaml", c.template)
			_, first := runaway.Render(patchers.Rendering{Name: "first"})
			_, second := runaway.Render(patchers.Rendering{Name: "second"})
			maxRenderTime = usual
			if first == nil || !strings.Contains(first.Error(), c.says) {
				t.Fatalf("got %v, want %q", first, c.says)
			}
			if second == nil || second.Error() != "in an earlier render of this chart, "+first.Error() {
				t.Errorf("the second release got %v", second)
			}
			if got := names(t, chartOf(t, "templates/a.yaml", named("sound")), nil); got != "sound" {
				t.Errorf("another chart then gave %q", got)
			}
		})
	}
}

func TestAnUpgradeIsRenderedOnlyWhereItCouldDiffer(t *testing.T) {
	for _, c := range []struct {
		name   string
		files  []string
		values map[string]any
		want   string
	}{
		{"a template asks", []string{"templates/a.yaml", named("a-{{ .Release.IsUpgrade }}")}, nil, "a-false a-true"},
		{"it reads the revision", []string{"templates/a.yaml", named("a-{{ .Release.Revision }}")}, nil, "a-1 a-2"},
		{"a subchart asks", []string{"charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0\n",
			"charts/sub/templates/a.yaml", named("a-{{ .Release.IsInstall }}")}, nil, "a-true a-false"},
		{"a default asks", []string{"templates/a.yaml", named("{{ tpl .Values.name . }}"),
			"values.yaml", "name: a-{{ .Release.IsUpgrade }}"}, nil, "a-false a-true"},
		{"a value asks", []string{"templates/a.yaml", named("{{ tpl .Values.name . }}")},
			map[string]any{"name": "a-{{ .Release.IsUpgrade }}"}, "a-false a-true"},
	} {
		if got := names(t, chartOf(t, c.files...), c.values); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
	// Each render of this one gives another name.
	random := chartOf(t, "templates/a.yaml", named("a{{ randAlpha 20 }}"))
	first := names(t, random, nil)
	if strings.Contains(first, " ") {
		t.Errorf("a chart that does not ask was rendered twice: %s", first)
	}
	if again := names(t, random, nil); again != first {
		t.Errorf("an equal job was rendered anew: %s, then %s", first, again)
	}
}

func TestOneRenderLeavesNothingForTheNext(t *testing.T) {
	c := chartOf(t,
		"Chart.yaml", chartFile+"dependencies: [{name: sub, version: 1.0.0, condition: sub.enabled}]\n",
		"charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0\n", "charts/sub/templates/a.yaml", named("sub"))
	for _, enabled := range []bool{false, true} {
		if got := names(t, c, map[string]any{"sub": map[string]any{"enabled": enabled}}); (got == "sub") != enabled {
			t.Errorf("with the subchart enabled: %t, got %q", enabled, got)
		}
	}
	setting := chartOf(t, "values.yaml", "inner: {name: clean}",
		"templates/a.yaml", named("{{ .Values.inner.name }}")+`{{ $_ := set .Values.inner "name" "dirty" }}`)
	for i := range 2 {
		if got := names(t, setting, map[string]any{"run": i}); got != "clean" {
			t.Errorf("render %d gave %q", i, got)
		}
	}
}

func TestManyChartsRenderAtOnce(t *testing.T) {
	var all sync.WaitGroup
	for i := range 3 * maxKeptCharts {
		c := chartOf(t, "templates/a.yaml", named(fmt.Sprintf("c%d-{{ .Values.n }}", i)))
		all.Go(func() {
			if got, want := names(t, c, map[string]any{"n": i}), fmt.Sprintf("c%d-%[1]d", i); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
	all.Wait()
}
