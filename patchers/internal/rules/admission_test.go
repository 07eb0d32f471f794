package rules

import (
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/patchers/internal/resolve"
)

func TestAdmission(t *testing.T) {
	runs := resolve.Site{Admission: &resolve.Admission{}}
	fleet := func(version, values string) given {
		return given{Chart: "fleet", Version: version, Profile: tolerant, Values: values}
	}
	testReview(t, admission, []testCase{
		{name: "nothing to give", given: given{}},
		{name: "the drain label", given: given{Profile: "drain: {skipFleetAgent: true}"}, found: lines{"warning needs-admission: to fleet-agent;"}},
		{name: "control-plane taints", given: given{Profile: "helmOperations: {tolerateControlPlaneTaints: true}"}, found: lines{"warning needs-admission: to helm-operation;"}},
		{name: "Fleet before 0.12", given: fleet("0.11.14", ""), found: lines{"warning needs-admission: to fleet-agent and gitrepo-job;"}},
		{name: "without GitOps", given: fleet("0.11.14", "gitops: {enabled: false}"), found: lines{"warning needs-admission: to fleet-agent;"}},
		{name: "from 0.12", given: fleet("0.12.0", "")},
		{name: "an agent that is taken over", given: given{Chart: "fleet-agent", Version: "0.14.3", Profile: tolerant}, found: lines{"warning needs-admission"}},
		{name: "it runs", given: given{Profile: tolerant, Site: runs}},
		{name: "the local Cluster can place the agent", given: given{Profile: tolerant}, found: lines{"warning needs-admission: to place fleet-agent without it"}},
		{name: "in another cluster", given: given{Profile: tolerant, Site: runs, Spec: "kubeConfig: {secretRef: {name: a}}"}, found: lines{"warning needs-admission: run pod"}},
		{name: "and distrusts the namespace", given: given{Profile: tolerant, Site: runs, Spec: "targetNamespace: ui"}, found: lines{"warning needs-admission: install the chart in"}},
	})
}

func TestTheLocalClusterIsOfferedOnlyWhereItHelps(t *testing.T) {
	for profile, want := range map[string]int{tolerant: 1, "priorityClassName: high": 0, "drain: {skipFleetAgent: true}": 0} {
		in, draft := inputOf(t, given{Profile: profile})
		message := finding.Reporter{}.Report(admission(in, apply(Plan(in), draft))...)[0].Message
		if got := strings.Count(message, "without it"); got != want {
			t.Errorf("with %s: %s", profile, message)
		}
	}
}
