package cluster

// Rancher keeps some values after they have gone from its chart's. While a
// release is opted in, the core empties such lists. Afterwards only Git can.

import (
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/schemas"
)

// RememberedAnnotation is on a values Secret. It lists with commas the keys that
// any plan for its release has written.
const RememberedAnnotation = schemas.Group + "/remembered"

// Remembered reads RememberedAnnotation.
func Remembered(annotations map[string]string) []string {
	return strings.FieldsFunc(annotations[RememberedAnnotation], func(r rune) bool { return r == ',' })
}

// remembered never shrinks, since nothing shows that Rancher has seen an emptied list.
func remembered(earlier, written []string) []string {
	keys := slices.Concat(earlier, written)
	slices.Sort(keys)
	return slices.Compact(keys)
}

// OptOutFindings says what Rancher keeps of the remembered keys once a release has opted out.
func OptOutFindings(remembered []string) []schemas.Finding {
	var findings []schemas.Finding
	rancher := catalog.Find(catalog.Rancher)
	for _, list := range rancher.Lists {
		if list.ConfigKey != "" && slices.Contains(remembered, list.Key) {
			findings = append(findings, schemas.CodeSettingRemembered.Finding(
				"Rancher goes on using the last %s that it was given; to clear it, set it to [] in Git", list.Key))
		}
	}
	if slices.Contains(remembered, "extraEnv") {
		findings = append(findings, schemas.CodeSettingRemembered.Finding(
			"if the profile switched version management off, Rancher keeps it off; clear it with: %s", rancher.UpgradeController.ClearCommand()))
	}
	return findings
}
