package installer

// Telling the repository that holds a document from another that it names.

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// hostedAddress has the path of a URL, or of an address in the style of scp.
	hostedAddress = regexp.MustCompile(`^(?:(?:https?|ssh|git)://[^/]+/|[^/:]{2,}:/?)([^/].*?)(?:\.git)?/*$`)
	filledLater   = regexp.MustCompile(`[$<{\x{E000}]`)
)

// repositoryName is the owner and name in an address, or empty. It leaves out the host, which differs
// between HTTPS, an alias of SSH and a service in the cluster.
func repositoryName(address string) string {
	match := hostedAddress.FindStringSubmatch(strings.ToLower(address))
	if match == nil || filledLater.MatchString(match[1]) {
		return ""
	}
	steps := slices.DeleteFunc(strings.Split(match[1], "/"), func(step string) bool { return step == "_git" })
	return strings.Join(steps[max(len(steps)-2, 0):], "/")
}

// Elsewhere says whether an address is known to be that of another repository than the document's.
func Elsewhere(files Files, from *Document, address string) bool {
	var own []string
	for _, remote := range files.Remotes(from) {
		if name := repositoryName(remote); name != "" {
			own = append(own, name)
		}
	}
	name := repositoryName(address)
	return name != "" && len(own) > 0 && !slices.Contains(own, name)
}
