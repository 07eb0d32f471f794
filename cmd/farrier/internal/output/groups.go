package output

import (
	"fmt"
	"slices"
	"strings"

	"github.com/farrier-io/farrier/patchers/summary"
	"github.com/farrier-io/farrier/schemas"
)

// longestWorkload is the room that a list of workloads needs beside the other columns.
const longestWorkload = 36

// Coverage writes each release's workloads, with a line for those that share their routes and verdict.
func (p Printer) Coverage(report schemas.Report) {
	for _, t := range summary.Tables(report) {
		p.paragraph("", 0, 2, span{bold, title(t.ReleaseReport)})
		if len(report.Releases) > 1 {
			p.labelled("in:", summary.Some(t.Origins))
		}
		p.groups(groupRows(coverageRows(t.ReleaseReport)))
		fmt.Fprintln(p)
	}
}

// group is the workloads whose rows have the same cells.
type group struct {
	cells, workloads []string
}

// groupRows takes rows that start with a workload and end with a detail, under a heading.
func groupRows(rows [][]string) []group {
	var groups []group
	for _, row := range rows {
		cells := row[1 : len(row)-1]
		i := slices.IndexFunc(groups, func(g group) bool { return slices.Equal(g.cells, cells) })
		if i < 0 {
			i, groups = len(groups), append(groups, group{cells: cells})
		}
		groups[i].workloads = append(groups[i].workloads, row[0])
	}
	for i, cell := range groups[0].cells {
		groups[0].cells[i] = strings.ToUpper(cell)
	}
	groups[0].workloads = []string{"WORKLOADS"}
	return groups
}

func (p Printer) groups(groups []group) {
	widths := make([]int, len(groups[0].cells))
	for _, g := range groups {
		for i, cell := range g.cells {
			widths[i] = max(widths[i], len(cell))
		}
	}
	for n, g := range groups {
		lead, width := "  ", 2
		for i, cell := range g.cells {
			lead += p.paint(cellColours[cell], cell) + strings.Repeat(" ", widths[i]-len(cell)+2)
			width += widths[i] + 2
		}
		if width+longestWorkload > p.width {
			fmt.Fprintln(p, strings.TrimRight(lead, " "))
			if n == 0 {
				continue
			}
			lead, width = "    ", 4
		}
		p.paragraph(lead, width, width, span{plain, strings.Join(g.workloads, ", ")})
	}
}
