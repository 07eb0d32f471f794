package judge_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/fixture"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
)

// Each message is given from its cause on, since a remedy that is offered in vain is a fault too.
func TestCausesAndRemedies(t *testing.T) {
	const (
		untolerated = "it does not tolerate " + taint + "; "
		add         = "add the toleration to profile test, then run farrier patch -w --profile test"
		write       = "write a profile with that toleration (farrier init), then run farrier patch -w with it as --profile"
		admit       = "run pod admission (farrier export admission-policy --profile FILE)"
		orDeclare   = admit + ", or give --admission if it runs already"
		noOther     = "make sure that no later post-renderer replaces its tolerations"
		hook, agent = "rancher-post-delete", "fleet-agent"
	)
	tolerant := func(site resolve.Site) given { return given{Profile: fixture.Tolerant, Site: site} }
	flux := func(version string) resolve.Site { return resolve.Site{Flux: resolve.Flux{Version: version}} }
	other := fixture.Profile(t, "")
	other.Name = "other"
	own := "extraTolerations: [" + infra + "]"
	local := resolve.Site{LocalCluster: &resolve.LocalCluster{Patched: true}}
	for name, c := range map[string]testCase{
		"the profile lacks it":            {workload: "rancher", found: untolerated + add},
		"a built-in profile does":         {given: given{NoProfile: true}, workload: "rancher", found: untolerated + write},
		"the release is behind it":        {given: tolerant(resolve.Site{}), outOfDate: true, workload: "rancher", found: untolerated + "run farrier patch -w"},
		"admission is to get the new one": {given: given{NoProfile: true}, workload: "helm-operation", found: untolerated + write + ", then " + orDeclare},
		"something undoes it":             {given: tolerant(resolve.Site{}), workload: "rancher", found: untolerated + noOther},
		"only admission gets there":       {given: tolerant(resolve.Site{}), workload: "helm-operation", found: untolerated + orDeclare},
		"and the profile lacks it":        {workload: "helm-operation", found: untolerated + add + ", then " + orDeclare},
		"admission has another profile": {
			given: tolerant(resolve.Site{Admission: &resolve.Admission{Profile: other}}), workload: "helm-operation",
			found: untolerated + strings.ReplaceAll(add, "test", "other"),
		},
		"admission distrusts the namespace": {
			given:    given{Profile: fixture.Tolerant, Spec: "targetNamespace: ui", Site: resolve.Site{Admission: &resolve.Admission{}}},
			workload: "helm-operation", found: untolerated + "install the chart in cattle-system, where pod admission trusts it",
		},
		"Flux passes hooks by": {given: tolerant(flux("2.8")), workload: hook, found: untolerated + orDeclare + ", or use a Flux that post-renders hooks"},
		"Flux does not":        {given: tolerant(flux("2.9")), workload: hook, found: untolerated + noOther},
		"it is no hook": {
			given: given{Version: "2.9.5", Profile: fixture.Tolerant, Site: flux("2.8")}, workload: "rancher", found: untolerated + noOther,
		},
		"the local Cluster would do": {
			given: tolerant(resolve.Site{}), workload: agent,
			found: untolerated + orDeclare + ", or keep Rancher's management.cattle.io Cluster local in Git, and run farrier patch -w --clusters",
		},
		"it is behind the profile":      {given: tolerant(local), workload: agent, found: untolerated + "run farrier patch -w --clusters"},
		"it gets none of the release's": {given: given{Values: own, Site: local}, workload: agent, found: untolerated + "add the toleration to profile test, then run farrier patch -w --clusters --profile test"},
		"Fleet takes its agent over": {
			given: given{Chart: agent, Version: "0.14.3", Profile: fixture.Tolerant, Values: "fleetAgent: {tolerations: [" + infra + "]}"}, workload: agent,
			found: "once Fleet redeploys it, " + untolerated + "set spec.agentTolerations on its Fleet Cluster, or " + orDeclare,
		},
		"the off switch is not written": {
			given: given{Profile: fixture.Disabling}, outOfDate: true, workload: "system-upgrade-controller",
			found: "the profile's off switch does not reach Rancher; run farrier patch -w",
		},
		"or is undone": {
			given: given{Profile: fixture.Disabling}, workload: "system-upgrade-controller",
			found: "the profile's off switch does not reach Rancher; make sure that no post-renderer changes Rancher's environment",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, findings := c.judge(t)
			findings = slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Workload != c.workload })
			if _, got, _ := strings.Cut(finding.Reporter{}.Report(findings...)[0].Message, ": "); got != c.found {
				t.Errorf("got  %s\nwant %s", got, c.found)
			}
		})
	}
}
