package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"errand/internal/page"
)

const (
	// pollInterval is the pause between looks at a page that is busy.
	pollInterval = 15 * time.Millisecond
	// maxCharge is the most that one look counts against the time for settling. So a
	// page on an overloaded machine gets as many looks as it needs.
	maxCharge = 100 * time.Millisecond
	// maxSettle bounds a settling by the clock, however little was charged.
	maxSettle = time.Minute
	// graceTime is how long something that may never come is awaited: a navigation
	// that was only asked for, a frame from a page that draws none, an image.
	graceTime = time.Second
	// loadTime is how long a whole document may take to fire its load event.
	loadTime = 3 * time.Second
)

// step is what the browser's events have told since the current action began.
// What the page's own scripts have started is tracked inside it, by js/settle.
type step struct {
	number       int
	tabExpected  bool
	popupLoads   bool // the expected tab will go on to load a page
	fileExpected bool // a download has been asked for
	fileBegun    bool
	shot         bool     // a glimpse has tried for a picture
	chores       int      // errand's own work on evidence, such as fetching a body
	failure      *refusal // why the active tab did not get where it was sent
	// held are requests of a page's load that outlasted a whole settling, one a line.
	// They are taken for long polls, and later loads await them only briefly.
	held string
}

// status is a document's answer to whether it has settled.
type status struct {
	Busy     string // what it still waits for
	Waiting  string // the requests among that which may be long polls, one a line
	Download bool   // a download link was followed
	Moved    bool   // it changed while its frames were counted
}

func (a status) merge(b status) status {
	return status{cmp.Or(a.Busy, b.Busy), a.Waiting + b.Waiting, a.Download || b.Download, a.Moved || b.Moved}
}

// Settle waits for what has been started in the active tab since the last wait,
// for callers that act on it by other means than Act.
func (s *Session) Settle(ctx context.Context) error {
	if _, err := s.settle(ctx); err != nil {
		return err
	}
	return s.begin(ctx, s.activeTab(), false)
}

// fail records that a navigation did not arrive. The caller holds the lock.
func (s *Session) fail(kind page.NoteKind, cause page.Cause, address, format string, args ...any) {
	s.note(kind, address, format, args...)
	s.step.failure, _ = errors.AsType[*refusal](refuse(cause, format, args...))
}

// begin draws the line between what was going on and what an action starts.
// Unless the action is a deed, what the last one started is still owed to Finish.
func (s *Session) begin(ctx context.Context, t *tab, deed bool) error {
	s.locked(func() {
		s.step = step{number: s.step.number + 1, chores: s.step.chores, held: s.step.held}
		t.glimpse = glimpse{}
		for _, f := range t.tree {
			f.requested, f.loading = false, false
		}
	})
	_, err := s.askFrames(ctx, t.frames(), fmt.Sprintf(`() => __errandSettle.begin(%t)`, deed))
	if interrupted(err) {
		return nil
	}
	return err
}

// settle waits until the active tab has finished what the action started. If it
// gives up, it names what was still under way.
func (s *Session) settle(ctx context.Context) (unsettled string, err error) {
	return s.settleFor(ctx, nil)
}

// settleFor also takes a glimpse for the observation that will follow, if one will.
func (s *Session) settleFor(ctx context.Context, sight *page.Sight) (unsettled string, err error) {
	var (
		spent    time.Duration // on the current document
		document int
		last     status
	)
	defer s.locked(func() { s.settled = document })
	for began := time.Now(); spent < s.limits.settle && time.Since(began) < maxSettle; {
		t, err := s.liveTab(ctx)
		if err != nil {
			return "", err
		}
		if doc := t.top().doc; doc != document {
			document, spent = doc, 0
		}
		looked := time.Now()
		var free bool
		last, free, err = s.look(ctx, t, spent, last.Busy != "", sight)
		switch {
		case errors.Is(err, errDialog):
			return "", nil
		case err != nil || last.Busy == "":
			return "", err
		}
		if !free {
			spent += min(time.Since(looked), maxCharge)
		}
	}
	s.locked(func() { s.step.held += last.Waiting })
	return shorten(s.opts.Secrets.Mask(last.Busy)), nil
}

// look checks once whether the tab has settled, and pauses if it has not. The time
// is free if it went on the top document, which has a limit of its own, or on
// starting a process for an inner one.
func (s *Session) look(ctx context.Context, t *tab, spent time.Duration, wasBusy bool, sight *page.Sight) (st status, free bool, err error) {
	var known int // the newest document
	idle, err := s.until(ctx, pollInterval, func() bool {
		known, t.glimpse = s.documents, glimpse{}
		free, st.Busy = t.awaitsDocument() || t.awaitsProcess(), s.loadingIn(t, spent)
		return st.Busy == "" || t.trouble != nil
	})
	if !idle && !free && err == nil {
		// A page that is short of CPU answers late, which makes the look a cheap one.
		if err = t.ping(ctx); errors.Is(err, errGone) {
			err = nil
		}
	}
	if !idle || err != nil {
		return st, free, err
	}
	frames := t.frames()
	// Asking for frames makes the browser draw them, so a busy page is only polled.
	if wasBusy {
		st, err = s.askFrames(ctx, frames, `options => __errandSettle.status(options)`)
	}
	if st.Busy == "" && err == nil {
		st, err = s.askAfterFrames(ctx, frames, sight)
	}
	if errors.Is(err, errGone) {
		st.Busy, err = "a navigation", nil
	}
	if err != nil {
		return st, false, err
	}
	if st.Busy == "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.step.fileExpected = s.step.fileExpected || st.Download
		if st.Busy = s.loadingIn(t, spent); t.hasDocumentAfter(known) {
			st.Busy = "a navigation"
		}
		return st, false, nil
	}
	return st, false, s.sleep(ctx, pollInterval)
}

