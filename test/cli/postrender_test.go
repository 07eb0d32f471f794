package cli

import (
	"strings"
	"testing"

	"github.com/farrier-io/farrier/test/internal/expect"
)

const (
	renderedServer = `---
# Source: rancher/templates/server.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ui-rancher
  labels: {app: ui-rancher, chart: rancher-2.13.3, heritage: Helm, release: ui}
spec:
  template:
    spec:
      tolerations:
        - {key: cattle.io/os, operator: Equal, value: linux, effect: NoSchedule}
        - {key: own, operator: Exists}
      containers:
        - name: rancher
          image: example.test:5000/rancher:v2.13.3
          env:
            - name: CATTLE_FEATURES
              value: "legacy=false"
---
kind: ConfigMap
metadata:
  name: rancher-config
data:
  fleet: "debug: true"
`
	renderedHook = `---
kind: Job
metadata:
  name: ui-rancher-pre-upgrade
  annotations:
    helm.sh/hook: pre-upgrade
    postrenderer.helm.sh/postrender-filename: hook.yaml
spec:
  template:
    spec:
      restartPolicy: Never
`
	renderedOthers = "---\nkind:   Service\nmetadata: {name: a, name: a}\n---\nkind: Deployment\nmetadata: {name: other}\nspec: {template: {spec: {}}}\n"
)

func TestPostRender(t *testing.T) {
	args := []string{"post-render", "--profile", example("infra.yaml")}
	result := run(t, 0, "", renderedServer+renderedHook+renderedOthers, args...)
	expect.Holds(t, result.Stdout, `value: "legacy=false,managed-system-upgrade-controller=false"`, "VERSION_MANAGEMENT",
		`fleet: "debug: true\ntolerations:\n  - key: own`, "rancher-webhook: |", renderedHook+"      tolerations:\n        - key: own", renderedOthers)
	expect.Lacks(t, result.Stderr, "hooks-missing")
	if n := strings.Count(result.Stdout, "key: dedicated"); n != 4 {
		t.Errorf("the toleration is there %d times:\n%s", n, result.Stdout)
	}
	if again := run(t, 0, "", result.Stdout, args...).Stdout; again != result.Stdout {
		t.Errorf("a second run gives:\n%s", again)
	}
	expect.Holds(t, run(t, 0, "", renderedServer, args...).Stderr, "given no hooks", "rancher-pre-upgrade")
}

func TestPostRenderMergesTwoFeatureVariables(t *testing.T) {
	twice := strings.Replace(renderedServer, "\"legacy=false\"\n", "\"legacy=false\"\n            - {name: CATTLE_FEATURES, value: rke2=true}\n", 1)
	expect.Holds(t, run(t, 1, "", twice, "post-render").Stderr, "--allow features-repaired")
	out := run(t, 0, "", twice, "post-render", "--allow", "features-repaired").Stdout
	if expect.Holds(t, out, "rke2=true,legacy=false,managed"); strings.Count(out, "CATTLE_FEATURES") != 1 {
		t.Errorf("got:\n%s", out)
	}
}

func TestPostRenderTakesFromFlagsWhatTheStreamLacks(t *testing.T) {
	if result := run(t, 0, "", renderedHook, "post-render"); result.Stdout != renderedHook || !strings.Contains(result.Stderr, "no-release") {
		t.Errorf("got %+v", result)
	}
	expect.Holds(t, run(t, 1, "", renderedHook, "post-render", "--chart", "rancher").Stderr, "version-unknown")
	expect.Holds(t, run(t, 0, "", renderedHook, "post-render", "--chart", "rancher", "--chart-version", "2.13.3", "--profile", "control-plane").Stdout, "CriticalAddonsOnly")
}

func TestPostRenderGivesHelmNothingOnAnError(t *testing.T) {
	if result := run(t, 1, "", strings.Replace(renderedServer, "legacy", "legasy", 1), "post-render"); result.Stdout != "" {
		t.Errorf("got:\n%s", result.Stdout)
	}
	expect.Holds(t, run(t, 2, "", renderedHook+"---\na:\n\tb: 1\n", "post-render").Stderr, "standard input: line 14: not valid YAML")
}
