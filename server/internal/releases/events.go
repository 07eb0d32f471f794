package releases

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/farrier-io/farrier/patchers/cluster"
	"github.com/farrier-io/farrier/schemas"
)

// The reasons of Events that are not findings.
const (
	reasonPatched     = "Patched"
	reasonWaiting     = "Waiting"
	reasonNoRules     = "NoRules"
	reasonOptedOut    = "OptedOut"
	reasonNotAdmitted = "NotAdmitted"
	reasonRefused     = "Refused"
	reasonFailed      = "Failed"
)

// maxFindings keeps a release with a flood of faults from flooding the cluster.
const maxFindings = 20

type event struct {
	kind, reason, message string
}

func normal(reason, format string, args ...any) event {
	return event{corev1.EventTypeNormal, reason, fmt.Sprintf(format, args...)}
}

func warning(reason, format string, args ...any) event {
	return event{corev1.EventTypeWarning, reason, fmt.Sprintf(format, args...)}
}

func eventsOf(decision cluster.Decision) []event {
	var events []event
	report := decision.Report
	for _, finding := range report.Findings[:min(len(report.Findings), maxFindings)] {
		events = append(events, eventOf(finding))
	}
	switch decision.State {
	case cluster.Held:
		if decision.Cause != "" {
			return append(events, warning(reasonNotAdmitted, "the release is held: %s", decision.Cause))
		}
		return events
	case cluster.Waiting:
		return []event{normal(reasonWaiting, "%s", decision.Cause)}
	case cluster.Unpatched:
		return append(events, warning(reasonNoRules, "%s", decision.Cause))
	}
	return append(events, normal(reasonPatched, "%s %s has profile %s, and Flux may go on with key %s",
		report.Chart, report.Version, report.Profile, decision.Key))
}

// eventOf spells the code as a reason: pin-mismatch is PinMismatch.
func eventOf(finding schemas.Finding) event {
	var reason string
	for word := range strings.SplitSeq(string(finding.Code), "-") {
		reason += strings.ToUpper(word[:1]) + word[1:]
	}
	switch finding.Severity {
	case schemas.SeverityError:
		return warning(reason, "the release is held: %s", cluster.Describe(finding))
	case schemas.SeverityWarning:
		return warning(reason, "%s", cluster.Describe(finding))
	}
	return normal(reason, "%s", cluster.Describe(finding))
}
