package catalog

import "slices"

// ParseFluxVersion reads a version of Flux or of its helm-controller.
// MAJOR.MINOR means the newest patch of that minor.
func ParseFluxVersion(text string) (Version, bool) {
	if version, exact := ParseVersion(text); exact {
		return version, true
	}
	return ParseVersion(text + ".999")
}

// PostRendersHooks says whether that Flux, with helm-controller's feature gates,
// passes hooks to post-renderers under a release's strategy.
func PostRendersHooks(flux Version, gates []string, strategy string) bool {
	hooks := shared().FluxHooks
	if strategy == "" && slices.Contains(gates, hooks.Gate) {
		strategy = "nohooks"
	}
	return hooks.Always.Admits(flux) || hooks.ByStrategy.Admits(flux) && strategy != "nohooks"
}

// HookVersions says, for a message, which Flux versions post-render hooks.
func HookVersions() string {
	return shared().FluxHooks.Summary
}
