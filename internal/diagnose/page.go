package diagnose

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"errand/internal/artifact"
	"errand/internal/page"
	"errand/internal/words"
)

func (t *trace) noteFindings() []finding {
	var all []finding
	for i := range t.Steps {
		for _, note := range t.Steps[i].Notes {
			switch note.Kind {
			case page.NoteBotWall:
				f := at(i, nil, BotWall, Site)
				f.Message, f.rank = "A bot wall or CAPTCHA stood in the agent's way", t.weigh(i, broken)
				f.Advice = "Let your test traffic through, for example by a header. errand does not evade bot walls."
				all = append(all, f)
			case page.NoteBlockedHost:
				// A note tells of what the step before it did.
				step, a := t.actionAt(t.Steps[i].AtMs - 1)
				f := at(step, a, BlockedHost, Limit)
				f.subject = cmp.Or(hostOf(note.Subject), note.Subject, "a host")
				f.Message = fmt.Sprintf("The tab was kept from %s, which the task does not allow, %s", f.subject, after(a))
				f.Advice, f.rank = allowAdvice, t.weigh(step, blocked)
				all = append(all, f)
			}
		}
	}
	return all
}

// alertFindings reports messages that stopped the agent. Pages announce success
// through alerts too, so a message counts only where the run then failed on that
// page, or where the agent had to correct a field and try again.
func (t *trace) alertFindings() []finding {
	var all []finding
	for i := len(t.Steps) - 1; i >= 0; i-- {
		step := &t.Steps[i]
		if len(step.Alerts) == 0 {
			continue
		}
		_, a := t.actionAt(step.AtMs + max(step.DurationMs-1, 0))
		corrected := a != nil && t.correctedAndRetried(i, a.Element)
		if !corrected && t.weigh(i, blocked) == passing {
			continue
		}
		f := at(i, a, Validation, Site)
		f.Message = fmt.Sprintf("The page said %s %s", quote(step.Alerts[0]), after(a))
		f.Advice = "If the input was sound, fix the check. If not, say which field is wrong and what it takes."
		f.subject, f.ambient, f.rank = step.Alerts[0], true, t.weigh(i, blocked)
		if corrected && !t.saidAgain(i) {
			f.rank = passing
		}
		all = append(all, f)
	}
	return all
}

func (t *trace) correctedAndRetried(step int, e *page.Element) bool {
	edited := false
	for _, m := range t.moves {
		if m.step <= step {
			continue
		}
		if pathOf(seenURL(&t.Steps[m.step])) != pathOf(t.Steps[step].URL) {
			return false
		}
		if edited && sameControl(m.action.Element, e) {
			// The same message again, in a run that passed, was a confirmation.
			return t.failed || !t.saidAgain(step) && len(t.Steps[m.step].Alerts) == 0
		}
		edited = edited || entersText(m.action.Kind)
	}
	return false
}

func (t *trace) saidAgain(step int) bool {
	return slices.ContainsFunc(t.Steps[step+1:], func(s artifact.Step) bool {
		return slices.Contains(s.Alerts, t.Steps[step].Alerts[0])
	})
}

func (t *trace) requestFindings() []finding {
	var all []finding
	for i, q := range t.Network {
		outcome := failureOf(q)
		if outcome == "" {
			continue
		}
		step, a := t.actionAt(q.AtMs)
		own, place := t.sameSite(q.URL, step), pathOf(q.URL)
		// Other sites' requests fail all the time, and so do requests that a passing run did without.
		matters := own && t.failed || t.felt(step, a) && (t.failed || own && serious(q))
		if !matters {
			continue
		}
		if !own {
			place = hostOf(q.URL) + place
		}
		f := at(step, a, RequestFailed, Site)
		f.Message = fmt.Sprintf("%s %s %s %s", q.Method, words.Line(place, 80), outcome, after(a))
		f.Advice = "Fix the request: the server's log should say why it failed. Until then, have the page say that it failed."
		f.subject, f.ambient, f.rank = q.Method+withoutIDs(place)+outcome, true, t.requestRank(q, step, a)
		if f.retried = t.succeedsAfter(i); f.retried {
			f.rank = passing
		}
		if a != nil && a.Kind == page.Navigate && q.IsDocument() && !serious(q) {
			f.Owner, f.Advice = Agent, "The agent made up an address. A link to that content would have led it there."
			f.rank = min(f.rank, symptom)
		}
		all = append(all, f)
	}
	return all
}

