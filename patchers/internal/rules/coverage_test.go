package rules

import (
	"testing"

	"github.com/farrier-io/farrier/schemas"
)

func TestCoverage(t *testing.T) {
	for _, c := range []struct {
		given given
		want  schemas.Coverage
	}{
		{given{}, schemas.Coverage{Workload: "gitjob", Route: schemas.RouteValues, Detail: "fleet.tolerations"}},
		{given{Values: "fleet: {gitops: {enabled: false}}"}, schemas.Coverage{Workload: "gitjob", Route: schemas.RouteValues, Detail: "switched off in the values"}},
		{given{Values: "features: continuous-delivery=false"}, schemas.Coverage{Workload: "gitjob", Route: schemas.RouteValues, Detail: "switched off by a feature flag"}},
		{given{Spec: "targetNamespace: ui"}, schemas.Coverage{Workload: "gitjob", Route: schemas.RouteAdmission, Detail: "fleet.tolerations is read only in cattle-system"}},
		{given{}, schemas.Coverage{Workload: "rancher-pre-upgrade", Route: schemas.RoutePostRender, Detail: "a hook; admission also reaches it"}},
		{given{}, schemas.Coverage{Workload: "cattle-cluster-agent", Route: schemas.RouteNone, Detail: "downstream clusters only"}},
	} {
		in, _ := inputOf(t, c.given)
		var got schemas.Coverage
		for _, row := range Coverage(in.Target, in.Values) {
			if row.Workload == c.want.Workload {
				got = row
			}
		}
		if got.Route != c.want.Route || got.Detail != c.want.Detail {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
	}
}
