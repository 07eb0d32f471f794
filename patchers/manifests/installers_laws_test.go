package manifests

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/schemas"
)

// installerRepositories make one of each installer, from two texts of values that may be empty.
var installerRepositories = map[string]func(a, b string) tree{
	"Application with a file": func(a, b string) tree {
		return tree{"app.yaml": applicationText("rancher", "valueFiles: [$git/v.yaml]\n"+under("valuesObject:", a)), "v.yaml": b}
	},
	"Applications with one file": func(a, b string) tree {
		helm := "valueFiles: [$git/v.yaml]\n"
		return tree{"a.yaml": applicationText("a", helm+under("values: |", a)), "b.yaml": applicationText("b", helm), "v.yaml": b}
	},
	"HelmChart": func(a, b string) tree {
		return tree{"chart.yaml": helmChartText(under("valuesContent: |-", a)), "config.yaml": cattleText("HelmChartConfig", under("values:", b))}
	},
	"umbrella": func(a, b string) tree {
		return tree{"Chart.yaml": umbrellaText("version: 2.13.3"), "values.yaml": under("rancher:", a), "values-prod.yaml": under("rancher:", b)}
	},
	"bundle": func(a, b string) tree {
		return tree{"fleet.yaml": bundleText(under("values:", a), "targetCustomizations:\n  - name: prod\n"+indent("helm:\n  force: true\n"+indent(under("values:", b)+"atomic: true", 2), 4))}
	},
	"helmCharts": func(a, b string) tree {
		return tree{"kustomization.yaml": inflationText("valuesFile: v.yaml\n" + under("valuesInline:", a)), "v.yaml": b}
	},
	"values at a path": func(a, b string) tree {
		return tree{valuesAtPath: under("other:", b) + "a:\n  b:\n" + indent(a, 4)}
	},
	"Sylva": func(a, b string) tree {
		return sylva(under("values:", a), under("helmrelease_spec:", under("values:", b)))
	},
}

const valuesAtPath = "site.yaml"

// patchAny is patch, or for the one file that no finder knows, PatchValues.
func (files tree) patchAny(t tester, request Request) (tree, schemas.Report) {
	if files[valuesAtPath] == "" {
		return files.patch(t, request)
	}
	request.Files, request.ChartVersion = []File{{Path: valuesAtPath, Data: []byte(files[valuesAtPath])}}, "2.13.3"
	result, err := PatchValues("rancher", schemas.Path{"a", "b"}, request)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, files)
	}
	for _, change := range result.Changes {
		files = tree{change.Path: string(change.After)}
	}
	return files, result.Report
}

func drawLayer(t *rapid.T, anchors string) (text string) {
	for _, ways := range spellings["rancher"] {
		if rapid.IntRange(0, 2).Draw(t, "set") == 0 {
			text += rapid.SampledFrom(ways).Draw(t, "spelling") + "\n"
		}
	}
	return strings.NewReplacer("&own", "&own"+anchors, "*own", "*own"+anchors, "&shared", "&shared"+anchors, "*shared", "*shared"+anchors).Replace(text)
}

var flagList = regexp.MustCompile(`[\w-]+=\w+(,[\w-]+=\w+)+`)

// effective is what each release gets. The order of flags, and of the keys in a string, means nothing.
func effective(report schemas.Report) string {
	var all []any
	for _, release := range report.Releases {
		opened := maps.Clone(release.Values)
		for _, key := range []string{"fleet", "webhook"} {
			opened[key], _ = values.Open(opened[key])
		}
		all = append(all, opened, release.PostRenderers)
	}
	return flagList.ReplaceAllStringFunc(asJSON(all), func(flags string) string {
		return strings.Join(slices.Sorted(strings.SplitSeq(flags, ",")), ",")
	})
}

// lawsCase is a repository and two profiles.
type lawsCase struct {
	files tree
	a, b  Request
}

// examples is how many are drawn for each installer. Each takes five runs.
const examples = 25

func TestTheLawsHoldForEachInstaller(t *testing.T) {
	for i, name := range slices.Sorted(maps.Keys(installerRepositories)) {
		cases := rapid.Custom(func(t *rapid.T) lawsCase {
			files := installerRepositories[name](drawLayer(t, "1"), drawLayer(t, "2"))
			if rapid.Bool().Draw(t, "Windows") {
				for path, text := range files {
					files[path] = strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\r\n")
				}
			}
			return lawsCase{files, drawProfile(t), drawProfile(t)}
		})
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			patched := 0
			for seed := range examples {
				if cases.Example(1000*i + seed).holds(t) {
					patched++
				}
			}
			if patched < examples/4 {
				t.Errorf("only %d repositories were patched", patched)
			}
		})
	}
}

// holds tests the laws, and says whether the repository could be patched.
func (c lawsCase) holds(t *testing.T) bool {
	alone, report := c.files.patchAny(t, c.b)
	if report.HasError() {
		if len(report.Releases) == 1 && !maps.Equal(alone, c.files) {
			t.Fatalf("a release with an error changed:\n%s", alone)
		}
		return false
	}
	twice, again := alone.patchAny(t, c.b)
	if !maps.Equal(alone, twice) || again.HasError() || slices.ContainsFunc(again.Releases, func(r schemas.ReleaseReport) bool { return r.Changed }) {
		t.Fatalf("once:\n%s\ntwice:\n%s\n%v", alone, twice, findings(again))
	}
	afterA, _ := c.files.patchAny(t, c.a)
	both, bothReport := afterA.patchAny(t, c.b)
	if !maps.Equal(both, alone) && effective(bothReport) != effective(report) {
		t.Fatalf("A then B:\n%s\nB alone:\n%s", both, alone)
	}
	if removed, _ := both.patchAny(t, Request{Options: patchers.Options{Remove: true}}); !maps.Equal(removed, c.files) {
		t.Fatalf("original:\n%s\npatched:\n%s\nremoved:\n%s", c.files, both, removed)
	}
	return true
}
