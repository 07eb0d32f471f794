// Package cli tests the built program's commands.
package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
)

const taint = "dedicated=infra:NoSchedule"

func example(name string) string {
	return filepath.Join(binary.Root(), "docs", "examples", name)
}

func testChart(name string) string {
	return filepath.Join(binary.Root(), "test", "testdata", "charts", name)
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// folder writes files, by path, into a new folder.
func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// run runs the program, which must end with that status.
func run(t *testing.T, exit int, dir, stdin string, args ...string) binary.Result {
	t.Helper()
	result := binary.Run(t, dir, stdin, args...)
	if result.Exit != exit {
		t.Fatalf("farrier %s: exit %d, want %d\n%s%s", strings.Join(args, " "), result.Exit, exit, result.Stdout, result.Stderr)
	}
	return result
}

// report runs the program with -o json, and holds the output against its schema.
func report(t *testing.T, exit int, stdin string, args ...string) schemas.Report {
	t.Helper()
	out := []byte(run(t, exit, "", stdin, append(args, "-o", "json")...).Stdout)
	var document map[string]any
	var typed schemas.Report
	if json.Unmarshal(out, &document) != nil || json.Unmarshal(out, &typed) != nil {
		t.Fatalf("not a report: %s", out)
	}
	if faults := schemas.Validate(schemas.ReportSchema, document); len(faults) > 0 {
		t.Fatalf("the report breaks its schema: %v", faults)
	}
	return typed
}

// messages joins what the findings with that code say.
func messages(report schemas.Report, code schemas.Code) string {
	findings := report.Findings
	for _, release := range report.Releases {
		findings = append(findings, release.Findings...)
	}
	var all strings.Builder
	for _, finding := range findings {
		if finding.Code == code {
			all.WriteString(finding.Message + "\n")
		}
	}
	return all.String()
}

// onlyGains says whether every line of before is in after, in order.
func onlyGains(before, after string) bool {
	rest := strings.Split(strings.ReplaceAll(after, "\r", ""), "\n")
	for line := range strings.SplitSeq(strings.ReplaceAll(before, "\r", ""), "\n") {
		for len(rest) > 0 && rest[0] != line {
			rest = rest[1:]
		}
		if len(rest) == 0 {
			return false
		}
		rest = rest[1:]
	}
	return true
}
