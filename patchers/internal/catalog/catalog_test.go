package catalog

import (
	"slices"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/schemas"
)

func TestEveryKnownVersionIsWhole(t *testing.T) {
	for _, product := range Products() {
		if !slices.IsSortedFunc(product.LastPatches, Version.Compare) {
			t.Errorf("%s: lastPatches is out of order", product.Name)
		}
		for _, v := range product.Versions() {
			if product.Bundle != nil {
				inner, _ := ParseVersion(product.Bundle.Charts[v.String()])
				if nearest, _ := Find(product.Bundle.Product).Nearest(inner); nearest != inner || inner == (Version{}) {
					t.Errorf("%s %s: bundle.charts has no known version of %s", product.Name, v, product.Bundle.Product)
				}
			}
			for _, row := range product.Rows {
				if len(slices.DeleteFunc(slices.Clone(row.Revisions), func(r Revision) bool { return !r.Versions.Admits(v) })) > 1 {
					t.Errorf("%s %s: the revisions of %s overlap", product.Name, v, row.Name)
				}
			}
			for _, w := range product.Workloads(v, v) {
				if problem := problemOf(w); problem != "" {
					t.Errorf("%s %s: %s %s", product.Name, v, w.Name, problem)
				}
			}
		}
	}
}

func TestEveryListHasASchema(t *testing.T) {
	for _, product := range slices.Concat(Products(), Clusters().All()) {
		for _, list := range product.Values {
			if list.Field != FieldTolerations {
				continue
			}
			var tree any = true
			for _, step := range slices.Backward(strings.Split(list.Key, ".")) {
				tree = map[string]any{step: tree}
			}
			if len(schemas.Validate(product.Schema(), tree)) == 0 {
				t.Errorf("%s: any value passes for %s; give it a field in schemas/internal/gen/values.go", product.Name, list.Key)
			}
		}
	}
}

func problemOf(w Workload) string {
	switch {
	case w.Kind == "":
		return "has no kind"
	case slices.ContainsFunc(w.FedBy, func(f Feed) bool { return f.Field == "" }):
		return "is fed by a value that the product does not list"
	case w.Origin != Downstream && w.Match == nil:
		return "needs a match for admission"
	}
	return ""
}

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]string{
		"2.13.3": "2.13.3", "v2.13.3": "2.13.3", "2.14.0-rc1": "2.14.0", "106.0.0+up0.12.0": "0.12.0", "106.0.0_up0.12.0": "0.12.0",
		"107.0.0+up0.13.0-rc.2": "0.13.0", "2.13.3+abcdef": "2.13.3",
		"2.13": "", "2.x": "", ">=2.13.0": "", "${V}": "", "": "",
	} {
		if got, exact := ParseVersion(text); exact != (want != "") || exact && got.String() != want {
			t.Errorf("%q gave %s, %v; want %q", text, got, exact, want)
		}
	}
}

func FuzzVersion(f *testing.F) {
	for _, seed := range []string{"v2.13.3", "106.0.0+up0.12.0", ">=2.8.0 <2.11.0", "2.*", "106.x", "~0.11 || ^2", "18446744073709551615.0.0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, product := range Products() {
			if v, exact := ParseVersion(text); exact {
				if again, _ := ParseVersion(v.String()); again != v {
					t.Fatalf("%q is %s, which reads back as %s", text, v, again)
				}
				nearest, supported := product.Nearest(v)
				if supported != (v.Compare(product.Oldest()) >= 0) || supported && (nearest.Compare(v) > 0 || !slices.Contains(product.Versions(), nearest)) {
					t.Fatalf("the %s nearest to %s is %s, %v", product.Name, v, nearest, supported)
				}
			}
			var r Range
			if r.UnmarshalText([]byte(text)) == nil {
				if v, found := product.NewestIn(r); found && !slices.Contains(product.Versions(), v) {
					t.Fatalf("%q admits %s %s, which is not known", text, product.Name, v)
				}
			}
		}
	})
}

func TestPostRendersHooks(t *testing.T) {
	for _, c := range []struct {
		flux, strategy string
		want           bool
	}{
		{"2.7.5", "", false}, {"2.8.0", "", true}, {"2.8.5", "nohooks", true}, {"2.8.6", "combined", false},
		{"2.9.0", "", true}, {"2.9.0", "separate", true}, {"2.9.0", "nohooks", false}, {"1.5.4", "", false}, {"1.6.2", "", true},
		{"2.8", "", false}, {"2.9", "", true}, {"1.4.5", "", false}, {"1.5.0", "", true}, {"1.5.3", "", true}, {"1.6.0", "", true},
	} {
		if flux, _ := ParseFluxVersion(c.flux); PostRendersHooks(flux, nil, c.strategy) != c.want {
			t.Errorf("%+v does not hold", c)
		}
	}
	flux, gates := Version{Major: 2, Minor: 9}, []string{"UseHelm3Defaults"}
	if PostRendersHooks(flux, gates, "") || !PostRendersHooks(flux, gates, "combined") {
		t.Error("Helm 3's defaults must change only the strategy's default")
	}
}

func TestFullName(t *testing.T) {
	for _, c := range []struct{ release, override, want string }{
		{"rancher", "", "rancher"},
		{"cattle-system-rancher", "", "cattle-system-rancher"},
		{"ui", "", "ui-rancher"},
		{"rancher", "ui", "rancher-ui"},
		{strings.Repeat("a", 62), "", strings.Repeat("a", 62)},
	} {
		if got := Find(Rancher).FullName(c.release, c.override); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
