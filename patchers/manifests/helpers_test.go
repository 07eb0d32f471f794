package manifests

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/patchers/internal/yamldoc"
	"github.com/farrier-io/farrier/schemas"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "600")
	os.Exit(m.Run())
}

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

const (
	infra   = "{key: dedicated, operator: Equal, value: infra, effect: NoSchedule}"
	edge    = "{key: edge, operator: Exists}"
	off     = "managed-system-upgrade-controller=false"
	setting = `{name: CATTLE_IMPORTED_CLUSTER_VERSION_MANAGEMENT, value: "false"}`
)

func indent(text string, n int) string {
	var indented strings.Builder
	for line := range strings.Lines(text) {
		indented.WriteString(strings.Repeat(" ", n) + line)
	}
	return strings.TrimSuffix(indented.String(), "\n") + "\n"
}

// releaseText is a release whose spec goes on from line 9.
func releaseText(chart, version, spec string) string {
	text := "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: " + chart + "\n  namespace: cattle-system\n" +
		"spec:\n  interval: 5m\n  chart: {spec: {chart: " + chart + ", version: '" + version + "', sourceRef: {kind: HelmRepository, name: charts}}}\n"
	if spec == "" {
		return text
	}
	return text + indent(spec, 2)
}

func inline(values string) string {
	return "values:\n" + indent(values, 2)
}

func configMap(name, values string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata:\n  values.yaml: |\n" + indent(values, 4)
}

func secret(name, values string) string {
	return strings.NewReplacer("ConfigMap", "Secret", "\ndata:", "\nstringData:").Replace(configMap(name, values))
}

func parse(t tester, text string) any {
	t.Helper()
	file, err := yamldoc.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return file.Documents[0].Value
}

func profileText(name, spec string) string {
	return "apiVersion: farrier.io/v1alpha1\nkind: PatchProfile\nmetadata: {name: " + name + "}\nspec: {" + spec + "}\n"
}

func profileOf(t tester, spec string) *schemas.PatchProfile {
	t.Helper()
	profile, faults := schemas.DecodeProfile(parse(t, profileText("test", spec)).(map[string]any))
	if len(faults) > 0 {
		t.Fatalf("%v", faults)
	}
	return profile
}

// tree is a repository, by path.
type tree map[string]string

// patch runs over the tree as a folder, and returns it as -w would leave it.
func (files tree) patch(t tester, request Request) (tree, schemas.Report) {
	t.Helper()
	for _, path := range slices.Sorted(maps.Keys(files)) {
		request.Files = append(request.Files, File{Path: path, Data: []byte(files[path]), Found: true})
	}
	request.Disk.GitConfig = func(string) []byte { return []byte(files[".git/config"]) }
	result, err := Patch(request)
	if err != nil {
		t.Fatalf("%v in %q", err, files)
	}
	after := maps.Clone(files)
	for _, change := range result.Changes {
		after[change.Path] = string(change.After)
	}
	return after, result.Report
}

func findings(report schemas.Report) []schemas.Finding {
	all := slices.Clone(report.Findings)
	for _, release := range report.Releases {
		all = append(all, release.Findings...)
	}
	return all
}

func findingOf(report schemas.Report, code schemas.Code) (schemas.Finding, bool) {
	all := findings(report)
	if i := slices.IndexFunc(all, func(f schemas.Finding) bool { return f.Code == code }); i >= 0 {
		return all[i], true
	}
	return schemas.Finding{}, false
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func errorsIn(report schemas.Report) (messages []string) {
	for _, f := range findings(report) {
		if f.Severity == schemas.SeverityError {
			messages = append(messages, string(f.Code)+": "+f.Message)
		}
	}
	return messages
}
