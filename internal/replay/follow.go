package replay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"errand/internal/agent"
	"errand/internal/agent/target"
	"errand/internal/artifact"
	"errand/internal/page"
	"errand/internal/pattern"
)

// New returns the agent that follows a trajectory. Wherever the site differs from
// the recording, it ends as stuck. viewport is the live agent's own, if it has one.
func New(t Trajectory, viewport *page.Viewport) agent.Agent { return follower{t, viewport} }

type follower struct {
	trajectory Trajectory
	viewport   *page.Viewport
}

func (f follower) Info() agent.Info {
	recorded := (*page.Viewport)(f.trajectory.Viewport)
	return agent.Info{
		Adapter:        "replay",
		Sight:          page.Sight{Text: true, Whole: true, Pixels: recorded != nil},
		AnswersDialogs: true,
		Viewport:       cmp.Or(f.viewport, recorded),
	}
}

func (f follower) Begin(_ context.Context, brief agent.Brief) (agent.Session, error) {
	t := f.trajectory.movedTo(brief)
	s := &session{path: target.Path{Name: "replay"}}
	for _, step := range t.Steps {
		s.path.Steps = append(s.path.Steps, step.plan())
	}
	if t.Answer != nil {
		s.path.Answer = t.Answer.Text
		s.witness = &witness{answer: t.Answer, today: brief.Today, seen: map[string]bool{}}
	}
	return s, nil
}

type session struct {
	path    target.Path
	witness *witness // nil when there is no answer
	late    target.Search
}

func (s *session) Decide(ctx context.Context, turn agent.Turn) (agent.Decision, error) {
	if turn.Step == 0 {
		s.resolvePaths(turn.Observation.URL)
	}
	d, err := s.path.Decide(ctx, turn)
	if s.witness != nil {
		s.witness.see(turn.Observation.Text)
		if d.End != nil && d.End.Status == artifact.Completed {
			d = s.vouch(d)
		}
	}
	// The step limit is for agents that decide. One recorded step may have held many actions.
	d.Uncounted = true
	return d, err
}

// Seek makes the session an agent.Seeker.
func (s *session) Seek(sight *page.Sight) { s.path.Seek(sight) }

// resolvePaths undoes relative, against the page on which this run began.
func (s *session) resolvePaths(firstURL string) {
	for i := range s.path.Steps {
		if a := &s.path.Steps[i].Action; strings.HasPrefix(a.URL, "/") {
			a.URL = pattern.Origin(firstURL) + a.URL
		}
	}
}

// vouch lets the recorded answer through only once the site has borne it out.
func (s *session) vouch(end agent.Decision) agent.Decision {
	doubt := s.witness.doubt()
	if doubt == "" {
		return end
	}
	if wait, ok := s.late.Wait(); ok {
		return agent.Decision{Text: "Waiting: " + doubt, Actions: []page.Action{wait}}
	}
	return agent.Decision{End: &agent.Ending{Status: artifact.Stuck, Reason: doubt}}
}

func (s Step) plan() target.Step {
	return target.Step{
		Action: page.Action{
			Kind: s.Do, Target: page.Target{CSS: s.On.CSS, Text: s.On.Text}, Via: s.Via, To: page.Target{CSS: s.To.CSS, Text: s.To.Text, Point: s.To.At},
			Text: s.Text, Key: s.Key, Modifiers: s.Modifiers, Button: s.Button, Count: s.Count, Direction: s.Direction,
			DX: s.DX, DY: s.DY, Seconds: s.Seconds, URL: s.URL, Tab: s.Tab, Accept: s.Accept,
		},
		Target: s.On.query(s.Do),
		To:     s.To.query(""),
		Aim:    s.aim,
	}
}

func (t Target) query(kind page.Kind) *target.Query {
	if t.Role == "" {
		return nil
	}
	return &target.Query{Role: t.Role, Name: t.Name, Near: t.Near, Date: t.Date, For: kind, Exact: true}
}

// aim places a pixel agent's action. The browser does not check what lies under a
// point, as it does for an element, so that is done here.
func (s Step) aim(a *page.Action, e *page.Element, obs *page.Observation) error {
	at := s.On.At
	switch {
	case at == nil:
		return nil
	case e != nil && (e.Offscreen || e.CoveredBy != ""):
		return fmt.Errorf("%s is covered or out of view", s.On.query(s.Do))
	case e != nil:
		a.Target = page.At(e.Box.X+at.X, e.Box.Y+at.Y)
		return nil
	}
	a.Target = page.Target{Point: at}
	if obs.View == nil || s.Do != page.Click {
		return nil
	}
	if i := slices.IndexFunc(obs.View.Elements, func(e page.Element) bool {
		x, y := at.X-e.Box.X, at.Y-e.Box.Y
		return slices.Contains(e.Can, page.Click) && e.CoveredBy == "" && !e.Offscreen && x >= 0 && y >= 0 && x < e.Box.Width && y < e.Box.Height
	}); i >= 0 {
		return fmt.Errorf("the recorded click hit no control, but now %q is there", obs.View.Elements[i].Name)
	}
	return nil
}
