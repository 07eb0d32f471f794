package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/expect"
)

const tolerationsByHand = "    extraTolerations: [{key: dedicated, value: infra, effect: NoSchedule}]\n"

func patched(t *testing.T, release string) string {
	t.Helper()
	return run(t, 0, "", release, "patch", "-").Stdout
}

func verdictOf(report schemas.Report, workload string) schemas.Verdict {
	for _, row := range report.Releases[0].Coverage {
		if row.Workload == workload {
			return row.Verdict
		}
	}
	return ""
}

func TestCheckNamesWhatWouldStayPending(t *testing.T) {
	rancher, fleet := read(t, example("rancher.yaml"))+tolerationsByHand, read(t, example("fleet.yaml"))
	for name, withChart := range map[string]bool{"by the catalog": false, "by the chart": true} {
		pending := func(t *testing.T, exit int, chart, release string, more ...string) string {
			t.Helper()
			args := append([]string{"check", "-", "--taint", taint, "--flux-version", "2.9"}, more...)
			if withChart {
				args = append(args, "--chart", testChart(chart))
			}
			result := report(t, exit, release, args...)
			if mismatch := messages(result, schemas.CodeCatalogMismatch); mismatch != "" {
				t.Error(mismatch)
			}
			return messages(result, schemas.CodeUnschedulable)
		}
		t.Run(name, func(t *testing.T) {
			said := pending(t, 1, "fleet", fleet)
			expect.Holds(t, said, "fleet-cleanup-clusterregistrations would", "fleet-cleanup-gitrepo-jobs would", taint, "farrier patch")
			expect.Lacks(t, said, "fleet-controller would")
			expect.Holds(t, pending(t, 1, "rancher", rancher), "rancher-pre-upgrade would", "helm-operation would")

			// By default, pod admission reads only the releases in cattle-system.
			observed := strings.Replace(fleet, "cattle-fleet-system", "cattle-system", 1) + "  targetNamespace: cattle-fleet-system\n"
			pending(t, 0, "fleet", patched(t, observed), "--admission")
			pending(t, 1, "fleet", patched(t, fleet), "--admission")
			pending(t, 0, "rancher", patched(t, rancher), "--admission")
			said = pending(t, 1, "rancher", patched(t, rancher))
			expect.Holds(t, said, "helm-operation would", "run pod admission")
			expect.Lacks(t, said, "rancher-pre-upgrade would")
			expect.Holds(t, pending(t, 1, "rancher", patched(t, rancher), "--flux-version", "2.8.6"), "rancher-pre-upgrade would")

			elsewhere := strings.Replace(patched(t, rancher), "cattle-system", "mine", 1)
			expect.Holds(t, pending(t, 1, "rancher", elsewhere, "--flux-version", "2.7", "--admission"), "rancher-pre-upgrade would")
			said = pending(t, 1, "rancher", elsewhere, "--admission")
			expect.Holds(t, said, "helm-operation would", "install the chart in cattle-system")

			overridden := patched(t, rancher) + "    - kustomize: {patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/template/spec/tolerations, value: []}'}]}\n"
			expect.Holds(t, pending(t, 1, "rancher", overridden), "rancher would stay Pending: it does not tolerate "+taint+"; make sure that no later post-renderer")

			optedIn := strings.Replace(rancher, "spec:\n", "  labels: {farrier.io/enabled: 'true'}\nspec:\n", 1)
			pending(t, 0, "rancher", optedIn, "--admission")
		})
	}
}

func TestCheckIsOutOfDateAfterAVersionBump(t *testing.T) {
	old := patched(t, strings.Replace(read(t, example("rancher.yaml")), "2.13.3", "2.10.6", 1))
	run(t, 0, "", old, "check", "-")
	expect.Holds(t, messages(report(t, 1, strings.Replace(old, "2.10.6", "2.11.3", 1), "check", "-"), schemas.CodeOutOfDate), "farrier patch -w")
}

