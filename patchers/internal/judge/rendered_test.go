package judge_test

import (
	"slices"
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/patchers/internal/release"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
)

// rendering is Fleet with a chart that has one Deployment, of two replicas.
func rendering(t *testing.T, version, name, spec string) given {
	objects := []release.Object{fixture.Deployment(t, name, 2, spec)}
	return given{Chart: "fleet", Version: version, Archive: fixture.Chart{Name: "fleet", Version: version, Objects: objects}}
}

func TestWhatOnlyTheChartShows(t *testing.T) {
	gitjob := func(spec string) given { return rendering(t, "0.14.3", "gitjob", spec) }
	one := lines{""}
	testVerdicts(t, []testCase{
		{name: "a port", given: gitjob("containers: [{ports: [{containerPort: 80}]}]"), nodes: one, workload: "gitjob", want: schedules},
		{name: "of the host's", given: gitjob("containers: [{ports: [{hostPort: 80}]}]"), nodes: one, workload: "gitjob", want: pending},
		{name: "on its network", given: gitjob("hostNetwork: true, containers: [{ports: [{}]}]"), nodes: one, workload: "gitjob", want: pending},
		{
			name: "a workload that the catalog lacks", given: rendering(t, "0.14.3", "novel", ""), workload: "novel", want: pending,
			found: "error unschedulable: no route of Farrier's reaches it",
		},
	})
}

func TestTheChartProvesANewerVersion(t *testing.T) {
	_, findings := testCase{given: rendering(t, "0.14.99", "gitjob", ""), nodes: lines{""}}.judge(t)
	fixture.Found(t, findings)
}

func TestMisplacedIsOnlyWhereARouteShouldHaveWorked(t *testing.T) {
	for name, c := range map[string]struct {
		flux      string
		outOfDate bool
		found     lines
	}{
		"hooks are post-rendered": {flux: "2.9", found: lines{"warning misplaced: does not get to rancher, rancher-post-delete, rancher-pre-upgrade, fleet-controller"}},
		"they are not":            {flux: "2.8", found: lines{"warning misplaced: does not get to rancher, fleet-controller"}},
		"patch would mend it":     {flux: "2.9", outOfDate: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := given{Profile: "nodeSelector: {pool: a}", Site: resolve.Site{Flux: resolve.Flux{Version: c.flux}}}
			_, findings := testCase{given: r, nodes: lines{"pool=a"}, outOfDate: c.outOfDate}.judge(t)
			fixture.Found(t, slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Workload != "" }), c.found...)
		})
	}
}
