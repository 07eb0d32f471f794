package cluster_test

import (
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/cluster"
)

func TestRefusal(t *testing.T) {
	in := input(release(t, `valuesFrom: [{kind: Secret, name: a, targetPath: replicas}]`, "values: {hostname: a}"), "3")
	in.Release = set(t, in.Release, "empty", "metadata", "annotations", "farrier.io/profile")
	in.Profiles = emptyProfile("empty")
	in.Source = parse(t, `status: {artifact: {digest: "sha256:01", revision: "2.13.3@sha256:abcdef0123456789"}}`)
	in.Chart = withDefaults{}
	decision := cluster.Decide(in)
	data, err := in.OpenData(decision)
	if decision.State != cluster.Patched || err != nil {
		t.Fatalf("got %+v, %v", decision, err)
	}
	type facts struct {
		revision     cluster.Revision
		live, source patchers.Object
		data         map[string][]byte
	}
	const labelled = "---\nkind: A\n---\nmetadata: {labels: {chart: rancher-2.13.3+abcdef012345}}"
	for name, tc := range map[string]struct {
		change func(*facts)
		want   string
	}{
		"the approved one":        {func(*facts) {}, ""},
		"other values":            {func(f *facts) { f.revision.Values["hostname"] = "b" }, "these values"},
		"another version":         {func(f *facts) { f.revision.ChartVersion = "2.13.4" }, "chart 2.13.4"},
		"another build":           {func(f *facts) { f.revision.ChartVersion = "2.13.3+2" }, "chart 2.13.3+2"},
		"the digest in a version": {func(f *facts) { f.revision.ChartVersion = "2.13.3+abcdef012345" }, ""},
		"the digest in a label": {
			func(f *facts) { f.revision.ChartVersion, f.revision.Manifest = "2.13.3+abcdef012345", labelled }, "render-failed",
		},
		"another archive":       {func(f *facts) { f.source = set(t, f.source, "sha256:02", "status", "artifact", "digest") }, "chart"},
		"an earlier generation": {func(f *facts) { f.live = set(t, f.live, int64(2), "metadata", "generation") }, "generation"},
		"past the webhook":      {func(f *facts) { f.live = set(t, f.live, "b", "spec", "values", "a") }, "generation"},
		"no approval":           {func(f *facts) { f.data = nil }, "generation"},
	} {
		values := parse(t, "{hostname: a, replicas: 3.0, extraTolerations: []}")
		f := facts{cluster.Revision{ChartVersion: "2.13.3", Values: values}, decision.Release, in.Source, data}
		tc.change(&f)
		if got := cluster.Refusal(f.revision, f.live, f.source, f.data); !strings.Contains(got, tc.want) || (got == "") != (tc.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestStorageOf(t *testing.T) {
	for spec, want := range map[string]string{
		"":                                      "cattle-system rancher",
		"targetNamespace: a":                    "cattle-system a-rancher",
		"releaseName: b\n  storageNamespace: a": "a b",
		"storageNamespace: Not_One":             "",
		"kubeConfig: {secretRef: {name: a}}":    "",
		"upgrade: {preserveValues: true}":       "",
		"releaseName: some-front-appended-namespace-release-with-very-long-name": "cattle-system some-front-appended-namespace-release-wi-",
	} {
		storage, reached := cluster.StorageOf(release(t, spec))
		got := storage.Namespace + " " + storage.Name
		if len(storage.Name) == 53 {
			got = got[:len(got)-12]
		}
		if reached != (want != "") || reached && got != want {
			t.Errorf("%s: got %s, %v", spec, got, reached)
		}
	}
}

func TestFloatingHoldsOnlyOutOfReach(t *testing.T) {
	const remote = "kubeConfig: {secretRef: {name: a}}"
	ranged := func(r patchers.Object) patchers.Object {
		return set(t, r, "2.13.x", "spec", "chart", "spec", "version")
	}
	allowed := set(t, ranged(release(t, remote)), "version-floating", "metadata", "annotations", "farrier.io/allow")
	for name, tc := range map[string]struct {
		release patchers.Object
		want    cluster.State
	}{
		"in reach":   {ranged(release(t, fromConfigMap)), cluster.Patched},
		"exact":      {release(t, remote), cluster.Patched},
		"a range":    {ranged(release(t, remote)), cluster.Held},
		"valuesFrom": {release(t, remote, fromConfigMap), cluster.Held},
		"allowed":    {allowed, cluster.Patched},
	} {
		if got := cluster.Decide(input(tc.release, "{}")); got.State != tc.want {
			t.Errorf("%s: got %s with %v", name, got.State, got.Report.Findings)
		}
	}
}
