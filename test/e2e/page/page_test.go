//go:build e2e

package page

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/farrier-io/farrier/test/internal/binary"
	"github.com/farrier-io/farrier/test/internal/served"
)

func TestItOpensWithAWorkingExample(t *testing.T) {
	p := open(t)
	p.await("#summary", "1 release would change", "cattle-system/rancher: rancher 2.13.3, profile infra")
	p.await("#diff .removed", "features: harvester=false")
	p.await("#diff", "managed-system-upgrade-controller=false", "key: dedicated")
	p.await("#coverage", "helm-operation", "admission", "post-render", "values")
	p.await("#findings", "upgrade-controller-off")
	p.capture("example")

	profile := p.text("#profile")
	want := binary.Run(t, "", p.text("#release")+"---\n"+profile, "patch", "-", "--profile", "infra").Stdout
	want, _, _ = strings.Cut(want, "---\n")
	p.click("#copy")
	served.Await(t, "the patched release to be copied", func() bool { return evaluate[string](p, "navigator.clipboard.readText()") == want })
	if saved := p.download("#download", "release.yaml"); saved != want {
		t.Errorf("the download is:\n%s", saved)
	}

	p.paste("#release", want)
	p.await("#summary", "1 error")
	p.await("#findings", "pin-mismatch", "paste it under Profile")
	p.paste("#profile", profile)
	p.await("#summary", "Nothing to change")
	if diff := p.text("#diff"); diff != "" {
		t.Errorf("a diff is left:\n%s", diff)
	}
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `</textarea><img src=x onerror=document.title=1><script>document.title=1</script><b>&amp;</b>`
	p := open(t)
	release, profile := p.text("#release"), p.text("#profile")
	look := func(selector string) {
		t.Helper()
		p.await(selector, markup)
		if evaluate[bool](p, `document.title != "Farrier preview" || !!document.querySelector("main :is(img, script, b)")`) {
			t.Fatalf("%s took text for markup", selector)
		}
	}
	named := strings.Replace(release, "name: rancher\n", "name: '"+markup+"'\n", 1)

	p.paste("#release", strings.Replace(named, "rancher.example.com", "'"+markup+"'", 1)+"---\n"+release)
	look("#summary")
	look("#diff .lines")
	look("#coverage caption")
	p.capture("markup")

	p.paste("#release", release)
	p.paste("#profile", profile+"  '"+markup+"': true\n")
	p.await("#summary", "1 error")
	look("#findings")

	p.paste("#profile", profile)
	p.paste("#release", "'"+markup[:56]+"': 1\n'"+markup[:56]+"': 2\n")
	p.await("#summary", "No preview", markup[:56])
}

// This also shows that the other tests would notice a violation.
func TestThePolicyStopsWhatIsNotThePagesOwn(t *testing.T) {
	p := open(t)
	if evaluate[bool](p, `try { document.body.insertAdjacentHTML("beforeend", "<b>bold</b>"); true } catch { false }`) {
		t.Error("a string became markup")
	}
	evaluate[bool](p, `document.head.append(Object.assign(document.createElement("style"), {textContent: "p { color: red }"})); true`)
	var faults string
	served.Await(t, "the violations to be logged", func() bool {
		faults += strings.Join(p.takeFaults(), "\n")
		return strings.Contains(faults, "TrustedHTML") && strings.Contains(faults, "style-src")
	})
}

const focused = `(e => e.id || e.name || e.innerText)(document.activeElement)`

// tabTo presses Tab until a control has the focus, and returns those that had it on the way.
func (p *tab) tabTo(control string, modifiers ...chromedp.Modifier) (stops []string) {
	p.t.Helper()
	for !slices.Contains(stops, control) {
		if len(stops) > 30 {
			p.t.Fatalf("Tab goes to %q, and never to %s", stops, control)
		}
		p.press(kb.Tab, modifiers...)
		stops = append(stops, evaluate[string](p, focused))
		if !evaluate[bool](p, `(e => getComputedStyle(e.matches("textarea") ? e.closest(".card") : e).outlineStyle != "none")(document.activeElement)`) {
			p.t.Errorf("the focus does not show on %s", stops[len(stops)-1])
		}
	}
	return stops
}

