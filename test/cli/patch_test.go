package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/expect"
)

func TestWriteKeepsModeAndLinks(t *testing.T) {
	dir := folder(t, map[string]string{"my base/release.yaml": read(t, example("rancher.yaml"))})
	target, link := filepath.Join(dir, "my base", "release.yaml"), filepath.Join(dir, "link.yaml")
	if os.Chmod(target, 0o440) != nil || os.Symlink("my base/release.yaml", link) != nil {
		t.Fatal("setting up")
	}
	expect.Holds(t, run(t, 0, dir, "", "patch", "-w", "link.yaml", "my base").Stderr, "1 file changed")
	info, _ := os.Stat(target)
	if _, err := os.Readlink(link); err != nil || info.Mode().Perm() != 0o440 {
		t.Errorf("the link is gone (%v), or the mode is %v", err, info.Mode())
	}
	expect.Holds(t, read(t, target), "farrier.io/profile")
	if left, _ := os.ReadDir(filepath.Dir(target)); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
}

func TestBadInputChangesNothing(t *testing.T) {
	good := read(t, example("rancher.yaml"))
	dir := folder(t, map[string]string{
		"good.yaml":    good,
		"broken.yaml":  strings.Replace(good, "    hostname", "\thostname", 1),
		"types.yaml":   strings.Replace(good, "features: harvester=false", "features: [a]\n    extraEnv: 3", 1),
		"profile.yaml": strings.Replace(read(t, example("infra.yaml")), "tolerations:", "toleration:", 1),
		"huge.yaml":    "",
	})
	if err := os.Truncate(filepath.Join(dir, "huge.yaml"), 33<<20); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args []string
		exit int
		says []string
	}{
		{[]string{"good.yaml", "broken.yaml"}, 2, []string{"broken.yaml:16: not valid YAML", "indent with spaces"}},
		{[]string{"good.yaml", "absent.yaml"}, 2, []string{"absent.yaml: no such file or directory; check the path"}},
		{[]string{"good.yaml", "huge.yaml"}, 2, []string{"huge.yaml: is larger than 32 MiB"}},
		{[]string{"types.yaml"}, 1, []string{"types.yaml:17: error: features is a list, not a string", "types.yaml:18: error: extraEnv is a number"}},
		{[]string{"good.yaml", "--profile", "profile.yaml"}, 1, []string{"profile.yaml:8: error: spec.toleration is not a known field"}},
		{[]string{"good.yaml", "--profile", "good.yaml"}, 2, []string{"good.yaml:1: holds no profile"}},
		{[]string{"good.yaml", "--profile", "nonesuch"}, 2, []string{`unknown profile "nonesuch"; use one of control-plane, default`}},
		{[]string{"good.yaml", "--chart-version", "latest"}, 2, []string{"not an exact one"}},
		{[]string{"good.yaml", "-o", "xml"}, 2, []string{"use one of yaml, diff, json, markdown"}},
		{[]string{"good.yaml", "--values", "rancher"}, 2, []string{"good.yaml:2: this is a HelmRelease"}},
		{[]string{"-"}, 2, []string{"-w cannot change standard input"}},
	} {
		expect.Holds(t, run(t, c.exit, dir, "", append([]string{"patch", "-w"}, c.args...)...).Stderr, c.says...)
		if read(t, filepath.Join(dir, "good.yaml")) != good {
			t.Fatalf("%v changed a file", c.args)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := read(t, example("rancher.yaml"))
	compact, _ := yaml.YAMLToJSON([]byte(clean))
	pretty, _ := json.MarshalIndent(json.RawMessage(compact), "", "\t")
	item := strings.ReplaceAll(strings.TrimSuffix(clean, "\n"), "\n", "\n  ")
	want := report(t, 0, clean, "patch", "-", "--profile", "control-plane").Releases[0]
	for name, text := range map[string]string{
		"a byte-order mark and CRLF": "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"tabs after values":          strings.ReplaceAll(clean, "\n", "\t\n"),
		"empty documents":            "---\n---\n# none\n---\n" + clean + "---\n",
		"text beyond ASCII":          "# 本番 — prüfen\n" + strings.Replace(clean, "here", "ici, désolé 🐄", 1),
		"JSON":                       string(pretty),
		"JSON on one line":           string(compact),
		"kubectl get -o yaml":        "apiVersion: v1\nitems:\n- " + item + "\n  status:\n    observedGeneration: 2\nkind: List\nmetadata:\n  resourceVersion: \"\"\n",
	} {
		t.Run(name, func(t *testing.T) {
			patched := run(t, 0, "", text, "patch", "-", "--profile", "control-plane").Stdout
			got := report(t, 0, patched, "patch", "-").Releases[0]
			if got.Changed || !reflect.DeepEqual(got.Values, want.Values) || !reflect.DeepEqual(got.PostRenderers, want.PostRenderers) {
				t.Errorf("got:\n%s", patched)
			}
			if json.Valid([]byte(text)) != json.Valid([]byte(patched)) || strings.HasPrefix(text, "\uFEFF") != strings.HasPrefix(patched, "\uFEFF") {
				t.Errorf("the format changed:\n%s", patched)
			}
		})
	}
}

func TestMovingARepositoryToANewProfile(t *testing.T) {
	dir := folder(t, map[string]string{
		"profiles/infra.yaml":                read(t, example("infra.yaml")),
		"clusters/.old/fleet.yaml":           strings.ReplaceAll(read(t, example("fleet.yaml")), "\n", "\r\n"),
		"clusters/my prod/rancher.yml":       strings.TrimSuffix(read(t, example("rancher.yaml")), "\n"),
		"charts/mine/Chart.yaml":             "name: mine\n",
		"charts/mine/templates/release.yaml": read(t, example("rancher.yaml")),
	})
	run(t, 0, dir, "", "patch", ".", "-w", "--profile", "default")
	expect.Holds(t, run(t, 1, dir, "", "check", ".").Stdout, "charts/mine/templates/release.yaml:")
	run(t, 0, dir, "", "check", ".", "--allow", "installer-unsupported")
	diff := run(t, 0, dir, "", "patch", ".", "--profile", "infra", "-o", "diff").Stdout
	expect.Lacks(t, diff, "charts/mine")
	expect.Holds(t, diff, "+++ b/clusters/my prod/rancher.yml\t\n")
	apply := exec.Command("git", "apply", "--whitespace=nowarn")
	apply.Dir, apply.Stdin = dir, strings.NewReader(diff)
	if out, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("git apply: %v: %s\n%s", err, out, diff)
	}
	expect.Holds(t, run(t, 0, dir, "", "check", ".", "--taint", taint, "--admission", "--allow", "installer-unsupported").Stdout, "profile infra", "2 releases, 0 errors")

	edited := strings.Replace(read(t, example("infra.yaml")), "value: infra", "value: other", 1)
	if err := os.WriteFile(filepath.Join(dir, "profiles", "infra.yaml"), []byte(edited), 0o644); err != nil {
		t.Fatal(err)
	}
	expect.Holds(t, run(t, 1, dir, "", "check", ".").Stdout, string(schemas.CodePinMismatch))
}

