// Package browsertest drives Chromium in a test. Each method fails the test if
// it cannot do its job, and each selector is CSS.
package browsertest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"example.com/hubd/internal/testenv"
)

// patience is how long one step may take on a loaded machine.
const patience = 90 * time.Second

// A Browser is one tab of its own Chromium.
type Browser struct {
	t   testing.TB
	ctx context.Context
}

// New starts Chromium until the test ends. An uncaught exception, or a breach
// of a page's content security policy, fails the test.
func New(t testing.TB) *Browser {
	t.Helper()
	// chromedp adds --no-sandbox itself, and only for root.
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(testenv.Tool(t, "chromium")), chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(patience),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	})
	ctx, stopBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var watcher sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		watcher.Wait()
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start Chromium: %v", err)
	}
	messages := chromedp.Console(ctx)
	watcher.Go(func() {
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Source == "security") {
				t.Errorf("%s: %s", message.URL, message)
			}
		}
	})
	return &Browser{t: t, ctx: ctx}
}

func run[T any](b *Browser, what string, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
	return value
}

// Eval returns the value of a JavaScript expression, once any promise has settled.
func Eval[T any](b *Browser, expression string) T {
	b.t.Helper()
	return run(b, fmt.Sprintf("evaluate %.200s", expression), chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Open loads a page.
func (b *Browser) Open(url string) {
	b.t.Helper()
	run(b, "open "+url, chromedp.Navigate(url))
}

// Click clicks on what keeps the browser on the same page.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	run(b, "click "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// Follow clicks on a link or a form's button, and waits for the next page.
func (b *Browser) Follow(selector string) {
	b.t.Helper()
	run(b, "follow "+selector, chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS(selector)))
		return err
	}))
}

// Type types into a field.
func (b *Browser) Type(selector, text string) {
	b.t.Helper()
	run(b, "type into "+selector, chromedp.SendKeys(chromedp.CSS(selector), text))
}

// Press sends keys to whatever has the focus.
func (b *Browser) Press(keys string) {
	b.t.Helper()
	run(b, "press "+keys, chromedp.KeyEvent(keys))
}

// Text waits for an element to be visible, and returns its visible text.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return run(b, "read "+selector, chromedp.Text(chromedp.CSS(selector), chromedp.NodeVisible))
}

// Until waits for a JavaScript expression to be true.
func (b *Browser) Until(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !Eval[bool](b, "Boolean("+expression+")"); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up waiting for %s at %s", expression, b.URL())
		}
	}
}

// URL returns the address of the page.
func (b *Browser) URL() string {
	b.t.Helper()
	return run(b, "read the address", chromedp.Location())
}

// Screen sets the window's size, and the colour scheme: "light" or "dark".
func (b *Browser) Screen(width, height int64, scheme string) {
	b.t.Helper()
	run(b, "set the screen", chromedp.Steps(chromedp.EmulateViewport(width, height), chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
		return err
	})))
}

// DisableScript keeps the pages' own scripts from running.
func (b *Browser) DisableScript() {
	b.t.Helper()
	run(b, "disable script", chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
		return err
	}))
}

// Screenshot returns what the window shows, as a PNG.
func (b *Browser) Screenshot() []byte {
	b.t.Helper()
	return run(b, "take a screenshot", chromedp.CaptureScreenshot())
}

// Audit fails the test for each serious or critical fault that axe finds on
// the page, and if the page is wider than the window. It needs script.
func (b *Browser) Audit() {
	b.t.Helper()
	axe, err := os.ReadFile(testenv.NodeModule(b.t, "axe-core/axe.min.js"))
	if err != nil {
		b.t.Fatal(err)
	}
	if !Eval[bool](b, `"axe" in window`) {
		Eval[bool](b, string(axe)+";true")
	}
	faults := Eval[[]string](b, `axe.run({ preload: false, resultTypes: ["violations"] }).then(({ violations }) => violations
		.filter(({ impact }) => impact === "serious" || impact === "critical")
		.map(({ id, nodes }) => id + ": " + nodes[0].html.slice(0, 200) + "\n" + nodes[0].failureSummary))`)
	if Eval[bool](b, "document.documentElement.scrollWidth > document.documentElement.clientWidth") {
		faults = append(faults, "the page scrolls sideways")
	}
	for _, fault := range faults {
		b.t.Errorf("%s: %s", b.URL(), fault)
	}
}
