package installer

import (
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/schemas"
)

// Unsupported reports an install that Farrier sees and cannot patch. Such an installer is named as in "helmfile".
func Unsupported(at finding.Place, installer string) finding.Finding {
	remedy := finding.Do("patch its values with --values CHART [--at KEY.PATH], " +
		"or give Helm farrier post-render as its post-renderer")
	remedy.Then = &finding.Remedy{Detail: "check the rendered manifests"}
	return finding.New(schemas.CodeInstallerUnsupported, at,
		"Farrier can neither patch nor judge a chart that %s installs", installer).Fix(remedy)
}
