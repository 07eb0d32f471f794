package manifests

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/schemas"
)

const (
	stable   = "https://releases.rancher.com/server-charts/stable"
	ownEdge  = "extraTolerations: [" + edge + "]\n"
	hostname = "hostname: r.example.test\n"
)

// under nests a text, and is empty if the text is.
func under(key, text string) string {
	if text == "" {
		return ""
	}
	return key + "\n" + indent(text, 2)
}

func applicationText(name, helm string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: " + name + "\nspec:\n" +
		"  destination: {name: in-cluster, namespace: cattle-system}\n  sources:\n    - {repoURL: 'https://git.example.test/a', ref: git}\n" +
		"    - repoURL: " + stable + "\n      chart: rancher\n      targetRevision: 2.13.3\n" + strings.TrimSuffix(indent(under("helm:", helm)+"name: a", 6), "\n") + "\n"
}

func cattleText(kind, spec string) string {
	return "apiVersion: helm.cattle.io/v1\nkind: " + kind + "\nmetadata: {name: rancher, namespace: kube-system}\n" + under("spec:", spec)
}

func helmChartText(spec string) string {
	return cattleText("HelmChart", "repo: "+stable+"\nchart: rancher\nversion: 2.13.3\ntargetNamespace: cattle-system\n"+spec)
}

func umbrellaText(dependency string) string {
	return "apiVersion: v2\nname: platform\nversion: 0.1.0\ndependencies:\n  - {name: rancher, repository: '" + stable + "', " + dependency + "}\n"
}

func bundleText(helm, rest string) string {
	return "defaultNamespace: cattle-system\n" + under("helm:", "repo: "+stable+"\nchart: rancher\nversion: 2.13.3\n"+helm) + rest
}

func inflationText(entry string) string {
	return "helmCharts:\n  - name: rancher\n" + indent("repo: "+stable+"\nversion: 2.13.3\nreleaseName: rancher\nnamespace: cattle-system\n"+entry, 4)
}

func environmentText(unit string) string {
	return under("units:", under("rancher:", "enabled: true\n"+unit))
}

func unitText(spec string) string {
	return environmentText("helm_repo_url: " + stable + "\n" +
		under("helmrelease_spec:", "chart: {spec: {chart: rancher, version: 2.13.3}}\ntargetNamespace: cattle-system\n"+spec))
}

func sylva(spec, environment string) tree {
	return tree{"chart/Chart.yaml": "name: sylva-units\n", "chart/values.yaml": unitText(spec), "prod/values.yaml": environmentText(environment)}
}

func pathApplication(helm string) string {
	return strings.NewReplacer("chart: rancher", "path: platform", stable, "https://git.example.test/a").Replace(applicationText("rancher", helm))
}

func releaseFromGit(folder, spec string) string {
	return strings.NewReplacer("chart: rancher", "chart: "+folder, "HelmRepository", "GitRepository").Replace(releaseText("rancher", "*", spec))
}

// installerCase is a repository that is patched with a profile for the taint, checked, and given back.
type installerCase struct {
	files tree
	// changes lists the files that patch changes. With none, it must give an error unless it warns.
	changes []string
	// holds has texts that the patched files have, by path.
	holds map[string][]string
	// code is that of a finding of patch. failure is that of an error of check afterwards, if it has any.
	code, failure schemas.Code
	says          string
	noAdmission   bool
}

func (c installerCase) run(t *testing.T) {
	options := patchers.Options{Profile: profileOf(t, "disableSystemUpgradeController: true, tolerations: ["+infra+"]"), FluxVersion: "2.9"}
	patched, report := c.files.patch(t, Request{Options: options})
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(patched)), func(path string) bool { return patched[path] == c.files[path] })
	if _, found := findingOf(report, c.code); !slices.Equal(changed, c.changes) || found != (c.code != "") {
		t.Fatalf("changed %v, with %s:\n%s", changed, asJSON(findings(report)), patched)
	}
	for path, texts := range c.holds {
		for _, text := range texts {
			if !strings.Contains(patched[path], text) {
				t.Errorf("%s lacks %q:\n%s", path, text, patched[path])
			}
		}
	}
	options.Check = &patchers.Check{Taints: []string{"dedicated=infra:NoSchedule"}, Admission: !c.noAdmission}
	again, checked := patched.patch(t, Request{Options: options})
	f, _ := findingOf(checked, c.failure)
	if checked.HasError() != (c.failure != "") || c.failure != "" && f.Severity != schemas.SeverityError || !maps.Equal(again, patched) {
		t.Errorf("check gives %s for:\n%s", asJSON(findings(checked)), patched)
	}
	said := asJSON(findings(report)) + asJSON(findings(checked))
	if !strings.Contains(said, c.says) || strings.Contains(said, "cluster mode") {
		t.Errorf("want %q and no word of cluster mode in %s", c.says, said)
	}
	if removed, _ := patched.patch(t, Request{Options: patchers.Options{Remove: true}}); !maps.Equal(removed, c.files) {
		t.Errorf("--remove leaves:\n%s", removed)
	}
}

func runInstallerCases(t *testing.T, cases map[string]installerCase) {
	t.Parallel()
	for name, c := range cases {
		t.Run(name, c.run)
	}
}

const (
	unresolved = schemas.CodeValuesFromUnresolved
	overridden = schemas.CodeOverlayOverrides
)

