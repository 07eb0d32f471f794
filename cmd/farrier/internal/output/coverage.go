package output

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/schemas"
)

func title(release schemas.ReleaseReport) string {
	name := strings.TrimPrefix(release.Namespace+"/"+release.Name, "/")
	what := strings.TrimSpace(release.Chart + " " + release.Version)
	if release.Cluster != "" {
		what = "Cluster under " + what
	}
	return fmt.Sprintf("%s: %s, profile %s", name, what, release.Profile.Name)
}

// coverageRows starts with the heading. There is a column for each further field
// that the profile sets, and one of verdicts if check gave any.
func coverageRows(release schemas.ReleaseReport) [][]string {
	fields := slices.Sorted(maps.Keys(release.Coverage[0].Fields))
	rows := [][]string{slices.Concat([]string{"Workload", "Route"}, fields, []string{"Verdict", "Detail"})}
	for _, c := range release.Coverage {
		row := []string{c.Workload, string(c.Route)}
		for _, field := range fields {
			row = append(row, string(cmp.Or(c.Fields[field].Route, schemas.RouteNone)))
		}
		rows = append(rows, append(row, string(c.Verdict), c.Detail))
	}
	if !slices.ContainsFunc(release.Coverage, func(c schemas.Coverage) bool { return c.Verdict != "" }) {
		for i, row := range rows {
			rows[i] = slices.Delete(row, len(row)-2, len(row)-1)
		}
	}
	return rows
}

var cellColours = map[string]colour{
	string(schemas.RouteCluster): green, string(schemas.RouteValues): green, string(schemas.RoutePostRender): cyan,
	string(schemas.RouteAdmission): yellow, string(schemas.RouteNone): faint,

	string(schemas.VerdictSchedules): green, string(schemas.VerdictPending): red,
	string(schemas.VerdictReturns): yellow, string(schemas.VerdictAbsent): faint,

	string(schemas.FateEvicted): green, string(schemas.FateSkipped): faint, string(schemas.FateAwaited): yellow,
	string(schemas.FateMayBlock): red, string(schemas.FateBlocks): red,
}
