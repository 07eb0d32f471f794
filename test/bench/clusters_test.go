package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/farrier-io/farrier/test/internal/binary"
)

const (
	clusterRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: rancher, namespace: cattle-system}
spec:
  interval: 30m
  chart:
    spec:
      chart: rancher
      version: 2.13.3
      sourceRef: {kind: HelmRepository, name: charts}
  values:
    hostname: base.example.test
`
	ownHostname = `  patches:
    - target: {kind: HelmRelease, name: rancher}
      patch: |
        - {op: replace, path: /spec/values/hostname, value: c%d.example.test}
`
	fluxKustomization = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: rancher, namespace: flux-system}
spec:
  interval: 10m
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./apps/c%d
`
)

// layouts give the files of one cluster.
var layouts = map[string]func(i int) map[string]string{
	"overlays": func(i int) map[string]string {
		return map[string]string{
			"base/release.yaml":                               clusterRelease,
			"base/kustomization.yaml":                         "resources: [release.yaml]\n",
			fmt.Sprintf("clusters/c%d/kustomization.yaml", i): "  resources: [../../base]\n" + fmt.Sprintf(ownHostname, i),
		}
	},
	"flux": func(i int) map[string]string {
		return map[string]string{
			fmt.Sprintf("apps/c%d/release.yaml", i):     clusterRelease,
			fmt.Sprintf("clusters/c%d/rancher.yaml", i): fmt.Sprintf(fluxKustomization+ownHostname, i, i),
		}
	},
}

// clusters writes a repository of n, each with a hostname of its own.
func clusters(b *testing.B, layout string, n int) (dir string) {
	b.Helper()
	dir = b.TempDir()
	for i := range n {
		for name, text := range layouts[layout](i) {
			name = filepath.Join(dir, name)
			if os.MkdirAll(filepath.Dir(name), 0o755) != nil || os.WriteFile(name, []byte(text), 0o644) != nil {
				b.Fatal("writing", name)
			}
		}
	}
	return dir
}

// BenchmarkClusters runs check with the real chart, beside the pipeline that
// people write for it, on as many cores. They take turns.
func BenchmarkClusters(b *testing.B) {
	const size, rounds = 200, 3
	charts := os.Getenv("CHARTS")
	if charts == "" {
		b.Skip("give CHARTS=DIR, a folder with rancher-2.13.3.tgz")
	}
	dir := clusters(b, "overlays", size)
	new(cost).measure(b, dir, 0, "1 file changed", 1, binary.Path(b), "patch", ".", "-w", "--profile", "control-plane")
	check := []string{
		binary.Path(b), "check", ".", "--charts", charts, "-o", "json",
		"--taint", "node-role.kubernetes.io/control-plane:NoSchedule", "--admission", "--flux-version", "2.9",
	}
	pipeline := fmt.Sprintf(`ls -d clusters/* | xargs -P %d -n 1 sh -c '"%s" build "$0" | "$YQ" .spec.values | `+
		`"$HELM4" template rancher "$CHARTS/rancher-2.13.3.tgz" --kube-version 1.33.0 -f - | grep -c "^kind: Deployment"'`,
		runtime.GOMAXPROCS(0), filepath.Join(filepath.Dir(os.Getenv("YQ")), "kustomize"))
	var ours, peer cost
	for b.Loop() {
		for range rounds {
			ours.measure(b, dir, 0, `"build": "clusters/`, size, check...)
			peer.measure(b, dir, 0, "1\n", size, "sh", "-c", pipeline)
		}
	}
	times, mib := peer.milliseconds()/ours.milliseconds(), peakWithChildren(b, dir, check)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.milliseconds(), "farrier-ms")
	b.ReportMetric(peer.milliseconds(), "pipeline-ms")
	b.ReportMetric(times, "x-pipeline")
	b.ReportMetric(mib, "MiB")
	if times < 3 || mib >= 200 {
		b.Errorf("%.1f times the pipeline's speed, and %.0f MiB; want at least 3, and under 200", times, mib)
	}
}

// peakWithChildren samples the memory of a command and its workers together, in MiB. Pages that they share count once.
func peakWithChildren(b *testing.B, dir string, command []string) (peak float64) {
	b.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			if err != nil || peak == 0 {
				b.Fatalf("%v, with a peak of %.0f MiB", err, peak)
			}
			return peak
		case <-time.After(25 * time.Millisecond):
			peak = max(peak, proportionalSet(fmt.Sprint(cmd.Process.Pid)))
		}
	}
}

// proportionalSet is zero for a process that has ended.
func proportionalSet(pid string) (mib float64) {
	rollup, _ := os.ReadFile("/proc/" + pid + "/smaps_rollup")
	_, rest, _ := strings.Cut(string(rollup), "\nPss:")
	var kib float64
	_, _ = fmt.Sscan(rest, &kib)
	mib = kib / 1024
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			mib += proportionalSet(child)
		}
	}
	return mib
}

// BenchmarkClusterGrowth runs each command on 100 clusters that are not yet patched, and on 1,000.
func BenchmarkClusterGrowth(b *testing.B) {
	const size, rounds = 100, 3
	for _, layout := range []string{"flux", "overlays"} {
		for _, c := range []struct {
			command string
			exit    int
		}{{"patch", 0}, {"check", 1}} {
			b.Run(layout+"/"+c.command, func(b *testing.B) {
				small, large := clusters(b, layout, size), clusters(b, layout, 10*size)
				command := capped(b, c.command, ".", "-o", "json", "--profile", "control-plane")
				var once, tenfold cost
				for b.Loop() {
					for range rounds {
						once.measure(b, small, c.exit, `"changed": true`, size, command...)
						tenfold.measure(b, large, c.exit, `"changed": true`, 10*size, command...)
					}
				}
				times := tenfold.milliseconds() / once.milliseconds()
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(once.milliseconds(), "ms")
				b.ReportMetric(tenfold.milliseconds(), "ms-at-10x")
				b.ReportMetric(times, "x-time-at-10x")
				b.ReportMetric(tenfold.mib, "MiB-at-10x")
				if times > 12 || tenfold.mib > 12*once.mib {
					b.Errorf("%.1f times the time and %.1f times the memory; want at most 12", times, tenfold.mib/once.mib)
				}
			})
		}
	}
}
