package limit

import "github.com/farrier-io/farrier/schemas"

// ProfileNodes is the Values that a profile, which may be nil, adds to each release.
func ProfileNodes(profile *schemas.PatchProfile) int {
	if profile == nil {
		return 0
	}
	// A flag is a key and a value, and the shortest toleration a map of one such pair.
	return 2*len(profile.Spec.Features) + 3*len(profile.Spec.Tolerations)
}
