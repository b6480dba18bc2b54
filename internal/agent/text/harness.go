// Package text is the harness of the agents that read the page as text. It gives
// every brain the same state, actions and inputs, so that a difference in results
// is a difference between brains.
package text

import (
	"cmp"
	"context"
	"strings"

	"errand/internal/agent"
	"errand/internal/artifact"
	"errand/internal/page"
)

// Harness is what a brain is shown and what it may do.
type Harness string

const (
	// Full shows the whole snapshot and offers every action.
	Full Harness = "full"
	// Study shows a bare list of controls and offers five actions, as the study
	// that first compared a decisions model with a chat model did.
	Study Harness = "study"
)

// HarnessOf returns the harness that an agent's configuration asks for.
func HarnessOf(cfg agent.Config) Harness { return cmp.Or(Harness(cfg.Harness), Full) }

// Info returns what all agents on this harness have in common.
func (h Harness) Info(adapter string) agent.Info {
	return agent.Info{
		Adapter:        adapter,
		Sight:          page.Sight{Text: true, Beyond: h == Full},
		AnswersDialogs: h == Full,
		StopsOnLoop:    true,
		Settings:       map[string]string{"harness": string(h)},
	}
}

// Brain chooses the steps of one run.
type Brain interface {
	// Choose returns an error only when the provider broke or the meter refused.
	// The menu is made when it is asked for, since a brain that can write needs none.
	Choose(ctx context.Context, state State, menu func() Menu) (Choice, error)
}

// Choice is a brain's answer. Target and Text are the values of options on the menu,
// though a brain that can write may put anything in them.
type Choice struct {
	Op     Op
	Target string
	Text   string
	// Remember is kept in the history, which is all the memory that a brain has.
	Remember string
	// Record is the brain's part of the decision: its narration, questions and
	// repairs. Record.End, when set, ends the run whatever Op is.
	Record agent.Decision
}

// Begin starts a run with this brain.
func (h Harness) Begin(brief agent.Brief, brain Brain) agent.Session {
	s := &session{harness: h, brief: brief, brain: brain, dates: wantedDates(brief)}
	if h == Full {
		s.terms = Terms(brief.Goal + " " + strings.Join(inputLines(brief), " "))
	}
	return s
}

type session struct {
	harness Harness
	brief   agent.Brief
	brain   Brain
	dates   []wanted
	terms   []string // of the task, for hints
	history history
}

// Seek makes the session an agent.Seeker.
func (s *session) Seek(sight *page.Sight) { sight.Words = s.terms }

func (s *session) Decide(ctx context.Context, turn agent.Turn) (agent.Decision, error) {
	s.history.close(turn, s.harness)
	scene := s.look(turn.Observation)
	choice, err := s.brain.Choose(ctx, s.state(turn, scene), func() Menu { return s.menu(scene) })
	if err != nil {
		return agent.Decision{}, err
	}
	d := choice.Record
	d.Saw = scene.saw()
	switch {
	case d.End != nil:
	case choice.Op == Done:
		d.End = &agent.Ending{Status: artifact.Completed, Answer: choice.Text}
	case choice.Op == Stuck:
		d.End = &agent.Ending{Status: artifact.Stuck, Reason: cmp.Or(choice.Text, "the agent saw no way forward")}
	default:
		action, told := s.translate(choice, scene)
		d.Actions, d.Text = []page.Action{action}, cmp.Or(d.Text, told)
		s.history.open(told, choice.Remember, turn.Observation.URL)
	}
	return d, nil
}
