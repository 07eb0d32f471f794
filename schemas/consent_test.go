package schemas

import (
	"strings"
	"testing"
)

func TestConsent(t *testing.T) {
	for _, c := range []struct {
		name, given string
		finding     Finding
		subject     string
		allowed     bool
	}{
		{"a judgement", "feature-unproven", CodeFeatureUnproven.Finding(""), "", true},
		{"one of a list", "unchecked, unschedulable", CodeUnschedulable.Finding(""), "gitjob", true},
		{"the workload that is named", "unschedulable:gitjob", CodeUnschedulable.Finding(""), "gitjob", true},
		{"another workload", "unschedulable:gitjob", CodeUnschedulable.Finding(""), "rancher", false},
		{"another code", "unchecked", CodeUnschedulable.Finding(""), "", false},
		{"a warning", "patch-overrides", CodePatchOverrides.Finding(""), "", true},
		{"the same code where it is a fault", "patch-overrides", Finding{Code: CodePatchOverrides, Severity: SeverityError}, "", false},
	} {
		consent, err := ParseConsent(c.given)
		got := consent.Admit(c.finding, c.subject)
		if err != nil || got.Allowed != c.allowed || (Report{Findings: []Finding{got}}).Fails(true) == c.allowed {
			t.Errorf("%s: got %+v, %v", c.name, got, err)
		}
	}
}

func TestConsentIsRefused(t *testing.T) {
	for given, says := range map[string]string{"unchekced": "no finding code", "features-invalid": "cannot be allowed"} {
		if _, err := ParseConsent(given); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v", given, err)
		}
	}
}