func TestAKustomizationReadsNothingOutsideThePaths(t *testing.T) {
	release := strings.Replace(read(t, example("rancher.yaml")), "  values:", "  valuesFrom: [{kind: ConfigMap, name: more}]\n  values:", 1)
	dir := folder(t, map[string]string{
		"app/release.yaml": release,
		"app/kustomization.yaml": "resources: [release.yaml]\nnamespace: cattle-system\ngeneratorOptions: {disableNameSuffixHash: true}\n" +
			"configMapGenerator: [{name: more, files: [../values.yaml]}]\n",
		"values.yaml": "extraEnv: [{name: OUTSIDE, value: x}]\n",
	})
	expect.Lacks(t, run(t, 1, dir, "", "patch", "app", "-o", "json").Stdout, "OUTSIDE")
	run(t, 0, dir, "", "patch", ".", "-w")
	expect.Holds(t, read(t, filepath.Join(dir, "values.yaml")), "OUTSIDE", "VERSION_MANAGEMENT")
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	release := strings.Replace(read(t, example("rancher.yaml")), "harvester=false", "'<img>|@someone=true'", 1)
	comment := run(t, 1, "", release, "check", "-", "-o", "markdown").Stdout
	expect.Holds(t, comment, "## Farrier failed", "| error | -:17 | `features-invalid`", `\<img\>\|@&#8203;someone`)

	release = strings.Replace(read(t, example("rancher.yaml")), "rancher.example.com", "a```", 1) + "    bootstrapPassword: canary\n"
	comment = run(t, 0, "", release, "patch", "-", "-o", "markdown").Stdout
	expect.Holds(t, comment, "## Farrier passed", "````diff\n", "| helm-operation | admission |")
	expect.Lacks(t, comment, "canary")
}

func TestLookUps(t *testing.T) {
	digest := strings.TrimSpace(run(t, 0, "", "", "profile", "digest", example("infra.yaml")).Stdout)
	expect.Holds(t, run(t, 0, "", "", "profile", "list", "--profiles", example("infra.yaml")).Stdout, digest, "control-plane")
	expect.Holds(t, run(t, 0, "", "", "patch", example("fleet.yaml"), "--profile", example("infra.yaml")).Stdout, "infra@"+digest)
	shown := run(t, 0, "", "", "profile", "show", "control-plane").Stdout
	if got, want := run(t, 0, "", shown, "profile", "digest", "-"), run(t, 0, "", "", "profile", "digest", "control-plane"); got != want {
		t.Errorf("what show prints has digest %s, not %s", got.Stdout, want.Stdout)
	}
	for _, name := range strings.Fields(run(t, 0, "", "", "schema").Stdout) {
		if _, err := schemas.Compile([]byte(run(t, 0, "", "", "schema", name).Stdout)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	expect.Holds(t, run(t, 0, "", "", "version").Stdout, "farrier ", "rancher 2.9.0 to ")
	expect.Holds(t, run(t, 0, "", "", "completion", "bash").Stdout, "__start_farrier")
	expect.Holds(t, run(t, 2, "", "", "profile", "sho").Stderr, "unknown command")
}
