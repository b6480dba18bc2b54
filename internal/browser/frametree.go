package browser

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"errand/internal/cdp"
	"errand/internal/pattern"
)

const blankURL = "about:blank"

// frameState is what events have told of a frame.
type frameState struct {
	id, parent proto.FrameID
	conn       *cdp.Session
	url        string
	failed     bool // it shows the browser's error page
	doc        int
	main, own  world // the page's world and errand's

	requested   bool           // the page has asked for a navigation that has not begun
	navigating  time.Time      // since when a document has been awaited; calls are held meanwhile
	destination string         // the address of that document
	loader      proto.LoaderID // and the id of its request
	parsing     bool           // its document is not yet whole; known only for the root of a target
	loading     bool           // a load that the current step started is under way
	stuck       bool           // its process has crashed or hung
}

// world is a JavaScript execution context. Only its unique id is safe from
// reuse by another process, but some commands take only the other.
type world struct {
	id     runtime.ExecutionContextID
	unique string
}

func (t *tab) state(id proto.FrameID) *frameState {
	if i := slices.IndexFunc(t.tree, func(f *frameState) bool { return f.id == id }); i >= 0 {
		return t.tree[i]
	}
	return nil
}

// adopt records that a frame is now reached through conn.
func (t *tab) adopt(id, parent proto.FrameID, conn *cdp.Session) *frameState {
	f := t.state(id)
	if f == nil {
		t.s.documents++
		f = &frameState{id: id, parent: parent, url: blankURL, doc: t.s.documents}
		t.tree = append(t.tree, f)
	}
	if f.conn != conn {
		f.conn, f.main, f.own, f.stuck = conn, world{}, world{}, false
	}
	return f
}

// prune removes the child frames that match, with their descendants.
func (t *tab) prune(match func(*frameState) bool) {
	gone := map[proto.FrameID]bool{}
	t.tree = slices.DeleteFunc(t.tree, func(f *frameState) bool {
		gone[f.id] = f.parent != "" && (gone[f.parent] || match(f))
		return gone[f.id]
	})
	t.s.log.abandon(func(r *flight) bool { return gone[r.frame] })
}

// watchFrames keeps the tree up to date from the events of one target.
func (t *tab) watchFrames(conn *cdp.Session) {
	s := t.s
	on(s, conn, cdppage.FrameAttached, func(e *cdppage.EventFrameAttached) { t.adopt(e.FrameID, e.ParentFrameID, conn) })
	on(s, conn, cdppage.FrameDetached, func(e *cdppage.EventFrameDetached) {
		if e.Reason != cdppage.FrameDetachedReasonSwap {
			t.prune(func(f *frameState) bool { return f.id == e.FrameID })
		}
	})
	on(s, conn, cdppage.FrameNavigated, func(e *cdppage.EventFrameNavigated) { t.committed(conn, e.Frame) })
	on(s, conn, cdppage.NavigatedWithinDocument, func(e *cdppage.EventNavigatedWithinDocument) {
		t.update(e.FrameID, func(f *frameState) { f.url, f.requested = e.URL, false })
	})
	t.watchLoading(conn)
	t.watchWorlds(conn)
}

func (t *tab) update(id proto.FrameID, change func(*frameState)) {
	if f := t.state(id); f != nil {
		change(f)
	}
}

func (t *tab) committed(conn *cdp.Session, doc *proto.Frame) {
	s := t.s
	t.prune(func(f *frameState) bool { return f.parent == doc.ID })
	s.log.abandon(func(r *flight) bool { return r.frame == doc.ID && r.loader != doc.LoaderID })
	f := t.adopt(doc.ID, doc.ParentID, conn)
	s.documents++
	f.doc, f.failed = s.documents, doc.UnreachableURL != ""
	f.url = cmp.Or(doc.UnreachableURL, doc.URL+doc.URLFragment, blankURL)
	// The page's process may tell of one document after the browser has told of the next.
	if f.loader == doc.LoaderID || !t.fetching(f) {
		f.requested, f.navigating = false, time.Time{}
	}
	if origin := pattern.Origin(doc.URL); origin != "" && f.parent == "" {
		s.origins[origin] = true
	}
	f.parsing = t.rootOf(conn) == f
	if f.parent == "" {
		if t.glimpse = (glimpse{}); t.replaced != nil {
			t.replaced(errGone)
		}
		s.checkArrival(t, f.url)
	}
}

