//go:build e2e

package page

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// row is what the table says of a workload.
func (p *tab) row(workload string) string {
	p.t.Helper()
	return evaluate[string](p, `[...document.querySelectorAll("#coverage code")].filter((e) => e.innerText == %q)
		.flatMap((e) => [...e.closest("tr").cells].slice(0, -1)).map((cell) => cell.innerText).join(" ")`, workload)
}

// inView says whether all of an element is on the screen, with nothing over it.
func (p *tab) inView(selector string) bool {
	p.t.Helper()
	return evaluate[bool](p, `(e => {
		const { top, bottom, left, right } = e.getBoundingClientRect();
		return top >= 0 && bottom <= innerHeight && e.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
	})(document.querySelector(%q))`, selector)
}

func TestEachWorkloadHasAVerdictBeforeAndAfter(t *testing.T) {
	p := open(t)
	want := func(tone, rancher, helmOperation string) {
		t.Helper()
		if p.tone() != tone || p.row("rancher") != rancher || p.row("helm-operation") != helmOperation {
			t.Errorf("the tone is %s, and the table:\n%s", p.tone(), p.text("#coverage"))
		}
	}
	p.await("#summary", "Every pod would schedule after the patch")
	want("good", "Pending schedules values", "Pending schedules admission")
	if !p.inView("#coverage table") || !p.inView("#nodes") {
		t.Error("the verdicts or their field are out of view")
	}

	p.click("[name=admission]")
	p.await("#summary", "would stay Pending after the patch")
	want("error", "Pending schedules values", "Pending Pending admission")
	p.await("#findings", "tick Pod admission runs")
	p.capture("pending")

	p.click("[name=admission]")
	p.paste("#nodes", "kind: Node\nmetadata: {name: a}\nspec: {taints: [{key: gpu, effect: NoExecute}]}\n")
	p.await("#findings", "does not tolerate gpu:NoExecute", "- key: gpu")
	want("error", "Pending Pending values", "Pending Pending admission")

	p.paste("#nodes", " ")
	p.await("#summary", "Give taints or nodes")
	want("info", "values", "admission")

	p.paste("#nodes", "a=b:NoSchedule, gpu")
	p.await("#summary", "No preview", `"gpu" has no valid effect`)
}

func TestAProfileIsWrittenForTheTaints(t *testing.T) {
	p := open(t)
	p.paste("#release", p.text("#release")+"# mine\n")
	p.paste("#nodes", "a=b:NoSchedule\ngpu:NoExecute\n")
	p.await("#summary", "would stay Pending", "profile default")
	p.capture("pasted")
	p.click("#starter")
	p.await("#profile", "key: a", "key: gpu")
	p.click("[name=admission]")
	p.await("#summary", "Every pod would schedule", "1 workload would stall drains", "profile infra")
}

func TestAReleaseThatIsTooOldIsNotGreen(t *testing.T) {
	p := open(t)
	p.paste("#release", strings.Replace(p.text("#release"), "2.13.3", "2.7.5", 1))
	p.await("#summary", "Not checked")
	p.await("#findings", "version-unsupported")
	if p.tone() != "warning" || strings.Contains(p.text("#summary"), "Nothing to change") {
		t.Errorf("the tone is %s", p.tone())
	}
}

func TestOnAPhoneTheAnswerStaysInView(t *testing.T) {
	p := open(t)
	p.do(chromedp.EmulateViewport(375, 667))
	p.capture("phone-top")
	for _, field := range []string{"#release", "#profile", "#nodes", "[name=allow]"} {
		evaluate[bool](p, `document.querySelector(%q).scrollIntoView({ block: "center" }); true`, field)
		if !p.inView("#summary") {
			t.Errorf("at %s, the answer is out of view", field)
		}
	}
	p.click("#show")
	if !p.inView("#coverage tbody tr") {
		t.Error("Details does not lead to the verdicts")
	}
	p.capture("phone-result")
}
