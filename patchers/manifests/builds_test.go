package manifests

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

const (
	onBase    = "resources: [../base]\n"
	wipe      = "- {op: replace, path: /spec/values, value: {hostname: prod.test}}"
	ownSecret = "postBuild: {substituteFrom: [{kind: Secret, name: site}]}"
)

// withBase adds a base with Rancher's release, unless the tree has one of its own.
func (files tree) withBase() tree {
	all := tree{
		"base/release.yaml":       releaseText("rancher", "2.13.3", inline("hostname: base.test")),
		"base/kustomization.yaml": "resources: [release.yaml]\n",
	}
	maps.Copy(all, files)
	return all
}

func patching(t tester) Request {
	return Request{Options: patchers.Options{Profile: checking(t).Profile}}
}

func (files tree) changed(after tree) string {
	changes := tree{}
	for name, text := range after {
		if files[name] != text {
			changes[name] = ""
		}
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(changes.String(), "==>", "")), " ")
}

func TestEachBuildGetsItsPatchInTheRightFile(t *testing.T) {
	patches := listOf("patches", patchEntry(wipe))
	for name, c := range map[string]struct {
		files   tree
		changed string
	}{
		"one patch suits all": {tree{
			"a/kustomization.yaml": onBase + "namespace: cattle-system\n",
			"b/kustomization.yaml": onBase + listOf("patches", patchEntry("- {op: add, path: /spec/values/debug, value: true}")),
		}, "base/release.yaml"},
		"an overlay wipes the values": {tree{"a/kustomization.yaml": onBase, "b/kustomization.yaml": onBase + patches}, "b/kustomization.yaml base/release.yaml"},
		"as Windows saves it": {tree{
			"b/kustomization.yaml": "\uFEFF" + strings.ReplaceAll(strings.TrimSpace(onBase+patches), "\n", "\r\n"),
		}, "b/kustomization.yaml base/release.yaml"},
		"with its patches in flow style": {tree{
			"b/kustomization.yaml": onBase + "patches: [{path: wipe.yaml, target: {kind: HelmRelease}}]\n", "b/wipe.yaml": wipe,
		}, "b/kustomization.yaml base/release.yaml"},
		"a component, beside an empty list": {tree{
			"b/kustomization.yaml": onBase + "patches: [] # none yet\ncomponents: [../c]\n",
			"c/kustomization.yaml": "kind: Component\napiVersion: kustomize.config.k8s.io/v1alpha1\n" + patches,
		}, "b/kustomization.yaml base/release.yaml"},
		"an overlay that two others share": {tree{
			"mid/kustomization.yaml": onBase + patches, "a/kustomization.yaml": "resources: [../mid]\n", "b/kustomization.yaml": "resources: [../mid]\nnamePrefix: b-\n",
		}, "a/kustomization.yaml b/kustomization.yaml base/release.yaml"},
		"with a prefix at two levels": {tree{
			"mid/kustomization.yaml": onBase + patches + "namePrefix: m-\n", "b/kustomization.yaml": "resources: [../mid]\nnamePrefix: b-\n",
		}, "b/kustomization.yaml base/release.yaml"},
		"with the older kind of JSON patch, which runs last": {tree{
			"b/kustomization.yaml": onBase + "namePrefix: b-\n" + listOf("patchesJson6902", patchEntry(wipe)),
		}, "b/kustomization.yaml base/release.yaml"},
		"one cluster in cluster mode": {tree{
			"a/kustomization.yaml": onBase, "b/kustomization.yaml": onBase + "labels: [{pairs: {farrier.io/enabled: 'true'}}]\n",
		}, "b/kustomization.yaml base/release.yaml"},
		"a staged upgrade": {tree{
			"a/kustomization.yaml": onBase, "b/kustomization.yaml": onBase + listOf("patches", patchEntry(mergePatch("chart: {spec: {version: 2.10.6}}"))),
		}, "b/kustomization.yaml base/release.yaml"},
		"a Flux Kustomization": {tree{"k.yaml": fluxKustomization("apps", "base", patches)}, "base/release.yaml k.yaml"},
		"a placeholder": {tree{
			"base/release.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: rancher, namespace: cattle-system}\nspec: {}\n",
			"k.yaml": fluxKustomization("apps", "base", listOf("patches", patchEntry(mergePatch(
				"interval: 5m\nchart: {spec: {chart: rancher, version: 2.13.3, sourceRef: {kind: HelmRepository, name: charts}}}")))),
		}, "k.yaml"},
		"an overlay that deletes the release": {tree{
			"a/kustomization.yaml": onBase, "b/kustomization.yaml": onBase + listOf("patches", patchEntry("$patch: delete\n"+mergePatch("{}"))),
		}, "base/release.yaml"},
		"a ConfigMap that two versions need otherwise": {tree{
			"base/release.yaml":    releaseText("rancher", "2.13.3", "valuesFrom: [{kind: ConfigMap, name: more}]") + "---\n" + configMap("more", "extraEnv: [{name: TZ, value: UTC}]"),
			"a/kustomization.yaml": onBase, "b/kustomization.yaml": onBase + listOf("patches", patchEntry(mergePatch("chart: {spec: {version: 2.10.6}}"))),
		}, "a/kustomization.yaml b/kustomization.yaml"},
		"a Secret's variable that changes no verdict": {tree{
			"base/release.yaml": releaseText("rancher", "2.13.3", inline("hostname: rancher.${DOMAIN}")), "k.yaml": fluxKustomization("apps", "base", ownSecret),
		}, "base/release.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			files := c.files.withBase()
			if _, report := files.patch(t, checking(t)); !report.HasError() {
				t.Fatal("check passes before the patch")
			}
			patched, report := files.patch(t, patching(t))
			if got := files.changed(patched); got != c.changed || report.HasError() {
				t.Fatalf("changed %s, with %q", got, errorsIn(report))
			}
			patched.mustPass(t)
			if again, _ := patched.patch(t, patching(t)); !maps.Equal(again, patched) {
				t.Errorf("a second patch gives:\n%s", again)
			}
			if removed, _ := patched.patch(t, Request{Options: patchers.Options{Remove: true}}); !maps.Equal(removed, files) {
				t.Errorf("--remove gives %q", map[string]string(removed))
			}
		})
	}
}

