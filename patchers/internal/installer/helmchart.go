package installer

// The order of RKE2 and K3s, weakest first: the HelmChart's valuesContent, values and
// valuesSecrets; the same of its HelmChartConfig; the HelmChart's set. A Job runs Helm,
// with no post-renderer.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/schemas"
)

// HelmChart is an install by the Helm controller of RKE2 and K3s.
type HelmChart struct {
	Install
	// Document is the HelmChart, or a HelmChartConfig whose HelmChart is not among the inputs.
	Document *Document
	// Configs has its HelmChartConfig, or several if the inputs do not say which it gets.
	Configs []*Document
	// Secret finds a key of a Secret in its namespace.
	Secret func(name, key string) Reference
}

// Read implements Installer.
func (h *HelmChart) Read() *release.Release {
	d := h.Document
	r := h.start(d.text(atName), marks{document: d, annotations: atAnnotations})
	r.Namespace, r.HelmName = d.text(atNamespace), h.known(r.Name)
	if h.readSource(); !h.MayBeOurs() {
		return r
	}
	h.installsIn(cmp.Or(d.text(atSpec.Child("targetNamespace")), r.Namespace), d.place(atSpec))
	r.Workloads = []catalog.Workload{catalog.HelmInstall(r.Namespace, r.Name, d.get(atSpec.Child("bootstrap")) == true)}
	r.Home = h.readValues(d)
	atPolicy := atSpec.Child("failurePolicy")
	policy, policyAt := d.text(atPolicy), d.place(atPolicy)
	if len(h.Configs) > 1 {
		cause := "is defined more than once, in " + h.Configs[0].File + " and " + h.Configs[1].File
		why := because(cause, finding.Do("pass only the files of one cluster"))
		h.unread("its HelmChartConfig", "", d.place(atName), why)
	} else if len(h.Configs) == 1 {
		config := h.Configs[0]
		r.Refusal = append(r.Refusal, refuseEncryptedDocument(config)...)
		if h.readValues(config); config.text(atPolicy) != "" {
			policy, policyAt = config.text(atPolicy), config.place(atPolicy)
		}
	}
	if policy == "" || policy == "reinstall" {
		f := finding.New(schemas.CodeFailureUninstalls, policyAt,
			"a hook that stays Pending fails the release, and by default RKE2 and K3s then uninstall it").
			Do("set failurePolicy: abort")
		r.OnStuckHook = &f
	}
	h.readSet()
	return h.finish()
}

func (h *HelmChart) readSource() {
	d, r := h.Document, h.release
	chart := d.text(atSpec.Child("chart"))
	h.source(d.text(atSpec.Child("repo")), chart, d, atSpec.Child("version"))
	switch {
	case d.Value["kind"] != "HelmChart":
		h.unnamed(because("its HelmChart is not among the inputs", finding.To(finding.SupplyFile),
			finding.Do("name its values with --values CHART --at spec.valuesContent")))
	case d.text(atSpec.Child("chartContent")) != "": // it beats the chart and the version
		r.Source = release.Source{
			Name: r.Name, Unversioned: "the chart is in chartContent, which names no version", At: r.Source.At,
		}
	}
}

// readValues returns the index of the layer that is best for new keys.
func (h *HelmChart) readValues(d *Document) int {
	kind, atText, atTree := schemas.Path{"kind"}.Text(d.Value), atSpec.Child("valuesContent"), atSpec.Child("values")
	home := h.text(kind+"/valuesContent", d, atText)
	// Only a recent controller has the field, so it is used only where the user does.
	if tree := h.tree(kind+"/values", d, atTree); d.get(atText) == nil && d.get(atTree) != nil {
		home = tree
	}
	for i := range atSpec.Child("valuesSecrets").List(d.Value) {
		at := atSpec.Child("valuesSecrets").Index(i)
		for j := range at.Child("keys").List(d.Value) {
			h.readSecret(d.text(at.Child("name")), d.text(at.Child("keys").Index(j)), d.place(at),
				d.get(at.Child("ignoreUpdates")) == true)
		}
	}
	return home
}

func (h *HelmChart) readSecret(name, key string, at finding.Place, optional bool) {
	reference := h.Secret(name, key)
	layer := release.Layer{
		Name: "Secret/" + name + "/" + key, Secret: true, Referenced: true, Declared: at, Variables: noVariables,
	}
	var faults []finding.Finding
	switch {
	case reference.State == Read:
		layer.Variables = *reference.Variables
		layer, faults = Text{Data: reference.Data, File: reference.File, FirstLine: reference.FirstLine}.read(layer)
	case reference.State == Unread:
		layer.Unread = cmp.Or(reference.Obstacle, because("cannot be read", finding.To(finding.SupplyFile)))
	case !optional:
		faults = append(faults, finding.New(schemas.CodeValuesFromUnresolved, at,
			"%s does not exist, so the Job that installs the chart cannot start", layer.Name).Do("create it").
			Do("correct name and keys"))
	}
	h.add(layer)
	h.release.Unreadable = append(h.release.Unreadable, faults...)
}

func (h *HelmChart) readSet() {
	at := atSpec.Child("set")
	set := h.asValues(h.Document.get(at), h.Document.place(at))
	for _, key := range slices.Sorted(maps.Keys(set)) {
		text, isString := set[key].(string)
		typed := !isString || slices.Contains([]string{"true", "false", "null"}, strings.ToLower(text))
		h.assign(key, h.Document, at.Child(key), !typed)
	}
}
