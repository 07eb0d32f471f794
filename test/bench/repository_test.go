package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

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

// BenchmarkRepository runs patch beside one yq process that edits the same files.
// They take turns, so that a busy machine slows both.
func BenchmarkRepository(b *testing.B) {
	const size, rounds = 5000, 11
	small, files := repository(b, size)
	large, _ := repository(b, 10*size)
	syscall.Sync() // or the first runs share the cores with the writing of these files
	patch := []string{binary.Path(b), "patch", ".", "-o", "diff"}
	yq := append([]string{os.Getenv("YQ"), `.metadata.labels.edited = "yes"`}, files...)
	var ours, tolerating, tenfold, peer cost
	for b.Loop() {
		for range rounds {
			ours.measure(b, small, 0, "\n+++ b/", size/50, patch...)
			tolerating.measure(b, small, 0, "\n+++ b/", size/50, append(patch, "--profile", "control-plane")...)
			tenfold.measure(b, large, 0, "\n+++ b/", 10*size/50, patch...)
			peer.measure(b, small, 0, "edited:", size, yq...)
		}
	}
	timesYq, growth, mib := peer.milliseconds()/ours.milliseconds(), tenfold.milliseconds()/ours.milliseconds(), max(ours.mib, tolerating.mib)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.milliseconds(), "farrier-ms")
	b.ReportMetric(peer.milliseconds(), "yq-ms")
	b.ReportMetric(timesYq, "x-yq")
	withTolerations := peer.milliseconds() / tolerating.milliseconds()
	b.ReportMetric(withTolerations, "x-yq-with-tolerations")
	b.ReportMetric(mib, "MiB")
	b.ReportMetric(growth, "x-time-at-10x")
	b.ReportMetric(tenfold.mib, "MiB-at-10x")
	if timesYq = min(timesYq, withTolerations); timesYq < 10 || mib >= 150 || growth > 12 {
		b.Errorf("%.1f times yq's speed, %.0f MiB and %.1f times the time; want at least 10, under 150 and at most 12", timesYq, mib, growth)
	}
}
