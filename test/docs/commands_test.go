package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/test/internal/binary"
)

var block = regexp.MustCompile("(?ms)^```(sh|console)\n(.*?)^```")

// An sh block must succeed. A console block is one command and its output, in
// which a line of three dots stands for any lines.
func TestCommandsRunAsWritten(t *testing.T) {
	ran := 0
	for name, text := range pages(t) {
		blocks := block.FindAllStringSubmatch(text, -1)
		ran += len(blocks)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.CopyFS(filepath.Join(dir, "docs"), os.DirFS(filepath.Join(binary.Root(), "docs"))); err != nil {
				t.Fatal(err)
			}
			for _, b := range blocks {
				if b[1] == "console" {
					checkTranscript(t, dir, b[2])
				} else if out, err := shell(t, dir, b[2]); err != nil {
					t.Errorf("%s%v\n%s", b[2], err, out)
				}
			}
		})
	}
	if ran == 0 {
		t.Error("no commands were found")
	}
}

func checkTranscript(t *testing.T, dir, transcript string) {
	t.Helper()
	command, want, _ := strings.Cut(strings.TrimPrefix(transcript, "$ "), "\n")
	got, _ := shell(t, dir, command)
	pattern := strings.ReplaceAll(regexp.QuoteMeta("\n"+want), "\n\\.\\.\\.\n", "\n(?:.*\n)*")
	if !regexp.MustCompile("^" + pattern + "$").MatchString("\n" + got) {
		t.Errorf("%s\nprints:\n%s\nnot:\n%s", command, got, want)
	}
}

func shell(t *testing.T, dir, script string) (string, error) {
	cmd := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", `farrier() { "$FARRIER" "$@"; }; `+script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "FARRIER="+binary.Path(t), "KUBECONFIG="+os.DevNull, "COLUMNS=120", "TMPDIR="+t.TempDir())
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// The hook patches a repository so that each pipeline's check passes on it.
func TestPipelineExamples(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"fleet.yaml", "infra.yaml"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(read(t, "docs/examples/"+name)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	run := func(example, pattern string) (string, error) {
		scripts := captures(pattern, read(t, "docs/examples/ci/"+example))
		if len(scripts) != 1 {
			t.Fatalf("%s has %d scripts, want one", example, len(scripts))
		}
		return shell(t, dir, "GITHUB_STEP_SUMMARY=summary.md RUNNER_TEMP=.; "+scripts[0])
	}
	checks := func(wantPass bool) {
		for example, report := range map[string]string{"github-actions.yaml": "summary.md", "gitlab-ci.yaml": "farrier.md"} {
			out, err := run(example, `(?s)(check\(\) .*? check\n)`)
			saved, _ := os.ReadFile(filepath.Join(dir, report))
			if (err == nil) != wantPass || strings.Contains(out, "[out-of-date]") == wantPass || len(saved) == 0 {
				t.Errorf("%s: passes is %t, want %t; its report has %d bytes, and its log:\n%s", example, err == nil, wantPass, len(saved), out)
			}
		}
	}
	checks(false)
	if out, err := run("pre-commit-config.yaml", `entry: (.*)`); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	checks(true)
}