func TestCheckFailsWhatItCannotProve(t *testing.T) {
	const remote = "https://git.example.test/org/repo//"
	substituted := func(version, values string) tree {
		return tree{"base/release.yaml": releaseText("rancher", version, inline(values)), "k.yaml": fluxKustomization("apps", "base", ownSecret)}
	}
	for name, c := range map[string]struct {
		files       tree
		code        schemas.Code
		place, says string
	}{
		"a remote base beside the release": {
			tree{"a/kustomization.yaml": "resources:\n  - ../base\n  - " + remote + "more\n"}, schemas.CodeUnchecked, "a/kustomization.yaml:3", "the build a cannot be made",
		},
		"a remote base named after the chart": {
			tree{"a/kustomization.yaml": "resources: ['" + remote + "apps/rancher/base?ref=v1']"}, schemas.CodeUnchecked, "a/kustomization.yaml:1", "is remote",
		},
		"a patch of the release in a missing base": {
			tree{"a/kustomization.yaml": "resources: [../gone]\n" + listOf("patches", patchEntry(wipe))}, schemas.CodeUnchecked, "a/kustomization.yaml:1", "../gone is not among",
		},
		"a path that is not among the inputs": {
			tree{"k.yaml": fluxKustomization("apps", "apps/fleet", "")}, schemas.CodeUnchecked, "k.yaml:8", "its path is not among",
		},
		"a version from a Secret":    {substituted("${VERSION}", "debug: true"), schemas.CodeVersionUnknown, "base/release.yaml:8", ""},
		"a default that it may beat": {substituted("${VERSION:=2.13.3}", "debug: true"), schemas.CodeVersionUnknown, "base/release.yaml:8", ""},
		"a flag that an overlay sets": {
			tree{"a/kustomization.yaml": onBase + listOf("patches", patchEntry("- op: add\n  path: /spec/values/features\n  value: nonsense=true"))},
			schemas.CodeFeaturesInvalid, "a/kustomization.yaml:7", "nonsense",
		},
		"a missing patch": {
			tree{"a/kustomization.yaml": onBase + "patches:\n  - path: gone.yaml\n"}, schemas.CodeUnchecked, "a/kustomization.yaml:3", "a/gone.yaml is not among",
		},
		"a pin that is set after Farrier's patch": {
			tree{"a/kustomization.yaml": onBase + "commonAnnotations: {farrier.io/profile: minimal}"}, schemas.CodeOverlayOverrides, "a/kustomization.yaml:1", "in the build a",
		},
		"a path that an absent Secret may change": {
			tree{
				"k.yaml": fluxKustomization("top", "one", "postBuild: {substituteFrom: [{kind: ConfigMap, name: v}, {kind: Secret, name: v}]}") +
					"---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: v}\ndata: {APPS: base}\n",
				"one/k.yaml": fluxKustomization("apps", "${APPS}", ""),
			},
			schemas.CodeUnchecked, "one/k.yaml:8", "may override",
		},
		"a template that does not name its chart": {
			tree{"t.yaml": releaseText("{{ .a }}", "0.13.4", "{{- if .fleet }}\nvalues: {}")}, schemas.CodeFileSkipped, "t.yaml:0", "template",
		},
		"a release in UTF-16": {tree{"w.yaml": utf16Of(releaseText("fleet", "0.13.4", ""))}, schemas.CodeFileSkipped, "w.yaml:0", "UTF-8"},
	} {
		t.Run(name, func(t *testing.T) {
			patched, _ := c.files.withBase().patch(t, patching(t))
			_, report := patched.patch(t, checking(t))
			f, _ := findingOf(report, c.code)
			if f.File == "" && len(report.Releases) > 0 {
				f.File = report.Releases[0].File
			}
			// Farrier's two annotations move the base's lines down.
			if patched["base/release.yaml"] != c.files.withBase()["base/release.yaml"] && f.File == "base/release.yaml" {
				f.Line -= 3
			}
			if f.Severity != schemas.SeverityError || f.File+":"+asJSON(f.Line) != c.place || !strings.Contains(f.Message, c.says) {
				t.Errorf("got %+v among %q", f, errorsIn(report))
			}
		})
	}
}

