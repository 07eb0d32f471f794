package manifests

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/patchers/limit"
	"github.com/farrier-io/farrier/schemas"
)

// withinLimits counts what the releases will be planned with, before any is.
func (r *repository) withinLimits() error {
	err := cmp.Or(
		r.tally.Add(limit.Releases, len(r.releases)),
		r.tally.Add(limit.Profiles, len(r.profiles)),
		r.tally.Add(limit.Kustomizations, len(r.kustomizations)),
	)
	if err != nil {
		return err
	}
	profile := largestProfile(append(r.profilesNear(""), r.Profile))
	for _, release := range r.releases {
		inline, _ := schemas.Path{"spec", "values"}.In(release.value)
		if err := cmp.Or(yamldoc.CountValues(r.tally, inline), r.tally.Add(limit.Values, profile)); err != nil {
			return inputError(release.file.Path, err)
		}
		for _, entry := range release.list(atValuesFrom...) {
			for _, found := range r.resolve(release, entry) {
				if err := countReference(r.tally, text(entry, "targetPath"), string(found.Data)); err != nil {
					return inputError(release.file.Path, err)
				}
			}
		}
	}
	return nil
}

// largestProfile is the nodes of the largest, which any release may pin.
func largestProfile(profiles []*schemas.PatchProfile) int {
	nodes := []int{0}
	for _, profile := range profiles {
		nodes = append(nodes, limit.ProfileNodes(profile))
	}
	return slices.Max(nodes)
}

var listIndex = regexp.MustCompile(`\[\+?(\d+)\]`)

// countReference adds the data of one valuesFrom entry.
func countReference(tally *limit.Tally, targetPath, data string) error {
	nodes := 0
	if targetPath != "" {
		// Helm's --set parser reads both, and makes a list as long as each index.
		for _, index := range listIndex.FindAllStringSubmatch(targetPath+"="+data, -1) {
			length, _ := strconv.ParseUint(index[1], 10, 17) // Helm refuses a longer list
			nodes += int(length)
		}
		nodes += strings.Count(data, ".")
	}
	return cmp.Or(tally.Add(limit.Values, nodes), yamldoc.CountValues(tally, data))
}
