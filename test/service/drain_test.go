package service

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/farrier-io/farrier/test/internal/expect"
	"github.com/farrier-io/farrier/test/internal/served"
)

func TestSIGTERMUnderLoadLosesNoRequest(t *testing.T) {
	t.Run("kept connections", func(t *testing.T) {
		stopUnderLoad(t, served.Start(t, ""), &http.Transport{})
	})
	t.Run("a connection for each request", func(t *testing.T) {
		stopUnderLoad(t, served.Start(t, ""), &http.Transport{DisableKeepAlives: true})
	})
	t.Run("HTTP/2", func(t *testing.T) {
		s, trust := startTLS(t)
		stopUnderLoad(t, s, &http.Transport{TLSClientConfig: trust, ForceAttemptHTTP2: true})
	})
}

// stopUnderLoad has callers post until the port refuses them. Any other failure
// is a request that was sent and lost.
func stopUnderLoad(t *testing.T, s *served.Service, transport *http.Transport) {
	const callers, beforeSignal = 32, 500
	release := example(t, "rancher.yaml")
	var group errgroup.Group
	var answered atomic.Int64
	for range callers {
		client := http.Client{Transport: transport.Clone()}
		group.Go(func() error {
			for {
				got, err := readAnswer(client.Post(s.URL+"/v1/preview", "", strings.NewReader(release)))
				if errors.Is(err, syscall.ECONNREFUSED) {
					return nil
				} else if err != nil || !strings.Contains(got.body, `"changed":true`) {
					return errors.Join(err, fmt.Errorf("the answer is %d %s", got.status, got.body))
				}
				answered.Add(1)
			}
		})
	}
	served.Await(t, "load", func() bool { return answered.Load() >= beforeSignal })
	s.Signal(t, syscall.SIGTERM)
	if err := group.Wait(); err != nil {
		t.Errorf("a request was lost: %v", err)
	}
	if exit := s.Wait(t); exit != 0 {
		t.Errorf("exit %d", exit)
	}
	log := string(s.Log(t))
	_, drain, _ := strings.Cut(log, `"draining"`)
	const line = `"route":"/v1/preview"`
	if logged := strings.Count(log, line); int64(logged) != answered.Load() {
		t.Errorf("the service took %d requests, and callers got %d answers", logged, answered.Load())
	}
	t.Logf("%d answers, %d of them during the drain", answered.Load(), strings.Count(drain, line))
}

func (s service) awaitClosedPort(t *testing.T) {
	t.Helper()
	served.Await(t, "the port to close", func() bool {
		conn, err := net.Dial("tcp", s.Address)
		if err == nil {
			conn.Close()
		}
		return err != nil
	})
}

func TestARequestUnderWayIsAnsweredAfterThePortCloses(t *testing.T) {
	t.Parallel()
	s, release := start(t, ""), example(t, "rancher.yaml")
	conn := s.begin(t, len(release), release[:100])
	s.awaitInFlight(t, 1)
	s.Signal(t, syscall.SIGTERM)
	s.awaitClosedPort(t)
	if !finish(t, conn, release[100:]).release(t).Changed || s.Wait(t) != 0 {
		t.Errorf("the log is:\n%s", s.Log(t))
	}
}

func TestConnectionsInTheBacklogAreAnswered(t *testing.T) {
	t.Parallel()
	s, release := start(t, ""), example(t, "rancher.yaml")
	s.Signal(t, syscall.SIGSTOP)
	var conns []net.Conn
	for range 100 {
		conns = append(conns, s.begin(t, len(release), release))
	}
	s.Signal(t, syscall.SIGTERM)
	s.Signal(t, syscall.SIGCONT)
	for _, conn := range conns {
		expect.Holds(t, finish(t, conn, "").body, `"changed":true`)
	}
	if exit := s.Wait(t); exit != 0 {
		t.Errorf("exit %d", exit)
	}
}

func TestDrainDelayFailsReadinessAndKeepsServing(t *testing.T) {
	s := start(t, "", "--drain-delay=1h")
	s.Signal(t, syscall.SIGTERM)
	s.AwaitLog(t, "draining")
	s.call(t, 503, "GET /readyz", "").mustBeProblem(t, 503, "stopping")
	s.call(t, 200, "GET /healthz", "")
	s.call(t, 200, "POST /v1/preview", example(t, "rancher.yaml"))

	s.Signal(t, syscall.SIGTERM)
	if exit := s.Wait(t); exit != -1 {
		t.Errorf("a second signal gives exit %d", exit)
	}
}
