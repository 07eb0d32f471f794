//go:build e2e

package page

// The page must not lose the user's work, nor hand over a text that is not its result.

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/farrier-io/farrier/test/internal/binary"
	"github.com/farrier-io/farrier/test/internal/served"
)

func TestLeavingAsksFirstAndNothingIsStored(t *testing.T) {
	p := open(t)
	p.await("#release-hint", "An example")
	if evaluate[bool](p, `!dispatchEvent(new Event("beforeunload", { cancelable: true }))`) {
		t.Error("the page clings to its example")
	}
	work := p.text("#release") + "---\napiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {password: canary}\n"
	p.click("#release")
	p.paste("#release", work)
	p.await("#release-hint", "ConfigMaps")

	evaluate[bool](p, `setTimeout(() => location.reload()); true`)
	served.Await(t, "the browser to ask", func() bool {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		return p.dialogs == 1
	})
	call(p, cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: false})
	p.click("header a")
	if got := evaluate[string](p, `document.getElementById("release")?.value ?? ""`); got != work {
		t.Errorf("after a reload that was refused, and the OpenAPI link, the release is:\n%s", got)
	}
	const stored = `indexedDB.databases().then((all) => all.length + sessionStorage.length + localStorage.length + document.cookie + location.hash + history.state)`
	if got := evaluate[string](p, stored); got != "0null" {
		t.Errorf("something is stored: %s", got)
	}
}

func TestAKeyOnABuiltInProfileKeepsTheUsersOwn(t *testing.T) {
	p := open(t)
	own := strings.Replace(p.text("#profile"), "name: infra", "name: mine", 1)
	p.paste("#profile", own)
	p.tabTo("choice", chromedp.ModifierShift)
	p.press(kb.End)
	p.await("#profile", "name: minimal")
	p.tabTo("profile")
	p.press("x" + kb.Backspace + kb.Backspace)
	p.await("#summary", "profile minimal")
	p.tabTo("choice", chromedp.ModifierShift)
	p.press(kb.Home)
	p.await("#summary", "profile mine")
	if got := p.text("#profile"); got != own {
		t.Errorf("the user's profile is now:\n%s", got)
	}
}

func (p *tab) offersFiles() bool {
	p.t.Helper()
	return evaluate[bool](p, `!!document.querySelector("#diff button:enabled")`)
}

func TestWhileTheServiceHangsNoOldResultIsHandedOver(t *testing.T) {
	p := open(t)
	if !p.offersFiles() {
		t.Fatal("no file is offered")
	}
	// The test's own deadline stands in for the page's half minute.
	evaluate[bool](p, `AbortSignal.timeout = () => (window.deadline = new AbortController()).signal; true`)
	p.service.Signal(t, syscall.SIGSTOP)
	p.tabTo("release")
	p.press("#")
	if p.offersFiles() {
		t.Error("the previous result is still offered")
	}
	served.Await(t, "the old result to go", func() bool { return p.text("#summary strong") == "Waiting for the service" })
	if left := p.text("#diff") + p.text("#coverage"); left != "" {
		t.Errorf("this is left:\n%s", left)
	}
	evaluate[bool](p, `deadline.abort(new DOMException("", "TimeoutError")); true`)
	p.await("#summary", "did not answer within 30 seconds")

	p.service.Signal(t, syscall.SIGCONT)
	p.paste("#release", "kind: Namespace\n")
	p.await("#summary", "No Rancher or Fleet release")
}

