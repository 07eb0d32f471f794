// Package doctor_test runs the built program's doctor and export commands.
package doctor_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
)

const controlPlane = " --selector node-role.kubernetes.io/control-plane"

const heldPod = `{apiVersion: v1, kind: Pod, spec: {nodeName: cp-1}, status: {phase: Running},
  metadata: {name: scratch, namespace: a}}`

const release = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: rancher, namespace: cattle-system}
spec:
  interval: 1h
  chart: {spec: {chart: rancher, version: %s, sourceRef: {kind: HelmRepository, name: rancher}}}
`

func workspace(t *testing.T) (dir, dump string) {
	// No command here may find the cluster of whoever runs the test.
	t.Setenv("KUBECONFIG", os.DevNull)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	example, err := os.ReadFile(filepath.Join(binary.Root(), "docs/examples/doctor/dump.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	dir = t.TempDir()
	for name, text := range map[string]string{
		"dump.yaml":                 string(example),
		"cut.yaml":                  strings.TrimSuffix(string(example), "kind: List\n"),
		"pod.json":                  `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p", "namespace": "a"}, "spec": {"nodeSelector": {"a": "b"}}}`,
		"config.yaml":               "\uFEFFtoken: SECRET\r\nnode-taint: first:NoSchedule\r\n",
		"config.yaml.d/10.yml":      "node-taint: second:NoSchedule",
		"config.yaml.d/20.yaml":     "node-taint+: [third:NoExecute]",
		"config.yaml.d/30.bak":      "node-taint: []",
		"absent.yaml.d/50-r.yaml":   `{"node-taint": ["dedicated=gpu:NoSchedule"]}`,
		"plain.yaml":                "token: SECRET",
		"bad.yaml":                  "token: SECRET\nnode-taint: a=b",
		"held.yaml":                 heldPod,
		"rancher-2.12/release.yaml": fmt.Sprintf(release, "2.12.3"),
		"rancher-2.14/release.yaml": fmt.Sprintf(release, "2.14.4"),
		"rancher-2.10/release.yaml": fmt.Sprintf(release, "2.10.6"),
		"machines.yaml":             "{apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineDeployment, metadata: {name: m}}",
		"provider.yaml":             "{apiVersion: operator.cluster.x-k8s.io/v1alpha2, kind: CoreProvider, metadata: {name: c}, spec: {version: v1.10.6}}",
		"crd.yaml": "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: machinedrainrules.cluster.x-k8s.io}, " +
			"spec: {versions: [{name: v1beta1, served: true}, {name: v1beta2, served: false}]}}",
		"empty":     "",
		"huge.yaml": "",
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Truncate(filepath.Join(dir, "huge.yaml"), 4<<30+1); err != nil {
		t.Fatal(err)
	}
	return dir, string(example)
}

