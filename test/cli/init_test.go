package cli

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
	"github.com/farrier-io/farrier/test/internal/expect"
)

const firstProfile = "farrier/profiles/infra.yaml"

func specIn(t *testing.T, dir string) schemas.ProfileSpec {
	t.Helper()
	var profile schemas.PatchProfile
	if err := yaml.UnmarshalStrict([]byte(read(t, filepath.Join(dir, firstProfile))), &profile); err != nil {
		t.Fatal(err)
	}
	return profile.Spec
}

// follow runs, in a shell, the nth command under Next.
func follow(t *testing.T, exit int, dir, output string, n int) string {
	t.Helper()
	_, next, _ := strings.Cut(output, "\nNext:")
	var commands []string
	for line := range strings.Lines(next) {
		if strings.HasPrefix(line, "  farrier ") {
			commands = append(commands, line)
		}
	}
	if len(commands) <= n {
		t.Fatalf("no command %d under Next:\n%s", n, output)
	}
	cmd := exec.CommandContext(t.Context(), "bash", "-c", `farrier() { "$FARRIER" "$@"; };`+commands[n])
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "FARRIER="+binary.Path(t), "KUBECONFIG="+os.DevNull)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != exit {
		t.Fatalf("%sexit %d, want %d\n%s", commands[n], cmd.ProcessState.ExitCode(), exit, out)
	}
	return string(out)
}

func TestTheNextStepsLeadFromATaintToAGreenCheck(t *testing.T) {
	release := read(t, example("rancher.yaml"))
	for name, start := range map[string]string{"new": release, "pinned": patched(t, release)} {
		t.Run(name, func(t *testing.T) {
			dir := folder(t, map[string]string{"my apps/rancher.yaml": start})
			first := run(t, 1, dir, "", "check", "--taint", taint).Stdout
			written := follow(t, 0, dir, first, 0)
			follow(t, 0, dir, written, 0)
			green := follow(t, 0, dir, follow(t, 1, dir, written, 1), 0)
			expect.Holds(t, green, "profile infra", "0 errors")
			expect.Lacks(t, read(t, filepath.Join(dir, "my apps", "rancher.yaml")), "upgrade-controller=false")
		})
	}
}

func TestAnEarlierPinDoesNotLeadBackToInit(t *testing.T) {
	dir := folder(t, map[string]string{"rancher.yaml": patched(t, read(t, example("rancher.yaml")))})
	run(t, 0, dir, "", "init", "--taint", taint)
	check := []string{"check", "--taint", taint, "--admission"}
	follow(t, 0, dir, run(t, 1, dir, "", check...).Stdout, 0)
	run(t, 0, dir, "", check...)
}

func TestTheTaintIsTypedOnce(t *testing.T) {
	dir := folder(t, map[string]string{"cluster/kustomization.yaml": "resources: []\n"})
	run(t, 0, dir, "", "init", "--taint", taint)
	said := run(t, 0, dir, "", "init", "--flux", "cluster", "--registry", "registry.test").Stdout
	expect.Holds(t, said, "Add farrier.yaml to the resources of cluster/kustomization.yaml", "farrier check --taint "+taint)
}

const pools = `kind: List
items:
  - kind: Node
    metadata: {name: a, labels: {pool: infra}, annotations: {ANNOTATION: a}}
    spec:
      taints:
        - {key: dedicated, value: "true", effect: NoSchedule}
        - {key: node.kubernetes.io/unschedulable, effect: NoSchedule}
        - {key: soft, effect: PreferNoSchedule}
  - kind: Node
    metadata: {name: b}
    spec: {taints: [{key: gpu, effect: NoExecute}, {key: dedicated, value: "true", effect: NoSchedule}]}
  - kind: Node
    metadata: {name: w, labels: {kubernetes.io/os: windows}}
    spec: {taints: [{key: TAINT, effect: NoExecute}]}
`

