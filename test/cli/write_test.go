package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/farrier-io/farrier/test/internal/binary"
	"github.com/farrier-io/farrier/test/internal/expect"
)

func TestWriteKeepsAFileThatIsSavedDuringTheRun(t *testing.T) {
	release := read(t, example("rancher.yaml"))
	dir := folder(t, map[string]string{"release.yaml": release})
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	// The release is read first. Reading the pipe then holds the run until the release has been saved.
	script := `GOMAXPROCS=1 "$0" patch -w release.yaml pipe & exec 3>pipe
		yes '# more than a pipe holds' | head -c 4000000 >&3
		echo '    replicas: 5' >>release.yaml; exec 3>&-; wait $!`
	said, err := shell(t, dir, script)
	if err == nil || read(t, filepath.Join(dir, "release.yaml")) != release+"    replicas: 5\n" {
		t.Errorf("the file was replaced: %v", err)
	}
	expect.Holds(t, said, "release.yaml: was changed while", "no file was changed")
}

func TestWriteKeepsFewFilesOpen(t *testing.T) {
	files := map[string]string{}
	for i := range 100 {
		files[fmt.Sprintf("c%d/release.yaml", i)] = read(t, example("rancher.yaml"))
	}
	said, _ := shell(t, folder(t, files), `ulimit -n 32 && exec "$0" patch -w .`)
	expect.Holds(t, said, "100 files changed")
}

func TestAWriteThatFailsChangesNothing(t *testing.T) {
	small := read(t, example("fleet.yaml"))
	large := read(t, example("rancher.yaml")) + strings.Repeat("# padding\n", 2000)
	dir := folder(t, map[string]string{"a.yaml": small, "b.yaml": large})
	said, _ := shell(t, dir, `ulimit -f 16 && exec "$0" patch -w .`)
	expect.Holds(t, said, "b.yaml: file too large", "no file was changed")
	if left, _ := os.ReadDir(dir); len(left) != 2 || read(t, filepath.Join(dir, "a.yaml")) != small {
		t.Errorf("a file was changed, or one is left among %v", left)
	}
}

// shell runs a script in which $0 is the program.
func shell(t *testing.T, dir, script string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script, binary.Path(t))
	cmd.Dir = dir
	said, err := cmd.CombinedOutput()
	return string(said), err
}