func TestApplications(t *testing.T) {
	app := func(helm string) tree { return tree{"app.yaml": applicationText("rancher", helm)} }
	with := func(files tree, more ...string) tree {
		for pair := range slices.Chunk(more, 2) {
			files[pair[0]] = pair[1]
		}
		return files
	}
	own, file := []string{"app.yaml"}, "valueFiles: [$git/v/common.yaml]\n"
	overlay := func(patch string) string {
		return "resources: [../base]\npatches:\n  - target: {kind: Application}\n    patch: '- " + patch + "'\n"
	}
	built := func(patch string) tree {
		return tree{
			"base/app.yaml": applicationText("rancher", "valuesObject: {features: legacy=false}"), "base/kustomization.yaml": "resources: [app.yaml]\n",
			"a/kustomization.yaml": "resources: [../base]\ncommonAnnotations: {team: a}\n", "b/kustomization.yaml": overlay(patch),
		}
	}
	twoSources := func(address string) tree {
		text := applicationText("rancher", "valueFiles: [$git/v.yaml, $more/w.yaml]") + "    - {repoURL: '" + address + "', ref: more}\n"
		return tree{"app.yaml": text, "v.yaml": ownEdge, "w.yaml": hostname}
	}
	cloned := func(files tree, address string) tree {
		return with(files, ".git/HEAD", "", ".git/config",
			"[remote \"origin\"]\n\turl = "+address+"\n[submodule \"a\"]\n\turl = https://git.example.test/a\n")
	}
	ofRef := func(address string) tree { return cloned(with(app(file), "v/common.yaml", ownEdge), address) }
	runInstallerCases(t, map[string]installerCase{
		"a file of another repository": {
			files: ofRef("https://me:canary@git.example.test/b.git"), code: unresolved, failure: unresolved, says: "is in another repository",
		},
		"a file of this one, by an alias of SSH": {files: ofRef("work:A.git"), changes: []string{"app.yaml", "v/common.yaml"}},
		"a clone of a folder has no address":     {files: ofRef("/srv/b"), changes: []string{"app.yaml", "v/common.yaml"}},
		"a chart of another repository": {
			files: cloned(tree{
				"app.yaml": pathApplication("releaseName: rancher"), "platform/Chart.yaml": umbrellaText("version: 2.13.3"), "platform/values.yaml": "",
			}, "git@git.example.test:b"),
			changes: []string{"platform/values.yaml"}, code: schemas.CodeChartAmbiguous, failure: schemas.CodeChartAmbiguous, says: "another repository",
		},
		"no helm field":            {files: app(""), changes: own},
		"hooks need admission":     {files: app(""), changes: own, noAdmission: true, failure: schemas.CodeUnschedulable, says: "rancher-pre-upgrade would stay"},
		"valuesObject hides value": {files: app("values: 'features: legacy=true'\nvaluesObject: {}"), changes: own, code: schemas.CodeValueIgnored},
		"escaped commas stay so": {
			files: app(`parameters: [{name: features, value: 'legacy=true\,rke2=true'}]`), changes: own,
			holds: map[string][]string{"app.yaml": {`rke2=true\,` + off}},
		},
		"forceString beats a later parameter": {
			files:   app("parameters:\n  - {name: features, value: legacy=true, forceString: true}\n  - {name: features, value: rke2=true}"),
			changes: own, holds: map[string][]string{"app.yaml": {"legacy=true," + off, "value: rke2=true}"}},
		},
		"a build variable in the flags":   {files: app("parameters: [{name: features, value: $ARGOCD_ENV_F}]"), code: unresolved, failure: unresolved},
		"a build variable elsewhere":      {files: app("parameters: [{name: hostname, value: $ARGOCD_APP_NAME}]"), changes: own},
		"a list made of parameters":       {files: app("parameters: [{name: 'extraEnv[0].name', value: A}]"), code: unresolved, failure: unresolved},
		"a file that is not an input":     {files: app(file), code: unresolved, failure: unresolved},
		"a file that two roots could own": {files: tree{"a/app.yaml": applicationText("rancher", file), "a/v/common.yaml": "", "v/common.yaml": ""}, code: unresolved, failure: unresolved},
		"a file that another reads": {
			files:   with(app(file), "v/common.yaml", ownEdge, "other.yaml", strings.Replace(applicationText("b", file), "chart: rancher", "chart: b", 1)),
			changes: own, holds: map[string][]string{"app.yaml": {"key: edge"}},
		},
		"a file that a helmfile reads": {
			files:   with(app(file), "v/common.yaml", ownEdge, "helmfile.yaml", "releases:\n- {name: b, chart: x/b, values: [v/common.yaml]}\n"),
			changes: own, holds: map[string][]string{"app.yaml": {"key: edge"}},
		},
		"the values of another chart": {
			files:   with(app("valueFiles: [$git/b/values.yaml]"), "b/values.yaml", ownEdge, "b/Chart.yaml", "name: b\n"),
			changes: own, holds: map[string][]string{"app.yaml": {"key: edge"}},
		},
		"files of two repositories":       {files: twoSources("https://git.example.test/b"), code: unresolved, failure: unresolved, says: "another repository's"},
		"one repository by two addresses": {files: twoSources("git@git.example.test:a.git"), changes: []string{"app.yaml", "v.yaml"}},
		"a shared password is not copied": {
			files: with(app(file), "v/common.yaml", "extraEnv: [{name: DB_PASSWORD, value: a}]\n", "two.yaml", applicationText("two", file)),
			code:  unresolved, failure: unresolved, says: "makes no copy",
		},
		"an overlay sets another key": {files: built("{op: add, path: /spec/sources/1/helm/valuesObject/hostname, value: b}"), changes: []string{"base/app.yaml"}},
		"an overlay sets the flags": {
			files: built("{op: add, path: /spec/sources/1/helm/valuesObject/features, value: rke2=true}"), code: overridden, failure: overridden,
		},
		"an overlay replaces the values with their like": {
			files: built("{op: add, path: /spec/sources/1/helm/valuesObject, value: {features: legacy=false}}"), code: overridden, failure: overridden,
		},
		"an overlay that cannot be built":      {files: built("{op: remove, path: /a}"), code: overridden, failure: schemas.CodeUnchecked},
		"an overlay makes another chart of it": {files: built("{op: add, path: /spec/sources/1/chart, value: b}"), code: overridden, failure: overridden},
		"beside a HelmRelease": {
			files: tree{"app.yaml": applicationText("rancher", "") + "---\n" + releaseText("rancher", "2.13.3", "")}, changes: own,
			holds: map[string][]string{"app.yaml": {"valuesObject:", "postRenderers:"}},
		},
		"a chart that is not an input": {files: tree{"app.yaml": pathApplication("releaseName: rancher")}, code: schemas.CodeChartAmbiguous, failure: schemas.CodeChartAmbiguous},
		"a copy of the chart": {
			files: tree{
				"app.yaml": pathApplication(""), "platform/values.yaml": "extraTolerations: {}\nfeatures: legacy=true\n",
				"platform/Chart.yaml": "name: rancher\nversion: 2.13.3\nhome: https://rancher.com\n",
			},
			changes: own, holds: map[string][]string{"app.yaml": {"legacy=true," + off}},
		},
	})
}

