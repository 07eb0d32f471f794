package manifests

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/farrier-io/farrier/patchers"
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/installer"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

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
			return Result{}, inputs.Located(file.Path, err)
		}
		if report.File, report.Changed = file.Path, !bytes.Equal(after, file.Data); report.Changed {
			result.Changes = append(result.Changes, Change{file.Path, file.Data, after})
		}
		result.Report.Releases = append(result.Report.Releases, report)
	}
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
	if kind := inputs.Text(parsed.Tree, "kind"); kind != "" && parsed.Tree["apiVersion"] != nil {
		problem := fmt.Sprintf("this is a %.60s, not a values file; leave out --values", kind)
		return schemas.ReleaseReport{}, nil, &yamldoc.Error{Line: parsed.Line(schemas.Path{"kind"}), Problem: problem}
	}
	values := &installer.ValuesFile{Chart: chart, Data: file.Data, Parsed: parsed}
	outcome := patchers.Run(values, patchers.Site{Profiles: request.Profiles, Copies: findCopies([]File{file})}, request.Options)
	return outcome.Report, values.Patched, nil
}
