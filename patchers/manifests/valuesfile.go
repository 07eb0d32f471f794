package manifests

// A values file has no annotations, so its pin and record are comments at its top.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

var markComment = regexp.MustCompile(`(?m)^(\x{FEFF}?)# (farrier\.io/(?:profile|managed)): *(.*?)[ \t\r]*(?:\n|\z)`)

// PatchValues is Patch for files that each hold the plain values of the chart.
func PatchValues(chart string, request Request) (Result, error) {
	if catalog.Find(chart) == nil {
		return Result{}, fmt.Errorf("no rules for the values of %q; use one of %s", chart, strings.Join(patchers.Charts(), ", "))
	}
	if request.ProfileName != "" {
		var err error
		if request.Profile, err = FindProfile(request.Profiles, request.ProfileName); err != nil {
			return Result{}, err
		}
	}
	result := Result{Report: schemas.Report{Releases: []schemas.ReleaseReport{}, Findings: []schemas.Finding{}}}
	tally := limit.NewTally(request.Caps)
	for _, file := range request.Files {
		report, after, err := patchValues(chart, file, request, tally)
		if err != nil {
			return Result{}, inputError(file.Path, err)
		}
		if report.File, report.Changed = file.Path, !bytes.Equal(after, file.Data); report.Changed {
			result.Changes = append(result.Changes, Change{file.Path, file.Data, after})
		}
		result.Report.Releases = append(result.Report.Releases, report)
	}
	hideCopies(result.Report, request.Files)
	return result, nil
}

func patchValues(chart string, file File, request Request, tally *limit.Tally) (schemas.ReleaseReport, []byte, error) {
	parsed, err := yamldoc.ParseValuesWithin(file.Data, tally)
	if err == nil {
		err = cmp.Or(tally.Add(limit.Releases, 1), yamldoc.CountValues(tally, parsed.Tree))
	}
	if err != nil {
		return schemas.ReleaseReport{}, nil, err
	}
	if kind := text(parsed.Tree, "kind"); kind != "" && parsed.Tree["apiVersion"] != nil {
		problem := fmt.Sprintf("this is a %.60s, not a values file; leave out --values", kind)
		return schemas.ReleaseReport{}, nil, &yamldoc.Error{Line: parsed.Line(schemas.Path{"kind"}), Problem: problem}
	}
	plan := patchers.Decide(patchers.Input{
		Release: releaseFor(chart, file.Data, parsed.Tree), ValuesFile: true, Profiles: request.Profiles, Options: request.Options,
		Line: func(at schemas.Path) int {
			if len(at) > 2 && at[1] == "values" {
				return parsed.Line(at[2:])
			}
			return 0
		},
	})
	for i, finding := range plan.Report.Findings {
		if plan.Report.Findings[i].Path = ""; finding.Line > 0 {
			plan.Report.Findings[i].Path = strings.TrimPrefix(finding.Path, "spec.values.")
		}
	}
	if !plan.Report.Changed {
		return plan.Report, file.Data, nil
	}
	found, _ := schemas.Path{"spec", "values"}.In(plan.Release)
	tree := patchers.Object{}
	if found != nil {
		tree = found.(patchers.Object)
	}
	after, err := parsed.Edit(tree)
	return plan.Report, withMarks(after, plan.Release), err
}

// releaseFor wraps values in the release that the rules expect.
func releaseFor(chart string, data []byte, values patchers.Object) patchers.Object {
	annotations := patchers.Object{}
	for _, mark := range markComment.FindAllSubmatch(data, -1) {
		annotations[string(mark[2])] = string(mark[3])
	}
	return patchers.Object{
		"metadata": patchers.Object{"name": chart, "annotations": annotations},
		"sops":     values["sops"],
		"spec": patchers.Object{
			"chart":  patchers.Object{"spec": patchers.Object{"chart": chart, "sourceRef": patchers.Object{"name": catalog.Rancher}}},
			"values": values,
		},
	}
}

// withMarks writes the release's marks where they were, or else first. JSON has
// no comments, so it keeps no record.
func withMarks(data []byte, release patchers.Object) []byte {
	body := bytes.TrimPrefix(data, []byte("\uFEFF"))
	if json.Valid(body) {
		return data
	}
	eol, at := "\n", len(data)-len(body)
	if bytes.Contains(data, []byte("\r\n")) {
		eol = "\r\n"
	}
	if first := markComment.FindSubmatchIndex(data); first != nil {
		at = first[3]
	}
	var marks []byte
	for _, name := range []string{schemas.PinAnnotation, schemas.ManagedAnnotation} {
		if value := text(release, "metadata", "annotations", name); value != "" {
			marks = fmt.Appendf(marks, "# %s: %s%s", name, value, eol)
		}
	}
	data = markComment.ReplaceAll(data, []byte("$1"))
	return slices.Concat(data[:at], marks, data[at:])
}