func TestInitTakesWhatLastsFromTheNodes(t *testing.T) {
	dedicated := schemas.Toleration{Key: "dedicated", Operator: "Equal", Value: "true", Effect: "NoSchedule"}
	both := []schemas.Toleration{dedicated, {Key: "gpu", Operator: "Equal", Effect: "NoExecute"}}
	const machine = "cluster.x-k8s.io/machine"
	skip := schemas.Drain{SkipFleetAgent: true}
	for name, c := range map[string]struct {
		annotation, windowsTaint, flag string
		want                           schemas.ProfileSpec
	}{
		"plain":       {"other", "os", "--name=infra", schemas.ProfileSpec{Tolerations: both}},
		"selected":    {"other", "os", "--selector=pool=infra", schemas.ProfileSpec{Tolerations: both[:1]}},
		"asked":       {"other", "os", "--disable-upgrade-controller", schemas.ProfileSpec{Tolerations: both, DisableSystemUpgradeController: true}},
		"Cluster API": {machine, "os", "--name=infra", schemas.ProfileSpec{Tolerations: both, DisableSystemUpgradeController: true, Drain: skip}},
		"declined":    {machine, "os", "--disable-upgrade-controller=false", schemas.ProfileSpec{Tolerations: both, Drain: skip}},
		"Windows":     {"other", "gpu", "--name=infra", schemas.ProfileSpec{Tolerations: both, NodeSelector: map[string]string{"kubernetes.io/os": "linux"}}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			nodes := strings.NewReplacer("ANNOTATION", c.annotation, "TAINT", c.windowsTaint).Replace(pools)
			said := run(t, 0, dir, nodes, "init", "--nodes", "-", c.flag).Stdout
			if diff := cmp.Diff(c.want, specIn(t, dir)); diff != "" {
				t.Error(diff)
			}
			expect.Holds(t, said, "leaves out node.kubernetes.io/unschedulable", "kubectl get nodes -o yaml | farrier check --nodes -")
		})
	}
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path] = read(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestInitWritesNothingWhenItRefuses(t *testing.T) {
	t.Setenv("KUBECONFIG", os.DevNull)
	dir := folder(t, map[string]string{"clusters/a/farrier.yaml": "# mine\n", "nodes.yaml": "kind: Node\nmetadata: {name: a}\n", "blocked/profiles": ""})
	run(t, 0, dir, "", "init", "--taint", taint)
	if err := os.Symlink("elsewhere.yaml", filepath.Join(dir, "farrier", "profiles", "linked.yaml")); err != nil {
		t.Fatal(err)
	}
	before := contents(t, dir)
	for args, says := range map[string]string{
		"--taint " + taint:                                        "infra.yaml exists",
		"--taint other:NoSchedule":                                "infra.yaml exists",
		"--taint other:NoSchedule --name linked":                  "linked.yaml exists",
		"--flux clusters/a --registry r.test":                     "clusters/a/farrier.yaml exists",
		"--flux clusters/b --registry r.test":                     "clusters/b: no such folder",
		"--flux clusters":                                         "needs --registry",
		"--flux clusters --registry https://r.test":               "is not HOST",
		"new --taint node.kubernetes.io/unschedulable:NoSchedule": "only the taints that last",
		"new --taint dedicated":                                   "has no valid effect",
		"new --taint a:NoSchedule --name default":                 "built-in",
		"new --taint a:NoSchedule --name ../Up":                   "metadata.name",
		"new --nodes nodes.yaml --selector pool=none":             "no node has the labels",
		"new":                             "give --taint",
		"nodes.yaml --taint a:NoSchedule": "is a file",
		"blocked --taint a:NoSchedule":    "no file was written",
	} {
		expect.Holds(t, run(t, 2, dir, "", strings.Fields("init "+args)...).Stderr, says)
	}
	if diff := cmp.Diff(before, contents(t, dir)); diff != "" {
		t.Error(diff)
	}
}
