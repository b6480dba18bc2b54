package text_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"errand/internal/agent"
	"errand/internal/agent/text"
	"errand/internal/page"
	"errand/internal/task"
	"errand/internal/testkit/textpage"
)

// run is a session whose brain keeps what it is shown, and chooses what it is told to.
type run struct {
	t       *testing.T
	session agent.Session
	step    int
	choice  text.Choice
	state   text.State
	menu    text.Menu
}

func begin(t *testing.T, h text.Harness, brief agent.Brief) *run {
	brief.Today, brief.MaxSteps = time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC), 20
	r := &run{t: t}
	r.session = h.Begin(brief, r)
	return r
}

func (r *run) Choose(_ context.Context, state text.State, menu func() text.Menu) (text.Choice, error) {
	r.state, r.menu = state, menu()
	return r.choice, nil
}

func (r *run) turn(obs page.Observation, choice text.Choice, outcomes ...page.Outcome) agent.Decision {
	r.t.Helper()
	r.choice = choice
	d, err := r.session.Decide(r.t.Context(), agent.Turn{Step: r.step, Observation: &obs, Outcomes: outcomes})
	if err != nil {
		r.t.Fatal(err)
	}
	r.step++
	return d
}

// offers lists the menu as "op target target ...".
func (r *run) offers() (lines []string) {
	for _, o := range r.menu {
		line := string(o.Op)
		for _, t := range o.Targets.Options {
			line += " " + t.ID
		}
		lines = append(lines, line)
	}
	return lines
}