func nodes(t *testing.T, label, more string) string {
	t.Helper()
	list := "apiVersion: v1\nkind: List\nitems:\n- kind: Node\n  metadata: {name: a, labels: {node-role.kubernetes.io/control-plane: '" + label + "'}}\n" +
		"  spec: {taints: [{key: dedicated, value: infra, effect: NoSchedule}]" + more + "}\n"
	return filepath.Join(folder(t, map[string]string{"nodes.yaml": list}), "nodes.yaml")
}

func TestCheckModelsRanchersCopyOfControlPlaneTaints(t *testing.T) {
	plain := read(t, example("rancher.yaml"))
	check := func(release, nodes string, more ...string) schemas.Report {
		return report(t, 1, release, append([]string{"check", "-", "--nodes", nodes}, more...)...)
	}
	rke2, kubeadm := nodes(t, "true", ""), nodes(t, "", "")
	for _, c := range []struct {
		why      string
		report   schemas.Report
		workload string
		want     schemas.Verdict
	}{
		{"RKE2's label is copied from", check(plain, rke2, "--profile", "minimal"), "helm-operation", schemas.VerdictSchedules},
		{"but not for an uninstall", check(plain, rke2), "helm-operation", schemas.VerdictUnknown},
		{"kubeadm's is not", check(plain, kubeadm), "helm-operation", schemas.VerdictPending},
		{"2.9 copies nothing", check(plain, rke2, "--chart-version", "2.9.12"), "helm-operation", schemas.VerdictPending},
		{"Fleet got the copy once", check(plain, rke2), "gitjob", schemas.VerdictUnknown},
		{"without a later taint", check(plain, rke2, "--taint", "new:NoSchedule"), "gitjob", schemas.VerdictPending},
		{"a list ends it", check(plain+"    fleet: {tolerations: []}\n", rke2), "gitjob", schemas.VerdictPending},
		{"the agent will get a cordon too", check(plain, rke2), "fleet-agent", schemas.VerdictReturns},
		{"which admission takes away", check(plain, rke2, "--admission"), "fleet-agent", schemas.VerdictSchedules},
		{"the profile reads kubeadm's label", check(plain, kubeadm, "--admission", "--profile", "control-plane"), "helm-operation", schemas.VerdictSchedules},
		{"a cordon counts", check(plain, nodes(t, "true", ", unschedulable: true")), "helm-operation", schemas.VerdictPending},
		{"the upgrade controller runs", check(plain, rke2), "system-upgrade-controller", schemas.VerdictReturns},
		{"until it is off", check(patched(t, plain), rke2), "system-upgrade-controller", schemas.VerdictAbsent},
		{"a selector counts", check(plain+tolerationsByHand+"    nodeSelector: {a: b}\n", rke2, "--chart", testChart("rancher")), "rancher", schemas.VerdictPending},
	} {
		if got := verdictOf(c.report, c.workload); got != c.want {
			t.Errorf("%s: %s is %q, want %q", c.why, c.workload, got, c.want)
		}
	}
}

func TestTheRenderIsTheTruth(t *testing.T) {
	release := read(t, example("rancher.yaml")) + tolerationsByHand
	check := func(exit int, release string, more ...string) schemas.Report {
		return report(t, exit, release, append([]string{"check", "-", "--chart", testChart("rancher")}, more...)...)
	}
	newJob := check(1, patched(t, release+"    moreHooks: [pre-install]\n"), "--taint", taint, "--admission")
	expect.Holds(t, messages(newJob, schemas.CodeCatalogMismatch), "it renders Job rancher-pre-install")
	expect.Holds(t, messages(newJob, schemas.CodeUnschedulable), "rancher-pre-install would")

	older := check(1, release, "--chart-version", "2.9.3")
	expect.Holds(t, messages(older, schemas.CodeChartMismatch), "is 2.13.3 and the release is 2.9.3")
	expect.Lacks(t, messages(older, schemas.CodeCatalogMismatch), "differs")
	expect.Holds(t, messages(check(1, read(t, example("fleet.yaml"))), schemas.CodeOptionIgnored), `no release uses the chart "rancher"`)

	appending := release + "  postRenderers: [{kustomize: {patches: [{target: {kind: Deployment}, patch: " +
		"'- {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: CATTLE_FEATURES, value: a=true}}'}]}}]\n"
	twice := check(1, appending)
	expect.Holds(t, messages(twice, schemas.CodeFeaturesInvalid), "is rendered with CATTLE_FEATURES twice")
	expect.Holds(t, messages(twice, schemas.CodePatchOverrides), "this patch sets CATTLE_FEATURES")

	expect.Holds(t, messages(check(1, release+"    replicas: 0\n"), schemas.CodeSchemaInvalid), "by the chart's schema, replicas is too small")
	check(0, patched(t, release+"    replicas: ${REPLICAS:-3}\n"))
	expect.Holds(t, messages(check(1, patched(t, release), "--kube-version", "1.35.0"), schemas.CodeRenderFailed), "needs Kubernetes < 1.35.0-0")
	said := messages(check(1, release+"    bootstrapPassword: bad-canary\n"), schemas.CodeRenderFailed)
	expect.Holds(t, said, "withheld")
	expect.Lacks(t, said, "canary")
}

