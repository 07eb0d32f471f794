// Package binary gives tests the built farrier program.
package binary

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// Root is the top of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

var build = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("FARRIER"); path != "" {
		// Looking at the file ties go test's result cache to it.
		_, err := os.Stat(path)
		return path, err
	}
	path := filepath.Join(Root(), "bin", "farrier")
	cmd := exec.Command("go", "build", "-o", path, "./cmd/farrier")
	cmd.Dir = Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return path, nil
})

// Path is the program that $FARRIER names, or else a fresh build.
func Path(tb testing.TB) string {
	tb.Helper()
	path, err := build()
	if err != nil {
		tb.Fatalf("building farrier: %v", err)
	}
	return path
}

// Result is what one run of the program gave.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Run runs the program in dir until it ends.
func Run(tb testing.TB, dir, stdin string, args ...string) Result {
	tb.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(Path(tb), args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, strings.NewReader(stdin), &stdout, &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		tb.Fatalf("running farrier: %v", err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Exit: cmd.ProcessState.ExitCode()}
}
