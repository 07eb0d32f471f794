// Package manifests applies the rules to files as people keep them in Git. It
// finds what each release needs across the files, and edits them in memory.
package manifests

import (
	"errors"
	"fmt"
	"slices"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

// File is one input.
type File struct {
	// Path uses forward slashes.
	Path string
	Data []byte
	// Found marks a file that was met in a folder, not named. It is passed over
	// if it is no manifest.
	Found bool
}

// Request is one run over a set of files.
type Request struct {
	Files []File
	// ProfileName, if set, is the profile to apply and pin, as NAME or NAME@DIGEST.
	ProfileName string
	// Profiles are looked in after the files, and before the built-in ones.
	Profiles []*schemas.PatchProfile
	// Read gets a file that a kustomization names. When it is nil, only Files count.
	Read func(path string) ([]byte, error)
	// Caps bound the run, and are limit.Command unless set. Past one, the error holds a *limit.Error.
	Caps limit.Caps

	patchers.Options
}

// Result is the outcome of a run.
type Result struct {
	Report schemas.Report
	// Changes lists the files that differ, by path.
	Changes []Change
}

// Patch plans every release of ours in the files. An error means that the input
// could not be read, and names file, line, cause and remedy.
func Patch(request Request) (Result, error) {
	repo, err := load(request)
	if err != nil {
		return Result{}, err
	}
	if err := repo.withinLimits(); err != nil {
		return Result{}, err
	}
	result := Result{Report: schemas.Report{Releases: []schemas.ReleaseReport{}, Findings: repo.findings}}
	if result.Report.HasError() {
		return result, nil
	}
	if err := repo.knowsProfile(); err != nil {
		return Result{}, err
	}
	repo.copies = findCopies(request.Files)
	planned := slices.DeleteFunc(slices.Clone(repo.releases), repo.patchesAnInput)
	releases := make([]*release, len(planned))
	each(len(releases), func(i int) { releases[i] = repo.plan(planned[i]) })
	releases = slices.DeleteFunc(releases, func(r *release) bool { return !r.Ours })
	repo.tryOverlays(releases)
	refuseSharedEdits(releases)

	if result.Changes, err = edit(releases); err != nil {
		return Result{}, err
	}
	for _, r := range releases {
		result.Report.Releases = append(result.Report.Releases, r.Report)
	}
	result.Report.Findings = append(result.Report.Findings, request.Reporter().Report(unmatched(releases)...)...)
	return result, nil
}

// unmatched reports a run for which there is no release.
func unmatched(releases []*release) []finding.Finding {
	if !slices.ContainsFunc(releases, func(r *release) bool { return r.Report.Chart != "" }) {
		return []finding.Finding{finding.New(schemas.CodeNoRelease, finding.Place{},
			"no HelmRelease of rancher, fleet or fleet-agent was found").Do("check the paths, or use --values for a plain values file")}
	}
	return nil
}

// release is a HelmRelease with its plan.
type release struct {
	object *object
	// sources holds where each valuesFrom entry's data is kept, or nil.
	sources []*datum
	input   patchers.Input
	patchers.Plan
}

func (r *repository) plan(o *object) *release {
	in := patchers.Input{Release: o.value, Options: r.Options, Site: patchers.Site{Profiles: r.profilesNear(o.file.Path), Copies: r.copies}}
	in.Locate = func(at schemas.Path) finding.Place { return finding.Place{Line: o.line(at)} }
	if len(r.profiles) == 1 {
		in.OnlyProfile = r.profiles[0].PatchProfile
	}
	if r.ProfileName != "" {
		in.Profile = findProfile(in.Profiles, r.ProfileName)
	}
	if r.isOverlay(o) {
		in.Release = withoutChart(o.value)
	}
	planned := &release{object: o}
	if source := r.sourceOf(o); source != nil {
		in.Source = source.value
	}
	rivals := map[int][]definition{}
	for i, entry := range o.list(atValuesFrom...) {
		found := r.resolve(o, entry)
		if len(found) > 1 {
			rivals[i], found = found, []definition{{}}
		}
		planned.sources, in.References = append(planned.sources, found[0].source), append(in.References, found[0].Reference)
	}
	planned.decide(in, rivals)
	planned.Report.File = o.file.Path
	for i, f := range planned.Report.Findings {
		if f.File == o.file.Path {
			planned.Report.Findings[i].File = ""
		}
	}
	return planned
}

func inputError(path string, err error) error {
	var syntax *yamldoc.Error
	if errors.As(err, &syntax) {
		return fmt.Errorf("%s:%d: %s", path, syntax.Line, syntax.Problem)
	}
	return fmt.Errorf("%s: %w", path, err)
}
