package manifests

import (
	"github.com/farrier-io/farrier/patchers/internal/redact"
	"github.com/farrier-io/farrier/schemas"
)

// hideCopies takes out of a report the passwords that an alias has copied to another key.
// The core cannot, since it gets values with their aliases resolved.
func hideCopies(report schemas.Report, files []File) {
	copies := redact.Copies{}
	for _, file := range files {
		copies.Find(file.Data)
	}
	for i := range report.Releases {
		report.Releases[i].Values = copies.Hide(report.Releases[i].Values)
		report.Releases[i].PostRenderers = redact.PostRenderers(report.Releases[i].PostRenderers)
	}
}
