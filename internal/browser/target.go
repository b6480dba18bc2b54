package browser

import (
	"cmp"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"errand/internal/cdp"
	"errand/internal/snapshot"
)

// attach sets up a target that is paused at its start, and lets it run. So no
// request and no script of it comes before errand's. t is the tab that it
// belongs to, if any. The caller holds the lock.
func (s *Session) attach(conn *cdp.Session, info *target.Info, t *tab) {
	var setup []*cdp.Pending
	switch info.Type {
	case "page":
		if s.stage != nil && info.OpenerID == "" {
			s.stage <- conn
			s.stage = nil
			return
		}
		if t = s.admitTab(conn, info); t == nil {
			return
		}
		setup = append(s.prepareFrames(conn, t), s.emulateScreen(conn)...)
	case "iframe":
		t.adopt(proto.FrameID(info.TargetID), info.ParentFrameID, conn)
		setup = s.prepareFrames(conn, t)
	case "worker":
		s.watchConsole(conn)
	default:
		if t != nil {
			// The browser reports a service worker too. Its page does only so that the
			// worker's script is not fetched before that.
			cdp.Send(conn, runtime.RunIfWaitingForDebugger, proto.Empty{})
			return
		}
		// A dedicated worker's requests pass the guard of its frame. These have none.
		s.watchConsole(conn)
		s.intercept(conn, nil)
	}
	conn.OnAttach(func(child *cdp.Session, info *target.Info) {
		s.locked(func() { s.attach(child, info, t) })
	})
	conn.OnDetach(func() { s.locked(func() { s.detach(conn, t) }) })
	setup = append(setup, s.watchNetwork(conn, t), autoAttach(conn, "iframe", "worker", "service_worker"))
	setup = append(setup, s.emulateUser(conn)...)
	setup = append(setup, cdp.Send(conn, runtime.RunIfWaitingForDebugger, proto.Empty{}))
	if info.Type == "page" {
		t.setup = setup
	}
}

func (s *Session) detach(conn *cdp.Session, t *tab) {
	s.log.abandon(func(r *flight) bool { return r.conn == conn })
	switch {
	case t == nil:
	case t.conn == conn:
		s.removeTab(t)
	default:
		t.prune(func(f *frameState) bool { return f.conn == conn })
	}
}

// prepareFrames sets up a target that holds documents: a tab, or a frame in a
// process of its own.
func (s *Session) prepareFrames(conn *cdp.Session, t *tab) []*cdp.Pending {
	t.watchFrames(conn)
	t.watchDialogs(conn)
	install := func(world, source string) *cdp.Pending {
		return cdp.Send(conn, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{
			Source: source, WorldName: world, RunImmediately: new(true),
		})
	}
	setup := []*cdp.Pending{
		cdp.Send(conn, cdppage.Enable, cdppage.EnableParams{}),
		s.watchConsole(conn),
		s.intercept(conn, t),
		cdp.Send(conn, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}),
		install("", settleScript()), install("", snapshot.Hook), install(worldName, snapshot.Script), install(worldName, inputScript),
	}
	if s.opts.Driver {
		return append(setup, t.followDriver(conn))
	}
	if s.opts.Pixels {
		setup = append(setup, install(worldName, selectScript))
	}
	return append(setup, t.interceptFileChooser(conn), s.watchCopies(conn), install(worldName, clipboardScript))
}

func (s *Session) emulateScreen(conn *cdp.Session) []*cdp.Pending {
	v := s.opts.Viewport
	width, height := int64(v.Width), int64(v.Height)
	setup := []*cdp.Pending{cdp.Send(conn, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: width, Height: height, ScreenWidth: width, ScreenHeight: height,
		DeviceScaleFactor: cmp.Or(v.Scale, 1), Mobile: v.Mobile,
	})}
	if v.Mobile {
		setup = append(setup, cdp.Send(conn, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true}))
	}
	return setup
}

func (s *Session) emulateUser(conn *cdp.Session) []*cdp.Pending {
	var setup []*cdp.Pending
	o := s.opts
	if o.UserAgent != "" || o.Locale != "" {
		setup = append(setup, cdp.Send(conn, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{
			UserAgent: cmp.Or(o.UserAgent, s.proc.UserAgent), AcceptLanguage: o.Locale,
		}))
	}
	if o.Locale != "" {
		setup = append(setup, cdp.Send(conn, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: o.Locale}))
	}
	if o.Timezone != "" {
		setup = append(setup, cdp.Send(conn, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: o.Timezone}))
	}
	return setup
}
