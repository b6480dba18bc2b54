package replay

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	"errand/internal/agent/calendar"
	"errand/internal/agent/text"
	"errand/internal/artifact"
	"errand/internal/page"
)

// Record returns the trajectory of a live run that passed, whose relative dates
// counted from today. It returns false for any other run, and for one with an
// action that cannot be followed or an answer that cannot be tied to the page.
func Record(run *artifact.Run, today time.Time) (Trajectory, bool) {
	if run.Verdict != artifact.Pass || run.Role == artifact.Replay {
		return Trajectory{}, false
	}
	t := Trajectory{Version: version, TaskID: run.TaskID, Agent: run.Agent, Task: run.Fingerprint.Task}
	var elements []*page.Element // one for each of t.Steps
	for _, step := range run.Steps {
		for _, a := range step.Actions {
			if a.Outcome != artifact.ActionOK || slices.Contains([]page.Kind{page.Screenshot, page.Read, page.Locate}, a.Kind) {
				continue
			}
			s, ok := recordStep(a, step.Snapshot, run.Steps[0].SeenURL)
			if !ok {
				return Trajectory{}, false
			}
			if a.Target.Point != nil {
				t.Viewport = new(Viewport(run.Viewport))
			}
			n := len(elements) - pagings(elements, a.Element)
			t.Steps, elements = append(t.Steps[:n], s), append(elements[:n], a.Element)
		}
	}
	if slices.ContainsFunc(run.Assertions, func(a artifact.Assertion) bool { return a.Type == "answer" }) {
		if t.Answer = recordAnswer(run, today); t.Answer == nil {
			return Trajectory{}, false
		}
	}
	t.rewrite(func(s string) string {
		if len(calendar.Find(s, today)) > 0 {
			t.Recorded = today.Format(time.DateOnly)
		}
		return s
	})
	// An agent that works by itself may have reported nothing of what it did.
	return t, len(t.Steps) > 0 || t.Answer != nil
}

// pagings counts the last steps that paged a calendar to day. They are not kept,
// because on another day the same date is a different number of pages away.
func pagings(before []*page.Element, day *page.Element) int {
	n := 0
	for _, e := range slices.Backward(before) {
		if day == nil || e == nil || !calendar.Turns(e, day) {
			break
		}
		n++
	}
	return n
}

func repeatable(kind page.Kind) bool {
	return needsTarget(kind) || slices.Contains([]page.Kind{
		page.Click, page.MouseDown, page.MouseUp, page.Scroll, page.Type, page.Press, page.KeyDown, page.KeyUp,
		page.Navigate, page.Back, page.Forward, page.Reload, page.NewTab, page.SwitchTab, page.CloseTab,
		page.AnswerDialog, page.Wait,
	}, kind)
}

func needsTarget(kind page.Kind) bool {
	return slices.Contains([]page.Kind{page.Hover, page.Drag, page.ScrollTo, page.Fill, page.Select, page.Upload}, kind)
}

func recordStep(a artifact.Action, snapshot, firstURL string) (Step, bool) {
	s := Step{
		Do: a.Kind, Via: a.Via, Text: a.Text, Key: a.Key, Modifiers: a.Modifiers, Button: a.Button, Count: a.Count,
		Direction: a.Direction, DX: a.DX, DY: a.DY, Seconds: a.Seconds, URL: relative(a.URL, firstURL), Tab: a.Tab, Accept: a.Accept,
	}
	var aimed, dropped bool
	s.On, aimed = recordTarget(a.Target, a.Element, a.Kind)
	s.To, dropped = recordTarget(a.To, listed(snapshot, a.To.Ref), a.Kind)
	// A click with no target is at the pointer; one that reached no known place is a driver's own.
	lost := s.On == Target{} && (needsTarget(a.Kind) || a.Kind == page.Click && a.Point == nil)
	return s, repeatable(a.Kind) && aimed && dropped && !lost
}

func recordTarget(t page.Target, e *page.Element, kind page.Kind) (Target, bool) {
	switch {
	case t.Point != nil && (e == nil || kind == page.Scroll):
		return Target{At: t.Point}, true
	case t.Ref == "" && t.Point == nil:
		return Target{CSS: t.CSS, Text: t.Text}, true
	case e == nil:
		return Target{}, false
	case e.Date != "":
		return Target{Role: e.Role, Date: e.Date}, true
	}
	on := Target{Role: e.Role, Name: e.Name, Near: e.Near}
	if t.Point != nil && placeMatters(e, kind) {
		on.At = &page.Point{X: math.Round(t.Point.X - e.Box.X), Y: math.Round(t.Point.Y - e.Box.Y)}
	}
	return on, true
}

// placeMatters reports whether another point on the element could do something else.
func placeMatters(e *page.Element, kind page.Kind) bool {
	uniform := []string{"link", "button", "checkbox", "radio", "switch", "tab", "option", "menuitem", "textbox", "searchbox", "combobox"}
	return kind != page.Click && kind != page.Hover || !slices.Contains(uniform, e.Role) || e.Input == "date"
}

// listed returns what the snapshot says of a ref. The record of a drag holds only
// the element that was dragged.
func listed(snapshot, ref string) *page.Element {
	for _, c := range text.Controls(snapshot) {
		if c.Ref == ref {
			return &page.Element{Role: c.Role, Name: c.Name, Near: c.Fields["near"], Date: c.Fields["date"]}
		}
	}
	return nil
}

// relative drops from an address the origin of the page on which the run began. An
// agent may have left the scheme out.
func relative(address, firstURL string) string {
	if first, err := url.Parse(firstURL); err == nil {
		rest, ok := strings.CutPrefix(strings.TrimPrefix(address, first.Scheme+"://"), first.Host)
		if rest = cmp.Or(rest, "/"); ok && first.Host != "" && rest[0] == '/' && !strings.HasPrefix(rest, "//") {
			return rest
		}
	}
	return address
}
