package output

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/schemas"
)

var drainWords = map[schemas.DrainVerdict]string{
	schemas.DrainFinishes: "finishes",
	schemas.DrainWaits:    "waits for pods to complete",
	schemas.DrainUnknown:  "rests on something that was not checked",
	schemas.DrainMayBlock: "may block",
	schemas.DrainBlocks:   "blocks",
}

func drainTitle(drain schemas.DrainReport) string {
	return fmt.Sprintf("%s: a drain by %s %s", drain.Node, drain.Drainer, drainWords[drain.Verdict])
}

// drainRows starts with the heading.
func drainRows(drain schemas.DrainReport) [][]string {
	rows := [][]string{{"Pod", "Fate", "Replacement", "Detail"}}
	for _, pod := range drain.Pods {
		rows = append(rows, []string{pod.Namespace + "/" + pod.Name, string(pod.Fate), pod.Replacement, pod.Detail})
	}
	return rows
}

// Drains writes a table of each rehearsed drain's pods.
func (p Printer) Drains(report schemas.Report) {
	for _, drain := range report.Drains {
		p.table(drainTitle(drain), drainRows(drain))
	}
}

// Diagnosis writes doctor's report as a comment in Markdown: the verdict and the
// findings first, then each drain, folded, and those that finish last.
func Diagnosis(w io.Writer, report schemas.Report, tally string, failed bool) error {
	verdict := "passed"
	if failed {
		verdict = "failed"
	}
	var held, finishing []string
	for _, drain := range report.Drains {
		if drain.Verdict == schemas.DrainFinishes {
			finishing = append(finishing, folded(drainTitle(drain), table(drainRows(drain)), false))
		} else {
			held = append(held, folded(drainTitle(drain), table(drainRows(drain)), len(report.Drains) == 1))
		}
	}
	heading := []string{fmt.Sprintf("## Farrier doctor %s\n\n%s.\n\n", verdict, tally)}
	return comment(w, slices.Concat(heading, findingsTable(report), held, finishing), "`-o json` has it all.")
}

// table writes rows in columns under a title. The first row is the heading, and is left out if it is alone.
func (p Printer) table(title string, rows [][]string) {
	var text strings.Builder
	fmt.Fprintln(&text, p.paint(bold, oneLine(title)))
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], len(cell))
		}
	}
	for n, row := range rows {
		line := ""
		for i, cell := range row {
			if n == 0 {
				cell = strings.ToUpper(cell)
			}
			line += "  " + p.paint(cellColours[cell], oneLine(cell)) + strings.Repeat(" ", widths[i]-len(cell))
		}
		if len(rows) > 1 {
			fmt.Fprintln(&text, strings.TrimRight(line, " "))
		}
	}
	fmt.Fprintln(p, text.String())
}