func TestCheckSaysWhatAdmissionAndItCannotRead(t *testing.T) {
	fleet := read(t, example("fleet.yaml"))
	check := func(exit int, release string, code schemas.Code) string {
		return messages(report(t, exit, patched(t, release), "check", "-", "--taint", taint, "--admission", "--flux-version", "2.9"), code)
	}
	expect.Holds(t, check(1, fleet+"  kubeConfig: {secretRef: {name: other}}\n", schemas.CodeUnschedulable), "gitrepo-job would stay Pending")
	elsewhere := strings.Replace(fleet, "cattle-fleet-system", "apps", 1) + "  targetNamespace: cattle-fleet-system\n"
	expect.Holds(t, check(1, elsewhere, schemas.CodeUnchecked), "only if apps is one of its release namespaces")
	expect.Holds(t, check(1, strings.Replace(fleet, "key: dedicated", "key: ${KEY}", 1), schemas.CodeUnchecked), "rests on a ${...} variable")
	bare, _, _ := strings.Cut(fleet, "  values:")
	expect.Holds(t, check(1, bare+"  valuesFrom: [{kind: Secret, name: s}]\n", schemas.CodeUnchecked), "Secret/s/values.yaml could set tolerations")
	expect.Holds(t, check(1, strings.Replace(bare, "      sourceRef:", "      valuesFiles: [prod.yaml]\n      sourceRef:", 1), schemas.CodeUnchecked), "valuesFiles could set tolerations")
}

func TestRenderingIsConfined(t *testing.T) {
	check := func(files map[string]string) schemas.Report {
		files["Chart.yaml"] = "apiVersion: v2\nname: rancher\nversion: 2.13.3\n"
		return report(t, 1, read(t, example("rancher.yaml")), "check", "-", "--chart", folder(t, files))
	}
	reaching := `{{ fail (print "got [" (getHostByName "localhost") "] " (lookup "v1" "Node" "" "")) }}`
	expect.Holds(t, messages(check(map[string]string{"templates/a.yaml": reaching}), schemas.CodeRenderFailed), "got [] map[]")
	expect.Holds(t, messages(check(map[string]string{"templates/a.yaml": `#{{ repeat 34000000 "x" }}`}), schemas.CodeRenderFailed), "more than 32 MiB")
	other := filepath.Join(folder(t, map[string]string{"other.json": "{}"}), "other.json")
	expect.Holds(t, messages(check(map[string]string{"values.schema.json": `{"$ref": "file://` + other + `"}`}), schemas.CodeSchemaInvalid), "cannot be used")
}

func TestCheckRefusesBadOptions(t *testing.T) {
	for says, args := range map[string][]string{
		"has no valid effect":  {"--taint", "dedicated=infra"},
		"each taint by itself": {"--taint", "a:NoSchedule,b:NoSchedule"},
		"--profile is empty":   {"--profile", ""},
		"holds no node":        {"--nodes", example("infra.yaml")},
		"not a Helm chart":     {"--chart", example("infra.yaml")},
		"the Flux version":     {"--flux-version", "new"},
	} {
		expect.Holds(t, run(t, 2, "", "", append([]string{"check", example("rancher.yaml")}, args...)...).Stderr, says)
	}
}
