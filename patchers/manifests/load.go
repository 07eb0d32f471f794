package manifests

// Most files of a repository have nothing to do with Rancher, and parsing is
// what costs. So a file that was found in a folder is parsed only when its
// bytes hold the words of something that is needed.

import (
	"bytes"
	"errors"
	"path"
	"unicode/utf8"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/parallel"
	"github.com/farrier-io/farrier/patchers/internal/words"
	"github.com/farrier-io/farrier/patchers/pods"
	"github.com/farrier-io/farrier/schemas"
)

const (
	helmGroup       = "helm.toolkit.fluxcd.io"
	helmReleaseKind = "HelmRelease"
)

// relevantWords are those of which a file must hold one, if anything is to be found in it.
var relevantWords = words.Of(append([]string{
	".fluxcd.", schemas.ProfileKind, "ConfigMap", "Secret", "helm-controller", upgradeGroup,
	catalog.ProvisioningGroup, catalog.ManagementGroup, catalog.FleetGroup, classKind, pods.PolicyKind,
	argoGroup, cattleGroup, "valueFiles", "valuesFile",
}, ourWords()...)...)

// ourWords are those of which a release of ours holds one, unless it names its chart indirectly.
func ourWords() []string {
	return append(patchers.Charts(), schemas.Group+"/")
}

// Relevant says whether a file that was found in a folder could matter to
// Patch. A caller may list the others in Disk.Unread, to save memory.
func Relevant(file File) bool {
	if file.Template {
		return isHelmfileName(file.Path) || plainlyInstalls(file.Data)
	}
	return build.IsKustomization(file.Path) || isBundleName(file.Path) || isHelmfileName(file.Path) ||
		path.Base(file.Path) == installer.ChartFile || !utf8.Valid(file.Data) || words.In(file.Data, relevantWords)
}

// load reads the profiles, and makes sure of the files that were named or look like ours.
func (r *run) load(set *inputs.Set) error {
	ours := ourWords()
	err := r.require(set, set.Files, func(f *inputs.File) bool {
		return f.Holds(schemas.APIVersion) || f.Holds(helmGroup) && f.Holds(ours...) && f.MayHold(helmReleaseKind)
	})
	if err != nil {
		return err
	}
	r.profiles = readProfiles(set)
	return set.Err()
}

// require parses the files that were named or that may be ours. One that is broken
// is an error, and one that is a template is reported as skipped.
func (r *run) require(set *inputs.Set, files []*inputs.File, ours func(*inputs.File) bool) error {
	needed := make([]bool, len(files))
	parallel.Each(len(files), func(i int) {
		needed[i] = (!files[i].Found || ours(files[i])) && files[i].Parse() != nil
	})
	if err := set.Err(); err != nil {
		return err
	}
	var unreadable []error
	for i, f := range files {
		switch {
		case needed[i] && looksLikeTemplate(f.Data) && plainlyInstalls(f.Data) && (f.Found || !f.Holds(helmGroup)):
			// findUnsupported names it.
		case needed[i] && f.Found && looksLikeTemplate(f.Data):
			r.skip(f, "it is a template, and may hold a release", "if it does, render it and pass the result")
		case needed[i]:
			unreadable = append(unreadable, f.Parse())
		case !utf8.Valid(f.Data) && mayMatter(f.Data):
			r.skip(f, "it is not UTF-8", "if it is a manifest, save it as UTF-8")
		}
	}
	return errors.Join(unreadable...)
}

// mayMatter looks for a release of ours, or what builds one, in text of any encoding that has ASCII's codes.
func mayMatter(data []byte) bool {
	return inputs.Holds(bytes.ReplaceAll(data, []byte{0}, nil), append(ourWords(), "kustomize.", "chartRef")...)
}

func (r *run) skip(f *inputs.File, cause, remedy string) {
	r.findings = append(r.findings, Skipped{f.Path, cause, remedy}.finding())
}

func (s Skipped) finding() finding.Finding {
	f := finding.New(schemas.CodeFileSkipped, finding.Place{File: s.Path}, "skipped, since %s", s.Cause)
	return f.Do("%s", s.Remedy)
}

// brokenKustomizations reports those that do not parse, since each may build a release in its own way.
func (r *run) brokenKustomizations() (findings []finding.Finding) {
	if len(r.reports) == 0 {
		return nil
	}
	for _, f := range r.repo.Files {
		isFlux := f.MayHold("Kustomization") && f.Holds("kustomize.toolkit.fluxcd.io")
		if (isFlux || build.IsKustomization(f.Path)) && f.Parse() != nil {
			skipped := Skipped{f.Path, "it does not parse, and may build a release", "correct " + f.Parse().Error()}
			findings = append(findings, skipped.finding())
		}
	}
	return findings
}
