// Package summary shortens a report for people: one cause is one message, and
// what is the same in several builds is said once. The report itself keeps everything.
package summary

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/farrier-io/farrier/patchers/internal/finding"
	"github.com/farrier-io/farrier/schemas"
)

// Message stands for the findings that share a cause.
type Message struct {
	Code     schemas.Code     `json:"code"`
	Severity schemas.Severity `json:"severity"`
	Allowed  bool             `json:"allowed"`
	File     string           `json:"file"`
	Line     int              `json:"line"`
	// Text is the cause, as a sentence.
	Text  string `json:"text"`
	Fixes []Fix  `json:"fixes"`
	// Pastes are lines for the profile's spec.
	Pastes []string `json:"pastes"`
	// Builds are those in which it holds. It is empty if the report has only one.
	Builds []string `json:"builds"`
	// Repeats counts the further releases for which the same advice holds.
	Repeats int `json:"repeats"`
}

// Fix is a remedy. It lists the workloads that it is for, unless the text names the only one.
type Fix struct {
	Workloads []string `json:"workloads"`
	Remedy    string   `json:"remedy"`
}

// Messages folds a report's findings, in their order, and leaves out the notes that a profile has answered.
func Messages(report schemas.Report) []Message {
	var all []Message
	said := map[string]int{}
	// toldOf has, for each message, the releases that it stands for.
	toldOf := map[int]map[identity]bool{}
	namesBuilds := len(Builds(report)) > 1
	for _, release := range report.Releases {
		for _, m := range fold(release.File, release.Findings) {
			key := m.key(release)
			i, repeated := said[key]
			if !repeated {
				i = len(all)
				all, said[key], toldOf[i] = append(all, m), i, map[identity]bool{}
			}
			toldOf[i][identify(release)] = true
			all[i].Repeats = len(toldOf[i]) - 1
			if namesBuilds && release.Build != "" {
				all[i].Builds = append(all[i].Builds, release.Build)
			}
		}
	}
	for i := range all {
		slices.Sort(all[i].Builds)
		all[i].Builds = slices.Compact(all[i].Builds)
	}
	return append(all, fold("", report.Findings)...)
}

// key is the same for messages that would be read twice.
func (m Message) key(release schemas.ReleaseReport) string {
	said := fmt.Sprintf("%q %q %t %q %q %q", m.Code, m.Severity, m.Allowed, m.Text, m.Fixes, m.Pastes)
	if m.Severity != schemas.SeverityError && isAdvice(m.Code) {
		return said
	}
	return fmt.Sprintf("%s %q %d %q", said, m.File, m.Line, identify(release))
}

// isAdvice says whether a finding is about the profile or the cluster, so that
// its place in a file adds nothing.
func isAdvice(code schemas.Code) bool {
	switch code {
	case schemas.CodeNeedsAdmission, schemas.CodeHooksNeedFlux,
		schemas.CodeUpgradeControllerStays, schemas.CodeSettingRemembered:
		return true
	}
	return code.Severity() == schemas.SeverityInfo
}

// forewarnings are what patch says of a cause for which check, given nodes, has an error.
var forewarnings = map[schemas.Code]schemas.Code{
	schemas.CodeUnschedulable: schemas.CodeNeedsAdmission,
	schemas.CodeUnchecked:     schemas.CodeHooksNeedFlux,
}

// fold joins the findings of one release that differ only in their workload and remedy.
func fold(file string, findings []schemas.Finding) []Message {
	var groups [][]schemas.Finding
	index, superseded := map[schemas.Finding]int{}, map[schemas.Code]bool{}
	for _, f := range findings {
		if f.Severity == schemas.SeverityError && f.Step == schemas.StepRunAdmission {
			superseded[forewarnings[f.Code]] = true
		}
	}
	for _, f := range findings {
		if f.Answered || superseded[f.Code] && !f.Allowed {
			continue
		}
		cause := schemas.Finding{
			Code: f.Code, Severity: f.Severity, Allowed: f.Allowed, File: f.File, Line: f.Line, Cause: f.Cause,
		}
		i, known := index[cause]
		switch {
		case f.Workload == "" || f.Cause == "":
			groups = append(groups, []schemas.Finding{f})
		case known:
			groups[i] = append(groups[i], f)
		default:
			index[cause], groups = len(groups), append(groups, []schemas.Finding{f})
		}
	}
	messages := make([]Message, len(groups))
	for i, group := range groups {
		messages[i] = message(file, group)
	}
	return messages
}

func message(file string, group []schemas.Finding) Message {
	first := group[0]
	file = cmp.Or(first.File, file)
	m := Message{Code: first.Code, Severity: first.Severity, Allowed: first.Allowed, File: file, Line: first.Line}
	switch {
	case len(group) > 1:
		m.Text = fmt.Sprintf("each of %d workloads %s", len(group), first.Cause)
	case first.Cause == "":
		m.Text = first.Message
	case first.Workload == "":
		m.Text = first.Cause
	default:
		m.Text = first.Workload + " " + first.Cause
	}
	for _, f := range group {
		if f.Paste != "" && !slices.Contains(m.Pastes, f.Paste) {
			m.Pastes = append(m.Pastes, f.Paste)
		}
		i := slices.IndexFunc(m.Fixes, func(fix Fix) bool { return fix.Remedy == f.Remedy })
		switch {
		case len(group) > 1 && i >= 0:
			m.Fixes[i].Workloads = append(m.Fixes[i].Workloads, f.Workload)
		case len(group) > 1:
			m.Fixes = append(m.Fixes, Fix{Workloads: []string{f.Workload}, Remedy: f.Remedy})
		case f.Remedy != "":
			m.Fixes = []Fix{{Remedy: f.Remedy}}
		}
	}
	return m
}

// Place is FILE:LINE, or as much of it as there is.
func (m Message) Place() string {
	if m.Line > 0 && m.File != "" {
		return fmt.Sprintf("%s:%d", m.File, m.Line)
	}
	return m.File
}

var mildestFirst = []schemas.Severity{schemas.SeverityInfo, schemas.SeverityWarning, schemas.SeverityError}

// WorstFirst orders messages for a page, which is read from its top.
func WorstFirst(a, b Message) int {
	return WorstLast(b, a)
}

// WorstLast orders messages for a terminal, of which the end stays in view.
func WorstLast(a, b Message) int {
	return slices.Index(mildestFirst, a.Severity) - slices.Index(mildestFirst, b.Severity)
}

// maxNames keeps a list of builds or files to a line or two.
const maxNames = 8

// Some joins the first few names as in "a, b and c", and counts the rest.
func Some(names []string) string {
	if len(names) > maxNames+1 {
		names = append(slices.Clone(names[:maxNames]), fmt.Sprintf("%d more", len(names)-maxNames))
	}
	return finding.Sentence(names)
}
