package render

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/toleration"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
)

// recorded lists recordings of the real charts, which are kept beside the checkout.
func recorded(t *testing.T, pattern string) []string {
	t.Helper()
	const folder = "../../../../shared/recorded"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("no recordings beside the checkout")
	}
	paths, _ := filepath.Glob(filepath.Join(folder, pattern))
	if len(paths) == 0 {
		t.Fatalf("no recording matches %s", pattern)
	}
	return paths
}

func mustRead(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestCatalogHasTheRecordedFeatures(t *testing.T) {
	rancher := catalog.Find(catalog.Rancher)
	for _, row := range strings.Split(strings.TrimSpace(string(mustRead(t, recorded(t, "features.tsv")[0]))), "\n")[1:] {
		number, names, _ := strings.Cut(row, "\t")
		version, _ := catalog.ParseVersion(number)
		if !slices.Contains(rancher.Versions(), version) {
			t.Errorf("the catalog lacks %s", number)
		}
		got := slices.DeleteFunc(slices.Sorted(maps.Keys(rancher.Features)), func(name string) bool { return !rancher.Accepts(name, version) })
		if want := slices.Sorted(strings.SplitSeq(names, ",")); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", number, got, want)
		}
	}
}

// The recordings were rendered with a toleration named via-KEY in each list.
func TestPredictionsAreWhatTheChartsRender(t *testing.T) {
	for _, path := range recorded(t, "*-[0-9]*.yaml") {
		name := strings.TrimSuffix(filepath.Base(path), ".yaml")
		t.Run(name, func(t *testing.T) {
			dash := strings.LastIndex(name, "-")
			product := catalog.Find(name[:dash])
			version, _ := catalog.ParseVersion(name[dash+1:])
			identity, versions := resolve.Identity{Product: product}, resolve.Versions{Chart: version, Binary: version}
			target := resolve.NewTarget(&release.Release{}, identity, versions, resolve.Choice{}, resolve.Site{}, resolve.Options{})
			probed := values.Tree{}
			for _, value := range target.Values(catalog.FieldTolerations) {
				probed = values.Key(value.Key).With(probed, []any{Object{"key": "via-" + value.Key}})
			}
			file, err := yamldoc.Parse(mustRead(t, path))
			if err != nil {
				t.Fatal(err)
			}
			var rendered []Object
			for _, document := range file.Documents {
				object, _ := document.Value.(Object)
				rendered = append(rendered, object)
			}
			got, want := summary(target, probed, Predict(target, probed)), summary(target, probed, rendered)
			if !maps.Equal(got, want) {
				t.Errorf("\npredicted %v\n rendered %v", got, want)
			}
		})
	}
}

// summary has the keys of the tolerations in each workload that is always there, and in rancher-config.
func summary(t *resolve.Target, probed values.Tree, objects []Object) map[string]string {
	keys := func(list toleration.List) (text string) {
		for _, item := range list {
			text += " " + item.Key
		}
		return text
	}
	found := map[string]string{}
	for _, object := range objects {
		if w, _ := WorkloadOf(t, probed, object); MakesPods(object) && !w.Optional {
			found[w.Name] = keys(Tolerations(PodSpec(object)))
			if Hook(object) != "" {
				found[w.Name] += ", a hook"
			}
		}
	}
	passed := (&Manifest{Objects: objects}).Passed(t, nil)
	for _, value := range t.Values(catalog.FieldTolerations) {
		list, _ := values.Get(passed, values.Key(value.Key))
		found[value.Key] = keys(toleration.ReadList(list))
	}
	return found
}