func (r *run) texts(op text.Op) (values []string) {
	for _, o := range r.menu {
		if o.Op == op {
			for _, t := range o.Texts(append(o.Targets.Options, text.Option{})[0]).Options {
				values = append(values, t.Value)
			}
		}
	}
	return values
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

var wait = text.Choice{Op: text.Wait}

func form() page.Observation {
	return textpage.Of(
		`# Checkout`,
		`[e1] link "Home" covered`,
		`[e2] textbox "City" value:"Li"`,
		`[e3] combobox "Size" options:["S","M"]`,
		`Total: $7.00 [e4] button "Pay"`,
		`[e5] button "Coupon" disabled`,
		`--- open listbox ---`,
		`[e6] option "Lisbon"`,
	)
}

func TestMenuOffersOnlyWhatFitsAndWhatIsOpenFirst(t *testing.T) {
	r := begin(t, text.Full, agent.Brief{Inputs: []task.Input{{Name: "city", Value: "Lisbon"}}})
	r.turn(form(), wait)
	same(t, r.offers(), []string{"click e6 e2 e4", "fill e2", "select e3", "press focused e2", "hover e6 e4", "wait", "done", "stuck"})
	same(t, r.texts(text.Select), []string{"S", "M"})
	same(t, r.texts(text.Done), []string{"Checkout", "Home", "City: Li", "Size", "Total: $7.00 Pay", "Coupon", "Lisbon", ""})

	r.turn(page.Observation{Dialog: &page.Dialog{Type: "prompt", Default: "Porto"}}, wait)
	same(t, r.offers(), []string{"accept_dialog", "dismiss_dialog", "stuck"})
	same(t, r.texts(text.AcceptDialog), []string{"Lisbon", "Porto"})
}

func TestWhatMayBeTyped(t *testing.T) {
	goal := `Don't wait: find "red mug" for Ann's aunt in 'O'Fallon', then “tea”.`
	for _, c := range []struct {
		brief agent.Brief
		want  []string
	}{
		{agent.Brief{Goal: goal}, []string{"red mug", "O'Fallon", "tea"}},
		{agent.Brief{Goal: goal, Inputs: []task.Input{{Name: "q", Value: "mug"}}, Secrets: []string{"PIN"}}, []string{"mug", "{{PIN}}"}},
		{agent.Brief{Goal: "Find a mug"}, nil},
	} {
		r := begin(t, text.Full, c.brief)
		r.turn(form(), wait)
		same(t, r.texts(text.Fill), c.want)
	}
}

func TestHistoryTellsWhatCameOfEachStep(t *testing.T) {
	r := begin(t, text.Full, agent.Brief{})
	changed, moved := form(), form()
	changed.Change = "opened listbox"
	moved.URL, moved.Title, moved.Change = "http://shop.test/paid", "Paid", "went to /paid"
	moved.Notes = []page.Note{{Message: "Saved receipt.pdf"}}

	r.turn(form(), text.Choice{Op: text.Fill, Target: "e2", Text: "Lis"})
	r.turn(changed, text.Choice{Op: text.Click, Target: "[e1]"}, page.Outcome{})
	same(t, r.state.Changed, "opened listbox")
	r.turn(form(), wait, page.Outcome{Cause: page.Covered, Message: "a banner is over it"})
	r.turn(form(), text.Choice{Op: text.Click, Target: "e4", Remember: "it cost $7"}, page.Outcome{})
	r.turn(moved, wait, page.Outcome{})
	same(t, r.state.History, []string{
		`1. fill textbox "City" with "Lis" -> ok`,
		`2. click link "Home" -> failed (covered): a banner is over it`,
		`3. wait -> nothing changed`,
		`4. click button "Pay" -> ok, now on "Paid"; Saved receipt.pdf; you noted: it cost $7`,
	})
}

func TestChoicesBecomeActions(t *testing.T) {
	obs := textpage.Of(`[e1] textbox "Day" type:date`, `[e2] button "Bin"`)
	e1 := page.Target{Ref: "e1"}
	for _, c := range []struct {
		choice text.Choice
		want   page.Action
	}{
		{text.Choice{Op: text.Fill, Target: "e1", Text: "Feb 16, 2027"}, page.Action{Kind: page.Fill, Target: e1, Text: "2027-02-16"}},
		{text.Choice{Op: text.Press, Text: "Enter"}, page.Action{Kind: page.Press, Key: "Enter"}},
		{text.Choice{Op: text.Scroll, Target: "page"}, page.Action{Kind: page.Scroll, Direction: "down"}},
		{text.Choice{Op: text.Drag, Target: "e1", Text: "e2"}, page.Action{Kind: page.Drag, Target: e1, To: page.Target{Ref: "e2"}}},
		{text.Choice{Op: text.SwitchTab, Target: "t2"}, page.Action{Kind: page.SwitchTab, Tab: "t2"}},
		{text.Choice{Op: text.Back, Target: "e1", Text: "x"}, page.Action{Kind: page.Back}},
		{text.Choice{Op: text.AcceptDialog, Text: "Ann"}, page.Action{Kind: page.AnswerDialog, Accept: true, Text: "Ann"}},
		{text.Choice{Op: text.Click, Target: "e9"}, page.Action{Kind: page.Click, Invalid: `no control has the id "e9"; use one from the page`}},
	} {
		same(t, begin(t, text.Full, agent.Brief{}).turn(obs, c.choice).Actions, []page.Action{c.want})
	}
}

func TestDatesAreComparedInCode(t *testing.T) {
	r := begin(t, text.Full, agent.Brief{Goal: "Stay until March 3.", Inputs: []task.Input{{Name: "from", Value: "2027-02-26"}}})
	r.turn(textpage.Of(`[e1] link "Home"`, textpage.Month(2027, time.February)), wait)
	same(t, r.state.Hints, []string{
		"2027-02-26 (the input from) is the day [e126].",
		`2027-03-03 ("March 3" in the goal) is after the days shown: [e91] pages towards it.`,
	})
	if clicks := r.offers()[0]; !strings.HasPrefix(clicks, "click e91 e126 e1 ") {
		t.Errorf("the pager and the day are not offered first: %s", clicks)
	}
	r.turn(textpage.Of("Fri 26 Feb: sold out"), wait)
	same(t, r.state.Hints, []string{`2027-02-26 (the input from) is written "Fri 26 Feb" on this page.`})
}

func TestAControlBeyondTheSnapshotIsOfferedWhenTheTaskNamesIt(t *testing.T) {
	var lines []string
	for i := 1; i <= 2000; i++ {
		lines = append(lines, fmt.Sprintf(`[e%d] link "Part %d"`, i, 7000+i))
	}
	obs := textpage.Of(lines...)
	obs.Text = textpage.Of(lines[:2]...).Text
	r := begin(t, text.Full, agent.Brief{Goal: "Open part 8873."})
	d := r.turn(obs, wait)
	same(t, r.offers()[0], "click e1 e2 e1873")
	if !strings.Contains(d.Saw, `[e1873] link "Part 8873"`) || r.texts(text.Scroll) == nil {
		t.Errorf("the record lacks the hint, or the rest cannot be scrolled to:\n%s", d.Saw)
	}
}

func TestStudyShowsBareControlsAndFiveActions(t *testing.T) {
	r := begin(t, text.Study, agent.Brief{Goal: `Go to "Lisbon"`})
	d := r.turn(form(), text.Choice{Op: text.PressEnter})
	same(t, d.Actions, []page.Action{{Kind: page.Press, Key: "Enter"}})
	same(t, d.Saw, `URL: http://shop.test/
Title: 
[e1] link "Home"
[e2] input "City"
[e3] combobox "Size"
[e4] button "Pay"
[e5] button "Coupon"`)
	same(t, r.offers(), []string{"click e1 e2 e4", "fill e2", "press_enter", "done", "stuck"})
	if d := r.turn(form(), text.Choice{Op: text.Scroll}, page.Outcome{Cause: page.Covered}); d.Actions[0].Invalid == "" {
		t.Error("the study let a scroll through")
	}
	same(t, r.state.History, []string{"1. press_enter"})
}

func TestDoubleClickTakesAControlOrWordsOfThePage(t *testing.T) {
	r := begin(t, text.Full, agent.Brief{})
	list := textpage.Of(`[e1] clickable "Notes" double-click`, `[e2] button "Add"`, `Pay rent`)
	twice := func(target string) page.Action {
		return r.turn(list, text.Choice{Op: text.DoubleClick, Target: target}).Actions[0]
	}
	same(t, twice("e1").Target, page.Target{Ref: "e1"})
	same(t, r.offers()[1], "double_click e1")
	a := twice(`"Pay rent"`)
	same(t, []any{a.Kind, a.Count, a.Target, a.Invalid}, []any{page.Click, 2, page.Target{Text: "Pay rent"}, ""})
	if twice("Walk the dog").Invalid == "" {
		t.Error("words that the page does not show were taken as a target")
	}
}

func TestContentKeepsThePagesOwnWords(t *testing.T) {
	same(t, text.Content(`URL: http://shop.test/done
Title: Thank you
Tabs: t1 "Thank you" (active), t2 "Help"
--- page ---
## Your order
#4711
URL: https://sho.rt/abc
[e1] link "Tram 40" 14:44 from [e2] textbox "Day" type:date value:"2027-02-16" required
…
Tabs: 12 a box
---
The page scrolls 900px down. Scroll to see what is not shown.
Headings further down: "Returns"
`), []string{"Title: Thank you", "Your order", "#4711", "URL: https://sho.rt/abc", "Tram 40 14:44 from Day: 2027-02-16", "Tabs: 12 a box"})
}
