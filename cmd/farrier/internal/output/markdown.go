package output

import (
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/manifests"
	"github.com/farrier-io/farrier/patchers/summary"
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
func Markdown(w io.Writer, result manifests.Result, strict bool) error {
	report, verdict := result.Report, "passed"
	if report.Fails(strict) {
		verdict = "failed"
	}
	parts := []string{fmt.Sprintf("## Farrier %s\n\n%s.\n\n", verdict, Tally(report))}
	parts = append(parts, findingsTable(report)...)
	for _, change := range result.Changes {
		diff := fenced("diff", change.RedactedDiff())
		parts = append(parts, folded("Diff of "+change.Path, diff, len(result.Changes) == 1))
	}
	for _, t := range summary.Tables(report) {
		heading := "Coverage of " + title(t.ReleaseReport) + " (" + summary.Some(t.Origins) + ")"
		parts = append(parts, folded(heading, table(coverageRows(t.ReleaseReport)), false))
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

// findingsTable has a row for each message, and under them the lines to paste.
func findingsTable(report schemas.Report) []string {
	messages := summary.Messages(report)
	slices.SortStableFunc(messages, summary.WorstFirst)
	if len(messages) == 0 {
		return nil
	}
	lines := []string{table([][]string{{"Severity", "Where", "Finding"}})}
	var pastes []string
	for _, m := range messages {
		row := fmt.Sprintf("| %s | %s | `%s`: %s |\n", m.Severity, escape(m.Place()), m.Code, escape(sentence(m)))
		lines = append(lines, row)
		for _, paste := range m.Pastes {
			if !slices.Contains(pastes, paste) {
				pastes = append(pastes, paste)
			}
		}
	}
	lines = append(lines, "\n")
	for _, paste := range pastes {
		lines = append(lines, "Paste under the profile's `spec`:\n\n"+fenced("yaml", paste)+"\n")
	}
	return lines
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

func fenced(language, text string) string {
	longest := 2
	for _, run := range backticks.FindAllString(text, -1) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.ReplaceAll(text, "\r", "") + fence + "\n"
}

func folded(heading, body string, open bool) string {
	tag := "<details>"
	if open {
		tag = "<details open>"
	}
	return fmt.Sprintf("%s<summary>%s</summary>\n\n%s\n</details>\n\n", tag, html.EscapeString(oneLine(heading)), body)
}
