package controlplane

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// Process is a program that a test started, and that ends with the test.
type Process struct {
	path      string
	env, args []string
	logFile   string

	cmd  *exec.Cmd
	done chan struct{}
}

// StartProcess starts a program with no other environment than env. A test
// that fails shows the end of its output.
func StartProcess(tb testing.TB, path string, env []string, args ...string) *Process {
	tb.Helper()
	p := &Process{path: path, env: append([]string{}, env...), args: args, logFile: filepath.Join(tb.TempDir(), "log")}
	p.start(tb)
	tb.Cleanup(func() {
		p.Kill()
		if tb.Failed() {
			lines := strings.Split(p.Log(), "\n")
			tb.Logf("%s ended with:\n%s", filepath.Base(path), strings.Join(lines[max(0, len(lines)-12):], "\n"))
		}
	})
	return p
}

func (p *Process) start(tb testing.TB) {
	tb.Helper()
	output, err := os.OpenFile(p.logFile, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	Must(tb, err)
	defer output.Close()
	cmd, done := exec.Command(p.path, p.args...), make(chan struct{})
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = p.env, output, output, endWithParent()
	Must(tb, cmd.Start())
	p.cmd, p.done = cmd, done
	go func() {
		_ = cmd.Wait()
		close(done)
	}()
}

func (p *Process) mustRun(tb testing.TB) {
	tb.Helper()
	select {
	case <-p.done:
		tb.Fatalf("%s ended early: %s", filepath.Base(p.path), p.cmd.ProcessState)
	default:
	}
}

// PID is the process's id.
func (p *Process) PID() int {
	return p.cmd.Process.Pid
}

// Log is all that the program has printed.
func (p *Process) Log() string {
	text, _ := os.ReadFile(p.logFile)
	return string(text)
}

// Wait waits for the program's end, and returns its exit code.
func (p *Process) Wait() int {
	<-p.done
	return p.cmd.ProcessState.ExitCode()
}

// Kill is kill -9.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	p.Wait()
}

// Stop asks the program to end as a kubelet does, and returns its exit code.
func (p *Process) Stop() int {
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
	return p.Wait()
}
