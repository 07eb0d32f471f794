package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/schemas"
	"github.com/farrier-io/farrier/test/internal/binary"
	"github.com/farrier-io/farrier/test/internal/expect"
)

// TestRealFiles patches releases from public repositories, which are kept beside the checkout.
func TestRealFiles(t *testing.T) {
	dir := filepath.Join(binary.Root(), "..", "shared", "real")
	if _, err := os.Stat(dir); err != nil {
		t.Skip("no real files beside the checkout")
	}
	// The rest are patched.
	left := map[string]schemas.Code{
		"companion-": schemas.CodeNoRelease, "lookalike-": schemas.CodeNoRelease,
		"overlay-": schemas.CodeChartAmbiguous, "sylva": schemas.CodeVersionUnsupported,
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*.yaml"))
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			before := read(t, path)
			files := map[string]string{"release.yaml": before}
			if strings.Contains(path, "chartref-helmchart") {
				expect.Holds(t, run(t, 0, "", "", "patch", path).Stderr, string(schemas.CodeChartAmbiguous))
				files["source.yaml"] = read(t, filepath.Join(dir, "companion-flux-source-helmchart.yaml"))
			}
			work := folder(t, files)
			said := run(t, 0, work, "", "patch", ".", "-w", "--profile", "control-plane").Stderr
			after := read(t, filepath.Join(work, "release.yaml"))
			for word, code := range left {
				if strings.Contains(filepath.Base(path), word) {
					if expect.Holds(t, said, string(code)); after != before {
						t.Errorf("changed:\n%s", after)
					}
					return
				}
			}
			expect.Holds(t, after, "managed-system-upgrade-controller=false", "CriticalAddonsOnly", "postRenderers:")
			if !onlyGains(before, after) {
				t.Errorf("lines were lost:\n%s", after)
			}
			run(t, 0, work, "", "check", ".")
		})
	}
}
