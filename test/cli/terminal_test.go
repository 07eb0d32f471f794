package cli

import (
	"strings"
	"testing"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/expect"
)

func TestOneCauseIsOneMessageWithinTheColumns(t *testing.T) {
	t.Setenv("COLUMNS", "80")
	release := read(t, example("rancher.yaml"))
	text := run(t, 1, folder(t, map[string]string{"rancher.yaml": release}), "", "check", "--taint", taint).Stdout
	for line := range strings.Lines(text) {
		if len(line) > 81 {
			t.Errorf("too wide: %s", line)
		}
	}
	if said := strings.Count(text, "[unschedulable]"); said != 1 {
		t.Errorf("one cause is said %d times:\n%s", said, text)
	}
	expect.Holds(t, text, "helm-operation", "\n  tolerations:\n    - key: dedicated\n")
	expect.Lacks(t, text, "absent", "cattle-cluster-agent")

	whole := report(t, 1, release, "check", "-", "--taint", taint)
	if verdictOf(whole, "cattle-cluster-agent") != schemas.VerdictAbsent || strings.Count(messages(whole, schemas.CodeUnschedulable), "\n") < 10 {
		t.Errorf("the report has lost rows or findings: %+v", whole)
	}
	markdown := run(t, 1, "", release, "check", "-", "--taint", taint, "-o", "markdown").Stdout
	expect.Holds(t, markdown, "For helm-operation, ", "```yaml\ntolerations:\n")
	if strings.Count(markdown, "`unschedulable`") != 1 || strings.Contains(markdown, "absent") {
		t.Errorf("the comment is not folded:\n%s", markdown)
	}
}

func TestANoteThatTheProfileAnswersIsOnlyInTheReport(t *testing.T) {
	for profile, shown := range map[string]bool{"control-plane": false, example("infra.yaml"): true} {
		args := []string{"patch", "-", "--profile", profile}
		release := run(t, 0, "", read(t, example("rancher.yaml")), args...)
		if strings.Contains(release.Stderr, "[taint-copy-off]") != shown {
			t.Errorf("%s:\n%s", profile, release.Stderr)
		}
		expect.Holds(t, release.Stderr, "[upgrade-controller-off]")
		expect.Lacks(t, run(t, 0, "", release.Stdout, args...).Stderr, "[upgrade-controller-off]")
		expect.Holds(t, messages(report(t, 0, release.Stdout, args...), schemas.CodeUpgradeControllerOff), "cannot upgrade")
	}
}

func TestAStrictCommentFailsAsTheRunDoes(t *testing.T) {
	release := patched(t, read(t, example("rancher.yaml")))
	expect.Holds(t, run(t, 0, "", release, "check", "-", "-o", "markdown").Stdout, "Farrier passed")
	expect.Holds(t, run(t, 1, "", release, "check", "-", "-o", "markdown", "--strict").Stdout, "Farrier failed")
}

func TestThePastedLinesMendTheProfile(t *testing.T) {
	const profile = "apiVersion: farrier.io/v1alpha1\nkind: PatchProfile\nmetadata: {name: mine}\nspec:\n"
	dir := folder(t, map[string]string{"rancher.yaml": read(t, example("rancher.yaml")), "mine.yaml": profile + "  features: {}\n"})
	run(t, 0, dir, "", "patch", "-w")
	check := []string{"check", "--taint", taint, "--admission"}
	text := run(t, 1, dir, "", check...).Stdout
	expect.Holds(t, text, "add the toleration to profile mine, then run farrier patch -w --profile mine")
	_, paste, _ := strings.Cut(text, "spec:\n")
	paste, _, _ = strings.Cut(paste, "1 release")
	dir = folder(t, map[string]string{"rancher.yaml": read(t, dir+"/rancher.yaml"), "mine.yaml": profile + paste})
	run(t, 0, dir, "", "patch", "-w", "--profile", "mine")
	run(t, 0, dir, "", check...)
}
