package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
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
// the same release. The two take turns, so that a busy machine slows both, and
// the client's own work counts against the service. Run it with -benchtime 1x.
func BenchmarkPreview(b *testing.B) {
	const rounds, previews, edits = 50, 2000, 40
	for _, profile := range []string{"default", "control-plane"} {
		b.Run(profile, func(b *testing.B) {
			service := served.Start(b, "")
			preview := previewCall(service.URL + "/v1/preview?profile=" + profile)
			for b.Loop() {
				var previewing, editing time.Duration
				var resident []float64
				for range rounds {
					previewing += timeCalls(b, previews, 4*runtime.GOMAXPROCS(0), preview)
					resident = append(resident, service.Metric(b, "process_resident_memory_bytes")/(1<<20))
					editing += timeCalls(b, edits, runtime.GOMAXPROCS(0), editOneKeyWithYq)
				}
				judgePreviews(b, rounds*previews/previewing.Seconds(), rounds*edits/editing.Seconds(), resident)
			}
		})
	}
}

func judgePreviews(b *testing.B, rate, yqRate float64, resident []float64) {
	fifth := len(resident) / 5
	peak, growth := slices.Max(resident), slices.Max(resident[len(resident)-fifth:])-slices.Max(resident[:fifth])
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(rate, "previews/s")
	b.ReportMetric(yqRate, "yq-edits/s")
	b.ReportMetric(rate/yqRate, "x-yq")
	b.ReportMetric(peak, "peak-MiB")
	b.ReportMetric(growth, "growth-MiB")
	if rate < 15*yqRate || peak >= 100 || growth > 5 {
		b.Errorf("%.0f previews/s, %.1f times yq's rate (want 15), in %.0f MiB (want under 100), %.1f MiB more at the end than at the start (want at most 5)",
			rate, rate/yqRate, peak, growth)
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

func previewCall(url string) func() error {
	client := &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 1024}}
	return func() error {
		response, err := client.Post(url, "application/yaml", strings.NewReader(previewedRelease))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		report := make([]byte, max(response.ContentLength, 0))
		if _, err := io.ReadFull(response.Body, report); err != nil || !bytes.Contains(report, []byte(`"changed":true`)) {
			return fmt.Errorf("the service answered %s, %s (%w)", response.Status, report, err)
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
