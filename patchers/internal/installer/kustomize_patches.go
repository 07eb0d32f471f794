package installer

// A kustomization's patches run on a chart's objects as post-render patches do, and on
// its other objects too. Only those that could change the chart's pods are kept.

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/kustomize"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

// everyPatchField lists those of a kustomization that change objects, in the order in which they run.
var everyPatchField = []string{"patchesStrategicMerge", "patches", "patchesJson6902", "replacements", "transformers"}

// placementWords are those of which a replacement or a transformer needs one to move a pod, or to
// change Rancher's flags.
var placementWords = regexp.MustCompile(`(?i)tolerations|nodeSelector|affinity|priorityClass|replicas|` +
	`\benv\b|rancher-config|template[./]spec("|'|$|\s)`)

func kustomizationIn(files Files, folder string) *Document {
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		if d, _ := files.Open(path.Join(folder, name)); d != nil {
			return d
		}
	}
	return nil
}

// doubtNested is for a kustomization whose components are not followed.
func (n *Install) doubtNested(k *Document) {
	if at := (schemas.Path{"components"}); len(at.List(k.Value)) > 0 {
		n.doubt(k.place(at), "these components may change the chart's pods")
	}
}

func (n *Install) readPatches(files Files, k *Document, fields ...string) {
	for _, field := range fields {
		for i, entry := range (schemas.Path{field}).List(k.Value) {
			at := k.place(schemas.Path{field}.Index(i))
			text, found := patchText(files, k, entry)
			switch {
			case !found:
				n.doubt(at, "what this entry names is not among the inputs, and may change the chart's pods")
			case strings.HasPrefix(field, "patches"):
				n.addPatch(text, entry, at)
			case strings.Contains(text, "CATTLE_"):
				f := finding.New(schemas.CodePatchOverrides, at,
					"this entry changes Rancher's environment, and could clash with what Farrier sets there")
				f = f.As(schemas.SeverityError).Do("move it to %s", catalog.EnvKey)
				n.release.Findings = append(n.release.Findings, f)
			case placementWords.MatchString(text):
				n.doubt(at, "this entry may change the chart's pods, and only patches are followed")
			}
		}
	}
}

// patchText is that of an entry, or of the file that it names.
func patchText(files Files, k *Document, entry any) (text string, found bool) {
	name, isString := entry.(string)
	if !isString {
		name = schemas.Path{"path"}.Text(entry)
	}
	switch inline := (schemas.Path{"patch"}).Text(entry); {
	case inline != "":
		return inline, true
	case strings.Contains(name, "\n"):
		return name, true
	case name == "":
		return yamldoc.Marshal(entry), true
	}
	data := files.Data(path.Join(path.Dir(k.Abs), name))
	return string(data), data != nil
}

// addPatch gives each document of a patch without a target the one that it implies, so that one for
// another object is harmless.
func (n *Install) addPatch(text string, entry any, at finding.Place) {
	var patches []schemas.Patch
	if given, _ := (schemas.Path{"target"}).In(entry); given != nil {
		target := &schemas.Target{}
		encoded, _ := json.Marshal(given)
		_ = json.Unmarshal(encoded, target) // one that is malformed is kustomize's to refuse
		patches = append(patches, schemas.Patch{Patch: text, Target: target})
	} else if parsed, err := yamldoc.Parse([]byte(text)); err != nil {
		n.doubt(at, "this patch is no valid YAML")
	} else {
		for _, document := range parsed.Documents {
			target := schemas.Target{Kind: schemas.Path{"kind"}.Text(document.Value), Name: atName.Text(document.Value)}
			if target.Kind != "" {
				patches = append(patches, schemas.Patch{Patch: yamldoc.Marshal(document.Value), Target: &target})
			}
		}
	}
	for _, patch := range patches {
		if !n.maySelect(*patch.Target) {
			continue
		}
		if !release.OurPatch(text) || n.release.Routes.PostRender == release.PatchPostRender {
			renderer := schemas.PostRenderer{Kustomize: schemas.Kustomize{Patches: []schemas.Patch{patch}}}
			n.addPostRenderer(renderer, func(int) finding.Place { return at })
		}
	}
}

// addPostRenderer takes a function that finds each of its patches.
func (n *Install) addPostRenderer(renderer schemas.PostRenderer, locate func(patch int) finding.Place) {
	r := n.release
	r.PostRenderers, n.locatePatch = append(r.PostRenderers, renderer), append(n.locatePatch, locate)
	r.LocatePatch = func(i, j int) finding.Place { return n.locatePatch[i](j) }
}

func (n *Install) maySelect(target schemas.Target) bool {
	product := catalog.Find(n.release.Source.Name)
	isKind := func(kind string) bool { return kustomize.Matches(target.Kind, kind) }
	switch {
	case product == nil:
		return false
	case isKind("ConfigMap") && kustomize.Matches(target.Name, catalog.RancherConfig):
		return true
	}
	isPattern := target.Name == "" || target.Name != regexp.QuoteMeta(target.Name)
	isOurs := strings.HasPrefix(target.Name, n.release.HelmName) ||
		slices.ContainsFunc(product.Rows, func(row catalog.Row) bool { return strings.Contains(target.Name, row.Name) })
	return (isPattern || isOurs) && slices.ContainsFunc([]string{"Deployment", "StatefulSet", "Job", "CronJob"}, isKind)
}
