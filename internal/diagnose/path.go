package diagnose

import (
	"strings"

	"errand/internal/artifact"
	"errand/internal/page"
)

// move is an action that takes a task forward. Looking, scrolling and focusing
// are left out, and filling equals typing, so that a pixel agent and a text agent
// that take the same route make the same moves.
type move struct {
	step   int
	action *artifact.Action
	key    string
}

func entersText(k page.Kind) bool { return k == page.Fill || k == page.Type || k == page.Select }

func movesOf(r *artifact.Run) []move {
	var moves []move
	for i := range r.Steps {
		for j := range r.Steps[i].Actions {
			a := &r.Steps[i].Actions[j]
			if key := moveKey(a, seenURL(&r.Steps[i])); key != "" {
				moves = append(moves, move{i, a, key})
			}
		}
	}
	return moves
}

func moveKey(a *artifact.Action, url string) string {
	if a.Cause == page.Skipped || a.Kind.LooksOnly() || onlyFocuses(a) {
		return ""
	}
	switch a.Kind {
	case page.Scroll, page.ScrollTo, page.Hover, page.MouseUp, page.KeyDown, page.KeyUp:
		return ""
	case page.Fill, page.Type, page.Select:
		return "enter " + strings.ToLower(strings.TrimSpace(a.Text))
	case page.Press:
		if key := strings.ToLower(a.Key); key != "enter" && key != "return" {
			return ""
		}
		return "submit"
	case page.Navigate:
		return "navigate " + pathOf(a.URL)
	}
	if e := a.Element; e != nil {
		return strings.Join([]string{string(a.Kind), e.Role, e.Name, nearOf(e)}, "\x00")
	}
	return string(a.Kind) + " on " + pathOf(url)
}

// Fork is where the paths of two runs part.
type Fork struct {
	// Steps is the step of each run at which they part.
	Steps [2]int `json:"steps"`
	// Moves is what each did there. It is empty for a run that did no more.
	Moves [2]string `json:"moves"`
}

// FindFork returns where two runs of a task parted, or nil when they took the
// same path. Between a pass and a failure, that is the difference that best
// explains the failure, and otherwise the first.
func FindFork(a, b *artifact.Run) *Fork {
	traces := [2]*trace{newTrace(a), newTrace(b)}
	moves := [2][]move{traces[0].moves, traces[1].moves}
	for side, t := range traces {
		if !t.failed || traces[1-side].Verdict != artifact.Pass {
			continue
		}
		gaps, _ := align(t.moves, moves[1-side])
		if g, found := t.tellingGap(gaps); found {
			moves[side], moves[1-side] = g.made, g.missed
			if g.next != nil {
				moves[side] = append(g.made, *g.next)
			}
		}
	}
	n := shared(moves[0], moves[1])
	if n == len(moves[0]) && n == len(moves[1]) {
		return nil
	}
	var fork Fork
	for side, m := range moves {
		fork.Steps[side] = max(len(traces[side].Steps)-1, 0)
		if n < len(m) {
			fork.Steps[side], fork.Moves[side] = m[n].step, Describe(m[n].action)
		}
	}
	return &fork
}

// shared counts the moves with which both paths begin.
func shared(a, b []move) (n int) {
	for n < len(a) && n < len(b) && a[n].key == b[n].key {
		n++
	}
	return n
}
