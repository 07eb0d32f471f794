package rules

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/resolve"
)

func TestPostRenderRoute(t *testing.T) {
	flux := func(version string, gates ...string) resolve.Site {
		return resolve.Site{Flux: resolve.Flux{Version: version, Gates: gates}}
	}
	never := lines{"warning hooks-need-flux: Flux will not post-render"}
	testReview(t, postRenderRoute, []testCase{
		{name: "no patches", given: given{}},
		{name: "an unknown Flux", given: given{Profile: tolerant}, found: lines{"warning hooks-need-flux: --flux-version"}},
		{name: "one that post-renders hooks", given: given{Profile: tolerant, Site: flux("2.9")}},
		{name: "one that does not", given: given{Profile: tolerant, Site: flux("2.8")}, found: never},
		{name: "Helm 3's defaults", given: given{Profile: tolerant, Site: flux("2.9", "UseHelm3Defaults")}, found: never},
		{name: "the release says not to", given: given{Profile: tolerant, Spec: "postRenderStrategy: nohooks"}, found: never},
		{name: "admission reaches them", given: given{Profile: tolerant, Site: resolve.Site{Admission: &resolve.Admission{}}}},
	})
}
