package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"errand/internal/artifact"
	"errand/internal/page"
	"errand/internal/words"
)

// tinySide is the size, in CSS pixels, under which a target is hard to hit. It
// is WCAG 2.2's minimum. A line of text is lower, so both sides must be under it.
const tinySide = 24

func (t *trace) actionFindings() []finding {
	var all []finding
	for i := range t.Steps {
		step := &t.Steps[i]
		for j := range step.Actions {
			a := &step.Actions[j]
			f, troubled := t.refusal(i, a)
			if !troubled {
				f, troubled = t.deadClick(i, a)
			}
			if troubled {
				if t.succeedsLater(i, a.Element) {
					f.rank = passing
				}
				all = append(all, f)
			}
			if troubled && f.Kind != Covered || t.failed && a.Cause == "" && a.Kind == page.Click {
				all = append(all, t.weakTarget(i, a, troubled)...)
			}
		}
	}
	return all
}

// refusal explains an action that could not be carried out.
func (t *trace) refusal(step int, a *artifact.Action) (f finding, found bool) {
	name := nameOf(a.Element)
	switch {
	case a.Cause == page.Covered || a.Kind == page.Click && a.Element != nil && a.Element.CoveredBy != "":
		f = at(step, a, Covered, Site)
		f.Message, f.rank = because(capital(name)+" was covered", a.Error), blocked
		if a.Element != nil && a.Element.CoveredBy != "" {
			f.Message = fmt.Sprintf("%s was covered by %s", capital(name), words.Line(a.Element.CoveredBy, 120))
		}
		f.Advice = "Keep overlays clear of the controls that a task needs, or give the overlay a plainly named button that closes it."
	case a.Cause == page.ValueLost:
		f = at(step, a, ValueLost, Site)
		f.Message, f.rank = capital(name)+" did not keep what was entered", blocked
		f.Advice = "Check for a script that resets or re-renders the field, and say in its label which format it takes."
	case a.Cause == page.Disabled:
		f = at(step, a, Disabled, Site)
		f.Message, f.rank = capital(name)+" was disabled when the agent needed it", hindered
		f.Advice = "Say in text beside the control what must be done before it works."
	case a.Cause == page.Forbidden:
		f = at(step, a, BlockedHost, Limit)
		f.Message, f.rank = because("The task does not allow the action "+Describe(a), a.Error), hindered
		f.Advice = allowAdvice
	case t.failed && a.Outcome == artifact.ActionError && a.Cause != page.Skipped && a.Cause != page.LoadFailed:
		f = at(step, a, BadAction, Agent)
		f.Message, f.rank = because("The action "+Describe(a)+" failed", a.Error), symptom
		f.headline, f.detail, f.perAgent = t.Agent+" asked for an action that the page could not take", f.Message, true
		f.Advice = "Compare the action with what the agent saw at this step."
		f.rank = t.weigh(step, f.rank)
		return f, true
	default:
		return f, false
	}
	f.subject, f.rank = f.Message, t.lasting(step, f.rank)
	return f, true
}

// deadClick explains a click after which nothing was different.
func (t *trace) deadClick(step int, a *artifact.Action) (f finding, found bool) {
	if !t.dead(step) || a.Kind != page.Click || a.Cause != "" || onlyFocuses(a) {
		return f, false
	}
	if !t.failed && t.sentRequest(step) {
		return f, false // the click worked; the page just did not show it
	}
	if a.Element == nil {
		f = at(step, a, NoEffect, Agent)
		f.Message = fmt.Sprintf("The action %s hit no control", Describe(a))
		f.headline, f.detail, f.perAgent = t.Agent+" clicked where there was no control", f.Message, true
		f.Advice = "The agent missed its target. Larger controls help, and so does an agent that acts on elements."
		f.rank = t.weigh(step, symptom)
		return f, true
	}
	if slices.ContainsFunc(a.Element.States, isChosen) || t.workedEarlier(step, a.Element) {
		return f, false // the agent asked for what it already had
	}
	f = at(step, a, NoEffect, Site)
	f.Message = "A click on " + nameOf(a.Element) + " changed nothing on the page"
	f.Advice = "Make the control respond, or show in text why it cannot. Agents take silence for failure."
	f.subject, f.rank = f.Message, t.lasting(step, hindered)
	return f, true
}

func isChosen(state string) bool {
	return state == "selected" || state == "checked" || state == "current"
}

// onlyFocuses reports whether a click merely prepares for typing or picking.
func onlyFocuses(a *artifact.Action) bool {
	return a.Kind == page.Click && a.Element != nil &&
		(a.Element.Role == "textbox" || slices.Contains(a.Element.Can, page.Fill) || slices.Contains(a.Element.Can, page.Select))
}

// workedEarlier reports whether the last step that changed anything used this same control.
func (t *trace) workedEarlier(step int, e *page.Element) bool {
	for _, m := range slices.Backward(t.moves) {
		if m.step < step && !t.dead(m.step) {
			return m.action.Cause == "" && sameControl(m.action.Element, e)
		}
	}
	return false
}

func (t *trace) sentRequest(step int) bool {
	s := t.Steps[step]
	return slices.ContainsFunc(t.Network, func(q page.Request) bool {
		return q.AtMs >= s.AtMs && q.AtMs <= s.AtMs+s.DurationMs && q.CarriesData()
	})
}

// weakTarget lists what makes the target of an action hard for an agent.
func (t *trace) weakTarget(step int, a *artifact.Action, troubled bool) []finding {
	e := a.Element
	if e == nil {
		return nil
	}
	var all []finding
	add := func(kind, message, advice string) {
		f := at(step, a, kind, Site)
		f.Message, f.Advice, f.subject, f.ambient = message, advice, e.Role+" "+e.Name, true
		f.rank = t.weigh(step, suspect)
		all = append(all, f)
	}
	role := cmp.Or(e.Role, "control")
	if e.Unnamed {
		add(Unnamed, fmt.Sprintf("The %s that the agent took for %s has no accessible name", role, nameOf(e)), unnamedAdvice)
	}
	// Size matters only to an agent that aims, and only where its click went wrong.
	if troubled && a.Target.Point != nil && isTiny(e) {
		add(Tiny, capital(tinyText(e)), tinyAdvice)
	}
	// Links that share a name mostly share a destination, and words nearby settle the rest.
	if e.Alike > 0 && (troubled || nearOf(e) == "" && e.Href == "") {
		add(Ambiguous, fmt.Sprintf("%s is one of %d controls with that name", capital(nameOf(e)), e.Alike+1), alikeAdvice)
	}
	return all
}

func isTiny(e *page.Element) bool {
	return e.Box.Width > 0 && max(e.Box.Width, e.Box.Height) < tinySide
}

func tinyText(e *page.Element) string {
	return fmt.Sprintf("%s is only %.0f by %.0f pixels", nameOf(e), e.Box.Width, e.Box.Height)
}

const (
	tinyAdvice    = "Make the target at least 24 by 24 pixels."
	unnamedAdvice = "Give it visible text, a label or an aria-label."
	alikeAdvice   = "Put what tells them apart into each one's accessible name, as in “Add Blue mug to cart”."
	allowAdvice   = "If the task needs that host, add it to allowedDomains. Otherwise the agent strayed."
)
