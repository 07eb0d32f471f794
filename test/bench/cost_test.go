// Package bench measures the built program, beside a peer where there is one.
package bench

import (
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// cost is the median time and the peak memory of a command's runs.
type cost struct {
	times []time.Duration
	mib   float64
}

func (c *cost) milliseconds() float64 {
	return float64(slices.Sorted(slices.Values(c.times))[len(c.times)/2].Microseconds()) / 1000
}

// measure runs a command, which must end with that status, and print the mark that many times.
func (c *cost) measure(b *testing.B, dir string, exit int, mark string, count int, command ...string) {
	b.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	start := time.Now()
	out, err := cmd.CombinedOutput()
	c.times = append(c.times, time.Since(start))
	if got := strings.Count(string(out), mark); cmd.ProcessState.ExitCode() != exit || got != count {
		b.Fatalf("%s: %v; %q is there %d times, want %d\n%.500s", command[0], err, mark, got, count, out)
	}
	c.mib = max(c.mib, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024) // Linux counts KiB
}
