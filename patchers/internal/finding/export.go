package finding

import (
	"regexp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/schemas"
)

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// ExportFlags has farrier export admission-policy print the profile's policies, where it would
// print those of default. The profile may be nil, and the version empty.
func ExportFlags(profile *schemas.PatchProfile, kubeVersion string) string {
	var flags string
	switch {
	case profile != nil && profile.Origin.BuiltIn:
		flags = " --profile " + profile.Name
	case profile != nil && profile.Origin.File != "":
		// By name, since the file may hold several.
		flags = " --profile " + profile.Name + " --profiles " + ShellWords(profile.Origin.File)
	default:
		flags = " --profile FILE"
	}
	if kubeVersion != "" {
		flags += " --kube-version " + ShellWords(kubeVersion)
	}
	return flags
}

// ShellWords quotes for a POSIX shell.
func ShellWords(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