func TestHelmCharts(t *testing.T) {
	chart := func(spec string) tree { return tree{"chart.yaml": helmChartText(spec)} }
	own, uninstalls := []string{"chart.yaml"}, schemas.CodeFailureUninstalls
	secrets := "failurePolicy: abort\nvaluesSecrets: [{name: s, keys: [values.yaml]}]\n"
	runInstallerCases(t, map[string]installerCase{
		"admission reaches the Job": {files: chart(""), changes: own, code: uninstalls, holds: map[string][]string{"chart.yaml": {"valuesContent: |"}}},
		"no admission": {
			files: chart("failurePolicy: abort"), changes: own, noAdmission: true, failure: schemas.CodeUnschedulable, says: "helm-install would stay Pending",
		},
		"a Job that admission does not know": {
			files: tree{"chart.yaml": strings.Replace(helmChartText(""), "kube-system", "addons", 1)}, changes: own,
			code: uninstalls, failure: schemas.CodeUnschedulable, says: "keep the HelmChart in kube-system",
		},
		"set beats the HelmChartConfig": {
			files: tree{
				"chart.yaml":  helmChartText("set: {features: legacy=true, replicas: 1}"),
				"config.yaml": cattleText("HelmChartConfig", "failurePolicy: abort\nvaluesContent: 'features: rke2=true'"),
			},
			changes: own, holds: map[string][]string{"chart.yaml": {"legacy=true," + off}},
		},
		"a Secret that is not an input": {files: chart(secrets), code: unresolved, failure: unresolved},
		"a Secret sets another key":     {files: tree{"chart.yaml": helmChartText(secrets), "s.yaml": secret("s", hostname)}, changes: own},
		"a Secret beats the values": {
			files: tree{"chart.yaml": helmChartText(secrets + "valuesContent: '" + ownEdge + "'"), "s.yaml": secret("s", ownEdge)}, code: unresolved, failure: unresolved,
		},
		"a HelmChartConfig alone": {
			files: tree{"config.yaml": cattleText("HelmChartConfig", "valuesContent: 'a: b'")}, code: schemas.CodeChartAmbiguous, failure: schemas.CodeChartAmbiguous,
		},
		"a packed chart": {files: chart("chartContent: H4sI"), code: schemas.CodeVersionUnknown, failure: schemas.CodeVersionUnknown},
	})
}

