package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/test/internal/expect"
)

func TestTheAdvisedExportSettlesTheCheck(t *testing.T) {
	profile := read(t, example("infra.yaml"))
	dir := folder(t, map[string]string{
		"rancher.yaml":      read(t, example("rancher.yaml")),
		"our profiles.yaml": profile + "---\n" + strings.Replace(profile, "name: infra", "name: other", 1),
	})
	run(t, 0, dir, "", "patch", "-w", "--profile", "infra")
	check := []string{"check", "--taint", taint, "--flux-version", "2.9", "--kube-version", "1.34"}
	advice := regexp.MustCompile(`farrier (export admission-policy.*?)(\)| prints)`)
	followAdvice := func() {
		t.Helper()
		said := run(t, 1, dir, "", append(check, "-o", "json")...).Stdout
		command := advice.FindStringSubmatch(said)
		if command == nil {
			t.Fatalf("no export is advised:\n%s", said)
		}
		if out, err := shell(t, dir, `"$0" `+command[1]+" > policies.new && mv policies.new policies.yaml"); err != nil {
			t.Fatalf("%s: %s", command[1], out)
		}
		run(t, 0, dir, "", check...)
	}
	followAdvice()

	if out, err := shell(t, dir, `"$0" export admission-policy --profile infra --profiles ./our* > policies.yaml`); err != nil {
		t.Fatal(out)
	}
	expect.Holds(t, run(t, 1, dir, "", check...).Stdout, "out-of-date")
	followAdvice()
}
