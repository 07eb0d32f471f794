package rules

import (
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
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
		{name: "with no patch, Flux does not matter", given: given{Site: flux("2.8")}},
		{name: "nor for one that is no hook's", given: given{Version: "2.9.5", Profile: tolerant, Values: "postDelete: {enabled: false}", Site: flux("2.8")}},
	})
}

func TestOtherPostRenderers(t *testing.T) {
	usual, _ := inputOf(t, given{})
	server, stranger := render.PredictMain(usual.Target, nil), fixture.Deployment(t, "novel", 1, "")
	hook := fixture.Tree(t, "{kind: Job, metadata: {name: rancher-post-delete, annotations: {helm.sh/hook: post-delete}}}")
	service := fixture.Tree(t, "{kind: Service, metadata: {name: rancher}}")
	for name, c := range map[string]struct {
		given    given
		rendered []release.Object
		found    lines
	}{
		"Helm 4 gives the hooks": {given{Profile: tolerant}, []release.Object{server, hook, service}, nil},
		"Helm 3 does not": {
			given{Profile: tolerant}, []release.Object{server},
			lines{"warning hooks-missing: reaches rancher-post-delete and rancher-pre-upgrade;"},
		},
		"a chart with none":       {given{Chart: "fleet-agent", Version: "0.14.3"}, []release.Object{service}, nil},
		"an unknown workload":     {given{Profile: tolerant}, []release.Object{hook, stranger}, lines{"warning catalog-mismatch: novel"}},
		"with nothing to give it": {given{}, []release.Object{hook, stranger}, nil},
		"values alone":            {given{Profile: tolerant}, nil, lines{"warning needs-post-render: rancher-post-delete"}},
		"which may be enough":     {given{Chart: "fleet", Version: "0.14.3", Profile: tolerant}, nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			in, draft := inputOf(t, c.given)
			in.Release.Rendered, in.Release.Routes.PostRender = c.rendered, release.ExternalPostRender
			if c.rendered != nil {
				in.Release.Routes.PostRender = release.DirectPostRender
			}
			fixture.Found(t, postRenderRoute(in, apply(Plan(in), draft)), c.found...)
		})
	}
}
