package report

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"errand/internal/cdp"
	"errand/internal/testkit/must"
)

// The tests speak to the browser directly, because a session of errand's own
// refuses file: URLs, and those are how people open a report.
var (
	launched *cdp.Browser
	launch   = sync.OnceValue(func() (err error) {
		path, err := cdp.Find("", false, os.Getenv)
		if err == nil {
			launched, err = cdp.Launch(context.Background(), cdp.LaunchOptions{Path: path, NoSandbox: true})
		}
		return err
	})
)

func TestMain(m *testing.M) {
	m.Run()
	if launched != nil {
		launched.Close()
	}
}

// viewer is a tab that shows a report. Its test fails if the page throws, breaks
// its own security policy, or asks for anything but the files beside it.
type viewer struct {
	t    *testing.T
	conn *cdp.Session

	mu         sync.Mutex
	complaints []string
	files      int
}

func call[P, R any](t *testing.T, s *cdp.Session, command proto.Command[P, R], params P) R {
	t.Helper()
	result, err := cdp.Call(t.Context(), s, command, params)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func view(t *testing.T, path, fragment string, width int64) *viewer {
	t.Helper()
	must.OK(t, launch())
	root := launched.Root()
	tab := call(t, root, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", NewWindow: new(true)}).TargetID
	v := &viewer{t: t, conn: launched.Session(call(t, root, target.AttachToTarget, target.AttachToTargetParams{TargetID: tab, Flatten: new(true)}).SessionID)}
	address := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
	loaded := v.watch(address[:strings.LastIndex(address, "/")])
	t.Cleanup(func() {
		cdp.Send(root, target.CloseTarget, target.CloseTargetParams{TargetID: tab})
		v.mu.Lock()
		defer v.mu.Unlock()
		for _, complaint := range v.complaints {
			t.Error(complaint)
		}
	})
	call(t, v.conn, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: width, Height: 800, DeviceScaleFactor: 1})
	call(t, v.conn, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	call(t, v.conn, cdppage.Navigate, cdppage.NavigateParams{URL: address + fragment})
	<-loaded
	v.until(`$("h1")`)
	return v
}

func (v *viewer) watch(folder string) <-chan struct{} {
	note := func(change func()) {
		v.mu.Lock()
		defer v.mu.Unlock()
		change()
	}
	complain := func(text string) { note(func() { v.complaints = append(v.complaints, text) }) }
	loaded := make(chan struct{})
	cdp.On(v.conn, runtime.ExceptionThrown, func(e *runtime.EventExceptionThrown) { complain(e.ExceptionDetails.Exception.Description) })
	cdp.On(v.conn, cdplog.EntryAdded, func(e *cdplog.EventEntryAdded) {
		if e.Entry.Source == "security" {
			complain(e.Entry.Text)
		}
	})
	cdp.On(v.conn, network.RequestWillBeSent, func(e *network.EventRequestWillBeSent) {
		switch {
		case strings.HasPrefix(e.Request.URL, folder):
			note(func() { v.files++ })
		case !strings.HasPrefix(e.Request.URL, "data:"):
			complain("the page asked for " + e.Request.URL)
		}
	})
	done := sync.OnceFunc(func() { close(loaded) })
	cdp.On(v.conn, cdppage.FrameNavigated, func(e *cdppage.EventFrameNavigated) {
		if e.Frame.URL != "about:blank" {
			done()
		}
	})
	call(v.t, v.conn, cdppage.Enable, cdppage.EnableParams{})
	call(v.t, v.conn, runtime.Enable, proto.Empty{})
	call(v.t, v.conn, cdplog.Enable, proto.Empty{})
	call(v.t, v.conn, network.Enable, network.EnableParams{})
	return loaded
}

// run evaluates statements, in which $ and $$ query the page and text() is its text.
func (v *viewer) run(statements string) (value any) {
	v.t.Helper()
	const helpers = `const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)], text = (s = "main") => $(s)?.innerText ?? "";`
	got := call(v.t, v.conn, runtime.Evaluate, runtime.EvaluateParams{
		Expression: fmt.Sprintf("(async () => { %s %s })()", helpers, statements), AwaitPromise: new(true), ReturnByValue: new(true),
	})
	if got.ExceptionDetails != nil {
		v.t.Fatalf("%s\n%s", statements, got.ExceptionDetails.Exception.Description)
	}
	_ = json.Unmarshal(got.Result.Value, &value) // No value is nil.
	return value
}

// until waits for a condition, and fails the test with the page's text if it never holds.
func (v *viewer) until(condition string) {
	v.t.Helper()
	v.run(`for (const end = Date.now() + 60000; !(` + condition + `); await new Promise((next) => setTimeout(next, 10))) {
		if (Date.now() > end) throw new Error("never true of " + location.hash + "\n" + text());
	}`)
}

// shows waits for an element to hold each of the texts.
func (v *viewer) shows(selector string, texts ...string) {
	v.t.Helper()
	for _, text := range texts {
		quoted, _ := json.Marshal(text)
		v.until(fmt.Sprintf(`text(%q).replace(/\s+/g, " ").includes(%s)`, selector, quoted))
	}
}

func (v *viewer) choose(label, value string) {
	v.t.Helper()
	v.run(fmt.Sprintf(`const field = $('[aria-label=%q]'); field.value = %q; for (const type of ["input", "change"]) field.dispatchEvent(new Event(type));`, label, value))
}

func (v *viewer) press(key string) {
	v.t.Helper()
	call(v.t, v.conn, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: key})
	call(v.t, v.conn, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyUp", Key: key})
}
