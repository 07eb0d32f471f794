package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/farrier-io/farrier/test/internal/served"
)

const previewedRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: rancher
  namespace: cattle-system
spec:
  interval: 30m
  chart:
    spec:
      chart: rancher
      version: 2.13.3
      sourceRef:
        kind: HelmRepository
        name: rancher-stable
        namespace: flux-system
  install:
    remediation:
      retries: 3
  values:
    hostname: rancher.example.test # keep in step with DNS
    replicas: 3
    features: harvester=false
    ingress:
      ingressClassName: nginx
      tls:
        source: secret
    resources:
      requests:
        cpu: 250m
        memory: 1Gi
`

// BenchmarkPreview makes 100,000 previews on loopback, and has yq edit one key of
// the same release. Run it with -benchtime 1x.
func BenchmarkPreview(b *testing.B) {
	for b.Loop() {
		if timesYq := previewBesideYq(b, "default", 50); timesYq < 15 {
			b.Errorf("%.1f times yq's rate; want 15", timesYq)
		}
	}
}

// BenchmarkPreviewWithTolerations has no target for its rate: the profile adds a
// further sixty lines to the release, and yq still edits one.
func BenchmarkPreviewWithTolerations(b *testing.B) {
	for b.Loop() {
		previewBesideYq(b, "control-plane", 15)
	}
}

// previewBesideYq has the two take turns, so that a busy machine slows both. The
// client's own work counts against the service.
func previewBesideYq(b *testing.B, profile string, rounds int) (timesYq float64) {
	const previews, edits = 2000, 40
	service := served.Start(b, "")
	callers := 4 * runtime.GOMAXPROCS(0)
	preview := previewCall(b, service.Address, profile, callers)
	var previewing, editing time.Duration
	var resident []float64
	for range rounds {
		previewing += timeCalls(b, previews, callers, preview)
		resident = append(resident, service.Metric(b, "process_resident_memory_bytes")/(1<<20))
		editing += timeCalls(b, edits, runtime.GOMAXPROCS(0), editOneKeyWithYq)
	}
	rate, yqRate := float64(rounds*previews)/previewing.Seconds(), float64(rounds*edits)/editing.Seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(rate, "previews/s")
	b.ReportMetric(yqRate, "yq-edits/s")
	b.ReportMetric(rate/yqRate, "x-yq")
	judgeResident(b, resident)
	return rate / yqRate
}

// judgeResident takes growth to be the peak of the last fifth over that of the first.
func judgeResident(b *testing.B, samples []float64) {
	fifth := len(samples) / 5
	peak, growth := slices.Max(samples), slices.Max(samples[len(samples)-fifth:])-slices.Max(samples[:fifth])
	b.ReportMetric(peak, "peak-MiB")
	b.ReportMetric(growth, "growth-MiB")
	if peak >= 100 || growth > 5 {
		b.Errorf("the service peaked at %.0f MiB (want under 100), and grew by %.1f MiB (want at most 5)", peak, growth)
	}
}

// BenchmarkRefusal times the refusal of input that is past a limit.
func BenchmarkRefusal(b *testing.B) {
	service := served.Start(b, "")
	for _, c := range []struct {
		name   string
		body   func() io.Reader
		status int
	}{
		{"alias-bomb", served.AliasBomb, http.StatusBadRequest},
		{"10000-levels", served.Nested, http.StatusBadRequest},
		{"100-MiB", served.Huge, http.StatusRequestEntityTooLarge},
	} {
		b.Run(c.name, func(b *testing.B) {
			var slowest time.Duration
			for b.Loop() {
				start := time.Now()
				response, err := http.Post(service.URL+"/v1/preview", "application/yaml", c.body())
				if err != nil {
					b.Fatal(err)
				}
				response.Body.Close()
				if slowest = max(slowest, time.Since(start)); response.StatusCode != c.status || slowest > time.Second {
					b.Fatalf("%s after %s; want %d within a second", response.Status, slowest, c.status)
				}
			}
			b.ReportMetric(slowest.Seconds()*1000, "slowest-ms")
		})
	}
}

func timeCalls(b *testing.B, calls int64, workers int, call func() error) time.Duration {
	var group errgroup.Group
	var started atomic.Int64
	start := time.Now()
	for range workers {
		group.Go(func() (err error) {
			for err == nil && started.Add(1) <= calls {
				err = call()
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		b.Fatal(err)
	}
	return time.Since(start)
}

// previewCall keeps a connection for each worker. It shares the cores with the
// service, so it does without http.Client, which costs a fifth of a preview.
func previewCall(b *testing.B, address, profile string, workers int) func() error {
	request := fmt.Appendf(nil, "POST /v1/preview?profile=%s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n%s",
		profile, address, len(previewedRelease), previewedRelease)
	type caller struct {
		conn    net.Conn
		answers *bufio.Reader
		report  bytes.Buffer
	}
	idle := make(chan *caller, workers)
	for range workers {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { conn.Close() })
		idle <- &caller{conn: conn, answers: bufio.NewReaderSize(conn, 32<<10)}
	}
	return func() error {
		c := <-idle
		defer func() { idle <- c }()
		if _, err := c.conn.Write(request); err != nil {
			return err
		}
		response, err := http.ReadResponse(c.answers, nil)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		c.report.Reset()
		if _, err := c.report.ReadFrom(response.Body); err != nil || !bytes.Contains(c.report.Bytes(), []byte(`"changed":true`)) {
			return fmt.Errorf("the service answered %s, %s (%w)", response.Status, &c.report, err)
		}
		return nil
	}
}

func editOneKeyWithYq() error {
	yq := exec.Command(cmp.Or(os.Getenv("YQ"), "yq"), `.spec.values.features = "managed-system-upgrade-controller=false"`)
	yq.Stdin = strings.NewReader(previewedRelease)
	if edited, err := yq.Output(); err != nil || !bytes.Contains(edited, []byte("upgrade-controller")) {
		return fmt.Errorf("yq gave %q (%w); set YQ to its path", edited, err)
	}
	return nil
}
