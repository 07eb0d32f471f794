package manifests

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/inputs"
	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/patchers/limit"
)

// count adds what the releases will be planned with, before any is.
func (r *run) count(releases []*release) error {
	tally := r.repo.Tally()
	profile := r.largestProfile()
	for _, release := range releases {
		err := cmp.Or(yamldoc.CountValues(tally, release.Map(atValues...)), tally.Add(limit.Values, profile))
		for i, entry := range release.List(atValuesFrom...) {
			text := string(release.input.References[i].Data)
			err = cmp.Or(err, countReference(tally, inputs.Text(entry, "targetPath"), text))
		}
		if err != nil {
			return inputs.Located(release.file(), err)
		}
	}
	return nil
}

// largestProfile is the nodes of the largest, which any release may pin.
func (r *run) largestProfile() int {
	nodes := []int{0}
	for _, profile := range append(r.profiles.near(r.Profiles), r.Profile) {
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
