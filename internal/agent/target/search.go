package target

import (
	"slices"

	"errand/internal/agent/calendar"
	"errand/internal/page"
)

const (
	maxScrolls = 200
	maxPages   = 36 // of a calendar
)

// Search brings one missing target into the page: it turns a calendar's pages,
// waits for late content, and scrolls through lists that render only what is in
// view. It always comes to an end. The zero value is ready to use.
type Search struct {
	waits, scrolls, pages int
	seen                  map[Query]bool
	sweeps                map[string]*sweep // by the ref of the pane; the page has none
}

// sweep is the progress through one pane: to its end, then back to its start.
type sweep struct {
	begun, jumped, upwards, done bool
	// above says that there may be rows above that were not seen.
	above bool
	last  page.Room
}

// Next returns what to try next, or false when nothing is left. v must hold the
// whole page.
func (s *Search) Next(v *page.View, q Query) (page.Action, bool) {
	if v == nil {
		return s.Wait()
	}
	if p := calendar.Open(v); p != nil && q.Date != "" && s.pages < maxPages {
		if pager := p.Towards(q.Date); pager != nil {
			s.pages++
			return page.Action{Kind: page.Click, Target: page.Target{Ref: pager.Ref}}, true
		}
	}
	grew := s.note(v)
	if s.waits == 0 {
		return s.Wait()
	}
	for _, e := range v.Elements {
		if slices.Contains(e.Can, page.Scroll) && e.CoveredBy == "" {
			if a, ok := s.scroll(e.Ref, e.Scroll, grew); ok {
				a.Target.Ref = e.Ref
				return a, true
			}
		}
	}
	// Scrolling the page closes many menus, so it comes after the last wait.
	if a, ok := s.Wait(); ok {
		return a, true
	}
	return s.scroll("", v.Scroll, grew)
}

func (s *Search) begun() bool { return s.waits+s.pages > 0 }

// Wait returns the next and longer pause, or false after the last.
func (s *Search) Wait() (page.Action, bool) {
	pauses := []float64{0.5, 1.5, 3}
	if s.waits == len(pauses) {
		return page.Action{}, false
	}
	s.waits++
	return page.Action{Kind: page.Wait, Seconds: pauses[s.waits-1]}, true
}

// note reports whether the view holds anything that was not seen before.
func (s *Search) note(v *page.View) bool {
	if s.seen == nil {
		s.seen, s.sweeps = map[Query]bool{}, map[string]*sweep{}
	}
	before := len(s.seen)
	for _, e := range v.Elements {
		s.seen[Query{Name: e.Name, Role: e.Role, Near: e.Near}] = true
	}
	for _, line := range v.Lines {
		s.seen[Query{Name: line}] = true
	}
	return len(s.seen) > before
}

// scroll moves a screenful while that renders something new. When it does not, the
// pane is no virtual list, and only its far end may still load more.
func (s *Search) scroll(pane string, room page.Room, grew bool) (page.Action, bool) {
	w := s.sweeps[pane]
	if w == nil {
		w = &sweep{above: room.Up > 0}
		s.sweeps[pane] = w
	}
	w.above = w.above || w.begun && grew
	// A first scroll may only turn to the next part of a crowded viewport.
	stalled := w.begun && room == w.last && (w.jumped || grew)
	if !w.upwards && (room.Down == 0 || stalled) {
		w.upwards, w.begun, stalled = true, false, false
	}
	w.done = w.done || s.scrolls == maxScrolls || w.upwards && (room.Up == 0 || stalled || !w.above)
	if w.done {
		return page.Action{}, false
	}
	direction, rest := "down", room.Down
	if w.upwards {
		direction, rest = "up", -room.Up
	}
	a := page.Action{Kind: page.Scroll, Direction: direction}
	if w.jumped = w.begun && !grew; w.jumped {
		a = page.Action{Kind: page.Scroll, DY: float64(rest)}
	}
	w.begun, w.last = true, room
	s.scrolls++
	return a, true
}