func TestASignInPageIsNeverTakenForTheResult(t *testing.T) {
	p := open(t)
	target, _ := url.Parse(p.service.URL)
	var instead atomic.Pointer[http.HandlerFunc]
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if handler := instead.Load(); handler != nil {
			(*handler)(w, r)
			return
		}
		http.StripPrefix("/farrier", httputil.NewSingleHostReverseProxy(target)).ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	p.mutex.Lock()
	p.origin = proxy.URL
	p.mutex.Unlock()
	p.do(chromedp.Navigate(proxy.URL + "/farrier/"))

	for _, signIn := range []http.HandlerFunc{
		func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Sign in</html>") },
		func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login", http.StatusFound) },
		func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"login": "/login"}`)
		},
	} {
		p.await("#summary", "would change")
		instead.Store(&signIn)
		p.click("[type=submit]")
		p.await("#summary", "No preview", "sign in from another tab")
		if p.offersFiles() || p.text("#diff") != "" {
			t.Error("a result is still offered")
		}
		instead.Store(nil)
		p.click("[type=submit]")
	}
}

func TestAPastedReleaseStartsFromItsOwnPin(t *testing.T) {
	p := open(t)
	release, profile := p.text("#release"), strings.Replace(p.text("#profile"), "name: infra", "name: mine", 1)
	pinned := binary.Run(t, "", release, "patch", "-", "--profile", "control-plane").Stdout
	p.paste("#release", pinned)
	p.await("#summary", "Nothing to change", "profile control-plane")
	if left := p.text("#profile") + p.text("#nodes"); left != "" {
		t.Errorf("this is left of the example:\n%s", left)
	}
	p.paste("#profile", profile)
	p.await("#summary", "Nothing to change", "profile control-plane")

	p.tabTo("choice", chromedp.ModifierShift)
	p.press(kb.Home)
	p.await("#summary", "would change", "profile mine")
	saved := p.download("#download", "release.yaml") + "---\n" + p.download("#download-profile", "profile.yaml")
	if got := binary.Run(t, "", saved, "check", "-"); got.Exit != 0 || !strings.Contains(saved, "mine@sha256:") {
		t.Errorf("the downloads do not go together: %+v", got)
	}

	p.paste("#release", pinned)
	p.await("#summary", "Nothing to change", "profile control-plane")
	p.await("#profile", profile)
}

func TestAMistakeInTheProfileLinksToItsLine(t *testing.T) {
	p := open(t)
	profile := p.text("#profile")
	for mistake, code := range map[string]string{
		"    - {operator: Exists}": "toleration-unsafe",
		"  features: {nope: true}": "features-invalid",
		"  tolerate: everything":   "schema-invalid",
	} {
		p.paste("#profile", profile+mistake+"\n")
		p.await("#findings", code, "profile line 11")
		p.click("#findings .place")
		if got := p.selection(); got != "profile:"+mistake {
			t.Errorf("%s links to %q", code, got)
		}
	}
}

func TestFilesOpenAndKeepTheirLineEnds(t *testing.T) {
	p := open(t)
	windows := strings.ReplaceAll(p.text("#release"), "\n", "\r\n")
	want := func(text string) string { return binary.Run(t, "", text, "patch", "-").Stdout }

	p.paste("#release", windows)
	p.press("# typed" + kb.Enter)
	p.await("#summary", "profile default")
	if got := p.download("#download", "release.yaml"); got != want(windows+"# typed\r\n") {
		t.Errorf("a pasted release comes back as %q", got)
	}

	marked := "\uFEFF" + strings.Replace(windows, "2.13.3", "2.12.3", 1)
	p.openFile("release", "prod.yml", marked)
	p.await("#summary", "rancher 2.12.3")
	if got := p.download("#download", "prod.yml"); got != want(marked) {
		t.Errorf("an opened release comes back as %q", got)
	}

	p.openFile("profile", "mine.yaml", "apiVersion: farrier.io/v1alpha1\nkind: PatchProfile\nmetadata: {name: mine}\nspec: {features: {harvester: true}}\n")
	p.await("#summary", "profile mine")
	p.openFile("nodes", "nodes.json", `{"kind":"Node","spec":{"taints":[{"key":"gpu","effect":"NoSchedule"}]}}`)
	p.await("#findings", "gpu:NoSchedule")
	p.openFile("release", "wide.yaml", "\xff\xfea\x00")
	p.await("#summary", "wide.yaml is not UTF-8")
}
