package judge

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/env"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/schemas"
)

// RepeatedEnv reports each variable that a container has twice. Server-side apply
// refuses it, and without that, the upgrade that removes one deletes both.
func RepeatedEnv(t *resolve.Target, m *render.Manifest) []finding.Finding {
	var findings []finding.Finding
	for _, object := range m.Objects {
		spec := render.PodSpec(object)
		containers := slices.Concat(schemas.Path{"initContainers"}.List(spec), schemas.Path{"containers"}.List(spec))
		for _, container := range containers {
			counts := map[string]int{}
			for _, entry := range (schemas.Path{"env"}).List(container) {
				name := env.Name(entry)
				counts[name]++
				if counts[name] != 2 {
					continue
				}
				code := schemas.CodeRenderFailed
				if slices.Contains(t.Product.OwnEnv(), name) {
					code = schemas.CodeFeaturesInvalid
				}
				f := finding.New(code, t.Release.At(),
					"%s is rendered with %.80s twice, which fails the upgrade", render.Name(object), name)
				findings = append(findings, f.Do("set it in one place: its own value, extraEnv or a post-renderer"))
			}
		}
	}
	return findings
}
