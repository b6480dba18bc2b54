package diagnose

import (
	"cmp"
	"net/url"
	"slices"
	"sort"

	"errand/internal/artifact"
	"errand/internal/page"
)

// trace is a run, with the questions that several rules ask of it.
type trace struct {
	*artifact.Run
	failed bool
	moves  []move
	// lastPage is the step that led to the page where the run ended.
	lastPage int
}

func newTrace(r *artifact.Run) *trace {
	t := &trace{Run: r, failed: r.Verdict == artifact.Fail, moves: movesOf(r), lastPage: len(r.Steps)}
	if len(r.Steps) > 0 {
		end := pathOf(r.Steps[len(r.Steps)-1].URL)
		for t.lastPage > 0 && pathOf(r.Steps[t.lastPage-1].URL) == end {
			t.lastPage--
		}
	}
	return t
}

func (t *trace) leftBehind(step int) bool { return step != wholeRun && step < t.lastPage }

// weigh returns r for trouble that may have failed the run, and a low rank for
// trouble that the agent left behind.
func (t *trace) weigh(step int, r rank) rank {
	if !t.failed || t.leftBehind(step) {
		return passing
	}
	return r
}

// lasting is weigh for trouble that leaves part of the task undone, which leaving
// the page does not mend.
func (t *trace) lasting(step int, r rank) rank {
	if t.failed && t.leftBehind(step) {
		return min(r, hindered)
	}
	return t.weigh(step, r)
}

// actionAt returns the step, and its last action, under way at a time. The
// action is nil for what happened before the agent first acted.
func (t *trace) actionAt(atMs int64) (int, *artifact.Action) {
	after := sort.Search(len(t.Steps), func(i int) bool { return t.Steps[i].AtMs > atMs })
	for i := after - 1; i >= 0; i-- {
		actions := t.Steps[i].Actions
		for j := len(actions) - 1; j >= 0; j-- {
			if a := &actions[j]; a.AtMs <= atMs && a.Cause != page.Skipped && !a.Kind.LooksOnly() {
				return i, a
			}
		}
	}
	return min(0, len(t.Steps)-1), nil
}

// dead reports whether a step changed nothing that matters. Any click may move the focus.
func (t *trace) dead(step int) bool {
	s := &t.Steps[step]
	if slices.ContainsFunc(s.Actions, func(a artifact.Action) bool { return a.Unsettled != "" }) {
		return false // its effect was still on the way
	}
	return s.NoEffect || s.FocusOnly && !t.leftNote(step)
}

// leftNote reports whether a step did something beside the page, such as a download.
func (t *trace) leftNote(step int) bool {
	if step+1 < len(t.Steps) {
		return len(t.Steps[step+1].Notes) > 0
	}
	return len(t.Downloads) > 0
}

// succeedsLater reports whether a later step acted on the same control, with effect.
func (t *trace) succeedsLater(step int, e *page.Element) bool {
	return e != nil && slices.ContainsFunc(t.moves, func(m move) bool {
		return m.step > step && m.action.Cause == "" && !t.dead(m.step) && sameControl(m.action.Element, e)
	})
}

func sameControl(a, b *page.Element) bool {
	return a != nil && b != nil && a.Role == b.Role && a.Name == b.Name && nearOf(a) == nearOf(b)
}

// at starts a finding about a step, and about the target of an action if a is not nil.
func at(step int, a *artifact.Action, kind, owner string) finding {
	f := finding{Finding: artifact.Finding{Kind: kind, Step: step, Owner: owner}}
	if a != nil && a.Element != nil {
		f.Element = a.Element.Name
		if box := a.Element.Box; box.Width > 0 && box.Height > 0 && !Scrolled(a) {
			f.Box = &box
		}
	}
	return f
}

// Scrolled reports whether the page had to scroll to an action's target. The
// element's box is then not where the pointer acted.
func Scrolled(a *artifact.Action) bool {
	if a.Element == nil || a.Point == nil || a.Target.Point != nil {
		return false
	}
	box := a.Element.Box
	return a.Point.X < box.X || a.Point.X > box.X+box.Width || a.Point.Y < box.Y || a.Point.Y > box.Y+box.Height
}

// seenURL is the page on which a step was decided. taskproof records only where it led.
func seenURL(s *artifact.Step) string { return cmp.Or(s.SeenURL, s.URL) }

// pathOf returns a URL without its origin and query, which differ between runs.
func pathOf(raw string) string {
	u, err := url.Parse(raw)
	if err != nil {
		return raw
	}
	if u.Path == "" {
		return "/"
	}
	return u.Path
}

func hostOf(raw string) string {
	u, err := url.Parse(raw)
	if err != nil {
		return ""
	}
	return u.Hostname()
}
