package browser

import (
	"context"
	"slices"
	"strconv"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/inspector"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"errand/internal/cdp"
	"errand/internal/page"
)

// tab is a top-level page. Its state is guarded by the session's lock.
type tab struct {
	s      *Session
	id     string
	target target.ID
	conn   *cdp.Session
	opener *tab
	popup  bool // a page opened it, not the agent
	setup  []*cdp.Pending

	closing bool
	tree    []*frameState                         // parents before their children
	dialog  *page.Dialog                          // open, and left for the agent
	asked   *cdppage.EventJavascriptDialogOpening // that dialog, unmasked
	dialogs int                                   // counts their openings and closings
	chooser *fileChooser                          // the last one that the page opened
	// picture is the last screenshot. It is guarded by the camera.
	picture *page.Image
	glimpse glimpse
	// replaced ends the wait for a screenshot when a new document comes.
	replaced context.CancelCauseFunc
	// trouble is why the page cannot be called: a dialog, a crash, a hang, or its
	// end. troubled is closed while there is one.
	trouble  error
	troubled chan struct{}
}

func (t *tab) setTrouble(err error) {
	switch {
	case err == nil && t.trouble != nil:
		t.troubled = make(chan struct{})
	case err != nil && t.trouble == nil:
		close(t.troubled)
	}
	t.trouble = err
}

// admitTab makes a new page the active tab, unless there are too many.
func (s *Session) admitTab(conn *cdp.Session, info *target.Info) *tab {
	expected := s.step.tabExpected
	s.step.tabExpected = false
	if len(s.tabs) >= s.limits.tabs {
		s.note(page.NoteTabClosed, "", "A new tab was closed at once, because %d are open.", s.limits.tabs)
		if s.refused++; s.refused > s.limits.tabs {
			s.end(ErrTooManyTabs)
		}
		// Its opener waits until it runs, so it must run; but nothing may leave it.
		refuseRequests(conn)
		cdp.Send(conn, runtime.RunIfWaitingForDebugger, proto.Empty{})
		s.closeTarget(info.TargetID)
		return nil
	}
	s.opened++
	t := &tab{s: s, id: "t" + strconv.Itoa(s.opened), target: info.TargetID, conn: conn, troubled: make(chan struct{})}
	t.opener = s.tabWhere(func(other *tab) bool { return other.target == info.OpenerID })
	t.popup = expected || t.opener != nil
	t.adopt(proto.FrameID(info.TargetID), "", conn)
	t.tree[0].requested = s.step.popupLoads
	s.step.popupLoads = false
	on(s, conn, inspector.TargetCrashed, func(*inspector.EventTargetCrashed) { t.setTrouble(errTabCrashed) })
	s.tabs = append(s.tabs, t)
	s.activate(t)
	s.note(page.NoteTabOpened, t.id, "Tab %s opened, and is now the active tab.", t.id)
	return t
}

// removeTab forgets a closed tab. The agent returns to the tab that opened it.
func (s *Session) removeTab(t *tab) {
	t.dialog = nil
	t.setTrouble(errGone)
	s.closed = append(s.closed, t.tree[0].id)
	s.tabs = slices.DeleteFunc(s.tabs, func(other *tab) bool { return other == t })
	if t != s.active || len(s.tabs) == 0 {
		s.note(page.NoteTabClosed, t.id, "Tab %s closed.", t.id)
		return
	}
	next := s.tabs[len(s.tabs)-1]
	if slices.Contains(s.tabs, t.opener) {
		next = t.opener
	}
	s.activate(next)
	s.note(page.NoteTabClosed, t.id, "Tab %s closed; the active tab is now %s.", t.id, next.id)
}

func (s *Session) activate(t *tab) {
	if s.active == t {
		return
	}
	if s.active != nil && s.active.dialog != nil {
		s.active.answer(false, "") // It could hold up the new tab's process.
	}
	s.active = t
	cdp.Send(t.conn, cdppage.BringToFront, proto.Empty{})
}

func (s *Session) tabWhere(match func(*tab) bool) *tab {
	if i := slices.IndexFunc(s.tabs, match); i >= 0 {
		return s.tabs[i]
	}
	return nil
}

func (s *Session) activeTab() *tab {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.active
}

