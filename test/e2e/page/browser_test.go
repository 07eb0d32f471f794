//go:build e2e

// Package page drives the preview page in headless Chromium.
package page

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/farrier-io/farrier/test/internal/binary"
	"github.com/farrier-io/farrier/test/internal/served"
)

// tab is the page, open in a browser and served by a service of its own.
type tab struct {
	t       *testing.T
	ctx     context.Context
	service *served.Service

	mutex  sync.Mutex
	faults []string
	// origin is the service's, or that of a proxy before it.
	origin string
	// dialogs counts the times that the browser has asked whether to leave.
	dialogs int
}

// open waits for the first preview. The test fails if the page ever throws,
// breaks its Content-Security-Policy, or asks another host for anything.
func open(t *testing.T, serveArgs ...string) *tab {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	p := &tab{t: t, service: served.Start(t, "", serveArgs...)}
	p.origin = p.service.URL
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.NoFirstRun, chromedp.Flag("no-sandbox", os.Getuid() == 0),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true),
		chromedp.Flag("disable-lcd-text", true), chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)...)
	t.Cleanup(cancel)
	p.ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(p.watch))
	t.Cleanup(cancel)
	t.Cleanup(func() {
		for _, fault := range p.takeFaults() {
			t.Error(fault)
		}
	})
	p.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(p.service.URL))
	call(p, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	for _, name := range []string{"clipboard-read", "clipboard-write"} {
		call(p, browser.SetPermission, browser.SetPermissionParams{Permission: &browser.PermissionDescriptor{Name: name}, Setting: "granted"})
	}
	p.await("#summary", "would change")
	return p
}

func (p *tab) watch(event any) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		p.faults = append(p.faults, fmt.Sprint("the page threw: ", e.ExceptionDetails.Exception.Description))
	case *cdppage.EventJavascriptDialogOpening:
		p.dialogs++
	case *log.EventEntryAdded:
		// A 400 or a 422 is logged as a network error.
		if e.Entry.Level == "error" && e.Entry.Source != "network" {
			p.faults = append(p.faults, "the browser logged: "+e.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(strings.TrimPrefix(e.Request.URL, "blob:"), p.origin+"/") {
			p.faults = append(p.faults, "the page asked for "+e.Request.URL)
		}
	}
}

func (p *tab) takeFaults() (faults []string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	faults, p.faults = p.faults, nil
	return faults
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

func call[P, R any](p *tab, command cdp.Command[P, R], params P) {
	p.t.Helper()
	if _, err := chromedp.Call(p.ctx, command, params); err != nil {
		p.t.Fatal(err)
	}
}

func evaluate[T any](p *tab, format string, args ...any) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatal(err)
	}
	return value
}

// text is what the user sees of an element.
func (p *tab) text(selector string) string {
	p.t.Helper()
	return evaluate[string](p, `(e => e?.checkVisibility() ? e.value || e.innerText : "")(document.querySelector(%q))`, selector)
}

// await waits until no preview is under way, and the element shows all the parts.
func (p *tab) await(selector string, parts ...string) {
	p.t.Helper()
	var text string
	defer func() {
		if p.t.Failed() {
			p.t.Logf("%s shows:\n%s\nunder: %s", selector, text, p.text("#summary"))
		}
	}()
	for _, part := range parts {
		served.Await(p.t, selector+" to show "+part, func() bool {
			text = p.text(`body:has(#result[aria-busy="false"]) ` + selector)
			return strings.Contains(text, part)
		})
	}
}

// paste replaces the text of a field, through the clipboard.
func (p *tab) paste(selector, text string) {
	p.t.Helper()
	evaluate[bool](p, `(async e => { e.focus(); e.select(); await navigator.clipboard.writeText(%s); return true })(document.querySelector(%q))`,
		quote(text), selector)
	call(p, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Commands: []string{"paste"}})
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text)
	return quoted
}

func (p *tab) click(selector string) {
	p.t.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

// openFile gives a field's picker a file with that name and content.
func (p *tab) openFile(field, name, content string) {
	p.t.Helper()
	path := filepath.Join(p.t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		p.t.Fatal(err)
	}
	picker, err := chromedp.Call(p.ctx, runtime.Evaluate, runtime.EvaluateParams{Expression: `document.getElementById("` + field + `-file")`})
	if err != nil {
		p.t.Fatal(err)
	}
	call(p, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: []string{path}, ObjectID: picker.Result.ObjectID})
}

// download presses a button, and gives the file of that name which it saves.
func (p *tab) download(button, name string) string {
	p.t.Helper()
	dir := p.t.TempDir()
	call(p, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	p.click(button)
	var saved []byte
	served.Await(p.t, name+" to be saved", func() bool {
		saved, _ = os.ReadFile(filepath.Join(dir, name))
		return len(saved) > 0
	})
	return string(saved)
}

func (p *tab) tone() string {
	p.t.Helper()
	return evaluate[string](p, `document.getElementById("answer").dataset.tone`)
}

// selection is the id of the field that has the focus, and the text selected in it.
func (p *tab) selection() string {
	p.t.Helper()
	return evaluate[string](p, `(e => e.id + ":" + e.value.slice(e.selectionStart, e.selectionEnd))(document.activeElement)`)
}

func (p *tab) press(keys string, modifiers ...chromedp.Modifier) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

func (p *tab) prefer(scheme string) {
	p.t.Helper()
	call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
}

// capture saves a screenshot in the folder that $SCREENSHOTS names, if any.
func (p *tab) capture(name string) {
	p.t.Helper()
	dir := os.Getenv("SCREENSHOTS")
	if dir == "" {
		return
	}
	png, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name+".png"), png, 0o644)
	}
	if err != nil {
		p.t.Fatal(err)
	}
}

func example(name string) string {
	return filepath.Join(binary.Root(), "docs", "examples", name)
}
