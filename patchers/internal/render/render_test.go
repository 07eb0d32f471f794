package render_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/schemas"
)

// altered is a chart that renders what the catalog predicts, but for one change.
type altered struct {
	release.Chart
	target *resolve.Target
	change change
}

type change func(objects []release.Object, values map[string]any) ([]release.Object, error)

func (altered) Identity() (name, version, appVersion string, links []string) {
	return "rancher", "2.13.3", "", nil
}

func (c altered) Render(r release.Rendering) ([]release.Object, error) {
	return c.change(render.Predict(c.target, r.Values), r.Values)
}

func setting(i int, at schemas.Path, value any) change {
	return func(objects []release.Object, _ map[string]any) ([]release.Object, error) {
		objects[i] = at.With(objects[i], value)
		return objects, nil
	}
}

func TestWhatARenderShows(t *testing.T) {
	const server, hook = 0, 1
	annotations, tolerations := schemas.Path{"metadata", "annotations"}, render.PodSpecPath("Job").Child("tolerations")
	same := setting(server, annotations, nil)
	failsWith := func(key string) change {
		return func(objects []release.Object, values map[string]any) ([]release.Object, error) {
			if values[key] == "bad" || values[key] == nil && key == "" {
				return nil, fmt.Errorf("no %s of %v", key, values[key])
			}
			return objects, nil
		}
	}
	patching := func(target, operation, flux string) fixture.Release {
		return fixture.Release{Patches: []fixture.Patch{{Target: target, Text: "- " + operation}}, Site: resolve.Site{Flux: resolve.Flux{Version: flux}}}
	}
	const adds = "{op: add, path: /a, value: b}"
	for name, c := range map[string]struct {
		given  fixture.Release
		change change
		found  string
	}{
		"nothing new":         {change: same},
		"a new hook":          {change: setting(server, annotations, release.Object{"helm.sh/hook": "post-install"}), found: "warning catalog-mismatch: rancher is a hook"},
		"a value gone dead":   {change: setting(server, tolerations, nil), found: "warning catalog-mismatch: extraTolerations does not reach"},
		"a new toleration":    {change: setting(hook, tolerations, []any{release.Object{"key": "a"}}), found: "warning catalog-mismatch: other tolerations"},
		"a failure":           {given: fixture.Release{Values: "tls: bad"}, change: failsWith("tls"), found: "error render-failed: no tls of bad"},
		"over a password":     {given: fixture.Release{Values: "bootstrapPassword: bad"}, change: failsWith("bootstrapPassword"), found: "error render-failed: withheld"},
		"over a Secret":       {given: fixture.Release{From: []fixture.From{{Entry: "{kind: Secret, name: s}", Data: "tls: bad"}}}, change: failsWith("tls"), found: "error render-failed: withheld"},
		"beside a variable":   {given: fixture.Release{Values: `a: "${A}"`}, change: failsWith(""), found: "error unchecked: does not render"},
		"a patch that fails":  {given: patching("{kind: Deployment}", "{op: remove, path: /a}", "2.9"), change: same, found: "error render-failed: post-render patch fails"},
		"one for no object":   {given: patching("{kind: Service}", adds, "2.9"), change: same, found: "warning patch-unmatched: selects none"},
		"one for hooks":       {given: patching("{kind: Job}", adds, "2.9"), change: same},
		"which Flux holds in": {given: patching("{kind: Job}", adds, "2.8"), change: same, found: "warning patch-unmatched: only hooks"},
		"a workload missing": {found: "warning catalog-mismatch: does not render Job", change: func(objects []release.Object, _ map[string]any) ([]release.Object, error) {
			return slices.Delete(objects, hook, hook+1), nil
		}},
		"no tolerations taken": {found: "warning catalog-mismatch: with tolerations", change: func(objects []release.Object, values map[string]any) ([]release.Object, error) {
			if values["extraTolerations"] != nil {
				return nil, errors.New("unknown key")
			}
			return objects, nil
		}},
	} {
		t.Run(name, func(t *testing.T) {
			target, draft := c.given.Resolve(t)
			target.Archive = altered{target: target, change: c.change}
			_, findings := render.Render(target, render.Subject{Values: draft.Values, Public: draft.WithoutSecrets(draft.Values), Patches: target.Release.Patches()})
			fixture.Found(t, findings, slices.DeleteFunc([]string{c.found}, func(s string) bool { return s == "" })...)
		})
	}
}
