package output

import (
	"cmp"
	"fmt"

	"github.com/farrier-io/farrier/schemas"
)

// listed is a finding with its file, and the number of its repeats.
type listed struct {
	schemas.Finding
	repeats int
}

// list gathers a report's findings. What is only advice is said once, however
// many releases it holds for.
func list(report schemas.Report) []*listed {
	var all []*listed
	said := map[string]*listed{}
	add := func(file string, finding schemas.Finding, once bool) {
		if first := said[finding.Message]; first != nil && once {
			first.repeats++
			return
		}
		finding.File = cmp.Or(finding.File, file)
		all = append(all, &listed{Finding: finding})
		said[finding.Message] = all[len(all)-1]
	}
	for _, release := range report.Releases {
		for _, finding := range release.Findings {
			add(release.File, finding, finding.Severity != schemas.SeverityError && isAdvice(finding.Code))
		}
	}
	for _, finding := range report.Findings {
		add("", finding, false)
	}
	return all
}

// isAdvice says whether a finding is about the profile or the cluster, so that
// its place in a file adds nothing.
func isAdvice(code schemas.Code) bool {
	return code.Severity() == schemas.SeverityInfo || code == schemas.CodeNeedsAdmission ||
		code == schemas.CodeHooksNeedFlux || code == schemas.CodeUpgradeControllerStays || code == schemas.CodeSettingRemembered
}

func (l *listed) place() string {
	if l.Line > 0 && l.File != "" {
		return fmt.Sprintf("%s:%d", l.File, l.Line)
	}
	return l.File
}

func (l *listed) text() string {
	if l.repeats > 0 {
		return fmt.Sprintf("%s (and for %s)", l.Message, Count(l.repeats, "more release"))
	}
	return l.Message
}

var severityColours = map[schemas.Severity]colour{schemas.SeverityError: red, schemas.SeverityWarning: yellow, schemas.SeverityInfo: cyan}

// Findings writes one line a finding, as compilers do.
func (p Printer) Findings(report schemas.Report) {
	for _, finding := range list(report) {
		if place := finding.place(); place != "" {
			fmt.Fprint(p, p.paint(bold, oneLine(place)+":"), " ")
		}
		fmt.Fprintln(p, p.paint(severityColours[finding.Severity], string(finding.Severity)+":"), oneLine(finding.text()), p.paint(faint, "["+string(finding.Code)+"]"))
	}
}

// Tally counts a report's releases, errors and warnings.
func Tally(report schemas.Report) string {
	return Count(len(report.Releases), "release") + ", " + TallyFindings(report)
}

// TallyFindings counts a report's errors and warnings.
func TallyFindings(report schemas.Report) string {
	counts := map[schemas.Severity]int{}
	for _, finding := range list(report) {
		counts[finding.Severity]++
	}
	return fmt.Sprintf("%s, %s", Count(counts[schemas.SeverityError], "error"), Count(counts[schemas.SeverityWarning], "warning"))
}