func (t *tab) watchLoading(conn *cdp.Session) {
	s := t.s
	on(s, conn, cdppage.WindowOpen, func(e *cdppage.EventWindowOpen) {
		s.step.tabExpected, s.step.popupLoads = true, pattern.Origin(e.URL) != ""
	})
	on(s, conn, cdppage.FrameRequestedNavigation, func(e *cdppage.EventFrameRequestedNavigation) {
		switch {
		case pattern.Origin(e.URL) == "": // mailto: and the like lead nowhere.
		case e.Disposition == cdppage.ClientNavigationDispositionCurrentTab:
			t.update(e.FrameID, func(f *frameState) { f.requested = true })
		case e.Disposition != cdppage.ClientNavigationDispositionDownload:
			s.step.tabExpected, s.step.popupLoads = true, true
		}
	})
	on(s, conn, cdppage.FrameStartedNavigating, func(e *cdppage.EventFrameStartedNavigating) {
		// A navigation that the page did not ask for shows where a driver works.
		if top := t.tree[0]; s.opts.Driver && e.FrameID == top.id && !top.requested {
			s.activate(t)
		}
		if strings.HasPrefix(string(e.NavigationType), "history") {
			t.tree[0].requested = false // A step through history may move only an inner frame.
		}
		if e.NavigationType != cdppage.FrameStartedNavigatingNavigationTypeSameDocument &&
			e.NavigationType != cdppage.FrameStartedNavigatingNavigationTypeHistorySameDocument {
			t.update(e.FrameID, func(f *frameState) { f.depart(e.URL, e.LoaderID) })
		}
	})
	on(s, conn, cdppage.FrameStoppedLoading, func(e *cdppage.EventFrameStoppedLoading) {
		if f := t.state(e.FrameID); f != nil && !t.fetching(f) {
			f.halt()
		}
	})
	on(s, conn, cdppage.DomContentEventFired, func(*cdppage.EventDomContentEventFired) {
		if root := t.rootOf(conn); root != nil {
			root.parsing = false
		}
	})
}

// rootOf returns the outermost frame of a target, or nil.
func (t *tab) rootOf(conn *cdp.Session) *frameState {
	if i := slices.IndexFunc(t.tree, func(f *frameState) bool { return f.conn == conn }); i >= 0 {
		return t.tree[i]
	}
	return nil
}

// awaitsProcess reports whether the document of an inner frame has come, and only
// the browser has yet to show it.
func (t *tab) awaitsProcess() bool {
	return slices.ContainsFunc(t.tree[1:], func(f *frameState) bool {
		return f.loading && t.fetching(f) && t.s.log.flights[network.RequestID(f.loader)].Status != 0
	})
}

// depart records that the frame has begun to fetch another document.
func (f *frameState) depart(to string, loader proto.LoaderID) {
	f.requested, f.loading = false, true
	f.navigating, f.destination, f.loader = time.Now(), to, loader
}

// stillDeparting undoes a halt that belonged to the last document. Its process can
// tell of it between the start of the next navigation and that one's request.
func (f *frameState) stillDeparting(loader proto.LoaderID) {
	if f.loader == loader && f.navigating.IsZero() {
		f.depart(f.destination, loader)
	}
}

// halt records that the frame is no longer loading anything.
func (f *frameState) halt() { f.navigating, f.parsing, f.loading = time.Time{}, false, false }

// fetching reports whether the request for the frame's next document is under way.
func (t *tab) fetching(f *frameState) bool {
	return !f.navigating.IsZero() && t.s.log.flights[network.RequestID(f.loader)] != nil
}

func (t *tab) watchWorlds(conn *cdp.Session) {
	forget := func(gone func(world) bool) {
		for _, f := range t.tree {
			for _, w := range []*world{&f.main, &f.own} {
				if f.conn == conn && gone(*w) {
					*w = world{}
				}
			}
		}
	}
	on(t.s, conn, runtime.ExecutionContextsCleared, func(*runtime.EventExecutionContextsCleared) {
		forget(func(world) bool { return true })
	})
	on(t.s, conn, runtime.ExecutionContextDestroyed, func(e *runtime.EventExecutionContextDestroyed) {
		forget(func(w world) bool { return w.unique == e.ExecutionContextUniqueID })
	})
	on(t.s, conn, runtime.ExecutionContextCreated, func(e *runtime.EventExecutionContextCreated) {
		var about struct {
			FrameID   proto.FrameID
			IsDefault bool
		}
		if json.Unmarshal(e.Context.AuxData, &about) != nil {
			return
		}
		t.update(about.FrameID, func(f *frameState) {
			switch created := (world{e.Context.ID, e.Context.UniqueID}); {
			case f.conn != conn:
			case about.IsDefault:
				f.main = created
			case e.Context.Name == worldName:
				f.own = created
			}
		})
	})
}
