package build

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/variables"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

const release = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app, namespace: apps}
spec:
  values:
    host: base
    list: [a]
`

// tree is a repository, by path.
type tree map[string]string

func (files tree) open() *Repository {
	var given []inputs.Given
	for _, name := range slices.Sorted(maps.Keys(files)) {
		given = append(given, inputs.Given{Path: name, Data: []byte(files[name]), Found: true})
	}
	return Open(inputs.New(given, inputs.Disk{Dir: "/repo"}, limit.NewTally(limit.Command)), "HelmRelease")
}

func (files tree) releases() []*Object {
	return files.open().Find("HelmRelease", "HelmRelease")
}

func (files tree) release(t *testing.T) *Object {
	t.Helper()
	found := files.releases()
	if len(found) != 1 {
		t.Fatalf("got %d releases", len(found))
	}
	return found[0]
}

func flux(name, path, more string) string {
	return fmt.Sprintf("---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: %s, namespace: flux-system}\n"+
		"spec:\n  sourceRef: {kind: GitRepository, name: flux-system}\n  path: %s\n  %s\n", name, path, more)
}

func configMap(name, data string) string {
	return "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata: {" + data + "}\n"
}

func setting(kind, path, value string) string {
	return fmt.Sprintf("patches: [{target: {kind: %s}, patch: '[{\"op\": \"add\", \"path\": %q, \"value\": %s}]'}]", kind, path, value)
}

func TestWhichBuildsThereAre(t *testing.T) {
	const base = "resources: [release.yaml]"
	for name, c := range map[string]struct {
		files tree
		want  []string // each release's build and host
	}{
		"a loose file": {tree{}, []string{" base"}},
		"overlays, and not their base": {tree{
			"apps/kustomization.yaml": base, "a/kustomization.yaml": "resources: [../apps]",
			"b/kustomization.yaml": "bases: [../apps]\n" + setting("HelmRelease", "/spec/values/host", `"b"`),
		}, []string{"a base", "b b"}},
		"a file that its folder's kustomization leaves out": {tree{"apps/kustomization.yaml": "namespace: x"}, []string{" base"}},
		"a Flux Kustomization, and not its overlay": {tree{
			"apps/kustomization.yaml": base, "c/k.yaml": flux("k", "./apps", setting("HelmRelease", "/spec/values/host", `"k"`)),
		}, []string{"c/k.yaml:flux-system/k k"}},
		"a bootstrapped cluster": {tree{
			"c/flux-system/sync.yaml": flux("flux-system", "./c", ""), "c/flux-system/kustomization.yaml": "resources: [sync.yaml]",
			"c/k.yaml": flux("k", "apps", ""),
		}, []string{"c:flux-system/k base"}},
		"one whose own patch gives its path": {tree{
			"flux/sync.yaml": flux("flux-system", "./unset", ""), "flux/kustomization.yaml": "resources: [sync.yaml]",
			"c/kustomization.yaml": "resources: [../flux, ../apps/release.yaml]\n" + setting("Kustomization", "/spec/path", `"./c"`),
		}, []string{"c:flux-system/flux-system base"}},
		"a FluxInstance": {tree{
			"i.yaml":   "apiVersion: fluxcd.controlplane.io/v1\nkind: FluxInstance\nmetadata: {name: flux, namespace: flux-system}\nspec: {sync: {path: c}}",
			"c/k.yaml": flux("k", "apps", ""),
		}, []string{"c:flux-system/k base"}},
		"a path from the parent's variable": {tree{
			"apps/kustomization.yaml": base, "units/k.yaml": flux("k", "./${DIR}", ""),
			"root.yaml": flux("root", "./units", "postBuild: {substitute: {DIR: apps}}"),
		}, []string{"root.yaml:flux-system/k base"}},
		"the root of another repository": {tree{
			"k.yaml":     flux("k", "./apps", ""),
			"other.yaml": strings.Replace(flux("other", "./", ""), "name: flux-system}\n  path", "name: other}\n  path", 1),
		}, []string{"k.yaml:flux-system/k base"}},
		"what .sourceignore leaves out": {tree{
			"k.yaml": flux("k", "./apps", ""), "apps/notes/values.yaml": "a: b", "apps/.sops.yaml": "a: b", ".sourceignore": "notes/",
		}, []string{"k.yaml:flux-system/k base"}},
	} {
		t.Run(name, func(t *testing.T) {
			c.files["apps/release.yaml"] = release
			var got []string
			for _, o := range c.files.releases() {
				got = append(got, o.BuildName()+" "+o.Text("spec", "values", "host"))
				if o.Source() == nil || o.Source().File.Path != "apps/release.yaml" || o.Build != nil && len(o.Build.Gaps()) > 0 {
					t.Errorf("%s has the source %v and the gaps %v", o.BuildName(), o.Source(), o.Build.Gaps())
				}
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestABuildThatCannotBeMadeSaysWhy(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: absent}, stringData: {a: canary}}"
	for _, c := range []struct{ resource, more, says string }{
		{server.URL + "/a.yaml?canary", "", "is remote"},
		{"../absent", "", "../absent is not among the inputs"},
		{"", "components: [" + server.URL + "/org/repo.git]", "is remote"},
		{"", "patches: [{path: '" + server.URL + "/p.yaml'}]", "a remote file"},
		{"", "transformers: ['" + server.URL + "/t.yaml']", "a remote file"},
		{"", "patches: [{path: absent.yaml}]", "a/absent.yaml is not among the inputs"},
		{"", "secretGenerator: [{name: s, files: [../../absent]}]", "not among the inputs"},
		{"", "patches: [{patch: '" + secret + "'}]", "Secret.v1.[noGrp]/absent.[noNs] matches nothing"},
		{"", "patches: [{patch: 'a: canary'}]", "a patch is not valid"},
		{"", "secretGenerator: [{name: s, literals: [canary]}]", "could quote a Secret"},
		{"", setting("HelmRelease", "/spec/absent/a", `"canary"`), "cannot add /spec/absent/a"},
		{"", "generators: [\"apiVersion: a/v1\\nkind: Plugin\\nmetadata: {name: p}\"]", "needs a plugin"},
		{"", "resorces: []", "unknown field resorces"},
		{"release.yaml", "", "twice"},
	} {
		files := tree{"a/release.yaml": release, "a/kustomization.yaml": fmt.Sprintf("resources: [release.yaml, %q]\n%s", c.resource, c.more)}
		if c.resource == "" {
			files["a/kustomization.yaml"] = "resources: [release.yaml]\n" + c.more
		}
		gaps := files.releases()[0].Build.Gaps()
		if len(gaps) != 1 || !strings.Contains(gaps[0].Cause, c.says) || strings.Contains(gaps[0].Cause, "canary") {
			t.Errorf("%s%s: got %+v, want %q", c.resource, c.more, gaps, c.says)
		}
	}
	if requests.Load() > 0 {
		t.Errorf("the builds made %d requests", requests.Load())
	}
}

func TestTheRestOfABuildIsMadeWithoutWhatIsMissing(t *testing.T) {
	o := tree{
		"release.yaml":       release,
		"kustomization.yaml": "resources:\n  - absent.yaml\n  - release.yaml\n" + setting("HelmRelease", "/spec/values/host", `"patched"`),
	}.release(t)
	if gaps := o.Build.Gaps(); o.Text("spec", "values", "host") != "patched" || len(gaps) != 1 || gaps[0].At.Line != 2 {
		t.Errorf("got %v and %+v", o.Value, gaps)
	}
}

func TestARunawayBuildIsStopped(t *testing.T) {
	defer func(usual time.Duration) { maxBuildTime = usual }(maxBuildTime)
	maxBuildTime = 300 * time.Millisecond
	doubling := strings.Repeat("{op: copy, from: /spec, path: /spec/values/a}, {op: copy, from: /spec, path: /spec/values/b}, ", 40)
	gaps := tree{
		"release.yaml":       release,
		"kustomization.yaml": "resources: [release.yaml]\npatches: [{target: {}, patch: \"# doubles\\n[" + doubling + "]\"}]",
	}.release(t).Build.Gaps()
	if len(gaps) != 1 || !strings.Contains(gaps[0].Cause, "more than") {
		t.Errorf("got %+v", gaps)
	}
}

func TestVariables(t *testing.T) {
	const (
		fromBoth = "postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}, {kind: Secret, name: vars}]}"
		secret   = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: vars}\nstringData: {B: canary}\n"
	)
	const secretFirst = "postBuild: {substituteFrom: [{kind: Secret, name: vars}, {kind: ConfigMap, name: vars}]}"
	filledBy := func(kind, spec string) string {
		return configMap("vars", "A: a") + "---\napiVersion: a/v1\nkind: " + kind + "\nmetadata: {name: vars}\nspec: {" + spec + "}\n"
	}
	for _, c := range []struct{ name, postBuild, beside, want string }{
		{"no postBuild", "", "", "${A} ${B:=b} ${C:=c}"},
		{"no variables", "postBuild: {}", "", "${A} ${B:=b} ${C:=c}"},
		{"inline beats a ConfigMap", "postBuild: {substitute: {A: x}, substituteFrom: [{kind: ConfigMap, name: vars}]}", configMap("vars", "A: a, B: y"), "x y c"},
		{"a Secret's own stay unknown", fromBoth, configMap("vars", "A: a, B: y") + secret, "a ? c"},
		{"an absent Secret may hold any", fromBoth, configMap("vars", "A: a"), "? ? ?"},
		{"but not beat a later entry", secretFirst, configMap("vars", "A: a"), "a ? ?"},
		{"nor an inline one", strings.Replace(fromBoth, "{", "{substitute: {A: x}, ", 1), configMap("vars", "A: a"), "x ? ?"},
		{"an encrypted one shows its keys", fromBoth, configMap("vars", "A: a") + secret + "sops: {mac: a}\n", "a ? c"},
		{"so does a sealed one", fromBoth, filledBy("SealedSecret", "encryptedData: {B: x}"), "a ? ?"},
		{"and an external one", fromBoth, filledBy("ExternalSecret", "data: [{secretKey: B}]"), "a ? ?"},
		{"which may set it", fromBoth, filledBy("ExternalSecret", "data: [{secretKey: A}]"), "? ? ?"},
		{"or take all keys", fromBoth, filledBy("ExternalSecret", "data: [{secretKey: B}], dataFrom: [{}]"), "? ? ?"},
		{"unless it has a template", fromBoth, filledBy("ExternalSecret", "dataFrom: [{}], target: {template: {data: {B: x}}}"), "a ? ?"},
	} {
		set := tree{"apps/release.yaml": release, "k.yaml": flux("k", "./apps", c.postBuild) + c.beside}.release(t).Variables()
		got, _ := set.Assuming("?").Text("${A} ${B:=b} ${C:=c}")
		if hidden, _ := set.Text("${B}"); got != c.want || strings.Contains(c.want, "?") != variables.Unknown(hidden) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAReferenceStaysInItsCluster(t *testing.T) {
	files := tree{"apps/release.yaml": release, "config/a/c.yaml": configMap("more", "of: a"), "config/b/c.yaml": configMap("more", "of: b")}
	for _, name := range []string{"a", "b"} {
		files["clusters/"+name+"/k.yaml"] = flux("apps", "./apps", "") + flux("config", "./config/"+name, "")
	}
	files["clusters/c/k.yaml"] = flux("apps", "./apps", "")
	var got []string
	for _, o := range files.releases() {
		if found := o.Lookup("ConfigMap", "apps", "more"); found.Sole() != nil {
			got = append(got, found.Sole().Text("data", "of"))
		} else {
			got = append(got, "skipped "+found.Anothers)
		}
	}
	if want := []string{"a", "b", "skipped clusters/b/k.yaml"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLocateFindsTheLineToEdit(t *testing.T) {
	o := tree{
		"base/release.yaml": release,
		"prod/merge.yaml":   "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: app, namespace: apps}\nspec:\n  values:\n    merged: 1\n",
		"prod/kustomization.yaml": `resources: [../base/release.yaml]
