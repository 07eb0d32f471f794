package output

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/farrier-io/farrier/schemas"
)

func TestACommandIsNeverWrappedNorAControlCharacterPassed(t *testing.T) {
	var text strings.Builder
	Printer{Writer: &text, width: 30}.Findings(schemas.Report{Findings: []schemas.Finding{{
		Code: "code", Severity: schemas.SeverityError, File: "a.yaml", Line: 3, Cause: "the \x1b[2Jsetting stays as it is",
		Remedy: `clear it with: kubectl patch settings x -p '{"value":  ""}'`,
	}}})
	const want = `a.yaml:3: error: the
  [2Jsetting stays as it is
  [code]
  fix: clear it with:
       kubectl patch settings x -p '{"value":  ""}'
`
	if diff := cmp.Diff(want, text.String()); diff != "" {
		t.Error(diff)
	}
}

func TestColourTakesNoRoom(t *testing.T) {
	var text strings.Builder
	Printer{Writer: &text, width: 7, colour: true}.paragraph("", 0, 2, span{red, "éé b"}, span{plain, "cc d"})
	if got := text.String(); got != "\x1b[31méé\x1b[0m \x1b[31mb\x1b[0m cc\n  d\n" {
		t.Errorf("%q", got)
	}
}