func TestUmbrellas(t *testing.T) {
	with := func(path, text string) tree {
		return tree{"platform/Chart.yaml": umbrellaText("alias: manager, version: 2.13.3"), "platform/values.yaml": "manager:\n  " + hostname, path: text}
	}
	own := "platform/values.yaml"
	runInstallerCases(t, map[string]installerCase{
		"an Application that needs nothing more": {files: with("app.yaml", pathApplication("valueFiles: [values.yaml]")), changes: []string{own}},
		"an Application with a list of its own": {
			files: with("app.yaml", pathApplication(under("values: |", under("manager:", ownEdge)))), changes: []string{"app.yaml", own},
		},
		"an Application with flags in a parameter": {
			files: with("app.yaml", pathApplication("parameters: [{name: manager.features, value: legacy=true}, {name: features, value: a}]")), changes: []string{"app.yaml", own},
			holds: map[string][]string{"app.yaml": {"legacy=true," + off, "value: a}"}},
		},
		"a name that admission does not know": {
			files: with("app.yaml", pathApplication("releaseName: platform")), changes: []string{own}, code: schemas.CodeUnchecked, failure: schemas.CodeUnchecked,
		},
		"a further file of values": {
			files: with("platform/values-prod.yaml", "manager: {features: legacy=true}\n"), changes: []string{"platform/values-prod.yaml", own},
		},
		"a further file that needs nothing more": {files: with("platform/values-prod.yaml", "manager: {replicas: 1}\n"), changes: []string{own}},
		"a Fleet bundle": {
			files:   with("platform/fleet.yaml", "defaultNamespace: cattle-system\nhelm:\n  releaseName: rancher\n  values: {manager: {features: legacy=true}}\n"),
			changes: []string{"platform/fleet.yaml", own},
		},
		"a HelmRelease that overrides it": {
			files: with("release.yaml", releaseText("platform", "*", inline("manager: {replicas: 1}"))), changes: []string{own},
			code: schemas.CodeInstallerUnsupported, failure: schemas.CodeInstallerUnsupported,
		},
		"an ApplicationSet that overrides it": {
			files:   with("set.yaml", "kind: ApplicationSet\nspec: {template: {spec: {source: {path: platform, helm: {values: 'manager: {}'}}}}}\n"),
			changes: []string{own}, code: schemas.CodeInstallerUnsupported, failure: schemas.CodeInstallerUnsupported,
		},
		"the lock file has the version": {
			files: tree{
				"Chart.yaml": umbrellaText("version: '>=2.10.0'"), "Chart.lock": "dependencies: [{name: rancher, version: 2.10.6}]\n", "values.yaml": "",
			},
			changes: []string{"values.yaml"}, says: "Rancher 2.10.6",
		},
		"two of our charts": {
			files: tree{
				"Chart.yaml": umbrellaText("version: 2.13.3") + "  - {name: fleet, version: 0.13.4}\n", "values.yaml": "# mine\nfleet: {}\n",
			},
			changes: []string{"values.yaml"}, holds: map[string][]string{"values.yaml": {"managed(rancher): ", "managed(fleet): "}},
		},
		"values that are an empty map": {files: with(own, "{}\n"), changes: []string{own}, holds: map[string][]string{own: {"managed(manager): "}}},
		"values written as JSON": {
			files: with(own, "{\n  \"manager\": {\"hostname\": \"a\"}\n}\n"), changes: []string{own}, holds: map[string][]string{own: {"managed(manager): "}},
		},
		"no values file": {files: tree{"Chart.yaml": umbrellaText("version: 2.13.3")}, code: unresolved, failure: unresolved},
	})
}

func TestAnUmbrellaInAFolderNamedAfterOurChart(t *testing.T) {
	with := func(release string) tree {
		return tree{"rancher/Chart.yaml": umbrellaText("version: 2.13.3"), "rancher/values.yaml": "", "a.yaml": release}
	}
	own, unsupported := []string{"rancher/values.yaml"}, schemas.CodeInstallerUnsupported
	elsewhere := with(releaseFromGit("rancher", "") +
		"---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: charts}\nspec: {url: 'https://git.example.test/b'}\n")
	elsewhere[".git/HEAD"], elsewhere[".git/config"] = "", "[remote \"origin\"]\nurl = https://git.example.test/a\n"
	runInstallerCases(t, map[string]installerCase{
		"is no release of Rancher":      {files: with(releaseFromGit("./rancher", "")), changes: own},
		"and may override it":           {files: with(releaseFromGit("rancher", inline("rancher: {a: b}"))), changes: own, code: unsupported, failure: unsupported},
		"a Helm repository has its own": {files: with(releaseText("rancher", "2.13.3", "")), changes: []string{"a.yaml", own[0]}},
		"so has another Git repository": {files: elsewhere, changes: own, code: schemas.CodeVersionUnknown, failure: schemas.CodeVersionUnknown},
	})
}

func TestInstallsOfAnUmbrellaThatCannotBeFollowed(t *testing.T) {
	const parent = "name: top\ndependencies: [{name: platform, alias: base, repository: 'file://../p'}]\n"
	// Each sets KEY in the namespace SPACE.
	installs := map[string]tree{
		"HelmRelease by name":   {"a.yaml": releaseText("platform", "0.1.0", "targetNamespace: SPACE\n"+inline("KEY: {a: b}"))},
		"HelmRelease by folder": {"a.yaml": releaseFromGit("./p", "targetNamespace: SPACE\n"+inline("KEY: {a: b}"))},
		"HelmRelease by chartRef": {
			"a.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a, namespace: SPACE}\n" +
				"spec: {interval: 5m, chartRef: {kind: OCIRepository, name: b}, values: {KEY: {a: b}}}\n",
			"b.yaml": "apiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {name: b, namespace: SPACE}\nspec: {url: 'oci://example.test/platform'}\n",
		},
		"Application": {"a.yaml": strings.NewReplacer("chart: rancher", "chart: platform", stable, "example.test", "cattle-system", "SPACE").
			Replace(applicationText("a", "parameters: [{name: KEY.a, value: b}]"))},
		"HelmChart":  {"a.yaml": cattleText("HelmChart", "chart: oci://example.test/platform\ntargetNamespace: SPACE\nvaluesContent: 'KEY: {a: b}'")},
		"bundle":     {"a/fleet.yaml": "defaultNamespace: SPACE\nhelm: {chart: 'oci://example.test/platform', values: {KEY: {a: b}}}\n"},
		"helmCharts": {"a/kustomization.yaml": "helmCharts: [{name: platform, repo: 'oci://example.test', namespace: SPACE, valuesInline: {KEY: {a: b}}}]\n"},
		"helmfile":   {"helmfile.yaml": "releases: [{name: a, namespace: SPACE, chart: ./p, values: [{KEY: {a: b}}]}]\n"},
		"parent": {
			"top/Chart.yaml": parent, "top/values.yaml": "base: {KEY: {a: b}}\n", "a.yaml": releaseText("top", "*", "targetNamespace: SPACE"),
		},
	}
	cases, code := map[string]installerCase{}, schemas.CodeInstallerUnsupported
	for name, install := range installs {
		for _, c := range []struct {
			key, namespace string
			code           schemas.Code
		}{{"other", "cattle-system", ""}, {"rancher", "cattle-system", code}, {"other", "apps", code}} {
			files := tree{"p/Chart.yaml": umbrellaText("version: 2.13.3"), "p/values.yaml": ""}
			for path, text := range install {
				files[path] = strings.NewReplacer("KEY", c.key, "SPACE", c.namespace).Replace(text)
			}
			cases[name+" sets "+c.key+" in "+c.namespace] = installerCase{files: files, changes: []string{"p/values.yaml"}, code: c.code, failure: c.code}
		}
	}
	runInstallerCases(t, cases)
}

