package docs

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
)

func TestEveryCodeIsDocumentedUnderItsSeverity(t *testing.T) {
	declared := map[string]schemas.Severity{}
	for _, code := range captures(`Code = "(.*)"`, read(t, "schemas/codes.go")) {
		declared[code] = schemas.Code(code).Severity()
	}
	headings := map[string]schemas.Severity{"Errors": schemas.SeverityError, "Warnings": schemas.SeverityWarning, "Notes": schemas.SeverityInfo}
	documented := map[string]schemas.Severity{}
	for section := range strings.SplitSeq(read(t, "docs/findings.md"), "\n## ") {
		heading, _, _ := strings.Cut(section, "\n")
		for _, code := range captures("(?m)^\\| `(.*?)` \\| .+ \\| .+ \\|$", section) {
			documented[code] = headings[heading]
		}
	}
	if diff := cmp.Diff(declared, documented); diff != "" || len(declared) == 0 {
		t.Errorf("docs/findings.md (-declared +documented):\n%s", diff)
	}
}

func TestEveryCommandAndFlagIsDocumented(t *testing.T) {
	all := slices.Collect(maps.Values(pages(t)))
	flags := 0
	for queue := [][]string{{}}; len(queue) > 0; queue = queue[1:] {
		command := queue[0]
		help := binary.Run(t, "", "", append(command, "--help")...).Stdout
		for _, list := range captures(`Available Commands:\n((?:  .*\n)+)`, help) {
			for _, name := range captures(`(?m)^  (\S+)`, list) {
				queue = append(queue, append(slices.Clone(command), name))
			}
		}
		// A flag must be on a page that names its command.
		mention := "farrier"
		if len(command) > 0 {
			mention = "(farrier |`)" + command[0] + `\b`
		}
		own := strings.Join(slices.DeleteFunc(slices.Clone(all), func(page string) bool { return !regexp.MustCompile(mention).MatchString(page) }), "")
		for _, flag := range captures(`(?m)^ +(?:-\w, )?(--[a-z0-9-]+)`, help) {
			if flags++; flag != "--help" && !regexp.MustCompile("`[^`\n]*"+flag+"[ =`]").MatchString(own) {
				t.Errorf("farrier %s: %s is not documented", strings.Join(command, " "), flag)
			}
		}
		if own == "" && command[0] != "help" {
			t.Errorf("farrier %s is not documented", command[0])
		}
	}
	if flags < 50 {
		t.Errorf("only %d flags were found; has the help's layout changed?", flags)
	}
}
