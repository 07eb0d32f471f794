//go:build e2e

// Package helm runs the post-renderer under real Helm 3 and Helm 4.
package helm

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/test/internal/binary"
)

// helm runs the program that the variable names, with a home of its own.
func helm(t *testing.T, variable, home string, args ...string) string {
	t.Helper()
	cmd := exec.Command(os.Getenv(variable), args...)
	cmd.Env = append(os.Environ(), "HELM_DATA_HOME="+home, "HELM_CONFIG_HOME="+home, "HELM_CACHE_HOME="+home, "KUBECONFIG="+os.DevNull)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("$%s %v: %v\n%s", variable, args, err, out)
	}
	return string(out)
}

func template(t *testing.T, variable, home, chart string, postRenderer ...string) string {
	t.Helper()
	path := filepath.Join(binary.Root(), "test", "testdata", "charts", chart)
	profile := filepath.Join(binary.Root(), "docs", "examples", "infra.yaml")
	args := append([]string{"template", chart, path, "--kube-version", "1.34.0", "--set", "features=legacy=false"}, postRenderer...)
	return helm(t, variable, home, append(args, "--post-renderer-args", "--profile="+profile)...)
}

func expect(t *testing.T, rendered string, counts map[string]int) {
	t.Helper()
	for text, want := range counts {
		if got := strings.Count(rendered, text); got != want {
			t.Errorf("%q is there %d times, want %d, in:\n%s", text, got, want, rendered)
		}
	}
}

const flags = "legacy=false,managed-system-upgrade-controller=false"

func TestHelm3(t *testing.T) {
	home := t.TempDir()
	expect(t, helm(t, "HELM3", home, "version", "--short"), map[string]int{"v3.": 1})
	program := []string{"--post-renderer", binary.Path(t), "--post-renderer-args", "post-render"}
	// Helm 3 keeps the hooks back, so only the Deployment and rancher-config's two lists gain it.
	expect(t, template(t, "HELM3", home, "rancher", program...), map[string]int{
		"key: dedicated": 3, "CATTLE_FEATURES": 1, flags: 1, "VERSION_MANAGEMENT": 1, "# oddly spaced": 1,
	})
	expect(t, template(t, "HELM3", home, "fleet", program...), map[string]int{"key: dedicated": 3})
}

func TestHelm4(t *testing.T) {
	home, plugin := t.TempDir(), t.TempDir()
	expect(t, helm(t, "HELM4", home, "version", "--short"), map[string]int{"v4.": 1})
	for name, source := range map[string]string{"farrier": binary.Path(t), "plugin.yaml": filepath.Join(binary.Root(), "cmd", "farrier", "plugin.yaml")} {
		if out, err := exec.Command("cp", source, filepath.Join(plugin, name)).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	helm(t, "HELM4", home, "plugin", "install", plugin)
	expect(t, template(t, "HELM4", home, "rancher", "--post-renderer", "farrier"), map[string]int{
		"key: dedicated": 5, "CATTLE_FEATURES": 1, flags: 1, "helm.sh/hook:": 2, "# Source: rancher/templates/hooks.yaml": 2,
	})
	expect(t, template(t, "HELM4", home, "fleet", "--post-renderer", "farrier"), map[string]int{"key: dedicated": 4})
}
