package cluster

// Rancher keeps some values after they have gone from its chart's. They are
// reported, with the way to clear them.

import (
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/rules"
	"github.com/farrier-io/farrier/schemas"
)

// RememberedAnnotation is on a values Secret. It lists with commas the keys that
// any plan for its release has written.
const RememberedAnnotation = schemas.Group + "/remembered"

// Remembered reads RememberedAnnotation.
func Remembered(annotations map[string]string) []string {
	return strings.FieldsFunc(annotations[RememberedAnnotation], func(r rune) bool { return r == ',' })
}

// remembered never shrinks, since Rancher goes on using what it was given.
func remembered(earlier, written []string) []string {
	keys := slices.Concat(earlier, written)
	slices.Sort(keys)
	return slices.Compact(keys)
}

// OptOutFindings says what Rancher keeps of the remembered keys once a release has opted out.
func OptOutFindings(remembered []string) []schemas.Finding {
	findings := rules.KeptValues(finding.Place{}, remembered, nil)
	if slices.Contains(remembered, catalog.EnvKey) {
		findings = append(findings, rules.KeptSetting(finding.Place{}))
	}
	return finding.Reporter{Reader: finding.Cluster}.Report(findings...)
}
