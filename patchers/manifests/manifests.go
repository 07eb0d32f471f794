// Package manifests applies the rules to files as people keep them in Git. It judges
// each release as its cluster gets it, and edits the files in memory.
package manifests

import (
	"cmp"
	"slices"
	"sync"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/build"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/redact"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/patchers/pods"
	"github.com/farrier-io/farrier/schemas"
)

type (
	// File is one input.
	File = inputs.Given
	// Disk is the rest of the folders that the files come from.
	Disk = inputs.Disk
)

// Skipped is a path that was left out of a run.
type Skipped struct {
	Path, Cause, Remedy string
}

// Request is one run over a set of files.
type Request struct {
	Files []File
	// Disk has what the files name. When it is zero, only Files count.
	Disk Disk
	// Skipped are the paths that could not be read, and may hold a release.
	Skipped []Skipped
	// ProfileName, if set, is the profile to apply and pin, as NAME or NAME@DIGEST.
	ProfileName string
	// Profiles are looked in after the files, and before the built-in ones.
	Profiles []*schemas.PatchProfile
	// Clusters has Rancher's and Fleet's Cluster objects planned too. One with a pin always is.
	Clusters bool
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

// finders each find one installer's releases, plan them, and add to the run's reports and edits.
var finders = []func(*run) error{
	planHelmReleases,
	checkRendered,
	planInstalls,
	planClusters, // after the installers, whose Rancher gives the version
	checkPolicies,
	writeInstalls, // last, since it takes over the edits of the others
}

// builtKinds are the kinds, beside Flux's own, that can be looked for in a build.
var builtKinds = []string{
	helmReleaseKind, "HelmRepository", "OCIRepository", helmChartKind, "Plan", applicationKind, chartConfigKind,
	clusterKind, classKind, pods.PolicyKind, pods.BindingKind,
}

// run is what the finders share.
type run struct {
	Request
	repo     *build.Repository
	profiles profiles
	copies   redact.Copies
	// templates are the files that are known to be such, and are helmfiles or plainly install one of our charts.
	templates []File
	installs  *installs
	// readers names a release of another chart for each text of values that one reads.
	readers func() map[datumID]string
	exports func() []*export

	reports []schemas.ReleaseReport
	// findings belong to no release.
	findings []finding.Finding
	// edits are to the files as they were given.
	edits *inputs.Edits
}

// Patch plans every release of ours in the files. An error means that the input
// could not be read, and names file, line, cause and remedy.
func Patch(request Request) (Result, error) {
	catalog.Preload() // while one core finds the releases
	r := &run{Request: request, reports: []schemas.ReleaseReport{}, edits: &inputs.Edits{}}
	r.Files = nil
	for _, file := range request.Files {
		if file.Template {
			r.templates = append(r.templates, file)
		} else {
			r.Files = append(r.Files, file)
		}
	}
	set := inputs.New(r.Files, request.Disk, limit.NewTally(request.Caps))
	if err := r.load(set); err != nil {
		return Result{}, err
	}
	if faults := r.Reporter().Report(r.profiles.faults...); len(faults) > 0 {
		return Result{Report: schemas.Report{Releases: r.reports, Findings: faults}}, nil
	}
	if r.ProfileName != "" {
		if _, err := FindProfile(r.profiles.near(r.Profiles), r.ProfileName); err != nil {
			return Result{}, err
		}
	}
	r.repo, r.copies = build.Open(set, builtKinds...), findCopies(r.Files)
	r.exports = sync.OnceValue(r.findExports)
	newInstalls(r, set)
	for _, find := range finders {
		// A limit comes first, since it may be why something seems to be missing.
		if err := find(r); err != nil || set.Err() != nil {
			return Result{}, cmp.Or(set.Err(), err)
		}
	}
	r.findings = slices.Concat(r.findings, r.brokenKustomizations(), r.unmatched())
	return r.result()
}

func (r *run) result() (Result, error) {
	changed, err := r.edits.Apply()
	if err != nil {
		return Result{}, err
	}
	findings := r.findings
	for _, s := range r.Skipped {
		findings = append(findings, s.finding())
	}
	result := Result{Report: schemas.Report{Releases: r.reports, Findings: r.Reporter().Report(findings...)}}
	for file, data := range changed {
		result.Changes = append(result.Changes, Change{file.Path, file.Data, data})
	}
	slices.SortFunc(result.Changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return result, nil
}

// unmatched reports a run for which there is no release.
func (r *run) unmatched() []finding.Finding {
	hasChart := func(report schemas.ReleaseReport) bool { return report.Chart != "" }
	isUnsupported := func(f finding.Finding) bool { return f.Code == schemas.CodeInstallerUnsupported }
	if slices.ContainsFunc(r.reports, hasChart) || slices.ContainsFunc(r.findings, isUnsupported) {
		return nil
	}
	return append(r.blind(), finding.New(schemas.CodeNoRelease, finding.Place{},
		"no release of rancher, fleet or fleet-agent was found").Fix(finding.To(finding.GiveRelease)))
}