// hasDocumentAfter reports whether the tab has a newer document than this one. An
// inner frame can load whole during one look, which has then not asked it. The
// caller holds the lock.
func (t *tab) hasDocumentAfter(known int) bool {
	return slices.ContainsFunc(t.tree, func(f *frameState) bool {
		return f.doc > known && (f.parent == "" || f.url != blankURL)
	})
}

// askAfterFrames lets the page draw two frames, and then asks what is going on.
// Only the top document counts them: a frame out of sight is given none.
func (s *Session) askAfterFrames(ctx context.Context, frames []*frame, sight *page.Sight) (status, error) {
	var g *glimpse
	if sight != nil {
		g = frames[0].tab.beginGlimpse(*sight)
	}
	top, drawn, err := s.askWhenDrawn(ctx, frames[0], `() => __errandSettle.firstFrame()`)
	if drawn && !top.Moved {
		err = g.walk(ctx, frames[0])
	}
	if drawn && err == nil {
		top, drawn, err = s.askWhenDrawn(ctx, frames[0], `options => __errandSettle.secondFrame(options)`)
	}
	if drawn && top.Busy == "" && !top.Moved {
		err = g.keep(ctx, frames[0])
	}
	if err != nil || top.Busy != "" {
		return top, err
	}
	if drawn {
		frames = frames[1:]
	}
	rest, err := s.askFrames(ctx, frames, `options => __errandSettle.status(options)`)
	return top.merge(rest), err
}

// askWhenDrawn makes a call that waits for a frame, which a page may never draw.
func (s *Session) askWhenDrawn(ctx context.Context, top *frame, fn string) (st status, drawn bool, err error) {
	drawing, cancel := context.WithTimeout(ctx, graceTime)
	defer cancel()
	st, err = s.askFrames(drawing, []*frame{top}, fn)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return st, false, nil
	}
	return st, err == nil, err
}

// askFrames calls the hook in each frame at once, and merges the answers.
func (s *Session) askFrames(ctx context.Context, frames []*frame, fn string) (status, error) {
	s.mu.Lock()
	options := map[string]any{"pixels": s.opts.Pixels, "held": s.step.held}
	s.mu.Unlock()
	answers := make([]status, len(frames))
	var group errgroup.Group
	for i, f := range frames {
		group.Go(func() error {
			got, err := f.invoke(ctx, f.main, true, "options => this.__errandSettle && ("+fn+")(options)", []any{options})
			switch {
			case errors.Is(err, errGone) && f.parent != nil:
				return nil
			case err != nil || got.Value == nil:
				return err
			}
			return json.Unmarshal(got.Value, &answers[i])
		})
	}
	err := group.Wait()
	var all status
	for _, answer := range answers {
		all = all.merge(answer)
	}
	return all, err
}

// loadingIn names what the browser is still loading for the current action.
// The caller holds the lock.
func (s *Session) loadingIn(t *tab, spent time.Duration) string {
	top, early := t.tree[0], spent < graceTime
	switch {
	case t != s.active || t.closing || early && s.step.tabExpected:
		return "a new tab"
	case !top.navigating.IsZero():
		return "the page's load"
	case s.downloads.running(s.step.number) || s.step.fileExpected && !s.step.fileBegun && spent < loadTime:
		return "a download"
	case s.step.chores > 0 && early:
		return "a request's body"
	}
	for _, f := range t.tree {
		if f.requested && early || f.loading && (spent < loadTime || f.parsing || !f.navigating.IsZero()) {
			return "the load of " + f.url
		}
	}
	for _, r := range s.log.flights {
		if r.step == s.step.number && r.tab == t && r.awaited() {
			return "a request for " + r.URL
		}
	}
	return ""
}

// awaited reports whether the page is likely to change when the request ends.
// The hook judges the requests that a document's scripts make, since only it
// knows what caused them.
func (r *flight) awaited() bool {
	brief := time.Since(r.began) < graceTime
	if r.kept && r.Status == 0 && time.Since(r.began) < loadTime {
		return true // Its status is evidence, even if the page does not care.
	}
	switch r.ResourceType {
	case "script", "stylesheet":
		return true
	case "image", "font":
		return brief
	case "websocket", "eventsource": // only until it is open
		return brief && r.Status == 0
	case "fetch", "xhr": // only a worker's
		return brief && r.conn != r.tab.conn && r.loader == ""
	}
	return false
}
