package controlplane

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/renameio/v2"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/farrier-io/farrier/test/internal/binary"
)

const controllerGen = "sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0"

// InstallFlux installs the CRDs of helm-controller and source-controller.
func (c *Cluster) InstallFlux(tb testing.TB) {
	tb.Helper()
	c.InstallCRDs(tb, "github.com/fluxcd/helm-controller/api/v2", "github.com/fluxcd/source-controller/api/v1")
}

// InstallCRDs installs the CRDs of the API types in Go packages.
func (c *Cluster) InstallCRDs(tb testing.TB, packages ...string) {
	tb.Helper()
	var options envtest.CRDInstallOptions
	for _, name := range packages {
		options.Paths = append(options.Paths, generateCRDs(tb, name))
	}
	options.MaxTime = patience
	_, err := envtest.InstallCRDs(c.Config, options)
	Must(tb, err)
}

// generateCRDs keeps its result for as long as the package's version stays.
func generateCRDs(tb testing.TB, name string) string {
	tb.Helper()
	version := goCommand(tb, "list", "-f", "{{.ImportPath}}@{{.Module.Version}}", name)
	file := filepath.Join(binary.Root(), ".tools", "crds", fmt.Sprintf("%x.yaml", sha256.Sum256(version)))
	Must(tb, os.MkdirAll(filepath.Dir(file), 0o755))
	// Without the lock, each test that starts on a cold cache would compile the generator.
	lock, err := os.Open(filepath.Dir(file))
	Must(tb, err)
	defer lock.Close()
	Must(tb, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))
	if _, err := os.Stat(file); err != nil {
		Must(tb, renameio.WriteFile(file, goCommand(tb, "run", controllerGen, "crd:maxDescLen=0", "paths="+name, "output:stdout"), 0o644))
	}
	return file
}

func goCommand(tb testing.TB, args ...string) []byte {
	tb.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(tb.Context(), "go", args...)
	cmd.Dir, cmd.Stderr = binary.Root(), &stderr
	output, err := cmd.Output()
	if err != nil {
		tb.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return output
}
