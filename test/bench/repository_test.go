package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/farrier-io/farrier/test/internal/binary"
)

const (
	plainManifest = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-%[1]d
  namespace: team-%[2]d
  labels:
    app.kubernetes.io/name: app-%[1]d
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: app-%[1]d
  template:
    metadata:
      labels:
        app.kubernetes.io/name: app-%[1]d
    spec:
      containers:
        - name: app
          image: example.test/app:1.%[1]d.0
          envFrom:
            - configMapRef:
                name: app-%[1]d
          ports:
            - containerPort: 8080
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 256Mi}
`
	helmRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: %[3]s-%[1]d
  namespace: team-%[2]d
spec:
  interval: 30m
  chart:
    spec:
      chart: %[3]s
      version: 2.13.3
      sourceRef:
        kind: HelmRepository
        name: charts
  install:
    remediation:
      retries: 3
  values:
    hostname: app-%[1]d.example.test # in DNS
    replicas: 3
    ingress:
      enabled: true
      tls:
        source: secret
    resources:
      requests: {cpu: 100m, memory: 128Mi}
`
)

// repository writes n files, twenty to a folder: 70% plain manifests, 28% other
// HelmReleases and 2% Rancher.
func repository(b *testing.B, n int) (dir string, files []string) {
	b.Helper()
	dir = b.TempDir()
	for i := range n {
		text := fmt.Sprintf(plainManifest, i, i/20)
		if share := i % 50; share == 0 {
			text = fmt.Sprintf(helmRelease, i, i/20, "rancher")
		} else if share <= 14 {
			text = fmt.Sprintf(helmRelease, i, i/20, "podinfo")
		}
		name := fmt.Sprintf("c%d/t%d/%d.yaml", i/500, i/20, i)
		if os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755) != nil || os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644) != nil {
			b.Fatal("writing", name)
		}
		files = append(files, name)
	}
	return dir, files
}

// cost is the median time and the peak memory of a command's runs.
type cost struct {
	times []time.Duration
	mib   float64
}

func (c *cost) milliseconds() float64 {
	return float64(slices.Sorted(slices.Values(c.times))[len(c.times)/2].Microseconds()) / 1000
}

// measure runs a command, whose output must hold the mark that many times.
func (c *cost) measure(b *testing.B, dir, mark string, count int, command ...string) {
	b.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	c.times = append(c.times, time.Since(start))
	if got := strings.Count(stdout.String(), mark); err != nil || got != count {
		b.Fatalf("%s: %v; %q is there %d times, want %d\n%.500s", command[0], err, mark, got, count, &stderr)
	}
	c.mib = max(c.mib, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024) // Linux counts KiB
}

// BenchmarkRepository runs patch beside one yq process that edits the same files.
func BenchmarkRepository(b *testing.B) {
	const size = 5000
	small, files := repository(b, size)
	large, _ := repository(b, 10*size)
	patch := []string{binary.Path(b), "patch", ".", "-o", "diff", "--profile", "control-plane"}
	yq := append([]string{os.Getenv("YQ"), `.metadata.labels.edited = "yes"`}, files...)
	var ours, tenfold, peer cost
	for b.Loop() {
		ours.measure(b, small, "\n+++ b/", size/50, patch...)
		tenfold.measure(b, large, "\n+++ b/", 10*size/50, patch...)
		peer.measure(b, small, "edited:", size, yq...)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.milliseconds(), "farrier-ms")
	b.ReportMetric(peer.milliseconds(), "yq-ms")
	b.ReportMetric(peer.milliseconds()/ours.milliseconds(), "x-yq")
	b.ReportMetric(ours.mib, "MiB")
	b.ReportMetric(tenfold.milliseconds()/ours.milliseconds(), "x-time-at-10x")
	b.ReportMetric(tenfold.mib, "MiB-at-10x")
}
