package replay_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"errand/internal/agent"
	"errand/internal/artifact"
	"errand/internal/page"
	"errand/internal/replay"
	"errand/internal/testkit/textpage"
)

var today = time.Date(2027, 1, 2, 9, 0, 0, 0, time.UTC)

// did is an action on the one control of a line.
func did(a page.Action, line string) artifact.Action {
	done := artifact.Action{Action: a, Outcome: artifact.ActionOK}
	if line != "" {
		done.Element = &textpage.Of(line).View.Elements[0]
		if a.Target.Point == nil {
			done.Target.Ref = done.Element.Ref
		}
	}
	return done
}

var click = page.Action{Kind: page.Click}

func passed(actions ...artifact.Action) *artifact.Run {
	return &artifact.Run{
		TaskID: "buy", Agent: "chat:openai/x", Verdict: artifact.Pass, Fingerprint: artifact.Fingerprint{Task: "abc"},
		Viewport: page.Viewport{Width: 800, Height: 600}, Steps: []artifact.Step{{SeenURL: "http://www.shop.test/", URL: "http://pay.test/", Actions: actions}},
	}
}

// record takes a run through its file.
func record(t *testing.T, run *artifact.Run) (trajectory replay.Trajectory, file string) {
	t.Helper()
	recorded, ok := replay.Record(run, today)
	if !ok {
		t.Fatal("the run was not recorded")
	}
	dir := t.TempDir()
	if err := replay.Save(dir, recorded); err != nil {
		t.Fatal(err)
	}
	trajectory, err := replay.Load(dir, run.TaskID, run.Agent)
	if diff := cmp.Diff(recorded, trajectory); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	return trajectory, files[0]
}

// follow replays on a page that does not change, and leaves the waits out.
func follow(t *testing.T, trajectory replay.Trajectory, brief agent.Brief, lines ...string) ([]page.Action, agent.Ending) {
	t.Helper()
	session, err := replay.New(trajectory, nil).(agent.Decider).Begin(t.Context(), brief)
	if err != nil {
		t.Fatal(err)
	}
	var actions []page.Action
	for step := 0; ; step++ {
		d, err := session.Decide(t.Context(), agent.Turn{Step: step, Observation: new(textpage.Of(lines...))})
		if err != nil {
			t.Fatal(err)
		}
		if d.End != nil {
			return slices.DeleteFunc(actions, func(a page.Action) bool { return a.Kind == page.Wait }), *d.End
		}
		actions = append(actions, d.Actions...)
	}
}

func TestTheFileIsShortAndHoldsNoRefs(t *testing.T) {
	failed := did(click, `[e7] link "Sale"`)
	failed.Outcome = artifact.ActionError
	_, file := record(t, passed(
		failed,
		did(page.Action{Kind: page.Navigate, URL: "http://www.shop.test/cart"}, ""),
		did(page.Action{Kind: page.Navigate, URL: "www.shop.test"}, ""),
		did(page.Action{Kind: page.Navigate, URL: "http://pay.test/card"}, ""),
		did(page.Action{Kind: page.Fill, Text: "{{PIN}}"}, `[e1] textbox "PIN"`),
		did(page.Action{Kind: page.Screenshot}, ""),
		did(click, `[e2] button "Add" near:"Mug"`),
		did(click, `[e3] button "Next month"`),
		did(click, `[e4] gridcell "16" date:2027-02-16`),
	))
	got, _ := os.ReadFile(file)
	want := `version: 1
task: buy
agent: chat:openai/x
fingerprint: abc
recorded: '2027-01-02'
steps:
- do: navigate
  url: /cart
- do: navigate
  url: /
- do: navigate
  url: http://pay.test/card
- do: fill
  target: {role: textbox, name: PIN}
  text: '{{PIN}}'
- do: click
  target: {role: button, name: Add, near: Mug}
- do: click
  target: {role: gridcell, date: '2027-02-16'}
`
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
}

func TestTargetsGoByIdentity(t *testing.T) {
	trajectory, _ := record(t, passed(did(page.Action{Kind: page.Navigate, URL: "http://www.shop.test/all"}, ""), did(click, `[e2] button "Add" near:"Mug"`)))
	actions, end := follow(t, trajectory, agent.Brief{}, `[e2] button "Add" near:"Mug XL"`, `[e8] button "Add" near:"Mug"`)
	if end.Status != artifact.Completed || actions[0].URL != "http://shop.test/all" || actions[1].Target.Ref != "e8" {
		t.Errorf("did %+v, and ended with %+v", actions, end)
	}
	for _, changed := range []string{`[e2] button "Add" near:"Mug XL"`, `[e2] button "Add all" near:"Mug"`, `[e2] link "Add" near:"Mug"`} {
		if actions, end := follow(t, trajectory, agent.Brief{}, changed); end.Status != artifact.Stuck || len(actions) != 1 {
			t.Errorf("%s: did %+v, and ended with %+v", changed, actions, end)
		}
	}
}