func TestTheKeyboardIsEnough(t *testing.T) {
	p := open(t, "--profiles", example("infra.yaml"))
	own := p.text("#profile")
	p.tabTo("choice")
	p.press(kb.End)
	p.await("#profile", "kind: PatchProfile", "name: minimal")
	p.await("#summary", "profile minimal")
	p.press(kb.Home)
	p.await("#profile", own)
	p.await("#summary", "profile infra")

	p.tabTo("chartVersion")
	p.press("2.10.6" + kb.Enter)
	p.await("#summary", "rancher 2.10.6")
	if stops := p.tabTo("download"); !slices.Equal(stops[:3], []string{"fluxVersion", "allow", "admission"}) || !slices.Contains(stops, "copy") {
		t.Errorf("Tab goes to %q", stops)
	}

	p.tabTo("release", chromedp.ModifierShift)
	p.press(kb.End, chromedp.ModifierCtrl)
	p.press("    extraTolerations: [{operator: Exists}]")
	p.await("#findings", "toleration-unsafe", "line 18")
	p.capture("error")
	p.tabTo("line 18")
	p.press(kb.Enter)
	if selected := p.selection(); selected != "release:    extraTolerations: [{operator: Exists}]" {
		t.Errorf("the finding's line is %q", selected)
	}
}

func TestFailuresSayWhatToDo(t *testing.T) {
	p := open(t)
	release := p.text("#release")
	p.paste("#release", "a:\n\tb: 1\n")
	p.await("#summary", "No preview", "indent with spaces")
	p.await("#summary button", "line 2")
	p.capture("broken")
	p.paste("#release", "kind: Namespace\n")
	p.await("#summary", "No Rancher or Fleet release")
	p.paste("#release", " ")
	p.await("#summary", "Paste a HelmRelease")
	p.paste("#release", release)
	p.await("#summary", "would change")

	p.service.Signal(t, syscall.SIGKILL)
	p.service.Wait(t)
	p.press(kb.Enter, chromedp.ModifierCtrl)
	p.await("#summary", "the service did not answer")
	if diff := p.text("#diff"); diff != "" {
		t.Errorf("a stale diff is left:\n%s", diff)
	}
}

// contrasts gives the brightness of the page, and the text with less contrast than WCAG AA asks.
const contrasts = `(() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (layers) => {
    for (canvas.fillStyle of layers) canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const behind = (e) => (e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : []);
  const texts = [...document.body.querySelectorAll("*")].filter((e) => e.checkVisibility() && e.firstChild?.nodeValue?.trim());
  const faint = texts.filter((e) => {
    const [a, b] = [luminance(behind(e)) + 0.05, luminance([getComputedStyle(e).color]) + 0.05];
    return Math.max(a / b, b / a) < 4.5;
  });
  return { brightness: luminance(behind(document.body)), texts: texts.length, faint: faint.map((e) => e.innerText) };
})()`

func TestItIsLegibleInTheDarkAndOnAPhone(t *testing.T) {
	p := open(t)
	for _, scheme := range []string{"dark", "light"} {
		p.prefer(scheme)
		got := evaluate[struct {
			Brightness float64  `json:"brightness"`
			Texts      int      `json:"texts"`
			Faint      []string `json:"faint"`
		}](p, contrasts)
		if (got.Brightness < 0.5) != (scheme == "dark") || got.Texts < 50 || len(got.Faint) > 0 {
			t.Errorf("%s: %+v", scheme, got)
		}
		p.capture(scheme)
	}
	for name, width := range map[string]int64{"phone": 375, "tablet": 1024} {
		p.do(chromedp.EmulateViewport(width, 800))
		if evaluate[bool](p, `[document.documentElement, ...document.querySelectorAll(".card")].some((e) => e.scrollWidth > e.clientWidth)`) {
			t.Errorf("something is wider than a %s", name)
		}
		p.capture(name)
	}
}
