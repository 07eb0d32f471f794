package output

import (
	"fmt"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/summary"
	"github.com/farrier-io/farrier/schemas"
)

var severityColours = map[schemas.Severity]colour{
	schemas.SeverityError: red, schemas.SeverityWarning: yellow, schemas.SeverityInfo: cyan,
}

// Findings writes a message for each cause. Each starts as a compiler's does, so that editors can follow it.
func (p Printer) Findings(report schemas.Report) {
	messages := summary.Messages(report)
	if len(report.Releases) > 0 { // a diagnosis has an order of its own
		slices.SortStableFunc(messages, summary.WorstLast)
	}
	for _, m := range messages {
		place := m.Place()
		if place != "" {
			place += ":"
		}
		cause, command := cutCommand(m.Text)
		lead := []span{{bold, place}, {severityColours[m.Severity], string(m.Severity) + ":"}, {plain, cause}}
		code := span{faint, "[" + string(m.Code) + "]"}
		if command == "" {
			p.paragraph("", 0, 2, append(lead, code)...)
		} else {
			p.paragraph("", 0, 2, lead...)
			p.verbatim(4, command)
			p.paragraph("  ", 2, 2, code)
		}
		if reach := reachOf(m); reach != "" {
			p.labelled("in:", reach)
		}
		for _, fix := range m.Fixes {
			p.fix(fix)
		}
		for _, paste := range m.Pastes {
			p.labelled("paste", "under the profile's spec:")
			p.verbatim(2, paste)
		}
		if p.Terminal {
			fmt.Fprintln(p)
		}
	}
}

func (p Printer) fix(fix summary.Fix) {
	if len(fix.Workloads) > 0 {
		p.labelled("for:", strings.Join(fix.Workloads, ", "))
	}
	if fix.Remedy != "" {
		remedy, command := cutCommand(fix.Remedy)
		p.labelled("fix:", remedy)
		p.verbatim(7, command)
	}
}

// reachOf says where else than at its place a message holds.
func reachOf(m summary.Message) string {
	switch {
	case len(m.Builds) > 0:
		return summary.Some(m.Builds)
	case m.Repeats > 0:
		return "this release and " + Count(m.Repeats, "other")
	}
	return ""
}

// sentence is a message as one piece of text, less its place and its lines to paste.
func sentence(m summary.Message) string {
	text := m.Text
	if reach := reachOf(m); reach != "" {
		text += " (in " + reach + ")"
	}
	for _, fix := range m.Fixes {
		switch {
		case len(fix.Workloads) == 0:
			text += "; " + fix.Remedy
		case fix.Remedy == "":
			text += ": " + strings.Join(fix.Workloads, ", ")
		default:
			text += ". For " + strings.Join(fix.Workloads, ", ") + ": " + fix.Remedy
		}
	}
	return text
}

// Tally counts a report's releases, errors and warnings.
func Tally(report schemas.Report) string {
	releases := Count(summary.CountReleases(report), "release")
	if builds := len(summary.Builds(report)); builds > 1 {
		releases += " in " + Count(builds, "build")
	}
	return releases + ", " + TallyFindings(report)
}

// TallyFindings counts the errors and warnings among a report's messages.
func TallyFindings(report schemas.Report) string {
	counts := map[schemas.Severity]int{}
	for _, m := range summary.Messages(report) {
		counts[m.Severity]++
	}
	return Count(counts[schemas.SeverityError], "error") + ", " + Count(counts[schemas.SeverityWarning], "warning")
}