func TestBundles(t *testing.T) {
	bundle := func(helm, rest string) tree { return tree{"fleet.yaml": bundleText(helm, rest)} }
	target := func(helm string) string {
		return "targetCustomizations:\n  - name: prod\n" + indent(under("helm:", helm), 4)
	}
	own := []string{"fleet.yaml"}
	runInstallerCases(t, map[string]installerCase{
		"a file beats the values": {
			files:   tree{"fleet.yaml": bundleText("values: {features: rke2=true}\nvaluesFiles: [v.yaml]", ""), "v.yaml": "features: legacy=true\n"},
			changes: []string{"fleet.yaml", "v.yaml"}, holds: map[string][]string{"v.yaml": {"legacy=true," + off}},
		},
		"a target has flags of its own": {
			files: bundle("", target("values: {features: legacy=true}")), changes: own,
			holds: map[string][]string{"fleet.yaml": {"legacy=true," + off, "managed(target prod)"}},
		},
		"a target's flags are all in the bundle's environment": {
			files: bundle("values: {extraEnv: [{name: CATTLE_FEATURES, value: legacy=true}]}", target("values: {features: legacy=true, a: b}")+"# farrier.io/allow: features-repaired\n"), changes: own,
			holds: map[string][]string{"fleet.yaml": {`"copied":{"extraEnv"`}},
		},
		"a target takes the flags away":  {files: bundle("", target("values: {features: ''}")), changes: own},
		"a target cannot take the flags": {files: bundle("", target("version: 2.9.3")), code: overridden, failure: schemas.CodeFeaturesInvalid},
		"a target has another chart":     {files: bundle("", target("chart: other")), code: overridden, failure: overridden},
		"a target's valuesFrom":          {files: bundle("", target("valuesFrom: [{secretKeyRef: {name: a}}]")), changes: own, code: schemas.CodeUnchecked, failure: schemas.CodeUnchecked},
		"two targets at once": {
			files:   bundle("", "targetCustomizationMode: AllMatches\n"+target("force: true")+"  - {name: b, helm: {atomic: true}}\n"),
			changes: own, code: schemas.CodeUnchecked, failure: schemas.CodeUnchecked,
		},
		"a template in another key": {files: bundle("values: {hostname: '${ .ClusterName }.example.test'}", ""), changes: own},
		"a template in the flags":   {files: bundle("values: {features: '${ .ClusterValues.flags }'}", ""), code: unresolved, failure: unresolved},
		"templateValues":            {files: bundle("templateValues: {extraTolerations: '[]'}", ""), code: unresolved, failure: unresolved},
		"a kustomization undoes it": {
			files: tree{
				"fleet.yaml":         bundleText("", ""),
				"kustomization.yaml": "patches:\n  - target: {kind: Deployment}\n    patch: '- {op: add, path: /spec/template/spec/tolerations, value: []}'\n",
			},
			changes: own, code: schemas.CodePatchOverrides, failure: schemas.CodeUnschedulable, noAdmission: true, says: `"rancher would stay`,
		},
		"another vendor's fleet": {
			files: tree{"fleet.yaml": "helm: {repo: 'https://fleetdm.github.io/fleet/charts', chart: fleet}\n"}, code: schemas.CodeNoRelease, failure: schemas.CodeNoRelease,
		},
	})
}

func TestInflations(t *testing.T) {
	const k = "kustomization.yaml"
	both := func(merge string) tree {
		return tree{k: inflationText("valuesFile: v.yaml\nvaluesInline: {features: rke2=true}\n" + merge), "v.yaml": "features: legacy=true\n"}
	}
	overlay := func(text string) tree {
		return tree{"base/" + k: inflationText(""), "prod/" + k: "resources: [../base]\n" + text}
	}
	base := []string{"base/" + k}
	runInstallerCases(t, map[string]installerCase{
		"patches reach the hooks, and those alone": {
			files: tree{k: inflationText("")}, changes: []string{k}, noAdmission: true, failure: schemas.CodeUnschedulable,
			holds: map[string][]string{k: {"name: rancher-post-delete", "name: rancher-pre-upgrade", "valuesInline:"}},
		},
		"override": {files: both(""), changes: []string{k, "v.yaml"}, holds: map[string][]string{k: {"rke2=true," + off}}},
		"merge":    {files: both("valuesMerge: merge"), changes: []string{k, "v.yaml"}, holds: map[string][]string{"v.yaml": {"legacy=true," + off}}},
		"replace":  {files: both("valuesMerge: replace"), changes: []string{k}},
		"an overlay undoes it": {
			files:   overlay("patches:\n  - patch: |\n      kind: Deployment\n      apiVersion: apps/v1\n      metadata: {name: rancher}\n      spec: {template: {spec: {tolerations: []}}}\n"),
			changes: base, code: schemas.CodePatchOverrides, failure: schemas.CodeUnschedulable, noAdmission: true, says: `"rancher would stay`,
		},
		"an overlay patches something else": {
			files:   overlay("patches:\n  - target: {kind: Deployment, name: web}\n    patch: '- {op: add, path: /spec/template/spec/tolerations, value: []}'\n"),
			changes: base,
		},
		"an overlay has a replacement": {
			files: overlay("replacements: [{targets: [{fieldPaths: [spec.template.spec.tolerations]}]}]\n"), changes: base, code: schemas.CodeUnchecked, failure: schemas.CodeUnchecked,
		},
		"an overlay moves it": {files: overlay("namespace: other\n"), changes: base, code: schemas.CodeUnchecked, failure: schemas.CodeUnchecked},
	})
}

