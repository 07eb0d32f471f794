package manifests

// Random repositories, laid out as people lay theirs out.

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// drawn is a repository with some clusters. Each has a hostname that starts with its own name.
type drawn struct {
	*rand.Rand
	files tree
	// starts give each cluster's first Flux Kustomization. For a plain overlay that is only a path.
	starts []func(tree) string
	// variables says that the base has some, so that every cluster needs a Flux Kustomization.
	variables bool
	// generated says that the base's ConfigMap comes from a generator.
	generated bool
}

func (d *drawn) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d *drawn) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// maybe gives one of the choices one time in n.
func (d *drawn) maybe(n int, choices ...string) string {
	if d.oneIn(n) {
		return d.pick(choices...)
	}
	return ""
}

func drawClusters(seed uint64) *drawn {
	d := &drawn{Rand: rand.New(rand.NewPCG(seed, 1)), files: tree{}}
	d.variables = d.oneIn(3)
	d.drawBase()
	layouts := []func(string){d.fluxCluster, d.bootstrappedCluster, d.overlayCluster}
	if d.variables {
		layouts = layouts[:2]
	}
	layout := layouts[d.IntN(len(layouts))]
	for i := range 1 + d.IntN(3) {
		layout(fmt.Sprint("c", i))
	}
	return d
}

func (d *drawn) drawBase() {
	version, key := d.pick("2.10.6", "2.13.3"), "own"
	if d.variables {
		version, key = d.pick(version, "${VERSION}", "${VERSION:=2.11.3}"), d.pick("${TEAM}", "${ABSENT:=own}")
	}
	values := "hostname: base.example.test # in DNS\n" +
		d.maybe(2, "extraTolerations:\n  - key: "+key+"\n    operator: Exists\n", "extraTolerations: []\n") +
		d.maybe(3, "features: legacy=false\n", "extraEnv: [{name: CATTLE_FEATURES, value: legacy=false}]\n") +
		d.maybe(4, "fleet:\n  debug: true\n")
	spec := d.maybe(3, "postRenderers:\n  - kustomize:\n      images: [{name: rancher/rancher, newName: mirror.test/rancher}]\n")
	resources, recipe := "release.yaml", ""

	more := d.pick("replicas: 2\n", "webhook:\n  tolerations: [{key: hook, operator: Exists}]\n", "extraTolerations: [{key: more, operator: Exists}]\n")
	switch d.IntN(5) {
	case 0:
		d.files["base/more.yaml"] = strings.Replace(configMap("more", more), "more}", "more, namespace: cattle-system}", 1)
		resources, recipe = resources+", more.yaml", "configurations: [names.yaml]\n"
	case 1:
		d.generated, d.files["base/values.yaml"] = true, more
		recipe = "configurations: [names.yaml]\nconfigMapGenerator:\n  - {name: more, namespace: cattle-system, files: [values.yaml]}\n" +
			d.maybe(2, "generatorOptions: {disableNameSuffixHash: true}\n")
	}
	if recipe != "" {
		d.files["base/names.yaml"] = nameReference
		spec += "valuesFrom: [{kind: ConfigMap, name: more}]\n"
	}
	d.files["base/release.yaml"] = "# Rancher\n" + releaseText("rancher", version, spec+inline(values))
	if d.oneIn(3) {
		d.files["base/release.yaml"] += "---\n" + releaseText("podinfo", "6.7.0", inline("replicaCount: 2"))
	}
	d.files["base/kustomization.yaml"] = "resources: [" + resources + "]\n" + recipe
}

// mergePatch is one for Rancher's release.
func mergePatch(spec string) string {
	return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: rancher, namespace: cattle-system}\nspec:\n" + indent(spec, 2)
}

// patchEntry is an entry of patches, with its text inline.
func patchEntry(text string) string {
	if strings.HasPrefix(text, "- ") {
		return "- target: {kind: HelmRelease, name: rancher}\n  patch: |\n" + indent(text, 4)
	}
	return "- patch: |\n" + indent(text, 4)
}

// drawPatch may give one that does not apply, so that Flux fails too.
func (d *drawn) drawPatch(name string) string {
	toleration := "{key: " + d.pick(name, "edge") + ", operator: Exists}"
	if d.variables && d.oneIn(3) {
		toleration = `{key: "team-${TEAM}", operator: Exists}`
	}
	return d.pick(
		mergePatch("chart: {spec: {version: "+d.pick("2.10.6", "2.12.3", "2.14.4")+"}}"),
		mergePatch(inline("$patch: replace\nhostname: "+name+".replaced.test")),
		mergePatch(inline("extraTolerations: ["+toleration+"]")),
		mergePatch(inline("extraTolerations: null\nreplicas: 1")),
		mergePatch(inline("fleet: {tolerations: ["+toleration+"]}")),
		mergePatch("postRenderers: [{kustomize: {images: [{name: busybox, newTag: "+name+"}]}}]"),
		"- {op: add, path: /spec/values/extraTolerations, value: ["+toleration+"]}",
		"- {op: add, path: /spec/values/extraTolerations/-, value: "+toleration+"}",
		"- {op: add, path: /spec/values/extraEnv, value: [{name: TZ, value: "+name+"}]}",
		"- {op: add, path: /spec/values/debug, value: true}",
		"- {op: replace, path: /spec/values, value: {hostname: "+name+".replaced.test}}",
		"- {op: replace, path: /spec/postRenderers/0/kustomize/images/0/newName, value: "+name+".test/rancher}",
	)
}

