package bench

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/farrier-io/farrier/test/internal/binary"
	"github.com/farrier-io/farrier/test/internal/served"
)

// capped runs the program with 1 GiB of memory at most.
func capped(b *testing.B, args ...string) []string {
	return append([]string{"prlimit", fmt.Sprint("--data=", 1<<30), binary.Path(b)}, args...)
}

func save(b *testing.B, text io.Reader) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "input.yaml"))
	if err == nil {
		defer file.Close()
		_, err = io.Copy(file, text)
	}
	if err != nil {
		b.Fatal(err)
	}
	return file.Name()
}

// BenchmarkPastALimit times each command's refusal of a file.
func BenchmarkPastALimit(b *testing.B) {
	for _, c := range []struct {
		name string
		text func() io.Reader
		says string
	}{
		{"alias-bomb", served.AliasBomb, "aliases expand to too much"},
		{"10000-levels", served.Nested, "more than 100 levels"},
		{"100-MiB", served.Huge, "32 MiB"},
	} {
		b.Run(c.name, func(b *testing.B) {
			path := save(b, c.text())
			var refusal cost
			for b.Loop() {
				for _, args := range [][]string{{"patch", path}, {"check", path}, {"profile", "show", path}} {
					refusal.measure(b, "", 2, c.says, 1, capped(b, args...)...)
				}
				// A dump has limits of its own, and other words for them.
				refusal.measure(b, "", 2, path+": line", 1, capped(b, "doctor", "--from", path)...)
			}
			slowest := slices.Max(refusal.times).Seconds()
			b.ReportMetric(0, "ns/op")
			if b.ReportMetric(slowest*1000, "slowest-ms"); slowest > 1 {
				b.Errorf("a refusal took %.1f s; want at most 1", slowest)
			}
		})
	}
}

// BenchmarkAtARunLimit shows that what the caps let in fits in 1 GiB, and that what they refuse is refused soon.
func BenchmarkAtARunLimit(b *testing.B) {
	numbered := func(n int, format string) string {
		var text []byte
		for i := range n {
			text = fmt.Appendf(text, format, i)
		}
		return string(text)
	}
	release := "---\n" + strings.Replace(previewedRelease, "name: rancher\n", "name: r%d\n", 1)
	list := func(n int, item string) string { return "[" + strings.Repeat(item+",", n) + "]\n" }
	aliased := release + "    a: &a " + list(200, "{}") + "    b: " + list(200, "*a")
	const patched, refused = "\n+++ b/", "the limit for one run"
	for _, c := range []struct {
		name, text, says string
		exit             int
	}{
		{"3000-releases", numbered(3000, release), patched, 0},
		{"99000-tolerations", previewedRelease + "    extraTolerations:\n" + numbered(99_000, "      - {key: k%d}\n"), patched, 0},
		{"990000-nodes", previewedRelease + "---\n" + list(330_000, "{a}"), patched, 0},
		{"10000-releases", numbered(10_000, release), refused, 2},
		{"2000000-items", previewedRelease + "    items: " + list(2_000_000, "1"), refused, 2},
		{"100-releases-with-aliases", numbered(100, aliased), "aliases expand to too much", 2},
	} {
		b.Run(c.name, func(b *testing.B) {
			command := capped(b, "patch", save(b, strings.NewReader(c.text)), "-o", "diff", "--profile", "control-plane")
			var run cost
			for b.Loop() {
				run.measure(b, "", c.exit, c.says, 1, command...)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(run.milliseconds(), "ms")
			b.ReportMetric(run.mib, "MiB")
		})
	}
}

// BenchmarkGrowth patches a file that is large in one way, and one of ten times its size.
func BenchmarkGrowth(b *testing.B) {
	for _, c := range []struct {
		name, head, item string
		items            int
	}{
		{"values", "", "    key%d: some value\n", 10_000},
		{"tolerations", "    extraTolerations:\n", "      - {key: k%d, operator: Exists}\n", 1000},
		{"variables", "    extraEnv:\n", "      - {name: V%d, value: x}\n", 1000},
		{"releases", "", "---\n" + strings.Replace(previewedRelease, "name: rancher\n", "name: r%d\n", 1), 100},
	} {
		b.Run(c.name, func(b *testing.B) {
			patch := func(items int) []string {
				text := []byte(previewedRelease + c.head)
				for i := range items {
					text = fmt.Appendf(text, c.item, i)
				}
				return capped(b, "patch", save(b, strings.NewReader(string(text))), "-o", "diff", "--profile", "control-plane")
			}
			small, large := patch(c.items), patch(10*c.items)
			var once, tenfold cost
			for b.Loop() {
				once.measure(b, "", 0, "\n+++ b/", 1, small...)
				tenfold.measure(b, "", 0, "\n+++ b/", 1, large...)
			}
			times := tenfold.milliseconds() / once.milliseconds()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(once.milliseconds(), "ms")
			b.ReportMetric(once.mib, "MiB")
			b.ReportMetric(tenfold.milliseconds(), "ms-at-10x")
			if b.ReportMetric(tenfold.mib, "MiB-at-10x"); times > 12 || tenfold.mib > 12*once.mib {
				b.Errorf("%.1f times the time and %.1f times the memory; want at most 12", times, tenfold.mib/once.mib)
			}
		})
	}
}
