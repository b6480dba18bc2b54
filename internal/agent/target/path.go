package target

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"errand/internal/agent"
	"errand/internal/artifact"
	"errand/internal/page"
)

// Step is an action whose targets are still to be found.
type Step struct {
	Action page.Action
	// Target and To, where set, give Action.Target and Action.To.
	Target, To *Query
	// Aim, if set, has the last word: it gets the target, or nil for a step with
	// none, and may adjust the action or refuse it.
	Aim func(*page.Action, *page.Element, *page.Observation) error
}

// Path is a session that follows fixed steps, one in each decision. It ends as
// stuck at the first step that cannot be taken.
type Path struct {
	// Name is what messages call the path.
	Name   string
	Steps  []Step
	Answer string

	next   int
	tried  bool // the last decision was Steps[next]
	again  bool // Steps[next] has failed before
	search Search
}

// Decide takes the next step, or looks for its target.
func (p *Path) Decide(_ context.Context, turn agent.Turn) (agent.Decision, error) {
	if p.tried {
		p.tried = false
		if i := slices.IndexFunc(turn.Outcomes, func(o page.Outcome) bool { return !o.OK() }); i >= 0 {
			p.again = true
			return p.failed(turn.Outcomes[i]), nil
		}
		p.advance()
	}
	obs := turn.Observation
	// The browser closes an alert by itself, and leaves a note.
	if p.answersDialog() && obs.Dialog == nil &&
		slices.ContainsFunc(obs.Notes, func(n page.Note) bool { return n.Kind == page.NoteDialog }) {
		p.advance()
	}
	switch {
	case obs.Dialog != nil && !p.answersDialog():
		return aside("Accepting the dialog.", page.Action{Kind: page.AnswerDialog, Accept: true, Text: obs.Dialog.Default}), nil
	case p.next == len(p.Steps):
		return agent.Decision{End: &agent.Ending{Status: artifact.Completed, Answer: p.Answer}}, nil
	}
	return p.take(p.Steps[p.next], obs), nil
}

// Seek spares the first try at a step the walk of a whole page, where it can.
func (p *Path) Seek(sight *page.Sight) {
	next := p.next
	if p.tried {
		next++
	} else if p.search.begun() {
		return
	}
	var names []string
	// The answer to an alert is skipped, so the step after it may be the one that is taken.
	for _, s := range p.Steps[next:] {
		for _, q := range []*Query{s.Target, s.To} {
			if q != nil && (q.Name == "" || q.Near != "" || q.Date != "") {
				return
			} else if q != nil {
				names = append(names, q.Name)
			}
		}
		if s.Action.Kind != page.AnswerDialog {
			break
		}
	}
	sight.Whole, sight.Beyond, sight.Named = names != nil, true, names
}

func (p *Path) advance() { p.next, p.again, p.search = p.next+1, false, Search{} }

func (p *Path) answersDialog() bool {
	return p.next < len(p.Steps) && p.Steps[p.next].Action.Kind == page.AnswerDialog
}

func (p *Path) take(s Step, obs *page.Observation) agent.Decision {
	a, narration := s.Action, string(s.Action.Kind)
	if s.To != nil {
		e, instead := p.find(*s.To, obs.View)
		if e == nil {
			return instead
		}
		a.To = page.Target{Ref: e.Ref}
	}
	var e *page.Element
	if s.Target != nil {
		var instead agent.Decision
		if e, instead = p.find(*s.Target, obs.View); e == nil {
			return instead
		}
		a.Target, narration = page.Target{Ref: e.Ref}, narration+" "+s.Target.String()
	}
	if s.Aim != nil {
		if err := s.Aim(&a, e, obs); err != nil {
			return p.wait(err.Error())
		}
	}
	if a.Kind == page.AnswerDialog && obs.Dialog == nil {
		return p.wait("no dialog is open")
	}
	if a.Tab != "" {
		var problem string
		if a.Tab, problem = findTab(obs.Tabs, a.Tab); problem != "" {
			return p.wait(problem)
		}
	}
	p.tried = true
	return agent.Decision{Text: narration, Actions: []page.Action{a}, Uncounted: p.again}
}

// find returns the target, or else the decision to make instead.
func (p *Path) find(q Query, v *page.View) (*page.Element, agent.Decision) {
	switch found := q.Find(v); len(found) {
	case 1:
		return found[0], agent.Decision{}
	case 0:
		if a, ok := p.search.Next(v, q); ok {
			return nil, aside(fmt.Sprintf("Looking for %s.", q), a)
		}
		return nil, p.stuck(q.Missing(v))
	default:
		// A list may still be narrowing down to what was typed.
		return nil, p.wait(q.Ambiguous(found))
	}
}

// failed tries again after a cause that can pass and that sent no input.
func (p *Path) failed(o page.Outcome) agent.Decision {
	s := p.Steps[p.next]
	reason := fmt.Sprintf("%s failed (%s): %s", s.Action.Kind, o.Cause, o.Message)
	passing := slices.Contains([]page.Cause{page.Stale, page.Covered, page.NoShape, page.Disabled}, o.Cause)
	if passing || o.Cause == page.Invalid && (s.Action.Target.IsSearch() || s.Action.Kind == page.Select) {
		return p.wait(reason)
	}
	return p.stuck(reason)
}

// wait gives a problem time to pass, and ends the run when it has had enough.
func (p *Path) wait(problem string) agent.Decision {
	if a, ok := p.search.Wait(); ok {
		return aside("Waiting: "+problem, a)
	}
	return p.stuck(problem)
}

func (p *Path) stuck(reason string) agent.Decision {
	reason = fmt.Sprintf("%s step %d: %s", p.Name, p.next+1, reason)
	return agent.Decision{End: &agent.Ending{Status: artifact.Stuck, Reason: reason}}
}

// aside is a decision that is no step of the path. It does not count against the
// step limit, or the speed of the machine could decide the verdict.
func aside(text string, a page.Action) agent.Decision {
	return agent.Decision{Text: text, Actions: []page.Action{a}, Uncounted: true}
}

// findTab returns the id of the tab with this id, title or URL, or with it in part.
func findTab(tabs []page.Tab, want string) (id, problem string) {
	var best, all []string
	top := letters
	for _, t := range tabs {
		if t.ID == want {
			return t.ID, ""
		}
		all = append(all, fmt.Sprintf("%s %q", t.ID, t.Title))
		switch m := max(match(t.Title, want), match(t.URL, want)); {
		case m > top:
			best, top = []string{t.ID}, m
		case m == top:
			best = append(best, t.ID)
		}
	}
	if len(best) != 1 {
		return "", fmt.Sprintf("%d tabs match %q; the tabs are %s", len(best), want, strings.Join(all, ", "))
	}
	return best[0], ""
}