func (d *drawn) drawPatches(name string, most int) (entries string) {
	for range d.IntN(most + 1) {
		entries += patchEntry(d.drawPatch(name))
	}
	return entries
}

func listOf(field, entries string) string {
	if entries == "" {
		return ""
	}
	return field + ":\n" + indent(entries, 2)
}

// drawComponent gives the field that names one. Clusters may share it.
func (d *drawn) drawComponent(up string) string {
	if !d.oneIn(4) {
		return ""
	}
	name := d.pick("a", "b")
	if file := "components/" + name + "/kustomization.yaml"; d.files[file] == "" {
		d.files[file] = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" + listOf("patches", patchEntry(d.drawPatch(name)))
	}
	return "components: [" + up + "components/" + name + "]\n"
}

// drawOverlay gives its path.
func (d *drawn) drawOverlay(name string) string {
	dir := "overlays/" + name
	entries := d.drawPatches(name, 1)
	if text := d.drawPatch(name); d.oneIn(3) && !strings.HasPrefix(text, "- ") {
		d.files[dir+"/patch.yaml"], entries = text, entries+"- path: patch.yaml\n"
	}
	generators, replacements := "", ""
	if d.generated && d.oneIn(2) {
		d.files[dir+"/values.yaml"] = d.pick("replicas: 1\n", "extraTolerations: [{key: "+name+", operator: Exists}]\n")
		generators = "- {name: more, namespace: cattle-system, behavior: " + d.pick("merge", "replace") + ", files: [values.yaml]}\n"
	}
	if d.oneIn(4) {
		generators += "- {name: site, namespace: cattle-system, literals: [version=2.12.3, host=" + name + ".copied.test]}\n"
		field := d.pick("version spec.chart.spec.version", "host spec.values.hostname")
		from, to, _ := strings.Cut(field, " ")
		replacements = "- source: {kind: ConfigMap, name: site, fieldPath: data." + from + "}\n" +
			"  targets: [{select: {kind: HelmRelease, name: rancher}, fieldPaths: [" + to + "]}]\n"
	}
	d.files[dir+"/kustomization.yaml"] = "# " + name + "\nresources:\n  - ../../base\n" + d.drawComponent("../../") +
		d.maybe(5, "nameSuffix: -"+name+"\n") + d.maybe(5, "commonAnnotations: {cluster: "+name+"}\n") +
		listOf("configMapGenerator", generators) + listOf("replacements", replacements) + listOf("patches", entries)
	return dir
}

func fluxKustomization(name, path, more string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: " + name + ", namespace: flux-system}\nspec:\n" +
		indent("interval: 10m\nprune: true\nsourceRef: {kind: GitRepository, name: flux-system}\npath: ./"+path+"\n"+more, 2)
}

func (d *drawn) drawVariables(name string) string {
	return "{VERSION: " + d.pick("2.10.6", "2.13.3") + ", TEAM: " + name + "}"
}

// drawApps is the Flux Kustomization that applies the release.
func (d *drawn) drawApps(name, postBuild string) string {
	path, up := "base", "../"
	if d.oneIn(2) {
		path, up = d.drawOverlay(name), "../../"
	}
	more := d.drawComponent(up) + d.maybe(4, "targetNamespace: cattle-system\n") + listOf("patches", d.drawPatches(name, 1))
	if d.variables {
		more += "postBuild: " + postBuild + "\n"
	}
	return fluxKustomization("apps", path, more)
}

func (d *drawn) overlayCluster(name string) {
	start := fluxKustomization("apps", d.drawOverlay(name), "")
	d.starts = append(d.starts, func(tree) string { return start })
}

func (d *drawn) fluxCluster(name string) {
	file := "clusters/" + name + "/apps.yaml"
	d.files[file] = d.drawApps(name, "{substitute: "+d.drawVariables(name)+"}")
	d.starts = append(d.starts, func(files tree) string { return files[file] })
}

// bootstrappedCluster has a Kustomization that applies itself, and makes the one for the release.
func (d *drawn) bootstrappedCluster(name string) {
	dir := "clusters/" + name
	const fromSettings = "{substituteFrom: [{kind: ConfigMap, name: settings}]}"
	d.files[dir+"/settings.yaml"] = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: flux-system}\ndata: " + d.drawVariables(name) + "\n"
	d.files[dir+"/sync.yaml"] = fluxKustomization("flux-system", dir, "")
	d.starts = append(d.starts, func(files tree) string { return files[dir+"/sync.yaml"] })
	if d.oneIn(2) {
		d.files[dir+"/apps.yaml"] = d.drawApps(name, fromSettings)
		return
	}
	if d.files["shared/apps.yaml"] == "" {
		d.files["shared/apps.yaml"] = d.drawApps("shared", fromSettings)
	}
	operation := "- op: add\n  path: /spec/patches\n  value:\n" + indent(patchEntry(d.drawPatch(name)), 4)
	d.files[dir+"/kustomization.yaml"] = "resources: [sync.yaml, settings.yaml, ../../shared/apps.yaml]\n" +
		d.maybe(2, listOf("patches", "- target: {kind: Kustomization, name: apps}\n  patch: |\n"+indent(operation, 4)))
}