func TestCommands(t *testing.T) {
	dir, dump := workspace(t)
	for command, want := range map[string]struct {
		exit int
		// phrases, parted by |, are in the output. The last ends it.
		phrases string
	}{
		"doctor --from dump.yaml":                 {0, "2 nodes, 2 workloads, 0 errors, 0 warnings"},
		"doctor --from -":                         {0, "2 nodes, 2 workloads, 0 errors, 0 warnings"},
		"doctor --from dump.yaml --from pod.json": {1, "error: no node takes Pod a/p|[stranded]|1 error, 0 warnings"},
		"doctor --from dump.yaml --taint a:NoSchedule" + controlPlane: {
			1, "Deployment cattle-system/rancher-webhook|DaemonSet monitoring/node-exporter would stop scheduling on cp-1|2 errors, 0 warnings",
		},
		"doctor --from dump.yaml --rke2-config config.yaml" + controlPlane: {
			1, "kubectl taint nodes cp-1 second:NoSchedule|kubectl taint nodes cp-1 third:NoExecute|2 errors, 0 warnings",
		},
		"doctor --from dump.yaml --rke2-config absent.yaml": {1, "kubectl taint nodes cp-1 dedicated=gpu:NoSchedule\n  [taint-missing]|1 error, 0 warnings"},
		"doctor --from dump.yaml --rke2-config plain.yaml":  {0, "sets no node-taint|0 errors, 1 warning"},

		"doctor --from dump.yaml --rke2-config bad.yaml":            {2, "bad.yaml: line 2|or NoExecute"},
		"doctor --from dump.yaml --rke2-config none.yaml":           {2, "none.yaml|check the path"},
		"doctor --from none.yaml":                                   {2, "none.yaml|check the path"},
		"doctor --from cut.yaml":                                    {2, "cut.yaml: line|cut short; save it again"},
		"doctor --from huge.yaml":                                   {2, "limit of 4 GiB|workloads"},
		"doctor --from empty":                                       {2, "no nodes|include them"},
		"doctor --from dump.yaml --taint a":                         {2, "no valid effect|or NoExecute"},
		"doctor --from dump.yaml --selector a":                      {2, "needs --roll|--help"},
		"doctor --from dump.yaml --taint a:NoSchedule -l a=b":       {2, "selects none|--show-labels"},
		"doctor --from dump.yaml --kubeconfig empty":                {2, "no kubeconfig names a cluster|--from a dump"},
		"doctor --from dump.yaml --drain nine":                      {2, `no node "nine"|cp-1, worker-1`},
		"doctor --from dump.yaml --drain cp-1 --roll":               {2, "cannot go with --drain|--help"},
		"doctor --from dump.yaml --drain cp-1 --taint a:NoSchedule": {2, "cannot go with --taint|--help"},
		"doctor --from dump.yaml --allow strandid":                  {2, "no finding code|--help"},

		"doctor --from dump.yaml --from held.yaml --drain cp-1":                                        {1, "cp-1: a drain by kubectl blocks|a/scratch  |give --force|0 warnings"},
		"doctor --from dump.yaml --from held.yaml --roll --force":                                      {1, "cp-1: a drain by kubectl finishes|worker-1: a drain|1 warning"},
		"doctor --from dump.yaml --from held.yaml --drain cp-1 --allow blocks-drain,stranded --strict": {0, "0 errors, 2 warnings"},
		"doctor --from dump.yaml --drain cp-1 --drainer cluster-api -o markdown": {
			1, "## Farrier doctor failed|`stranded`|<summary>cp-1: a drain by cluster-api finishes</summary>|rancher-webhook|</details>\n",
		},
		"doctor --from dump.yaml --rke2-config plain.yaml --strict": {1, "0 errors, 1 warning"},

		"export drain-rule":                              {0, "cluster.x-k8s.io/v1beta2|namespace: fleet-default|DoesNotExist"},
		"export drain-rule rancher-2.12":                 {0, "/v1beta1|DoesNotExist"},
		"export drain-rule rancher-2.14 machines.yaml":   {0, "/v1beta2|DoesNotExist"},
		"export drain-rule rancher-2.12 rancher-2.14":    {0, "/v1beta1|DoesNotExist"},
		"export drain-rule machines.yaml":                {0, "/v1beta1|DoesNotExist"},
		"export drain-rule rancher-2.14 provider.yaml":   {0, "/v1beta1|DoesNotExist"},
		"export drain-rule rancher-2.14 crd.yaml":        {0, "/v1beta1|DoesNotExist"},
		"export drain-rule rancher-2.10":                 {2, "Rancher 2.10.6 has no MachineDrainRule|another Cluster API"},
		"export drain-rule --kubeconfig empty":           {2, "no kubeconfig names a cluster"},
		"export drain-rule -n 123 --api-version v1beta1": {0, `cluster.x-k8s.io/v1beta1|namespace: "123"|DoesNotExist`},
		"export drain-rule -n a:b":                       {2, "not a namespace's name|dashes"},
	} {
		got := binary.Run(t, dir, dump, strings.Fields(command)...)
		text := got.Stdout
		if want.exit == 2 {
			text = got.Stderr
		}
		phrases := strings.Split(want.phrases, "|")
		lacking := slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(text, phrase) })
		if got.Exit != want.exit || lacking || !strings.HasSuffix(text, phrases[len(phrases)-1]+"\n") || strings.Contains(got.Stdout+got.Stderr, "SECRET") {
			t.Errorf("%s: got %+v, want %+v", command, got, want)
		}
	}
}

func TestJSONIsAReport(t *testing.T) {
	dir, _ := workspace(t)
	got := binary.Run(t, dir, "", "doctor", "--from=dump.yaml", "--from=pod.json", "-o", "json")
	var report schemas.Report
	if err := json.Unmarshal([]byte(got.Stdout), &report); err != nil {
		t.Fatal(err)
	}
	if got.Exit != 1 || got.Stderr != "" || report.Releases == nil || len(report.Findings) == 0 || report.Findings[0].Code != schemas.CodeStranded {
		t.Errorf("got %+v", got)
	}
}
