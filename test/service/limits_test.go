package service

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/farrier-io/farrier/test/internal/expect"
	"github.com/farrier-io/farrier/test/internal/served"
)

const maxBody = 4 << 20

// padded is the text, with a comment that makes it that long.
func padded(text string, length int) string {
	return text + strings.Repeat("#", length-len(text))
}

// begin sends the head of a preview, and as much of its body as is given.
func (s service) begin(t *testing.T, length int, body string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", s.Address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	if _, err := fmt.Fprintf(conn, "POST /v1/preview HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n%s", length, body); err != nil {
		t.Fatal(err)
	}
	return conn
}

// finish sends the rest of the body, and reads the answer.
func finish(t *testing.T, conn net.Conn, rest string) answer {
	t.Helper()
	if _, err := io.WriteString(conn, rest); err != nil {
		t.Fatal(err)
	}
	got, err := readAnswer(http.ReadResponse(bufio.NewReader(conn), nil))
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// BenchmarkRefusal, in test/bench, times these.
func TestInputPastALimitIsRefused(t *testing.T) {
	s := start(t, "")
	for _, line := range []string{"POST /v1/preview", "POST /v1/post-render"} {
		s.send(t, s.request(t, line, served.AliasBomb())).mustBeProblem(t, 400, "aliases expand to too much data")
		s.send(t, s.request(t, line, served.Nested())).mustBeProblem(t, 400, "nested more than 100 levels")
		s.send(t, s.request(t, line, served.Huge())).mustBeProblem(t, 413, "larger than 4 MiB")
		s.call(t, 413, line, "["+strings.Repeat("0,", 1<<20)+"]").mustBeProblem(t, 413, "more than 250,000 YAML nodes")
	}
	finish(t, s.begin(t, served.HugeSize, ""), "").mustBeProblem(t, 413, "larger than 4 MiB")

	release := example(t, "rancher.yaml")
	// Each release would look at each profile.
	s.call(t, 413, "POST /v1/preview", strings.Repeat("---\n"+release+"---\n"+example(t, "infra.yaml"), 1000)).
		mustBeProblem(t, 413, "more than 100 profiles")
	s.call(t, 413, "POST /v1/preview", strings.Repeat("---\n"+release, 1001)).mustBeProblem(t, 413, "more than 1,000 releases")
	s.call(t, 413, "POST /v1/preview", padded(release, maxBody+1))
	if !s.call(t, 200, "POST /v1/preview", padded(release, maxBody)).release(t).Changed {
		t.Error("a body at the limit is not patched")
	}
}

func TestManyReleasesInOneRequest(t *testing.T) {
	const releases = 1000
	body := strings.Repeat("---\n"+example(t, "rancher.yaml"), releases)
	if got := strings.Count(start(t, "").call(t, 200, "POST /v1/preview", body).body, `"changed":true`); got != releases {
		t.Errorf("%d releases changed", got)
	}
}

// awaitStatus previews until the answer has that status.
func (s service) awaitStatus(t *testing.T, status int, body string) (got answer) {
	t.Helper()
	served.Await(t, http.StatusText(status), func() bool {
		got = s.send(t, s.request(t, "POST /v1/preview", strings.NewReader(body)))
		return got.status == status
	})
	return got
}

// mustShedLoad wants 429 for work but not for probes, until the connections close.
func (s service) mustShedLoad(t *testing.T, body string, conns []net.Conn) {
	t.Helper()
	busy := s.awaitStatus(t, 429, body)
	busy.mustBeProblem(t, 429, "try again")
	expect.Holds(t, busy.header.Get("Retry-After"), "1")
	s.call(t, 200, "GET /healthz", "")
	s.call(t, 200, "GET /readyz", "")
	for _, conn := range conns {
		conn.Close()
	}
	s.awaitStatus(t, 200, body)
}

func TestUnfinishedBodiesAreBounded(t *testing.T) {
	s := start(t, "")
	var conns []net.Conn
	// Together they stop just short of the bound, so none of them is refused.
	for range 8 {
		conns = append(conns, s.begin(t, maxBody, padded("", maxBody-1)))
	}
	served.Await(t, "the bodies to be read", func() bool {
		return s.Metric(t, "farrier_http_held_bytes") == 8*(maxBody-1)
	})
	s.mustShedLoad(t, example(t, "rancher.yaml"), conns)
}

func TestUnreadAnswersAreBounded(t *testing.T) {
	s := start(t, "")
	// Aliases and JSON's escapes make an answer of 20 MB from 20 kB.
	body := example(t, "rancher.yaml") + `    one: &one "` + strings.Repeat(`\0`, 10_000) + "\"\n    many: [" + strings.Repeat("*one, ", 340) + "]\n"
	conn := s.begin(t, len(body), body)
	if status, err := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(status, "200") {
		t.Fatalf("got %q, %v", status, err)
	}
	s.mustShedLoad(t, body, []net.Conn{conn})
}

func TestSlowCallersKeepNoOneFromWorking(t *testing.T) {
	s, release := start(t, ""), example(t, "rancher.yaml")
	const slow = 100
	for range slow {
		s.begin(t, maxBody, "#")
	}
	s.awaitInFlight(t, slow)
	s.call(t, 200, "POST /v1/preview", release)
}

func (s service) awaitInFlight(t *testing.T, requests float64) {
	t.Helper()
	// The scrape counts itself.
	served.Await(t, "the requests to arrive", func() bool { return s.Metric(t, "farrier_http_requests_in_flight") == requests+1 })
}

func TestASilentConnectionIsClosed(t *testing.T) {
	t.Parallel()
	conn, err := net.Dial("tcp", start(t, "").Address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(conn); err != nil {
		t.Fatal(err)
	}
}
