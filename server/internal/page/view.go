package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/patchers/manifests"
	"github.com/farrier-io/farrier/patchers/starter"
	"github.com/farrier-io/farrier/patchers/summary"
	"github.com/farrier-io/farrier/schemas"
)

// View is all that the page shows for one input.
type View struct {
	// Refused says that patch has an error, so that there is no "after".
	Refused  bool              `json:"refused"`
	Releases []Release         `json:"releases"`
	Messages []summary.Message `json:"messages"`
	// Diff is redacted, and Patched is not. Both are empty if nothing changes.
	Diff    string `json:"diff"`
	Patched string `json:"patched"`
	// PinsOwn says that a release pins the posted profile, which must then be saved with it.
	PinsOwn bool `json:"pinsOwn"`
	// Starter is the profile that farrier init would write for the nodes.
	Starter string `json:"starter"`
}

// Release is one release, with its workloads.
type Release struct {
	Name    string `json:"name"`
	Chart   string `json:"chart"`
	Version string `json:"version"`
	Profile string `json:"profile"`
	Changed bool   `json:"changed"`
	Rows    []Row  `json:"rows"`
}

// Row is a workload that runs before the patch or after it.
type Row struct {
	schemas.Coverage
	Before schemas.Verdict `json:"before"`
	After  schemas.Verdict `json:"after"`
}

// Refusal shows a report that has an error, and no verdicts.
func Refusal(report schemas.Report) View {
	return View{Refused: true, Messages: messages(report)}
}

// NewView patches the request's first file, and checks it before and after.
func NewView(request manifests.Request, own *schemas.PatchProfile) (View, error) {
	request.Caps[limit.BuildTime] /= 3 // for each of the runs
	patching := request
	patching.Check = nil
	patch, err := manifests.Patch(patching)
	if err != nil {
		return View{}, err
	}
	before, err := manifests.Patch(asItStands(request, own))
	if err != nil {
		return View{}, err
	}
	view := View{Refused: patch.Report.HasError(), Starter: starterFor(request)}
	shown, after := patch.Report, schemas.Report{}
	if !view.Refused {
		change := changeOf(request.Files[0], patch.Changes)
		if after, err = checkAfter(request, change); err != nil {
			return View{}, err
		}
		shown = merge(patch.Report, after, change)
		if change != nil {
			view.Diff, view.Patched = change.RedactedDiff(), string(change.After)
		}
	}
	view.Messages = messages(shown)
	for i, release := range patch.Report.Releases {
		view.PinsOwn = view.PinsOwn || own != nil && !view.Refused && release.Profile == own.Pin()
		name := strings.TrimPrefix(release.Namespace+"/"+release.Name, "/")
		view.Releases = append(view.Releases, Release{
			Name: name, Chart: release.Chart, Version: release.Version,
			Profile: release.Profile.Name, Changed: release.Changed,
			Rows: rows(release.Coverage, nth(before.Report, i).Coverage, nth(after, i).Coverage),
		})
	}
	return view, nil
}

func changeOf(file manifests.File, changes []manifests.Change) *manifests.Change {
	i := slices.IndexFunc(changes, func(change manifests.Change) bool { return change.Path == file.Path })
	if i < 0 {
		return nil
	}
	return &changes[i]
}

// asItStands leaves each release to its pin. With the new profile, pod admission would seem to have it already.
func asItStands(request manifests.Request, own *schemas.PatchProfile) manifests.Request {
	request.Profile, request.ProfileName, request.Files = nil, "", request.Files[:1]
	if own != nil {
		request.Profiles = append(slices.Clone(request.Profiles), own)
	}
	return request
}

func checkAfter(request manifests.Request, change *manifests.Change) (schemas.Report, error) {
	if change != nil {
		request.Files = slices.Clone(request.Files)
		request.Files[0].Data = change.After
	}
	result, err := manifests.Patch(request)
	return result.Report, err
}

// nth pairs the releases of two runs by their order, which a patch does not change.
func nth(report schemas.Report, i int) schemas.ReleaseReport {
	if i >= len(report.Releases) {
		return schemas.ReleaseReport{}
	}
	return report.Releases[i]
}

func rows(planned, before, after []schemas.Coverage) []Row {
	var all []Row
	index := map[string]int{}
	for _, row := range slices.Concat(after, planned, before) {
		if _, listed := index[row.Workload]; !listed {
			index[row.Workload], all = len(all), append(all, Row{Coverage: row})
		}
	}
	for _, row := range before {
		all[index[row.Workload]].Before = row.Verdict
	}
	for _, row := range after {
		all[index[row.Workload]].After = row.Verdict
	}
	return slices.DeleteFunc(all, func(row Row) bool {
		gone := func(verdict schemas.Verdict) bool {
			return cmp.Or(verdict, schemas.VerdictAbsent) == schemas.VerdictAbsent
		}
		return gone(row.Before) && gone(row.After) && (row.Absent || row.Before != "")
	})
}

func messages(report schemas.Report) []summary.Message {
	all := summary.Messages(report)
	slices.SortStableFunc(all, summary.WorstFirst)
	return all
}

func starterFor(request manifests.Request) string {
	cluster := starter.Cluster{Nodes: request.Check.Nodes, Taints: request.Check.Taints}
	profile, _, err := starter.Profile(starter.DefaultName, cluster)
	if err != nil || len(profile.Spec.Tolerations) == 0 {
		return ""
	}
	return string(starter.ProfileText(profile))
}