func TestAPixelAgentsPointsFollowTheirElements(t *testing.T) {
	at := func(x, y float64) page.Action { return page.Action{Kind: page.Click, Target: page.At(x, y)} }
	trajectory, _ := record(t, passed(did(at(50, 9), `[e1] button "Go"`), did(at(150, 10), `[e2] slider "Volume"`), did(at(10, 70), "")))
	if info := replay.New(trajectory, nil).Info(); info.Viewport.Width != 800 || !info.Sight.Pixels {
		t.Errorf("the replay is not on the agent's screen: %+v", info)
	}
	moved := []string{`[e4] link "New"`, `[e5] button "Go"`, `[e6] slider "Volume"`}
	actions, _ := follow(t, trajectory, agent.Brief{}, moved...)
	if diff := cmp.Diff([]page.Action{{Kind: page.Click, Target: page.Target{Ref: "e5"}}, at(150, 50), at(10, 70)}, actions); diff != "" {
		t.Error(diff)
	}
	if _, end := follow(t, trajectory, agent.Brief{}, append(moved, `[e7] button "Delete"`)...); !strings.Contains(end.Reason, `now "Delete" is there`) {
		t.Errorf("a click on nothing became a click on something: %+v", end)
	}
}

func TestRelativeDatesMoveOnAndFixedOnesStay(t *testing.T) {
	fill := func(text string) artifact.Action {
		return did(page.Action{Kind: page.Fill, Text: text}, `[e1] textbox "Day"`)
	}
	trajectory, _ := record(t, passed(fill("Feb 1, 2027"), fill("2027-12-25"), fill("1990-05-01"), did(click, `[e4] gridcell "3" date:2027-02-03`)))
	brief := agent.Brief{Goal: "Leave on 2027-03-13, stay two nights, and be back by 25 December 2027.", Today: today.AddDate(0, 0, 40)}
	actions, _ := follow(t, trajectory, brief, `[e1] textbox "Day"`, textpage.Month(2027, time.March))
	var got []string
	for _, a := range actions {
		got = append(got, a.Target.Ref+" "+a.Text)
	}
	if want := []string{"e1 Mar 13, 2027", "e1 2027-12-25", "e1 1990-05-01", "e115 "}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDatesMoveOnlyInATaskThatCountsFromToday(t *testing.T) {
	trajectory, _ := record(t, passed(did(click, `[e1] link "News of 3 January"`)))
	for goal, want := range map[string]string{"Open the third story.": "e1", "Open tomorrow's story.": "e2"} {
		actions, _ := follow(t, trajectory, agent.Brief{Goal: goal, Today: today.AddDate(0, 0, 1)}, `[e1] link "News of 3 January"`, `[e2] link "News of 4 January"`)
		if actions[0].Target.Ref != want {
			t.Errorf("%s clicked %s", goal, actions[0].Target.Ref)
		}
	}
}

func TestAnAnswerStandsOnlyWhileThePageShowsIt(t *testing.T) {
	before := []string{"# Shop", `[e1] link "Mug"`, "$7.00", `[e2] link "Cup"`, "$9.00", "In stock"}
	for _, c := range []struct {
		answer string
		page   []string
		stands bool
	}{
		{"It costs $7.00.", []string{"Sale!", `[e5] link "Mug" focused`, "$7.00"}, true},
		{"It costs $7.00.", []string{`[e1] link "Mug"`, "$17.00"}, false},
		{"It costs $7.00.", []string{`[e1] link "Mug"`, "$9.00", `[e2] link "Cup"`, "$7.00"}, false},
		{"They are in stock.", []string{"$9.00", "Out of stock"}, false},
		{"There are 2.", before, true},
		{"There are 2.", append(before[:6:6], `[e3] link "Jug"`), false},
	} {
		run := passed()
		run.Answer, run.FinalSnapshot, run.Assertions = c.answer, textpage.Of(before...).Text, []artifact.Assertion{{Type: "answer"}}
		trajectory, _ := record(t, run)
		if _, end := follow(t, trajectory, agent.Brief{Today: today}, c.page...); (end.Answer == c.answer) != c.stands || (end.Status == artifact.Stuck) == c.stands {
			t.Errorf("%q on %q ended with %+v", c.answer, c.page, end)
		}
	}
}

func TestWhatCannotBeFollowedIsNotRecorded(t *testing.T) {
	failed, unseen := passed(did(click, `[e1] link "Go"`)), passed(did(click, `[e1] link "Go"`))
	failed.Verdict = artifact.Fail
	unseen.Assertions = []artifact.Assertion{{Type: "answer"}}
	for name, run := range map[string]*artifact.Run{
		"a failed run":            failed,
		"an answer with no page":  unseen,
		"no reported action":      passed(),
		"a driver's own action":   passed(did(page.Action{Kind: "evaluate"}, "")),
		"a driver's own target":   passed(did(page.Action{Kind: page.Click, Target: page.Target{Ref: "12"}}, "")),
		"a click with no target":  passed(did(click, "")),
		"a drop on an unknown id": passed(did(page.Action{Kind: page.Drag, To: page.Target{Ref: "e9"}}, `[e1] button "Card"`)),
	} {
		if _, ok := replay.Record(run, today); ok {
			t.Errorf("%s was recorded", name)
		}
	}
}

func TestLoadNamesTheFileAndTheFault(t *testing.T) {
	_, file := record(t, passed(did(click, `[e1] link "Go"`)))
	dir := filepath.Dir(file)
	if _, err := replay.Load(dir, "buy", "chat:openai:x"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("another agent's file gave %v", err)
	}
	good, _ := os.ReadFile(file)
	for want, edit := range map[string][2]string{
		"its version is 2":        {"version: 1", "version: 2"},
		`"poke" is not an action`: {"do: click", "do: poke"},
		"colour":                  {"role:", "colour:"},
		"to tie it to the site":   {"steps:", "answer: {text: '7'}\nsteps:"},
	} {
		if err := os.WriteFile(file, []byte(strings.Replace(string(good), edit[0], edit[1], 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := replay.Load(dir, "buy", "chat:openai/x"); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), file) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
