package summary

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/farrier-io/farrier/schemas"
)

// identity is a release as it is written, whatever builds it.
type identity struct{ file, namespace, name string }

func identify(release schemas.ReleaseReport) identity {
	return identity{release.File, release.Namespace, release.Name}
}

// CountReleases counts a release once, however many builds have it.
func CountReleases(report schemas.Report) int {
	// Within one build, or none, each report is another release, even under the same name.
	type member struct {
		identity
		build string
	}
	members, most := map[member]int{}, map[identity]int{}
	total := 0
	for _, release := range report.Releases {
		m := member{identify(release), release.Build}
		members[m]++
		if members[m] > most[m.identity] {
			most[m.identity]++
			total++
		}
	}
	return total
}

// Builds names those that have a release.
func Builds(report schemas.Report) []string {
	builds := map[string]bool{}
	for _, release := range report.Releases {
		builds[release.Build] = true
	}
	delete(builds, "")
	return slices.Sorted(maps.Keys(builds))
}

// Table is the coverage that some releases share.
type Table struct {
	// ReleaseReport is the first of them, less its absent workloads.
	schemas.ReleaseReport
	// Origins has the build of each, or else its file.
	Origins []string
}

// Tables lists each coverage once.
func Tables(report schemas.Report) []Table {
	var tables []Table
	index := map[string]int{}
	for _, release := range report.Releases {
		release.Coverage = slices.DeleteFunc(slices.Clone(release.Coverage), IsAbsent)
		if len(release.Coverage) == 0 {
			continue
		}
		key := fmt.Sprintln(release.Namespace, release.Name, release.Chart, release.Version,
			release.Profile, release.Coverage)
		i, known := index[key]
		if !known {
			i = len(tables)
			tables, index[key] = append(tables, Table{ReleaseReport: release}), i
		}
		tables[i].Origins = append(tables[i].Origins, cmp.Or(release.Build, release.File))
	}
	return tables
}

// IsAbsent says whether a workload does not run in the release's cluster. A verdict knows best.
func IsAbsent(row schemas.Coverage) bool {
	return row.Verdict == schemas.VerdictAbsent || row.Verdict == "" && row.Absent
}
