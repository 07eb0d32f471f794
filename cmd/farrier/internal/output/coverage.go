package output

import (
	"fmt"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/schemas"
)

func title(release schemas.ReleaseReport) string {
	name := strings.TrimPrefix(release.Namespace+"/"+release.Name, "/")
	return fmt.Sprintf("%s: %s %s, profile %s", name, release.Chart, release.Version, release.Profile.Name)
}

// coverageRows starts with the heading. There is a verdict column only if check gave any.
func coverageRows(release schemas.ReleaseReport) [][]string {
	rows := [][]string{{"Workload", "Route", "Verdict", "Detail"}}
	for _, c := range release.Coverage {
		rows = append(rows, []string{c.Workload, string(c.Route), string(c.Verdict), c.Detail})
	}
	if !slices.ContainsFunc(release.Coverage, func(c schemas.Coverage) bool { return c.Verdict != "" }) {
		for i, row := range rows {
			rows[i] = slices.Delete(row, 2, 3)
		}
	}
	return rows
}

var cellColours = map[string]colour{
	string(schemas.RouteValues): green, string(schemas.RoutePostRender): cyan, string(schemas.RouteAdmission): yellow, string(schemas.RouteNone): faint,
	string(schemas.VerdictSchedules): green, string(schemas.VerdictPending): red, string(schemas.VerdictReturns): yellow, string(schemas.VerdictAbsent): faint,
	string(schemas.FateEvicted): green, string(schemas.FateSkipped): faint, string(schemas.FateAwaited): yellow,
	string(schemas.FateMayBlock): red, string(schemas.FateBlocks): red,
}

// Coverage writes a table of each release's workloads and the routes that reach them.
func (p Printer) Coverage(report schemas.Report) {
	for _, release := range report.Releases {
		if len(release.Coverage) > 0 {
			p.table(title(release), coverageRows(release))
		}
	}
}