func TestUnits(t *testing.T) {
	chart, both := []string{"chart/values.yaml"}, []string{"chart/values.yaml", "prod/values.yaml"}
	values := func(text string) string { return under("helmrelease_spec:", inline(text)) }
	runInstallerCases(t, map[string]installerCase{
		"templates stay, and patches leave postRenderers free": {
			files: sylva(inline("hostname: '{{ .Values.a }}'\nextraEnv: [{name: A, value: '{{ .Values.b }}'}]"), ""), changes: chart,
			holds: map[string][]string{"chart/values.yaml": {"hostname: '{{ .Values.a }}'", "'{{ .Values.b }}'", "_postRenderers:"}},
		},
		"an environment that needs nothing more": {files: sylva("", values(hostname)), changes: chart},
		"an environment has a list of its own": {
			files: sylva("", values(ownEdge)), changes: both, holds: map[string][]string{"prod/values.yaml": {" postRenderers:", "key: dedicated"}},
		},
		"an environment has a newer Rancher": {
			files: tree{
				"chart/Chart.yaml": "name: sylva-units\n", "chart/values.yaml": strings.Replace(unitText(inline("extraEnv: [{name: A, value: a}]")), "2.13.3", "2.10.6", 1),
				"prod/values.yaml": environmentText("helmrelease_spec:\n  chart: {spec: {version: 2.11.3}}"),
			},
			changes: both, holds: map[string][]string{"prod/values.yaml": {"name: A", "VERSION_MANAGEMENT"}},
		},
		"a template sets a list":     {files: sylva(inline("extraTolerations: '{{ .Values.t }}'"), ""), code: unresolved, failure: unresolved},
		"secret values set the list": {files: sylva("", "helm_secret_values: {extraTolerations: ["+edge+"]}"), changes: chart},
		"secrets alone": {
			files: tree{"chart/values.yaml": unitText(""), "prod/secrets.yaml": environmentText(values(hostname))}, code: unresolved, failure: unresolved,
		},
		"an environment alone": {
			files: tree{"values.yaml": environmentText(values(hostname))}, code: schemas.CodeVersionUnknown, failure: schemas.CodeVersionUnknown, says: "sylva-units",
		},
	})
}

func TestTheFilesOfAnEnvironmentAreStacked(t *testing.T) {
	spec := func(text string) string { return environmentText(under("helmrelease_spec:", text)) }
	// The files' keys are listed in that order. The chart has a Rancher that needs no extraEnv.
	stack := func(site, own string, keys ...string) tree {
		var entries []string
		for _, key := range keys {
			entries = append(entries, "{kind: ConfigMap, name: v, valuesKey: "+key+".yaml}")
		}
		return tree{
			"chart/Chart.yaml": "name: sylva-units\n", "chart/values.yaml": strings.Replace(unitText(""), "2.13.3", "2.10.6", 1),
			"prod/site.yaml": spec(site), "prod/values.yaml": spec(own),
			"prod/release.yaml": releaseText("sylva-units", "*", "valuesFrom: ["+strings.Join(entries, ", ")+"]"),
			"prod/kustomization.yaml": "resources: [release.yaml]\n" +
				"configMapGenerator: [{name: v, files: [site.yaml, values.yaml], options: {disableNameSuffixHash: true}}]\n",
		}
	}
	with := func(files tree, path, text string) tree {
		files[path] = text
		return files
	}
	const chart, site, own = "chart/values.yaml", "prod/site.yaml", "prod/values.yaml"
	mine, newer := inline("extraEnv: [{name: MINE, value: a}]"), "chart: {spec: {version: 2.11.3}}"
	unrelated := "postRenderers: [{kustomize: {images: [{name: a, newTag: b}]}}]"
	unsupported := schemas.CodeInstallerUnsupported
	runInstallerCases(t, map[string]installerCase{
		"an earlier list is not masked": {
			files: stack(mine, newer, "site", "values"), changes: []string{chart, own},
			holds: map[string][]string{own: {"name: MINE", "VERSION_MANAGEMENT"}},
		},
		"a later list gets what an earlier version needs": {
			files: stack(mine, newer, "values", "site"), changes: []string{chart, site, own},
			holds: map[string][]string{site: {"name: MINE", "VERSION_MANAGEMENT"}},
		},
		"later post-renderers replace Farrier's": {
			files: stack(inline(ownEdge), unrelated, "site", "values"), changes: []string{chart, site, own},
			holds: map[string][]string{own: {"key: edge"}},
		},
		"an environment replaces the chart's": {
			files: sylva("", under("helmrelease_spec:", "_"+unrelated)), changes: []string{chart, own},
			holds: map[string][]string{own: {"key: dedicated"}},
		},
		"a file that two environments would need otherwise": {
			files: with(with(stack(mine, newer, "site", "values"), "live/kustomization.yaml", "resources: [../prod]\n"), "dev/kustomization.yaml",
				"resources: [../prod]\npatches: [{target: {kind: HelmRelease}, patch: '- {op: remove, path: /spec/valuesFrom/0}'}]\n"),
			code: overridden, failure: overridden,
		},
		"no HelmRelease gives the order": {files: with(stack(mine, newer), "prod/release.yaml", ""), code: unresolved, failure: unresolved, says: "in an order"},
		"secrets that are not the weaker": {
			files: with(stack(mine, inline(hostname), "site", "values"), "prod/secrets.yaml", spec(inline("a: b"))), changes: []string{chart},
			code: unsupported, failure: unsupported,
		},
		"values in a ConfigMap": {
			files: with(sylva("", ""), "prod/more.yaml", configMap("more", spec(mine))), changes: []string{chart}, code: unsupported, failure: unsupported,
		},
	})
}

