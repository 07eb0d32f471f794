package manifests

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

var repositories = flag.Uint64("repositories", 24, "how many random repositories to compare with Flux")

// A failure names its seed, which -run 'TestAgreesWithFlux/^SEED$' repeats.
func TestAgreesWithFlux(t *testing.T) {
	for seed := range *repositories {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := drawClusters(seed)
			t.Logf("the repository:\n%s", d.files)
			before, err := d.files.deploy(t, d.starts)
			if err != nil {
				t.Log("Flux refuses it:", err)
				_, report := d.files.patch(t, checking(t))
				if f, found := findingOf(report, schemas.CodeUnchecked); !found || !strings.Contains(f.Message, "cannot be made") {
					t.Fatalf("got %v", findings(report))
				}
				return
			}
			d.files.mustBuildAs(t, before)

			request := Request{Options: patchers.Options{Profile: checking(t).Profile}}
			patched, report := d.files.patch(t, request)
			t.Logf("patched:\n%s", patched)
			if report.HasError() {
				t.Fatalf("patch: %q", errorsIn(report))
			}
			after, err := patched.deploy(t, d.starts)
			if err != nil {
				t.Fatal("the patch breaks a build:", err)
			}
			patched.mustBuildAs(t, after)
			patched.mustPass(t)
			for i := range after {
				tree{"stream.yaml": after[i].stream()}.mustPass(t)
				mustOnlyGain(t, before[i], after[i])
			}

			if again, _ := patched.patch(t, request); !maps.Equal(again, patched) {
				t.Fatalf("a second patch:\n%s", cmp.Diff(patched, again))
			}
			other := Request{ProfileName: "control-plane"}
			alone, _ := d.files.patch(t, other)
			both, _ := patched.patch(t, other)
			if !maps.Equal(both, alone) {
				t.Fatalf("one profile after another:\n%s", cmp.Diff(alone, both))
			}
			for _, files := range []tree{patched, both} {
				if removed, _ := files.patch(t, Request{Options: patchers.Options{Remove: true}}); !maps.Equal(removed, d.files) {
					t.Fatalf("--remove:\n%s", cmp.Diff(d.files, removed))
				}
			}
		})
	}
}

func (files tree) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(&text, "==> %s\n%s\n", name, files[name])
	}
	return text.String()
}

// checking is check for a cluster whose nodes all have the profile's taint.
func checking(t tester) Request {
	return Request{Options: patchers.Options{
		Profile: profileOf(t, "disableSystemUpgradeController: true, drain: {skipFleetAgent: true}, "+tolerant), FluxVersion: "2.9",
		Check: &patchers.Check{Taints: []string{"dedicated=infra:NoSchedule"}, Admission: true},
	}}
}

func (files tree) mustPass(t *testing.T) {
	t.Helper()
	if _, report := files.patch(t, checking(t)); report.HasError() {
		t.Fatalf("check: %q\n%s", errorsIn(report), files)
	}
}

// mustBuildAs compares the releases that are judged, and the values that they refer to, with the clusters'.
func (files tree) mustBuildAs(t *testing.T, clusters []*liveCluster) {
	t.Helper()
	var want, got []string
	for _, c := range clusters {
		for _, release := range c.ofKind(helmReleaseKind) {
			if release.Text(atChartName...) == "rancher" {
				want = append(want, asJSON([]any{release.Value, c.values(t, release)}))
			}
		}
	}
	var given []File
	for _, name := range slices.Sorted(maps.Keys(files)) {
		given = append(given, File{Path: name, Data: []byte(files[name]), Found: true})
	}
	r := &run{repo: build.Open(inputs.New(given, Disk{}, limit.NewTally(limit.Command)), builtKinds...)}
	judged, err := r.findHelmReleases()
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range judged {
		values, _ := valuesOf(o)
		got = append(got, asJSON([]any{o.Filled().Value, values}))
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" || len(want) != len(clusters) {
		t.Fatalf("Flux builds (-) %d releases, and Farrier (+):\n%s", len(want), diff)
	}
}

// mustOnlyGain wants all that the user's own files gave a cluster to be there still, and the profile too.
func mustOnlyGain(t *testing.T, before, after *liveCluster) {
	t.Helper()
	releases := after.ofKind(helmReleaseKind)
	for i, was := range before.ofKind(helmReleaseKind) {
		now := releases[i]
		if was.Text(atChartName...) != "rancher" {
			if diff := cmp.Diff(was, now); diff != "" {
				t.Errorf("another chart's release changed:\n%s", diff)
			}
			continue
		}
		values := after.values(t, now)
		if had := before.values(t, was); !contains(values, had) || !contains(now.List(atPostRenderers...), was.List(atPostRenderers...)) {
			t.Errorf("%s has lost some of %s", asJSON(now.Value), asJSON(was.Value))
		}
		list := "[" + infra + "]"
		if !contains(values, parse(t, "{extraTolerations: "+list+", fleet: {tolerations: "+list+"}}")) || !strings.Contains(asJSON(values), off) {
			t.Errorf("the profile is not in %s", asJSON(values))
		}
	}
}

// contains lets maps gain keys, lists items, and a string of flags more flags.
func contains(whole, part any) bool {
	switch part := part.(type) {
	case map[string]any:
		fields, _ := whole.(map[string]any)
		return !slices.ContainsFunc(slices.Collect(maps.Keys(part)), func(key string) bool { return !contains(fields[key], part[key]) })
	case []any:
		items, _ := whole.([]any)
		return !slices.ContainsFunc(part, func(wanted any) bool {
			return !slices.ContainsFunc(items, func(item any) bool { return contains(item, wanted) })
		})
	}
	return part == nil || whole == part || whole == fmt.Sprint(part, ",", off)
}
