package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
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

// BenchmarkPreview has wrk post a release on loopback, and yq edit one key of the same
// release. control-plane adds some sixty lines to it. Run it with -benchtime 1x.
func BenchmarkPreview(b *testing.B) {
	for _, gate := range []struct {
		profile string
		timesYq float64
	}{{"default", 20}, {"control-plane", 15}} {
		b.Run(gate.profile, func(b *testing.B) {
			for b.Loop() {
				if got := previewBesideYq(b, gate.profile); got < gate.timesYq {
					b.Errorf("%.1f times yq's rate; want %.0f", got, gate.timesYq)
				}
			}
		})
	}
}

// previewBesideYq has the two take turns, so that a busy machine slows both. The
// work of wrk counts against the service.
func previewBesideYq(b *testing.B, profile string) (timesYq float64) {
	const rounds, edits = 15, 60
	service := served.Start(b, "")
	address := service.URL + "/v1/preview?profile=" + profile
	mustChange(b, address)
	var rate float64
	var editing time.Duration
	var resident []float64
	for range rounds {
		rate += wrk(b, address) / rounds
		resident = append(resident, service.Metric(b, "process_resident_memory_bytes")/(1<<20))
		editing += timeCalls(b, edits, runtime.GOMAXPROCS(0), editOneKeyWithYq)
	}
	yqRate := rounds * edits / editing.Seconds()
	b.Logf("%.0f previews and %.0f edits a second, in %.0f MiB", rate, yqRate, slices.Max(resident)) // a failure prints no metric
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

// mustChange makes sure of the answer, of which wrk reads only the status.
func mustChange(b *testing.B, address string) {
	response, err := http.Post(address, "application/yaml", strings.NewReader(previewedRelease))
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	if report, err := io.ReadAll(response.Body); err != nil || !bytes.Contains(report, []byte(`"changed":true`)) {
		b.Fatalf("the service answered %s, %s (%v)", response.Status, report, err)
	}
}

var wrkRate = regexp.MustCompile(`Requests/sec: +([\d.]+)`)

// wrk posts the release for two seconds, on four connections a core, and gives the answers a second.
func wrk(b *testing.B, address string) float64 {
	script := filepath.Join(b.TempDir(), "post.lua")
	if err := os.WriteFile(script, []byte("wrk.method = 'POST'\nwrk.body = [["+previewedRelease+"]]\n"), 0o600); err != nil {
		b.Fatal(err)
	}
	connections := strconv.Itoa(4 * runtime.GOMAXPROCS(0))
	out, err := exec.Command("wrk", "--threads=1", "--connections="+connections, "--duration=2s", "--script="+script, address).CombinedOutput()
	found := wrkRate.FindSubmatch(out)
	if err != nil || found == nil || bytes.Contains(out, []byte("Non-2xx")) || bytes.Contains(out, []byte("Socket errors")) {
		b.Fatalf("wrk, which must be on the PATH, gave %v\n%s", err, out)
	}
	rate, _ := strconv.ParseFloat(string(found[1]), 64)
	return rate
}

func editOneKeyWithYq() error {
	yq := exec.Command(cmp.Or(os.Getenv("YQ"), "yq"), `.spec.values.features = "managed-system-upgrade-controller=false"`)
	yq.Stdin = strings.NewReader(previewedRelease)
	if edited, err := yq.Output(); err != nil || !bytes.Contains(edited, []byte("upgrade-controller")) {
		return fmt.Errorf("yq gave %q (%w); set YQ to its path", edited, err)
	}
	return nil
}