func (t *trace) requestRank(q page.Request, step int, a *artifact.Action) rank {
	// Most sites ask for something optional as a page loads, and do without it.
	background := q.Method == http.MethodGet && !q.IsDocument() && !t.felt(step, a)
	switch {
	case !serious(q) && (background || a == nil && !q.IsDocument()):
		return passing
	case a == nil && !q.IsDocument():
		return t.weigh(step, suspect)
	case serious(q):
		return t.lasting(step, broken)
	default:
		// The server turned the input down, and the page's message says why better than a status does.
		return t.weigh(step, hindered)
	}
}

// felt reports whether an action visibly went wrong: it did nothing, or brought up a message.
func (t *trace) felt(step int, a *artifact.Action) bool {
	return a != nil && (t.dead(step) || len(t.Steps[step].Alerts) > 0)
}

// serious reports whether a failed request is the server's or the network's fault.
func serious(q page.Request) bool { return q.Status == 0 || q.Status >= http.StatusInternalServerError }

// failureOf words the failure of a request that the page needed, or returns "".
func failureOf(q page.Request) string {
	needed := q.CarriesData() || strings.EqualFold(q.ResourceType, "script")
	switch {
	case !needed || q.Blocked || q.CalledOff():
		return ""
	case q.Status >= http.StatusBadRequest:
		return fmt.Sprintf("returned %d", q.Status)
	case q.Failed != "":
		return "failed with " + words.Line(q.Failed, 60)
	default:
		return ""
	}
}

func (t *trace) succeedsAfter(i int) bool {
	failed := t.Network[i]
	return slices.ContainsFunc(t.Network[i+1:], func(q page.Request) bool {
		return q.Method == failed.Method && q.URL == failed.URL && q.Status > 0 && q.Status < http.StatusBadRequest
	})
}

// sameSite reports whether a URL belongs to the site that a step was on.
func (t *trace) sameSite(raw string, step int) bool {
	here := t.FinalURL
	if step >= 0 {
		here = cmp.Or(seenURL(&t.Steps[step]), here)
	}
	return siteOf(raw) == siteOf(here)
}

func siteOf(raw string) string {
	host := hostOf(raw)
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return site
	}
	return host
}

var idSegment = regexp.MustCompile(`/[^/]*\d[^/]*`)

// withoutIDs blanks the segments of a path that are likely to differ between runs.
func withoutIDs(path string) string { return idSegment.ReplaceAllString(path, "/*") }

func (t *trace) scriptFindings() []finding {
	var all []finding
	for _, e := range t.Console {
		step, a := t.actionAt(e.AtMs)
		dead := a != nil && t.dead(step)
		if !e.Uncaught || !dead && !t.failed {
			continue
		}
		line, _, _ := strings.Cut(e.Message, "\n")
		f := at(step, a, ScriptError, Site)
		f.Message = fmt.Sprintf("A script threw %s %s", quote(line), after(a))
		f.Advice = "Fix the exception. People who do the same will meet it too."
		f.subject, f.ambient = line, true
		switch {
		case a == nil || pathOf(t.Steps[step].URL) != pathOf(seenURL(&t.Steps[step])):
			// Many pages throw as they load and work all the same, unless a control is then dead.
			if t.deadFrom(step) {
				f.rank = t.weigh(step, suspect)
			}
		case t.succeedsLater(step, a.Element):
		case dead:
			f.rank = t.lasting(step, broken)
		default:
			f.rank = t.weigh(step, suspect)
		}
		all = append(all, f)
	}
	return all
}

func (t *trace) deadFrom(step int) bool {
	return slices.ContainsFunc(t.moves, func(m move) bool { return m.step >= step && t.dead(m.step) })
}
