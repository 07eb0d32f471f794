package cluster

// Rancher keeps some values after they have gone from its chart's. The values
// Secret lists what it has been given, so that this can be reported.

import (
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers"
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
// One that has moved to Git mode still sets them.
func OptOutFindings(release patchers.Object, remembered []string) []schemas.Finding {
	_, inGitMode := atAnnotations.Child(schemas.ManagedAnnotation).In(release)
	if inGitMode {
		return nil
	}
	findings := rules.KeptValues(finding.Place{}, remembered, nil)
	if slices.Contains(remembered, catalog.EnvKey) {
		findings = append(findings, rules.KeptSetting(finding.Place{}))
	}
	return finding.Reporter{Reader: finding.Cluster}.Report(findings...)
}
