// Package rules decides what a release should become. Each rule is a function in a
// file of its own. It reads a target and values, and changes neither.
package rules

import (
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/values"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

// Input is what a rule reads.
type Input struct {
	*resolve.Target
	// Values are the user's own, with any earlier patch taken back. Given are as they came.
	Values, Given *release.Values
	// Earlier is the record of that patch.
	Earlier write.Record
	// Invalid has the top-level keys that failed validation.
	Invalid map[string]bool
}

// Result is what rules want done.
type Result struct {
	Edits []write.Edit
	// Wishes are what every pod is to get, and Patches take them to those that no value feeds.
	Wishes   []placement.Wish
	Patches  []schemas.Patch
	Findings []finding.Finding
}

// Planned is the outcome of the edits, for a review.
type Planned struct {
	Values  *release.Values
	Wishes  []placement.Wish
	Patches []schemas.Patch
}

// Rule plans edits.
type Rule func(Input) Result

// Review says what harm the edits would do, or what they leave undone.
type Review func(Input, Planned) []finding.Finding

// The rules run in this order, since that is the order of what they write.
var planning = []Rule{impliedProfile, features, versionManagement, place, steady}

// guards can still refuse the plan. Remarks are made only of one that stands.
var (
	guards  = []Review{flagConflicts, chartSchema, substitution, taintCopy, userPatches, envIndexes}
	remarks = []Review{remembered, postRenderRoute, upgradeController, admission, ignoredValues, agents}
)

// Plan runs the rules.
func Plan(in Input) Result {
	var all Result
	for _, rule := range planning {
		result := rule(in)
		all.Edits = append(all.Edits, result.Edits...)
		all.Wishes = append(all.Wishes, result.Wishes...)
		all.Patches = append(all.Patches, result.Patches...)
		all.Findings = append(all.Findings, result.Findings...)
	}
	return all
}

// Guard finds the harm that a plan would do.
func Guard(in Input, planned Planned) []finding.Finding {
	return review(in, planned, guards...)
}

// Remark says what a plan that stands leaves to the user.
func Remark(in Input, planned Planned) []finding.Finding {
	return review(in, planned, remarks...)
}

// ReviewRemoval reviews the taking back of a patch. Of the target it needs only the release.
func ReviewRemoval(in Input) []finding.Finding {
	return review(in, Planned{Values: in.Values}, envIndexes, remembered, redeployment)
}

func review(in Input, planned Planned, reviews ...Review) []finding.Finding {
	var findings []finding.Finding
	for _, review := range reviews {
		findings = append(findings, review(in, planned)...)
	}
	return findings
}

// invalid says whether validation found a fault at or around one of the keys.
func (in Input) invalid(keys ...string) bool {
	for _, key := range keys {
		if in.Invalid[values.Key(key)[0]] {
			return true
		}
	}
	return false
}

// allow is the remedy that overrules a judgement. The service sees only the annotation.
func (in Input) allow(code schemas.Code) finding.Remedy {
	if in.Release.Mode == release.InGit {
		return finding.To(finding.Allow, string(code))
	}
	return finding.To(finding.Annotate, string(code))
}

func only(findings ...finding.Finding) Result {
	return Result{Findings: findings}
}
