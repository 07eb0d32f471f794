package output

import (
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/manifests"
	"github.com/farrier-io/farrier/schemas"
)

// maxComment keeps a report within what GitHub takes as one comment.
const maxComment = 60_000

var (
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$#!]")
	backticks = regexp.MustCompile("`+")
)

// escape keeps text from becoming markup, or a mention of someone.
func escape(text string) string {
	return strings.ReplaceAll(markup.ReplaceAllString(oneLine(text), `\$0`), "@", "@&#8203;")
}

// Markdown writes a pull-request comment: the verdict and the findings first,
// then each release's coverage and each file's diff, folded.
func Markdown(w io.Writer, result manifests.Result) error {
	report, verdict := result.Report, "passed"
	if report.HasError() {
		verdict = "failed"
	}
	parts := []string{fmt.Sprintf("## Farrier %s\n\n%s.\n\n", verdict, Tally(report))}
	parts = append(parts, findingsTable(report)...)
	for _, change := range result.Changes {
		parts = append(parts, folded("Diff of "+change.Path, fenced(change.RedactedDiff()), len(result.Changes) == 1))
	}
	for _, release := range report.Releases {
		if len(release.Coverage) > 0 {
			parts = append(parts, folded("Coverage of "+title(release)+" ("+release.File+")", table(coverageRows(release)), false))
		}
	}
	return comment(w, parts, "`-o json` and `-o diff` have it all.")
}

// comment writes as many of the parts as fit, and then says where the rest are.
func comment(w io.Writer, parts []string, rest string) error {
	var text strings.Builder
	for i, part := range parts {
		if text.Len()+len(part) > maxComment {
			fmt.Fprintf(&text, "\n%s left out, to fit one comment. %s\n", Count(len(parts)-i, "more item"), rest)
			break
		}
		text.WriteString(part)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func findingsTable(report schemas.Report) []string {
	findings := list(report)
	if len(findings) == 0 {
		return nil
	}
	order := []schemas.Severity{schemas.SeverityError, schemas.SeverityWarning, schemas.SeverityInfo}
	slices.SortStableFunc(findings, func(a, b *listed) int { return slices.Index(order, a.Severity) - slices.Index(order, b.Severity) })
	lines := []string{table([][]string{{"Severity", "Where", "Finding"}})}
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("| %s | %s | `%s`: %s |\n", f.Severity, escape(f.place()), f.Code, escape(f.text())))
	}
	return append(lines, "\n")
}

func table(rows [][]string) string {
	var text strings.Builder
	for i, row := range rows {
		for _, cell := range row {
			text.WriteString("| " + escape(cell) + " ")
		}
		if text.WriteString("|\n"); i == 0 {
			text.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return text.String()
}

func fenced(diff string) string {
	longest := 2
	for _, run := range backticks.FindAllString(diff, -1) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "diff\n" + strings.ReplaceAll(diff, "\r", "") + fence + "\n"
}

func folded(summary, body string, open bool) string {
	tag := "<details>"
	if open {
		tag = "<details open>"
	}
	return fmt.Sprintf("%s<summary>%s</summary>\n\n%s\n</details>\n\n", tag, html.EscapeString(oneLine(summary)), body)
}
