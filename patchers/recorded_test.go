package patchers

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
)

// recorded lists recordings of the real charts, which are kept beside the checkout.
func recorded(t *testing.T, pattern string) []string {
	t.Helper()
	const folder = "../../shared/recorded"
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
	rows := strings.Split(strings.TrimSpace(string(mustRead(t, recorded(t, "features.tsv")[0]))), "\n")[1:]
	for _, row := range rows {
		release, names, _ := strings.Cut(row, "\t")
		version, _ := catalog.ParseVersion(release)
		if !slices.Contains(rancher.Versions(), version) {
			t.Errorf("the catalog lacks %s", release)
		}
		got := slices.DeleteFunc(slices.Sorted(maps.Keys(rancher.Features)), func(name string) bool { return !rancher.Accepts(name, version) })
		if want := slices.Sorted(strings.SplitSeq(names, ",")); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", release, got, want)
		}
	}
	t.Logf("%d releases agree", len(rows))
}

func TestCatalogHasTheRecordedRoutes(t *testing.T) {
	for _, path := range recorded(t, "*-[0-9]*.yaml") {
		name := strings.TrimSuffix(filepath.Base(path), ".yaml")
		t.Run(name, func(t *testing.T) {
			dash := strings.LastIndex(name, "-")
			product := catalog.Find(name[:dash])
			version, _ := catalog.ParseVersion(name[dash+1:])
			file, err := yamldoc.Parse(mustRead(t, path))
			if err != nil {
				t.Fatal(err)
			}
			workloads := product.Workloads(version, version)
			missing := map[string]bool{}
			for _, w := range workloads {
				if w.Origin == catalog.Chart && !w.Optional {
					missing[w.Name] = true
				}
			}
			for _, document := range file.Documents {
				object, _ := document.Value.(Object)
				if makesPods(object) {
					delete(missing, holdAgainstCatalog(t, product, workloads, object))
				} else if object != nil {
					holdConfigAgainstCatalog(t, product, object)
				}
			}
			if len(missing) > 0 {
				t.Errorf("the chart does not render %v", missing)
			}
		})
	}
}

func holdAgainstCatalog(t *testing.T, product *catalog.Product, workloads []catalog.Workload, object Object) string {
	t.Helper()
	i := workloadOf(product, workloads, object)
	if i < 0 {
		t.Fatalf("the catalog lacks %s", text(object, "metadata", "name"))
	}
	w := workloads[i]
	var want, got []string
	for _, builtIn := range w.BuiltIn {
		want = append(want, builtIn.Key)
	}
	if w.Value != "" {
		want = append(want, "via-"+w.Value)
	}
	for _, toleration := range renderedTolerations(object) {
		got = append(got, toleration.Key)
	}
	if !slices.Equal(got, want) || w.Hook != (hookOf(object) != "") {
		t.Errorf("%s has %v and hook %q; the catalog says %v and %v", w.Name, got, hookOf(object), want, w.Hook)
	}
	return w.Name
}

func holdConfigAgainstCatalog(t *testing.T, product *catalog.Product, config Object) {
	t.Helper()
	for _, list := range product.Lists {
		passed, _ := values.Get(config, []string{"data", list.ConfigKey, "tolerations"})
		if got := tolerationsOf(passed); list.ConfigKey != "" && (len(got) != 1 || got[0].Key != "via-"+list.Key) {
			t.Errorf("key %s of rancher-config has %v, not %s", list.ConfigKey, passed, list.Key)
		}
	}
}