func TestTheReleaseThatSylvaRendersIsUpToDate(t *testing.T) {
	at := schemas.Path{"units", "rancher"}
	for _, renderers := range []string{"", "_postRenderers: [{kustomize: {patches: [{target: {kind: Service}, patch: '[]'}]}}]"} {
		patched, _ := sylva(renderers, under("helmrelease_spec:", inline(ownEdge))).patch(t, patching(t))
		field := func(file string, steps ...string) any {
			value, _ := at.Child(steps...).In(parse(t, patched[file+"/values.yaml"]))
			return value
		}
		values := field("chart", "helmrelease_spec", "values").(map[string]any)
		maps.Copy(values, field("prod", "helmrelease_spec", "values").(map[string]any))
		joined := slices.Concat(field("chart", "helmrelease_spec", "_postRenderers").([]any), field("prod", "helmrelease_spec", "postRenderers").([]any))
		rendered := releaseText("rancher", "2.13.3", "values: "+asJSON(values)+"\npostRenderers: "+asJSON(joined))
		tree{"release.yaml": strings.Replace(rendered, "metadata:\n", "metadata:\n  annotations: "+asJSON(field("prod", "annotations"))+"\n", 1)}.mustPass(t)
	}
}

func TestValuesInJSONKeepTheirRecord(t *testing.T) {
	for _, c := range []struct {
		text string
		at   schemas.Path
	}{
		{"{}\n", nil}, {"{\n  \"features\": \"legacy=true\"\n}\n", nil},
		{`{"a": {}}`, schemas.Path{"a"}}, {`{"a": {"hostname": "b"}, "c": 1}`, schemas.Path{"a"}},
	} {
		run := func(text string, request Request) string {
			request.Files, request.ChartVersion = []File{{Path: "values.json", Data: []byte(text)}}, "2.13.3"
			result, err := PatchValues("rancher", c.at, request)
			if err != nil || result.Report.HasError() {
				t.Fatalf("%s: %v %q", text, err, errorsIn(result.Report))
			}
			for _, change := range result.Changes {
				text = string(change.After)
			}
			return text
		}
		patched := run(c.text, patching(t))
		if !json.Valid([]byte(patched)) || !strings.Contains(patched, off) || run(patched, patching(t)) != patched {
			t.Errorf("%s is patched to %s", c.text, patched)
		}
		if removed := run(patched, Request{Options: patchers.Options{Remove: true}}); removed != c.text {
			t.Errorf("%s comes back as %s", c.text, removed)
		}
	}
}

func TestUnsupportedInstallersAreNamed(t *testing.T) {
	cases := map[string]installerCase{}
	for name, text := range map[string]string{
		"helmfile":            "releases:\n  - {name: a, chart: stable/rancher}\n",
		"this ApplicationSet": "kind: ApplicationSet\nspec:\n  template:\n    spec: {source: {chart: rancher}}\n",
		"this ResourceSet":    "kind: ResourceSet\nspec:\n  resources:\n    - kind: OCIRepository\n      spec:\n        url: oci://example.test/rancher\n",
		"a template":          "{{- if .Values.a }}\n" + applicationText("rancher", "") + "{{- end }}\n",
		"a plugin":            strings.Replace(applicationText("rancher", ""), "name: a", "plugin: {}", 1),
		"an Application with": strings.Replace(applicationText("rancher", ""), "ref: git", "chart: fleet, targetRevision: 0.13.4", 1),
	} {
		code := schemas.CodeInstallerUnsupported
		cases[name] = installerCase{files: tree{"a.yaml": text}, code: code, failure: code, says: name}
	}
	generator := "apiVersion: builtin\nkind: HelmChartInflationGenerator\nmetadata: {name: g}\nname: rancher\nrepo: " + stable + "\n"
	for name, files := range map[string]tree{
		"Crossplane":        {"a.yaml": "kind: Release\nspec: {forProvider: {chart: {name: rancher, repository: '" + stable + "'}}}\n"},
		"a list generator":  {"a.yaml": "kind: ApplicationSet\nspec:\n  generators: [{list: {elements: [{name: rancher}]}}]\n  template: {spec: {source: {chart: '{{name}}'}}}\n"},
		"an input":          {"a.yaml": "kind: ResourceSet\nspec:\n  inputs: [{app: rancher}]\n  resources:\n    - spec:\n        chart: << inputs.app >>\n"},
		"an archive":        {"a.yaml": "releases:\n  - chart: " + stable + "/rancher-2.13.3.tgz\n"},
		"an older field":    {"kustomization.yaml": "helmChartInflationGenerator:\n- chartName: rancher\n"},
		"a generator":       {"kustomization.yaml": "generators: [g.yaml]\n", "g.yaml": generator},
		"a held manifest":   {"a.yaml": configMap("a", helmChartText(""))},
		"a chart of charts": {"Chart.yaml": "name: apps\n", "values.yaml": "apps:\n  rancher:\n    repo: " + stable + "\n"},
	} {
		cases[name] = installerCase{files: files, code: schemas.CodeInstallerUnsupported, failure: schemas.CodeInstallerUnsupported}
	}
	cases["what only names the repository"] = installerCase{
		files: tree{
			"a.yaml": applicationText("rancher", "valueFiles: [$git/v.yaml]"), "v.yaml": "mine: {repo: '" + stable + "'}\n",
			"source.yaml":   "kind: HelmRepository\nspec:\n  url: " + stable + "\n---\nkind: ClusterRepo\nspec:\n  url: " + stable + "\n",
			"b/Chart.yaml":  "name: b\ndependencies:\n- name: rancher-webhook\n  repository: " + stable + "\n",
			"project.yaml":  "kind: AppProject\nspec:\n  sourceRepos:\n    - " + stable + "\n",
			"Chart.lock":    "dependencies:\n- name: rancher\n  repository: " + stable + "\n",
			"renovate.json": `{"packageRules": [{"matchPackageNames": ["rancher"], "registryUrls": ["` + stable + `"]}]}`,
			"helmfile.yaml": "repositories:\n  - {name: rancher, url: '" + stable + "'}\nreleases: []\n",
			"set.yaml":      "kind: ApplicationSet\nspec:\n  generators: [{list: {elements: [{cluster: rancher, app: b}]}}]\n  template: {spec: {source: {chart: '{{app}}'}}}\n",
		},
		changes: []string{"a.yaml"},
	}
	cases["a comment, and a chart of a like name"] = installerCase{
		files: tree{"a.yaml": "releases:\n  # chart: rancher\n  - chart: stable/rancher-backup\n"}, code: schemas.CodeNoRelease, failure: schemas.CodeNoRelease,
	}
	runInstallerCases(t, cases)
}

