package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"errand/internal/agent/calendar"
	"errand/internal/page"
	"errand/internal/words"
)

// Op is an action as brains name it.
type Op string

// The actions.
const (
	Click         Op = "click"
	DoubleClick   Op = "double_click"
	Fill          Op = "fill"
	Select        Op = "select"
	Press         Op = "press"
	PressEnter    Op = "press_enter" // the study's only key
	Hover         Op = "hover"
	Scroll        Op = "scroll"
	Drag          Op = "drag"
	Upload        Op = "upload"
	Back          Op = "back"
	SwitchTab     Op = "switch_tab"
	AcceptDialog  Op = "accept_dialog"
	DismissDialog Op = "dismiss_dialog"
	Wait          Op = "wait"
	Done          Op = "done"
	Stuck         Op = "stuck"
)

// Action describes an Op to a brain.
type Action struct {
	Op    Op
	About string
	// Target and Text say what Choice.Target and Choice.Text hold, if anything.
	Target, Text string
}

// Actions returns every action of the harness, in the order of the menu.
func (h Harness) Actions() []Action {
	click := Action{Click, "Click a link, button, checkbox, list option or calendar day", "the control", ""}
	fill := Action{Fill, "Replace the value of a field", "the field", "the value"}
	done := Action{Done, "Stop: the whole goal is achieved", "", "the answer, if the goal asks for one"}
	stuck := Action{Stuck, "Give up: no action can lead to the goal", "", "why"}
	if h == Study {
		return []Action{click, fill, {Op: PressEnter, About: "Press Enter in the focused field"}, done, stuck}
	}
	return []Action{
		click,
		{DoubleClick, "Double-click, to edit or open an item", "the control", ""},
		fill,
		{Select, "Choose an option of a control that lists its options", "the control", "the option"},
		{Press, "Press a key, such as Enter to submit a field or Escape to close a popup", "a control, or none for the focused one", "the key"},
		{Hover, "Point at a control, to open a menu or tip", "the control", ""},
		{Scroll, "Scroll to see more", "a pane, or none for the page", "down, up, left or right"},
		{Drag, "Drag one element onto another", "what to drag", "the id of where to drop it"},
		{Upload, "Attach a file", "the file field", "the file's name"},
		{Back, "Go back to the previous page", "", ""},
		{SwitchTab, "Switch to another tab", "the tab's id", ""},
		{AcceptDialog, "Answer OK to the browser's dialog", "", "the reply, if it asks for one"},
		{DismissDialog, "Answer Cancel to the browser's dialog", "", ""},
		{Wait, "Wait for the page to finish loading", "", ""},
		done,
		stuck,
	}
}

// translate returns the page action for a choice, and its words for the history. A
// choice that makes no sense becomes an action that fails, so the brain is told.
func (s *session) translate(c Choice, sc scene) (page.Action, string) {
	actions := s.harness.Actions()
	i := slices.IndexFunc(actions, func(a Action) bool { return a.Op == c.Op })
	if i < 0 {
		return page.Action{Kind: "unreadable", Invalid: "the reply was not one action in the form asked for"}, "an unreadable reply"
	}
	a, told := page.Action{Kind: page.Kind(c.Op)}, string(c.Op)
	find := func(id string) (page.Target, string) {
		e := sc.obs.View.Element(bareID(id))
		if e == nil {
			if phrase, ok := s.plainText(c.Op, id, sc); ok {
				return page.Target{Text: phrase}, fmt.Sprintf("the text %q", words.Line(phrase, 80))
			}
			a.Invalid = fmt.Sprintf("no control has the id %q; use one from the page", words.Line(id, 40))
			return page.Target{}, fmt.Sprintf("%q", words.Line(id, 40))
		}
		if j := slices.IndexFunc(sc.controls, func(c *page.Element) bool { return c.Ref == e.Ref }); j >= 0 {
			e = sc.controls[j] // the study knows it by fewer words
		}
		return page.Target{Ref: e.Ref}, identity(e)
	}
	untargeted := (c.Op == Press || c.Op == Scroll) && slices.Contains([]string{"", "none", wholePage, focused}, bareID(c.Target))
	if actions[i].Target != "" && c.Op != SwitchTab && !untargeted {
		var name string
		a.Target, name = find(c.Target)
		told += " " + name
	}
	text := c.Text
	switch c.Op {
	case DoubleClick:
		a.Kind, a.Count = page.Click, 2
	case Fill:
		a.Text = s.fitted(text, sc.obs.View.Element(a.Target.Ref))
	case Select, Upload:
		a.Text = text
	case Press:
		a.Key = text
	case PressEnter:
		a.Kind, a.Key = page.Press, "Enter"
	case Scroll:
		text = cmp.Or(strings.ToLower(text), "down")
		a.Direction = text
	case Drag:
		var name string
		a.To, name = find(text)
		return a, told + " onto " + name
	case SwitchTab:
		a.Tab = bareID(cmp.Or(c.Target, text))
		return a, told + " " + words.Line(a.Tab, 40)
	case AcceptDialog:
		a.Kind, a.Accept, a.Text = page.AnswerDialog, true, text
	case DismissDialog:
		a.Kind = page.AnswerDialog
	}
	if actions[i].Text != "" && (text != "" || c.Op == Fill) {
		told += fmt.Sprintf(" with %q", words.Line(text, 120))
	}
	return a, told
}

// plainText returns the words of the page that a pointer's target quotes. A page may
// handle them from a distant ancestor, which no snapshot can tell.
func (s *session) plainText(op Op, target string, sc scene) (string, bool) {
	phrase := strings.Trim(strings.TrimSpace(target), `"`)
	if s.harness != Full || phrase == "" || !slices.Contains([]Op{Click, DoubleClick, Hover, Drag}, op) {
		return "", false
	}
	return phrase, slices.ContainsFunc(Content(sc.text), func(line string) bool { return strings.Contains(line, phrase) })
}

// bareID takes "[e5]", and a whole line that starts with it, for e5.
func bareID(id string) string {
	if parts := Words(id); len(parts) > 0 {
		return parts[0]
	}
	return ""
}

// fitted writes a date as a native date field needs it.
func (s *session) fitted(value string, field *page.Element) string {
	if date, ok := calendar.Parse(value, s.brief.Today); ok && field != nil && field.Input == "date" {
		return date.ISO()
	}
	return value
}