patches:
  - path: merge.yaml
  - target: {kind: HelmRelease}
    patch: |
      - {op: add, path: /spec/values/added, value: 1}
      - {op: add, path: /spec/values/list/-, value: b}
  - target: {name: another}
    patch: '[{"op": "add", "path": "/spec/values/added", "value": 2}]'
replacements:
  - source: {kind: HelmRelease}
    targets:
      - {select: {kind: HelmRelease}, fieldPaths: [spec.values.copied], options: {create: true}}
`,
		"k.yaml": flux("k", "./prod", "patches:\n    - target: {kind: HelmRelease}\n      patch: |\n        - op: add\n          path: /spec/values/flux\n          value: 1"),
	}.release(t)
	for field, want := range map[string]string{
		"host": "base/release.yaml:6", "absent": "base/release.yaml:5", "list.0": "base/release.yaml:7", "merged": "prod/merge.yaml:6",
		"added": "prod/kustomization.yaml:6", "list.1": "prod/kustomization.yaml:7", "copied": "prod/kustomization.yaml:13", "flux": "k.yaml:13",
	} {
		place := o.Locate(schemas.Path{"spec", "values"}.Child(strings.Split(field, ".")...))
		if got := fmt.Sprint(place.File.Path, ":", place.Line); got != want {
			t.Errorf("%s is at %s, want %s", field, got, want)
		}
	}
}

func TestFluxIsReadFromItsCluster(t *testing.T) {
	controller := func(tag string) string {
		return "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: helm-controller}\n" +
			"spec: {template: {spec: {containers: [{image: 'ghcr.io/fluxcd/helm-controller:" + tag + "', args: []}]}}}\n"
	}
	instance := func(version string) string {
		return "apiVersion: fluxcd.controlplane.io/v1\nkind: FluxInstance\nmetadata: {name: flux}\nspec:\n  distribution: {version: " + version + "}\n" +
			"  kustomize: {patches: [{target: {name: (kustomize|helm)-controller}, patch: 'value: --feature-gates=A=true,B=false'},\n" +
			"    {target: {name: source-controller}, patch: 'value: --feature-gates=C=true'}]}"
	}
	gates := []string{"A"}
	for name, c := range map[string]struct {
		files tree
		want  Flux
	}{
		"a gate that a patch adds": {tree{
			"c/gotk.yaml": controller("v1.6.2"), "d/gotk.yaml": controller("v1.4.5"), "c/k.yaml": flux("k", "./apps", ""),
			"c/kustomization.yaml": "resources: [gotk.yaml, k.yaml]\n" +
				setting("Deployment", "/spec/template/spec/containers/0/args/-", `"--feature-gates=A=true,B=false"`),
		}, Flux{"1.6.2", gates}},
		"two that are as near": {tree{"c/gotk.yaml": controller("v1.6.2"), "d/gotk.yaml": controller("v1.4.5")}, Flux{}},
		"a FluxInstance":       {tree{"flux.yaml": instance("2.7.x")}, Flux{"2.7", gates}},
		"one that floats":      {tree{"flux.yaml": instance("2.x")}, Flux{"", gates}},
	} {
		c.files["apps/release.yaml"] = release
		if got := c.files.release(t).Flux(); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