func TestACopyFollowsItsOriginal(t *testing.T) {
	file := "valueFiles: [$git/common.yaml]"
	request := Request{Options: patchers.Options{Profile: profileOf(t, "tolerations: ["+infra+"]")}}
	patched, _ := tree{"a.yaml": applicationText("a", file), "b.yaml": applicationText("b", file), "common.yaml": ownEdge}.patch(t, request)
	patched["common.yaml"] = "extraTolerations: [{key: new, operator: Exists}]\n"
	patched["b.yaml"] = strings.Replace(patched["b.yaml"], "key: edge", "key: mine", 1)
	again, _ := patched.patch(t, request)
	if !strings.Contains(again["a.yaml"], "key: new") || strings.Contains(again["a.yaml"], "key: edge") || !strings.Contains(again["b.yaml"], "key: mine") {
		t.Errorf("got:\n%s", again)
	}
}

func TestAPatchIsTakenBackFromAFileThatOthersNowRead(t *testing.T) {
	file := "valueFiles: [$git/common.yaml]"
	files := tree{"a.yaml": applicationText("a", file), "common.yaml": "features: legacy=true\n"}
	patched, _ := files.patch(t, Request{})
	files["b.yaml"] = strings.Replace(applicationText("b", file), "chart: rancher", "chart: b", 1)
	patched["b.yaml"] = files["b.yaml"]
	if removed, _ := patched.patch(t, Request{Options: patchers.Options{Remove: true}}); patched["common.yaml"] == files["common.yaml"] || !maps.Equal(removed, files) {
		t.Errorf("--remove leaves:\n%s", removed)
	}
}

func TestAnImpliedProfileOverrulesNoVariant(t *testing.T) {
	files := sylva("", under("helmrelease_spec:", inline("features: managed-system-upgrade-controller=true")))
	after, report := files.patch(t, Request{})
	if _, found := findingOf(report, schemas.CodeProfileNeeded); !found || !maps.Equal(after, files) {
		t.Errorf("got %v and:\n%s", findings(report), after)
	}
}

func TestABootstrapJobToleratesTheControlPlane(t *testing.T) {
	options := patchers.Options{Check: &patchers.Check{Taints: []string{"node-role.kubernetes.io/control-plane:NoSchedule"}}}
	for spec, want := range map[string]schemas.Verdict{"": schemas.VerdictPending, "bootstrap: true": schemas.VerdictSchedules} {
		_, report := tree{"a.yaml": helmChartText(spec)}.patch(t, Request{Options: options})
		if row := report.Releases[0].Coverage[0]; row.Workload != "helm-install" || row.Verdict != want {
			t.Errorf("with %q got %+v", spec, row)
		}
	}
}

func TestAFileThatIsLeftWithOneLineKeepsItsLineEnds(t *testing.T) {
	files := tree{
		"kustomization.yaml": inflationText("valuesFile: v.yaml\nvaluesInline: {extraEnv: [{name: CATTLE_FEATURES}]}"),
		"v.yaml":             "features: 'legacy=true'\r\nreplicas: 1",
	}
	patched := files
	for _, spec := range []string{"", "tolerations: [" + infra + "]"} {
		options := patchers.Options{Profile: profileOf(t, spec), Allow: schemas.Consent{"features-repaired"}}
		patched, _ = patched.patch(t, Request{Options: options})
	}
	removed, _ := patched.patch(t, Request{Options: patchers.Options{Remove: true}})
	if strings.Contains(patched["v.yaml"], "\nfeatures") || !strings.Contains(patched["v.yaml"], "dedicated") || !maps.Equal(removed, files) {
		t.Errorf("patched:\n%q\nremoved:\n%q", patched["v.yaml"], removed["v.yaml"])
	}
}
