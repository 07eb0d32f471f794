package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/expect"
)

func TestCheckPassesOnlyOnProof(t *testing.T) {
	rancher := read(t, example("rancher.yaml"))
	for code, input := range map[schemas.Code]string{
		schemas.CodeNoRelease:          strings.ReplaceAll(rancher, "rancher", "podinfo"),
		schemas.CodeVersionUnsupported: strings.Replace(rancher, "2.13.3", "2.8.5", 1),
	} {
		run(t, 0, "", input, "patch", "-")
		if messages(report(t, 1, input, "check", "-"), code) == "" {
			t.Errorf("check does not report %s", code)
		}
		run(t, 0, "", input, "check", "-", "--allow", string(code), "--strict")
	}
}

func TestConsentForOneWorkload(t *testing.T) {
	fleet := patched(t, read(t, example("fleet.yaml")))
	check := []string{"check", "-", "--taint", taint, "--flux-version", "2.9", "--allow", "unschedulable:gitrepo-job"}
	for _, f := range report(t, 1, fleet, check...).AllFindings() {
		if f.Code == schemas.CodeUnschedulable && f.Allowed != (f.Workload == "gitrepo-job") {
			t.Errorf("got %+v", f)
		}
	}
	check = append(check, "--allow", "unschedulable:fleet-agent")
	run(t, 0, "", fleet, check...)
	run(t, 1, "", fleet, append(check, "--strict")...)
	run(t, 0, "", fleet, append(check, "--strict", "--allow", "needs-admission")...)

	expect.Holds(t, run(t, 2, "", fleet, "check", "-", "--allow", "unschedulabel").Stderr, "no finding code")
	expect.Holds(t, run(t, 2, "", fleet, "check", "-", "--allow", "features-invalid").Stderr, "cannot be allowed")
}

func TestAStrictPatchThatFailsWritesNothing(t *testing.T) {
	original := read(t, example("rancher.yaml"))
	dir := folder(t, map[string]string{"rancher.yaml": original})
	if run(t, 1, dir, "", "patch", ".", "-w", "--strict"); read(t, filepath.Join(dir, "rancher.yaml")) != original {
		t.Error("the file was written")
	}
}

var namedFlag = regexp.MustCompile(`(--allow|--profile) ([a-z-]+)|--ignore-values-from`)

func TestTheFlagThatARemedyNamesWorks(t *testing.T) {
	rancher := read(t, example("rancher.yaml"))
	withFlags := func(flags string) string { return strings.Replace(rancher, "harvester=false", flags, 1) }
	for code, input := range map[schemas.Code]string{
		schemas.CodeFeaturesRepaired:     withFlags("harvester=false,"),
		schemas.CodeFeatureUnproven:      strings.Replace(withFlags("novel=true"), "2.13.3", "2.13.99", 1),
		schemas.CodeProfileNeeded:        withFlags("managed-system-upgrade-controller=true"),
		schemas.CodeTaintCopyOff:         rancher + tolerationsByHand + "    fleet: {nodeSelector: {pool: a}}\n",
		schemas.CodeValuesFromUnresolved: rancher + "  valuesFrom: [{kind: Secret, name: s}]\n",
		schemas.CodePinMismatch:          strings.Replace(patched(t, rancher), "@sha256:f", "@sha256:0", 1),
	} {
		flag := namedFlag.FindString(messages(report(t, 1, input, "patch", "-"), code))
		mended := run(t, 0, "", input, append([]string{"patch", "-"}, strings.Fields(flag)...)...).Stdout
		run(t, 0, "", mended, "check", "-")
	}
}

func TestTheStepsForAPendingPodWork(t *testing.T) {
	const head = "apiVersion: farrier.io/v1alpha1\nkind: PatchProfile\nmetadata: {name: mine}\nspec:\n"
	dir := folder(t, map[string]string{"rancher.yaml": read(t, example("rancher.yaml")), "profile.yaml": head + "  drain: {skipFleetAgent: true}\n"})
	check := []string{"check", ".", "--taint", taint, "--admission"}
	run(t, 0, dir, "", "patch", ".", "-w")
	expect.Holds(t, run(t, 1, dir, "", append(check, "-o", "json")...).Stdout, "add the toleration to profile mine, then run farrier patch -w --profile mine")

	tolerant := head + "  tolerations: [{key: dedicated, operator: Equal, value: infra, effect: NoSchedule}]\n"
	if err := os.WriteFile(filepath.Join(dir, "profile.yaml"), []byte(tolerant), 0o644); err != nil {
		t.Fatal(err)
	}
	run(t, 0, dir, "", "patch", ".", "-w", "--profile", "mine")
	run(t, 0, dir, "", check...)
}

func TestAChartThatAVariableNamesIsKnownByItsSource(t *testing.T) {
	const unnamed = `---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: ui, namespace: apps}
spec: {interval: 1h, chart: {spec: {chart: "${CHART}", sourceRef: {kind: HelmRepository, name: %s}}}}
`
	sound := patched(t, read(t, example("fleet.yaml")))
	run(t, 0, "", sound+strings.Replace(unnamed, "%s", "podinfo", 1), "check", "-")
	got := report(t, 1, sound+strings.Replace(unnamed, "%s", "rancher", 1), "check", "-")
	expect.Holds(t, messages(got, schemas.CodeChartAmbiguous), "the chart's name")
}
