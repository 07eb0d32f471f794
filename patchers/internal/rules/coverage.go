package rules

import (
	"github.com/farrier-io/farrier/patchers/internal/catalog"
	"github.com/farrier-io/farrier/patchers/internal/placement"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
	"github.com/farrier-io/farrier/patchers/internal/write"
	"github.com/farrier-io/farrier/schemas"
)

// Coverage names the route to each workload.
func Coverage(t *resolve.Target, v *release.Values) []schemas.Coverage {
	rows := make([]schemas.Coverage, len(t.Workloads))
	absent := absence(t, v)
	for i, w := range t.Workloads {
		feed, _ := w.Feed(catalog.FieldTolerations)
		row := schemas.Coverage{Workload: w.Name, Route: t.Route(w, catalog.FieldTolerations), Detail: feed.Key}
		whyAbsent := absent(w)
		row.Absent = whyAbsent != "" || w.Origin == catalog.Downstream
		switch {
		case whyAbsent != "":
			row.Detail = whyAbsent
		case !t.Read(feed.Value):
			row.Detail += " is read only in " + t.Product.Namespace
		case row.Route == schemas.RouteCluster:
			row.Detail = "Rancher's local Cluster"
		case w.Origin == catalog.Downstream:
			row.Detail = "downstream clusters only"
		case w.Role == catalog.RoleUpgradeController:
			row.Detail = "tolerates every taint"
		case w.TakenOver != nil:
			row.Detail += " at first; admission once Fleet redeploys it"
		case row.Route == schemas.RoutePostRender && w.Hook:
			row.Detail = "a hook; admission also reaches it"
		case row.Route == schemas.RouteAdmission && w.Optional:
			row.Detail = "only when used"
		}
		row.Fields = fieldRoutes(t, w)
		rows[i] = row
	}
	return rows
}

func fieldRoutes(t *resolve.Target, w catalog.Workload) map[string]schemas.FieldRoute {
	if t.Profile == nil {
		return nil
	}
	var routes map[string]schemas.FieldRoute
	for _, field := range placement.Fields {
		if field.Name() == catalog.FieldTolerations || !field.In(t.Profile.Spec) {
			continue
		}
		route := schemas.FieldRoute{Route: t.Route(w, field.Name())}
		if route.Route == schemas.RouteValues {
			feed, _ := w.Feed(field.Name())
			route.Value = feed.Key
		}
		if routes == nil {
			routes = map[string]schemas.FieldRoute{}
		}
		routes[string(field.Name())] = route
	}
	return routes
}

// absence gives a function that says why the values leave a workload out, if they do.
func absence(t *resolve.Target, v *release.Values) func(catalog.Workload) string {
	off := t.FlagsOff(write.ReadFlags(v.Filled()).Effective())
	return func(w catalog.Workload) string {
		switch {
		case resolve.Disabled(w, v.Filled()):
			return "switched off in the values"
		case w.Removed(off):
			return "switched off by a feature flag"
		}
		return ""
	}
}