func utf16Of(ascii string) string {
	return "\xff\xfe" + strings.Join(strings.Split(ascii, ""), "\x00") + "\x00"
}

func TestWhatCannotHoldARelease(t *testing.T) {
	patched, _ := tree{
		"other/kustomization.yaml": "resources: ['https://git.example.test/rancher/local-path-provisioner//deploy', absent.yaml]",
		"latin1.yaml":              "# caf\xe9\nkind: Namespace\n",
		"k.yaml":                   fluxKustomization("other", "elsewhere", ""),
	}.withBase().patch(t, patching(t))
	patched.mustPass(t)
}

func TestARunWithNoReleaseNamesAMissingBase(t *testing.T) {
	_, report := tree{"kustomization.yaml": onBase}.patch(t, checking(t))
	if f, _ := findingOf(report, schemas.CodeUnchecked); !strings.Contains(f.Message, "../base is not among the inputs") || f.Line != 1 {
		t.Errorf("got %+v", findings(report))
	}
}

func TestAnOwnPatchFollowsLaterEdits(t *testing.T) {
	const add = "- {op: add, path: /spec/values/extraTolerations, value: [{key: first, operator: Exists}]}"
	files := tree{"a/kustomization.yaml": onBase, "b/kustomization.yaml": onBase + listOf("patches", patchEntry(add))}.withBase()
	patched, _ := files.patch(t, patching(t))
	for name, edit := range map[string]func(string) string{
		"another toleration": func(text string) string { return strings.Replace(text, "first", "second", 1) },
		"another name":       func(text string) string { return "namePrefix: new-\n" + strings.Replace(text, "first", "second", 1) },
		"none any more":      func(text string) string { return strings.Replace(text, "extraTolerations", "unrelated", 1) },
	} {
		edited, direct := maps.Clone(patched), maps.Clone(files)
		edited["b/kustomization.yaml"], direct["b/kustomization.yaml"] = edit(patched["b/kustomization.yaml"]), edit(files["b/kustomization.yaml"])
		if _, report := edited.patch(t, checking(t)); !strings.Contains(asJSON(errorsIn(report)), string(schemas.CodeOutOfDate)) {
			t.Errorf("%s: check gives %q", name, errorsIn(report))
		}
		got, _ := edited.patch(t, patching(t))
		if want, _ := direct.patch(t, patching(t)); !maps.Equal(got, want) {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestTheRepositoryDescribesItsCluster(t *testing.T) {
	instance := func(version, more string) string {
		return "apiVersion: fluxcd.controlplane.io/v1\nkind: FluxInstance\nmetadata: {name: flux}\nspec:\n  distribution: {version: " + version + "}\n" + more
	}
	const gate = "  kustomize: {patches: [{target: {name: helm-controller}, patch: 'value: --feature-gates=UseHelm3Defaults=true'}]}"
	farrier := func(values string) string {
		return releaseText("farrier", "0.1.0", inline(values)) + "---\n" + profileText("test", "disableSystemUpgradeController: true, "+tolerant)
	}
	for _, c := range []struct {
		beside, workload string
		want             schemas.Verdict
	}{
		{"", "rancher-pre-upgrade", schemas.VerdictUnknown},
		{instance("2.9.x", ""), "rancher-pre-upgrade", schemas.VerdictSchedules},
		{instance("2.7.x", ""), "rancher-pre-upgrade", schemas.VerdictPending},
		{instance("2.9.x", gate), "rancher-pre-upgrade", schemas.VerdictPending},
		{"", "fleet-agent", schemas.VerdictPending},
		{farrier("podAdmission: {profile: test}"), "fleet-agent", schemas.VerdictSchedules},
		{farrier("podAdmission: {profile: test, enabled: false}"), "fleet-agent", schemas.VerdictPending},
		{farrier("podAdmission: {profile: absent}"), "fleet-agent", schemas.VerdictPending},
	} {
		patched, _ := tree{"beside.yaml": c.beside}.withBase().patch(t, patching(t))
		request := checking(t)
		request.FluxVersion, request.Check.Admission = "", false
		_, report := patched.patch(t, request)
		got := map[string]schemas.Verdict{}
		for _, row := range report.Releases[0].Coverage {
			got[row.Workload] = row.Verdict
		}
		if got[c.workload] != c.want {
			t.Errorf("%s is %s, want %s, beside:\n%s", c.workload, got[c.workload], c.want, c.beside)
		}
	}
}

func TestAnImpliedProfileYieldsToTheRepository(t *testing.T) {
	const plan = "apiVersion: upgrade.cattle.io/v1\nkind: Plan\nmetadata: {name: servers}\n"
	runCases(t, []ruleCase{
		{name: "a Plan", others: tree{"plan.yaml": plan}, code: schemas.CodeProfileNeeded, says: "the Plan servers in plan.yaml"},
		{name: "the user's own controller", others: tree{"c.yaml": releaseText("system-upgrade-controller", "106.0.0", "")}, code: schemas.CodeProfileNeeded, says: "c.yaml"},
		{name: "the only profile", others: tree{"plan.yaml": plan, "p.yaml": profileText("p", tolerant)}, want: map[string]string{"features": "null", "extraTolerations": "[" + infra + "]"}},
	})
}

func TestValuesThatOthersReadAreNotEdited(t *testing.T) {
	const from = "valuesFrom: [{kind: ConfigMap, name: more}]"
	shared := configMap("more", "extraEnv: [{name: TZ, value: UTC}]")
	runCases(t, []ruleCase{
		{name: "another chart's release", spec: from, others: tree{"c.yaml": shared, "o.yaml": releaseText("podinfo", "6.7.0", from)}, code: schemas.CodeValuesFromUnresolved, says: "podinfo in o.yaml"},
		{name: "an immutable ConfigMap", spec: from, others: tree{"c.yaml": shared + "immutable: true\n"}, code: schemas.CodeValuesFromUnresolved, says: "is immutable"},
	})
}

func TestARequestsBuildIsBounded(t *testing.T) {
	doubling := strings.Repeat("- {op: copy, from: /spec, path: /spec/values/a}\n- {op: copy, from: /spec, path: /spec/values/b}\n", 40)
	var files []File
	for name, text := range (tree{"k.yaml": fluxKustomization("apps", "base", listOf("patches", patchEntry(doubling)))}).withBase() {
		files = append(files, File{Path: name, Data: []byte(text)})
	}
	request := checking(t)
	request.Files, request.Caps = files, limit.Request
	result, err := Patch(request)
	if f, _ := findingOf(result.Report, schemas.CodeUnchecked); err != nil || !strings.Contains(f.Message, "more than 64 MiB") {
		t.Errorf("got %v and %q", err, errorsIn(result.Report))
	}
	request.Caps[limit.BuildTime] = 1
	if _, err := Patch(request); !errors.As(err, new(*limit.Error)) {
		t.Errorf("with no time, got %v", err)
	}
}
