// Package loop detects an agent going round in circles: a cycle of (page state,
// actions) pairs. Paging and scrolling change the state, so they are no cycle.
package loop

import (
	"math"
	"slices"

	"errand/internal/page"
)

const (
	// MaxCycle is the length of the longest cycle that is detected.
	MaxCycle = 8
	// rounds is how often a cycle must be gone round to be reported.
	rounds = 2
	// idleRounds replaces rounds for a cycle that only waits and looks, which is
	// the right thing to do for a while on a slow page.
	idleRounds = 5
	// jitter is how far apart, in pixels, two aims at the same spot may land.
	jitter = 12
	// rowHeight is the tallest control on which every point does the same. A canvas
	// or a map is one element, yet each point on it is another action.
	rowHeight = 80
)

// Detector follows the steps of one run. The zero value is ready to use.
type Detector struct {
	steps []step
	// quiet counts the steps left of the round after a report.
	quiet int
}

type step struct {
	state string
	moves []move
}

// move is an action, with the element that it reached.
type move struct {
	page.Action
	element *page.Element
}

// Add records that actions were taken on the page with this state, and returns
// the length of the cycle that they close, or zero. outcomes may be shorter than
// actions. A cycle is reported again only after one more whole round, because the
// way out of a cycle often starts with its first step.
func (d *Detector) Add(state string, actions []page.Action, outcomes []page.Outcome) (cycle int) {
	s := step{state: state}
	for i, a := range actions {
		m := move{Action: a}
		if i < len(outcomes) {
			m.element = outcomes[i].Element
		}
		s.moves = append(s.moves, m)
	}
	d.steps = append(d.steps, s)
	if d.quiet > 0 {
		d.quiet--
		return 0
	}
	for n := 1; n <= MaxCycle; n++ {
		if d.repeats(n) {
			d.quiet = n - 1
			return n
		}
	}
	return 0
}

// repeats reports whether the run ends in enough rounds of its last n steps.
func (d *Detector) repeats(n int) bool {
	if len(d.steps) < n {
		return false
	}
	need := idleRounds * n
	if slices.ContainsFunc(d.steps[len(d.steps)-n:], step.touches) {
		need = rounds * n
	}
	if len(d.steps) < need {
		return false
	}
	tail := d.steps[len(d.steps)-need:]
	return slices.EqualFunc(tail[:need-n], tail[n:], func(a, b step) bool {
		return a.state == b.state && slices.EqualFunc(a.moves, b.moves, move.same)
	})
}

// touches reports whether the step does more than wait and look.
func (s step) touches() bool {
	return slices.ContainsFunc(s.moves, func(m move) bool { return !m.Kind.LooksOnly() })
}

func (m move) same(o move) bool {
	return m.what() == o.what() && m.sameAim(o) && sameTarget(m.To, o.To)
}

// intent is what an action does, apart from where, how far and for how long.
type intent struct {
	kind                                              page.Kind
	text, key, modifiers, button, direction, url, tab string
	count                                             int
	accept, left, up                                  bool
}

func (m move) what() intent {
	return intent{
		m.Kind, m.Text, m.Key, m.Modifiers, m.Button, m.Direction, m.URL, m.Tab,
		max(m.Count, 1), m.Accept, m.DX < 0, m.DY < 0,
	}
}

// sameAim compares elements by what and where they are, since a re-render gives
// the same control a new ref.
func (m move) sameAim(o move) bool {
	if sameTarget(m.Target, o.Target) {
		return true
	}
	a, b := m.element, o.element
	if a == nil || b == nil || m.Target.Point != nil && a.Box.Height > rowHeight {
		return false
	}
	return a.Role == b.Role && a.Name == b.Name && a.Near == b.Near && near(a.Box.Center(), b.Box.Center())
}

func sameTarget(a, b page.Target) bool {
	if a.Point != nil && b.Point != nil {
		return near(*a.Point, *b.Point)
	}
	return a == b
}

func near(a, b page.Point) bool { return math.Hypot(a.X-b.X, a.Y-b.Y) <= jitter }
