package browser

import (
	"context"
	"reflect"
	"time"

	"errand/internal/cdp"
	"errand/internal/page"
	"errand/internal/snapshot"
)

// glimpseLife is how long after settling a glimpse may stand for the page.
const glimpseLife = 100 * time.Millisecond

// glimpse is the slow parts of an observation, done during the last two frames of
// a settling: the picture from the start, and the walk between the two. It counts
// only if nothing at all happened during those frames. Either part may be missing.
type glimpse struct {
	shot     *cdp.Pending
	options  walkOptions
	top      *snapshot.Frame
	requests int // how many had begun before it
	settled  time.Time
}

// ActToObserve is Act for an action that Observe will follow, with this sight.
// That observation is then much quicker.
func (s *Session) ActToObserve(ctx context.Context, a page.Action, sight page.Sight) (page.Outcome, error) {
	s.view.foreseen, s.view.glimpsing = &sight, 0
	out, err := s.Act(ctx, a)
	s.view.foreseen, out.Observing = nil, s.view.glimpsing
	return out, err
}

// beginGlimpse starts the picture, unless it could not be vouched for: secrets must
// be located first, and inner frames draw in their own time.
func (t *tab) beginGlimpse(sight page.Sight) *glimpse {
	s := t.s
	s.mu.Lock()
	defer s.mu.Unlock()
	g := &glimpse{options: walkFor(sight), requests: s.log.begun}
	// A page that has been busy once in this step will often be so again.
	if !s.step.shot && !s.shotsRescale() && s.opts.Secrets.Empty() && !s.view.last.scene.ShowsFrame() {
		g.shot, s.step.shot = t.startShot(jpegQuality), true
	}
	return g
}

func (g *glimpse) walk(ctx context.Context, top *frame) (err error) {
	if g != nil {
		began := time.Now()
		g.top, err = top.survey(ctx, "glimpse", g.options)
		top.tab.s.view.glimpsing += time.Since(began)
	}
	return err
}

// keep offers the glimpse to the next observation, if the page is as it was.
func (g *glimpse) keep(ctx context.Context, top *frame) error {
	if g == nil || g.top == nil {
		return nil
	}
	var holds bool
	if err := top.ask(ctx, &holds, "glimpseHolds"); err != nil || !holds {
		return err
	}
	if g.top.ShowsFrame() {
		g.shot = nil
	}
	t := top.tab
	t.s.locked(func() {
		if g.requests == t.s.log.begun && t.tree[0].doc == top.doc {
			g.settled = time.Now()
			t.glimpse = *g
		}
	})
	return nil
}

// takeShot returns the glimpse's picture, once, or nil.
func (t *tab) takeShot() (shot *cdp.Pending) {
	t.useGlimpse(func(g *glimpse) { shot, g.shot = g.shot, nil })
	return shot
}

// takeWalk returns the glimpse's walk, once, or nil.
func (t *tab) takeWalk(options walkOptions) (top *snapshot.Frame) {
	t.useGlimpse(func(g *glimpse) {
		if reflect.DeepEqual(g.options, options) {
			top, g.top = g.top, nil
		}
	})
	return top
}

func (t *tab) useGlimpse(use func(*glimpse)) {
	t.s.mu.Lock()
	defer t.s.mu.Unlock()
	if time.Since(t.glimpse.settled) < glimpseLife {
		use(&t.glimpse)
	}
}