// liveTab returns the active tab, and opens a blank one if the last has closed.
func (s *Session) liveTab(ctx context.Context) (*tab, error) {
	s.mu.Lock()
	t, none := s.active, len(s.tabs) == 0
	s.mu.Unlock()
	if err := context.Cause(s.life); err != nil {
		return nil, err
	}
	if none {
		return s.newTab(ctx)
	}
	return t, nil
}

// newTab opens a blank tab, and waits until it is set up.
func (s *Session) newTab(ctx context.Context) (*tab, error) {
	created, err := ask(ctx, s.proc, target.CreateTarget, target.CreateTargetParams{URL: blankURL, BrowserContextID: s.context})
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	t := s.tabWhere(func(t *tab) bool { return t.target == created.TargetID })
	s.mu.Unlock()
	if t == nil {
		return nil, refuse(page.Invalid, "%d tabs are open, which is the limit; close one first", s.limits.tabs)
	}
	return t, s.proc.wait(ctx, t.setup...)
}

func (s *Session) tabNamed(id string) (*tab, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.tabWhere(func(t *tab) bool { return t.id == id || id == "" && t == s.active }); t != nil {
		return t, nil
	}
	return nil, refuse(page.Invalid, "there is no tab %q", id)
}

func (s *Session) switchTab(id string) error {
	t, err := s.tabNamed(id)
	if err == nil {
		s.locked(func() { s.activate(t) })
	}
	return err
}

// cycleTabs activates the tab so many places after the active one.
func (s *Session) cycleTabs(places int) {
	s.locked(func() {
		if n := len(s.tabs); n > 0 {
			s.activate(s.tabs[(slices.Index(s.tabs, s.active)+places+n)%n])
		}
	})
}

func (s *Session) closeTab(ctx context.Context, id string) error {
	t, err := s.tabNamed(id)
	if err != nil {
		return err
	}
	s.mu.Lock()
	last := len(s.tabs) == 1
	s.mu.Unlock()
	if last {
		return refuse(page.Invalid, "the only tab cannot be closed")
	}
	s.closeTarget(t.target)
	_, err = s.until(ctx, browserPatience, func() bool { return !slices.Contains(s.tabs, t) })
	return err
}

// closeIfUnused closes a popup whose first address turned out not to be a page.
func (t *tab) closeIfUnused() {
	if top := t.tree[0]; t.popup && top.url == blankURL && top.destination != "" {
		t.closing = true
		t.s.closeTarget(t.target)
	}
}

func (s *Session) closeTarget(id target.ID) {
	cdp.Send(s.proc.Root(), target.CloseTarget, target.CloseTargetParams{TargetID: id})
}

// listTabs describes the open tabs, masked. It asks only the browser, so a page
// that is held up does not matter.
func (s *Session) listTabs(ctx context.Context, active *tab) ([]page.Tab, error) {
	s.mu.Lock()
	list := make([]page.Tab, len(s.tabs))
	asked := make([]*cdp.Pending, len(s.tabs))
	for i, t := range s.tabs {
		list[i] = page.Tab{ID: t.id, URL: s.opts.Secrets.Mask(t.tree[0].url), Active: t == active}
		asked[i] = cdp.Send(s.proc.Root(), target.GetTargetInfo, target.GetTargetInfoParams{TargetID: t.target})
	}
	s.mu.Unlock()
	for i, pending := range asked {
		var got target.GetTargetInfoResult
		if s.proc.wait(ctx, pending) == nil && pending.Decode(&got) == nil {
			list[i].Title = shorten(s.opts.Secrets.Mask(got.TargetInfo.Title))
		}
	}
	return list, context.Cause(ctx)
}

// driverBinding is the function by which js/input.js reports that a tab is in use.
const driverBinding = "errandInUse"

// followDriver makes the tab active whenever it gets input, which is how a
// driver shows where it works.
func (t *tab) followDriver(conn *cdp.Session) *cdp.Pending {
	on(t.s, conn, runtime.BindingCalled, func(e *runtime.EventBindingCalled) {
		if e.Name == driverBinding {
			t.s.activate(t)
		}
	})
	return cdp.Send(conn, runtime.AddBinding, runtime.AddBindingParams{Name: driverBinding, ExecutionContextName: worldName})
}
