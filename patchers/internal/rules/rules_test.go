package rules

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/patchers/internal/write"
)

type (
	given   = fixture.Release
	patches = []fixture.Patch
	from    = []fixture.From
	lines   = []string
)

const (
	infra, edge         = fixture.Infra, fixture.Edge
	flagOff, settingOff = fixture.FlagOff, fixture.SettingOff
	tolerant, disabling = fixture.Tolerant, fixture.Disabling
)

// testCase is a release, and what one rule or review must make of it.
type testCase struct {
	name  string
	given given
	// values are the effective ones after a rule's edits. When empty, there must be no change.
	values string
	found  lines
}

func inputOf(t *testing.T, r given) (Input, *write.Draft) {
	t.Helper()
	target, draft := r.Resolve(t)
	return Input{Target: target, Values: draft.Values, Given: draft.Given, Earlier: draft.Earlier}, draft
}

func apply(result Result, draft *write.Draft) Planned {
	for _, edit := range result.Edits {
		edit.Apply(draft)
	}
	return Planned{Values: draft.Values, Wishes: result.Wishes, Patches: result.Patches}
}

func testRule(t *testing.T, rule Rule, cases []testCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			in, draft := inputOf(t, c.given)
			result := rule(in)
			fixture.Found(t, result.Findings, c.found...)
			if c.values != "" {
				fixture.Equal(t, apply(result, draft).Values.Typed, c.values)
			} else if len(c.found) == 0 {
				fixture.Equal(t, apply(result, draft).Values.Layers[in.Release.Home].Tree, c.given.Values)
			}
		})
	}
}

// testReview reviews the plan that all the rules make.
func testReview(t *testing.T, review Review, cases []testCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			in, draft := inputOf(t, c.given)
			fixture.Found(t, review(in, apply(Plan(in), draft)), c.found...)
		})
	}
}
