package summary

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/farrier-io/farrier/schemas"
)

func pending(workload, remedy string) schemas.Finding {
	return schemas.Finding{
		Code: schemas.CodeUnschedulable, Severity: schemas.SeverityError, Line: 9,
		Workload: workload, Cause: "would stay Pending", Remedy: remedy, Paste: "tolerations: []\n",
	}
}

func built(build string, findings ...schemas.Finding) schemas.ReleaseReport {
	return schemas.ReleaseReport{File: "base.yaml", Name: "rancher", Build: build, Findings: findings}
}

func reportOf(releases ...schemas.ReleaseReport) schemas.Report {
	return schemas.Report{Releases: releases}
}

func TestOneCauseIsOneMessage(t *testing.T) {
	allowed := pending("d", "patch")
	allowed.Severity, allowed.Allowed = schemas.SeverityWarning, true
	got := Messages(reportOf(built("", pending("a", "patch"), pending("b", "admit"), allowed, pending("c", "patch"))))
	want := []Message{{
		Code: schemas.CodeUnschedulable, Severity: schemas.SeverityError, File: "base.yaml", Line: 9,
		Text:   "each of 3 workloads would stay Pending",
		Fixes:  []Fix{{[]string{"a", "c"}, "patch"}, {[]string{"b"}, "admit"}},
		Pastes: []string{"tolerations: []\n"},
	}, {
		Code: schemas.CodeUnschedulable, Severity: schemas.SeverityWarning, Allowed: true, File: "base.yaml", Line: 9,
		Text: "d would stay Pending", Fixes: []Fix{{Remedy: "patch"}}, Pastes: []string{"tolerations: []\n"},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyEqualBuildsAreFolded(t *testing.T) {
	a, b := pending("a", "patch"), pending("b", "patch")
	report := reportOf(built("dev", a), built("prod", a, b), built("test", a), built("edge"))
	var got [][]string
	for _, m := range Messages(report) {
		got = append(got, append([]string{m.Text}, m.Builds...))
	}
	want := [][]string{{"a would stay Pending", "dev", "test"}, {"each of 2 workloads would stay Pending", "prod"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if releases := CountReleases(report); releases != 1 {
		t.Errorf("%d releases", releases)
	}
	if releases := CountReleases(reportOf(built(""), built(""))); releases != 2 {
		t.Errorf("two documents count as %d", releases)
	}
}

func TestAdviceIsSaidOnceAndAFaultForEachFile(t *testing.T) {
	advice := schemas.CodeNeedsAdmission.Finding("run it")
	answered := schemas.CodeUpgradeControllerOff.Finding("it is off")
	answered.Answered = true
	one := built("", advice, answered, pending("a", "patch"))
	other := one
	other.File = "other.yaml"
	got := Messages(reportOf(one, other))
	if len(got) != 3 || got[0].Text != "run it" || got[0].Repeats != 1 || got[2].Place() != "other.yaml:9" {
		t.Errorf("%+v", got)
	}
}

func TestAWarningGivesWayToTheErrorOfItsCause(t *testing.T) {
	advice, stuck := schemas.CodeNeedsAdmission.Finding("run it"), pending("a", "run it")
	stuck.Step = schemas.StepRunAdmission
	if got := Messages(reportOf(built("", advice, stuck))); len(got) != 1 || got[0].Code != stuck.Code {
		t.Errorf("%+v", got)
	}
}

func TestTablesLeaveOutWhatIsAbsentAndWhatIsEqual(t *testing.T) {
	covered := func(build string, verdict schemas.Verdict) schemas.ReleaseReport {
		release := built(build)
		release.Coverage = []schemas.Coverage{
			{Workload: "a", Verdict: verdict}, {Workload: "off", Absent: true}, {Workload: "gone", Verdict: schemas.VerdictAbsent},
			{Workload: "rendered all the same", Absent: true, Verdict: schemas.VerdictPending},
		}
		return release
	}
	report := reportOf(covered("dev", "schedules"), covered("prod", "pending"), covered("test", "schedules"))
	got := Tables(report)
	if len(got) != 2 || len(got[0].Coverage) != 2 || !cmp.Equal(got[0].Origins, []string{"dev", "test"}) {
		t.Errorf("%+v", got)
	}
	if len(report.Releases[0].Coverage) != 4 || report.Releases[0].Coverage[1].Workload != "off" {
		t.Error("the report has changed")
	}
}
