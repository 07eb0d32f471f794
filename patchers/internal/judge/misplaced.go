package judge

// A pod that lacks its selector or its class still schedules, so no verdict shows
// that a later patch, or admission under another profile, has kept them from it.

import (
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/render"
	"github.com/farrier-io/farrier/schemas"
)

func (s *scene) misplaced(pods []render.Pod) []finding.Finding {
	if s.OutOfDate { // patch would mend it
		return nil
	}
	var findings []finding.Finding
	for _, field := range placement.Fields {
		var names []string
		for _, pod := range pods {
			spec := s.admit(pod, s.decode(pod.Object))
			w := pod.Workload
			if field.Lacks(s.profile, w, &spec) && s.reached(pod, field.Name()) && !slices.Contains(names, w.Name) {
				names = append(names, w.Name)
			}
		}
		if len(names) > 0 {
			findings = append(findings, finding.New(schemas.CodeMisplaced, s.Release.At(),
				"the %s of profile %s does not get to %s", field.Name(), s.Pin.Name, finding.Sentence(names)).
				Do("make sure that no later patch replaces it, and that pod admission has the same profile"))
		}
	}
	return findings
}

// reached is false where another finding says that no route is open.
func (s *scene) reached(pod render.Pod, field catalog.Field) bool {
	w, routes := pod.Workload, s.Release.Routes
	switch route := s.Route(w, field); {
	case s.Admits(w):
		return true
	case route == schemas.RoutePostRender:
		return routes.PostRender != release.ExternalPostRender && (!w.Hook || routes.Hooks == release.HooksPatched)
	default:
		return route == schemas.RouteValues || route == schemas.RouteCluster
	}
}
