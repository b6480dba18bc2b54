//go:build bench && linux

package bench

import (
	_ "embed"
	"encoding/json"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"errand/internal/cdp"
)

//go:embed js/floor.js
var floorScript string

// tab is a page under raw CDP, in a browser of its own that has errand's switches.
type tab struct {
	t        *testing.T
	session  *cdp.Session
	endpoint string
}

func openTab(t *testing.T, options cdp.LaunchOptions) tab {
	options.Path = browserPath(t)
	browser := must(cdp.Launch(t.Context(), options))(t)
	t.Cleanup(browser.Close)
	created := must(cdp.Call(t.Context(), browser.Root(), target.CreateTarget, target.CreateTargetParams{URL: "about:blank"}))(t)
	attached := must(cdp.Call(t.Context(), browser.Root(), target.AttachToTarget,
		target.AttachToTargetParams{TargetID: created.TargetID, Flatten: new(true)}))(t)
	session := browser.Session(attached.SessionID)
	check(t, cdp.Wait(t.Context(),
		cdp.Send(session, cdppage.Enable, cdppage.EnableParams{}),
		cdp.Send(session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: width, Height: height, DeviceScaleFactor: 1})))
	return tab{t, session, browser.Endpoint}
}

func (b tab) load(url string) {
	loaded := make(chan struct{}, 1)
	cdp.On(b.session, cdppage.LoadEventFired, func(*cdppage.EventLoadEventFired) { loaded <- struct{}{} })
	must(cdp.Call(b.t.Context(), b.session, cdppage.Navigate, cdppage.NavigateParams{URL: url}))(b.t)
	<-loaded
}

// text awaits an expression whose value is a string.
func (b tab) text(expression string) (text string) {
	got := must(cdp.Call(b.t.Context(), b.session, runtime.Evaluate,
		runtime.EvaluateParams{Expression: expression, AwaitPromise: new(true), ReturnByValue: new(true)}))(b.t)
	if got.ExceptionDetails != nil {
		b.t.Fatal(got.ExceptionDetails)
	}
	check(b.t, json.Unmarshal(got.Result.Value, &text))
	return text
}

// click sends the move, the press and the release together.
func (b tab) click() {
	send := func(kind input.DispatchMouseEventType, button input.MouseButton) *cdp.Pending {
		return cdp.Send(b.session, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, X: buttonX, Y: probeY, Button: button, ClickCount: 1})
	}
	check(b.t, cdp.Wait(b.t.Context(),
		send(input.DispatchMouseEventTypeMouseMoved, input.MouseButtonNone),
		send(input.DispatchMouseEventTypeMousePressed, input.MouseButtonLeft),
		send(input.DispatchMouseEventTypeMouseReleased, input.MouseButtonLeft)))
}

// floor clicks, waits two frames, and then looks.
func floor(name string, look func(tab) string, switches ...string) contender {
	return rawSteps(name, switches, func(b tab) string {
		b.twoFrames()
		return look(b)
	})
}

// tracingFloor also takes a picture for the trace, which it begins as early as can be.
func tracingFloor(name string) contender {
	return rawSteps(name, nil, func(b tab) string {
		shot := b.shoot()
		defer func() { check(b.t, cdp.Wait(b.t.Context(), shot)) }()
		b.twoFrames()
		return listControls(b)
	})
}

func rawSteps(name string, switches []string, afterClick func(tab) string) contender {
	return contender{name, func(t *testing.T, url string, clicks int) (v visit) {
		b := openTab(t, cdp.LaunchOptions{Args: switches})
		b.load(url)
		b.text(floorScript + `; ""`)
		b.twoFrames()
		return repeat(clicks, func() string {
			b.click()
			return afterClick(b)
		})
	}}
}

func (b tab) twoFrames() { b.text(`floor.twoFrames().then(String)`) }

func listControls(b tab) string { return b.text(`floor.controls()`) }

func listTextAndCovers(b tab) string { return b.text(`floor.textAndCovers()`) }

func (b tab) shoot() *cdp.Pending {
	return cdp.Send(b.session, cdppage.CaptureScreenshot, cdppage.CaptureScreenshotParams{
		Format: cdppage.CaptureScreenshotFormatJpeg, Quality: new(int64(80)), OptimizeForSpeed: new(true),
	})
}

func shootAndListControls(b tab) string {
	shot := b.shoot()
	defer func() { check(b.t, cdp.Wait(b.t.Context(), shot)) }()
	return listControls(b)
}
