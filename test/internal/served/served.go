// Package served runs the built program's service on loopback, with no cluster.
package served

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/farrier-io/farrier/test/internal/binary"
)

// Service is one running farrier serve.
type Service struct {
	// Address is HOST:PORT, and URL the same with http:// before it.
	Address, URL string

	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
}

// Start runs the service in dir until the test ends, and waits for it to listen.
func Start(tb testing.TB, dir string, args ...string) *Service {
	tb.Helper()
	s := &Service{logPath: filepath.Join(tb.TempDir(), "log"), exited: make(chan struct{})}
	log, err := os.Create(s.logPath)
	if err != nil {
		tb.Fatal(err)
	}
	defer log.Close()
	s.cmd = exec.Command(binary.Path(tb), append([]string{"serve", "--listen=127.0.0.1:0"}, args...)...)
	s.cmd.Dir, s.cmd.Stdout, s.cmd.Stderr = dir, log, log
	if err := s.cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	go func() {
		_ = s.cmd.Wait() // Wait gives the exit status
		close(s.exited)
	}()
	tb.Cleanup(func() {
		_ = s.cmd.Process.Kill()
		<-s.exited
	})
	s.AwaitLog(tb, "\n")
	var first struct{ Address string }
	if err := json.NewDecoder(bytes.NewReader(s.Log(tb))).Decode(&first); err != nil || first.Address == "" {
		tb.Fatalf("the service did not start: %s", s.Log(tb))
	}
	s.Address, s.URL = first.Address, "http://"+first.Address
	return s
}

// Log is all that the service has written.
func (s *Service) Log(tb testing.TB) []byte {
	tb.Helper()
	log, err := os.ReadFile(s.logPath)
	if err != nil {
		tb.Fatal(err)
	}
	return log
}

// AwaitLog waits until the log holds the text.
func (s *Service) AwaitLog(tb testing.TB, text string) {
	tb.Helper()
	Await(tb, "the log to hold "+strconv.Quote(text), func() bool { return bytes.Contains(s.Log(tb), []byte(text)) })
}

// Await polls until the condition holds.
func Await(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for end := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Signal sends a signal.
func (s *Service) Signal(tb testing.TB, signal os.Signal) {
	tb.Helper()
	if err := s.cmd.Process.Signal(signal); err != nil {
		tb.Fatal(err)
	}
}

// Wait waits for the process to end, and returns its exit status.
func (s *Service) Wait(tb testing.TB) int {
	tb.Helper()
	select {
	case <-s.exited:
	case <-time.After(40 * time.Second):
		tb.Fatal("the service did not stop")
	}
	return s.cmd.ProcessState.ExitCode()
}

// Metric reads one series, named as /metrics prints it.
func (s *Service) Metric(tb testing.TB, series string) float64 {
	tb.Helper()
	response, err := http.Get(s.URL + "/metrics")
	if err != nil {
		tb.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(series) + ` (.+)$`).FindSubmatch(text)
	if err != nil || found == nil {
		tb.Fatalf("no series %s: %v", series, err)
	}
	value, err := strconv.ParseFloat(string(found[1]), 64)
	if err != nil {
		tb.Fatal(err)
	}
	return value
}
