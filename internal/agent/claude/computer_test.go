package claude_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/tidwall/gjson"

	"errand/internal/agent"
	"errand/internal/agent/claude"
	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/money"
	"errand/internal/page"
	"errand/internal/testkit/agenttest"
	"errand/internal/testkit/fake"
	af "errand/internal/testkit/fake/anthropicfake"
)

type (
	setup = agenttest.Setup
	trial = agenttest.Trial[af.Request]
)

func model(id string) meter.Model { return meter.Model{Provider: meter.Anthropic, ID: "claude-" + id} }

func begin(t *testing.T, s setup, replies ...af.Reply) *trial {
	if s.Model == "" {
		s.Model = "opus-4-8"
	}
	s.Model = "claude-" + s.Model
	return agenttest.NewTrial(t, claude.New, af.Start, s, replies...)
}

func lastBody(tr *trial) gjson.Result {
	requests := tr.Server.Requests()
	return gjson.ParseBytes(requests[len(requests)-1].Body)
}

func do(name string, input af.Input) af.Action { return af.Action{Name: name, Input: input} }

var done = af.Reply{Text: "It costs $7."}

func wantActions(t *testing.T, got []page.Action, want ...page.Action) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(page.Action{}, "Raw")); diff != "" {
		t.Errorf("actions (-want +got):\n%s", diff)
	}
}

func TestEachModelGetsItsTool(t *testing.T) {
	for _, c := range []struct{ model, override, want string }{
		{"opus-4-8", "", "computer_toolset_20260801"},
		{"opus-4-8", "computer_20251124", "computer_20251124"},
		{"opus-5-5", "", "computer_toolset_20260801"},
		{"fable-5-2", "", "computer_toolset_20260801"},
		{"opus-9", "", "computer_toolset_20260801"},
		{"opus-4-7", "", "computer_20251124"},
		{"sonnet-4-6", "", "computer_20251124"},
		{"haiku-4-5-20251001", "", "computer_20250124"},
	} {
		t.Run(c.model+c.override, func(t *testing.T) {
			t.Parallel()
			s := setup{Model: c.model}
			s.Tool = c.override
			tr := begin(t, s, af.Do(af.Click(5, 6)), done)
			wantActions(t, tr.Next().Actions, page.Action{Kind: page.Click, Target: page.At(5, 6)})
			if end := tr.Next().End; *end != (agent.Ending{Status: artifact.Completed, Answer: done.Text}) || tr.Last.Computer != c.want {
				t.Errorf("ended as %+v with %s", end, tr.Last.Computer)
			}
		})
	}
}

func TestSettingsAreCheckedUpFront(t *testing.T) {
	refused := func(want string, create func(agent.Config) (agent.Agent, error), m meter.Model, tool, effort string) {
		t.Helper()
		cfg := agent.Config{Model: m}
		cfg.Tool, cfg.Effort = tool, effort
		if _, err := create(cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	refused("is not one of", claude.New, model("opus-4-8"), "computer", "")
	refused("takes only computer_20251124", claude.New, model("sonnet-4-6"), "computer_toolset_20260801", "")
	refused("is not one of", claude.New, model("opus-4-8"), "", "hard")
	refused("does not have the browser toolset", claude.NewBrowser, model("sonnet-4-6"), "", "")
	refused("one of Anthropic's models", claude.NewBrowser, meter.Model{Provider: meter.OpenAI, ID: "gpt-6-sol"}, "", "")
}

func TestEveryComputerAction(t *testing.T) {
	at := []int{10, 20}
	tr := begin(t, setup{}, af.Do(
		do("left_click", af.Input{"coordinate": at, "text": "ctrl+shift"}), do("right_click", nil), do("middle_click", nil),
		do("double_click", nil), do("triple_click", nil), do("left_mouse_down", nil), do("left_mouse_up", nil),
		do("mouse_move", af.Input{"coordinate": at}),
		do("left_click_drag", af.Input{"start_coordinate": at, "coordinate": []int{30, 40}, "text": "alt"}),
		do("scroll", af.Input{"scroll_direction": "left", "scroll_amount": 2}), af.Scroll(1, 2, "down", 5),
		af.Type("héllo\n"), do("key", af.Input{"text": "Page_Down", "repeat": 3}), do("hold_key", af.Input{"text": "shift", "duration": 1.5}),
		do("wait", af.Input{"duration": 2}), do("cursor_position", nil), af.Screenshot(), do("zoom", af.Input{"region": []int{10, 20, 110, 900}}),
	))
	actions := tr.Next().Actions
	wantActions(t, actions, []page.Action{
		{Kind: page.Click, Target: page.At(10, 20), Modifiers: "ctrl+shift"}, {Kind: page.Click, Button: "right"}, {Kind: page.Click, Button: "middle"},
		{Kind: page.Click, Count: 2}, {Kind: page.Click, Count: 3}, {Kind: page.MouseDown}, {Kind: page.MouseUp},
		{Kind: page.Hover, Target: page.At(10, 20)},
		{Kind: page.Drag, Target: page.At(10, 20), To: page.At(30, 40), Modifiers: "alt"},
		{Kind: page.Scroll, Target: page.At(30, 40), DX: -200}, {Kind: page.Scroll, Target: page.At(1, 2), DY: 500},
		{Kind: page.Type, Text: "héllo\n"}, {Kind: page.Press, Key: "Page_Down", Count: 3}, {Kind: page.Press, Key: "shift", Seconds: 1.5},
		{Kind: page.Wait, Seconds: 2}, {Kind: page.Locate}, {Kind: page.Screenshot},
		{Kind: page.Screenshot, Region: &page.Rect{X: 10, Y: 20, Width: 100, Height: 780}},
	}...)
	if raw := string(actions[11].Raw); raw != `{"input":{"text":"héllo\n"},"name":"computer.type"}` {
		t.Errorf("the record of a call is %s", raw)
	}
}

func TestMistakesBecomeInvalidActions(t *testing.T) {
	mistakes := map[string]af.Action{
		"outside the 1280x800 screen": af.Click(1280, 5),
		"coordinate cannot be":        do("left_click", af.Input{"coordinate": "5, 5"}),
		"[x, y] is required":          do("mouse_move", nil),
		"scroll_direction must be":    af.Scroll(1, 1, "back", 1),
		"text is required":            do("key", nil),
		"repeat must be":              do("key", af.Input{"text": "a", "repeat": 101}),
		"duration must be":            do("wait", af.Input{"duration": 301}),
		"region must be":              do("zoom", af.Input{"region": []int{9, 9, 1, 1}}),
		`no action "navigate"`:        do("navigate", nil),
	}
	for want, mistake := range mistakes {
		tr := begin(t, setup{Model: "sonnet-4-6"}, af.Do(mistake))
		if got := tr.Next().Actions; len(got) != 1 || !strings.Contains(got[0].Invalid, want) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestAFailedBatchIsReportedWithThePage(t *testing.T) {
	tr := begin(t, setup{}, af.Do(af.Key("a"), af.Key("b"), af.Key("c")), done)
	tr.Next()
	tr.Page.Notes = []page.Note{{Message: "A file was saved."}}
	tr.Next(page.Outcome{}, page.Outcome{Cause: page.Invalid, Message: "no such key"}, page.Outcome{Cause: page.Skipped, Message: "skipped"})
	want := []fake.Message{
		{Role: "tool", Text: "OK"},
		{Role: "tool", Text: "no such key", IsError: true},
		{Role: "tool", Text: "Not executed: an earlier computer action in this turn failed.", IsError: true},
		{Role: "user", Text: "Current URL: http://shop.test/\nNote: A file was saved.", Images: []page.Image{*tr.Page.Screenshot}},
	}
	if diff := cmp.Diff(want, tr.Last.Since()); diff != "" {
		t.Error(diff)
	}
}

func TestThePageIsShownOnceATurn(t *testing.T) {
	zoom := do("zoom", af.Input{"region": []int{0, 0, 9, 9}})
	tr := begin(t, setup{}, af.Do(af.Key("a")), af.Do(af.Screenshot()), af.Do(zoom), af.Do(af.Screenshot(), af.Key("a")), done)
	tr.Next()
	shot, zoomed := page.Outcome{Image: tr.Page.Screenshot}, page.Outcome{Image: agenttest.Screenshot(300, 300, 9)}
	for i, step := range []struct {
		outcome page.Outcome
		widths  []int
	}{{page.Outcome{}, []int{1280}}, {shot, []int{1280}}, {zoomed, []int{300}}, {shot, []int{1280, 1280}}} {
		tr.Next(step.outcome)
		var widths []int
		for _, img := range tr.Last.Latest().Images {
			widths = append(widths, img.Width)
		}
		if !slices.Equal(widths, step.widths) || tr.Last.Since()[len(tr.Last.Since())-1].Role != "tool" {
			t.Errorf("turn %d showed pictures %v wide", i, widths)
		}
	}
}

func TestALargeViewportIsScaled(t *testing.T) {
	s := setup{Model: "sonnet-4-6", Brief: agent.Brief{Viewport: page.Viewport{Width: 1920, Height: 1080}}}
	tr := begin(t, s, af.Do(af.Click(728, 0), do("cursor_position", nil)), done)
	wantActions(t, tr.Next().Actions[:1], page.Action{Kind: page.Click, Target: page.At(960, 0)})
	if size, tool := tr.Last.Screenshot().Bounds().Size(), lastBody(tr).Get("tools.0"); size.X != 1456 || tool.Get("display_width_px").Int() != 1456 {
		t.Errorf("sent %v for %s", size, tool)
	}
	if tr.Next(page.Outcome{}, page.Outcome{Point: &page.Point{X: 960}}); !strings.Contains(tr.Last.Latest().Text, "X=728, Y=0") {
		t.Error(tr.Last.Latest().Text)
	}
}

func TestHowAReplyEndsAStep(t *testing.T) {
	click := af.Do(af.Click(1, 1))
	endless := af.Reply{Reasoning: 1e6}
	for name, c := range map[string]struct {
		replies          []af.Reply
		status           artifact.Status
		actions, repairs int
		text             string
	}{
		"refusal":                   {[]af.Reply{{Refusal: "No."}}, artifact.Refused, 0, 0, "No. (general_harms)"},
		"pause":                     {[]af.Reply{{Text: "One moment.", Pause: true}, done}, artifact.Completed, 0, 0, "One moment.\n\nIt costs $7."},
		"pause without end":         {[]af.Reply{{Text: "Wait.", Pause: true}}, artifact.Stuck, 0, 1, ""},
		"empty once":                {[]af.Reply{{Text: " \n"}, click}, "", 1, 1, ""},
		"empty twice":               {[]af.Reply{{}}, artifact.Stuck, 0, 1, ""},
		"blank text with a call":    {[]af.Reply{{Text: "\n", Actions: click.Actions}}, "", 1, 0, ""},
		"cut off once":              {[]af.Reply{{Reasoning: 5000, Actions: click.Actions}}, "", 1, 1, ""},
		"cut off twice":             {[]af.Reply{endless}, artifact.Stuck, 0, 1, ""},
		"cut off after one call":    {[]af.Reply{af.Do(af.Key("a"), af.Type(strings.Repeat("long", 5000))), done}, "", 1, 0, ""},
		"an answer that is cut off": {[]af.Reply{{Text: strings.Repeat("long", 5000)}, done}, artifact.Completed, 0, 1, done.Text},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := begin(t, setup{Model: "fable-5-2"}, c.replies...)
			d := tr.Next()
			var status artifact.Status
			if d.End != nil {
				status = d.End.Status
			} else {
				tr.Next() // the history must still be valid
			}
			if status != c.status || len(d.Actions) != c.actions || d.Repairs != c.repairs || c.text != "" && d.Text != c.text {
				t.Errorf("%+v, ended as %q", d, status)
			}
		})
	}
}

func TestEffortAndPrompt(t *testing.T) {
	s := setup{Model: "sonnet-4-6"}
	s.Effort, s.Prompt = "medium", "Never use search."
	tr := begin(t, s, af.Do(af.Key("a")), done)
	if d := tr.Next(); d.Text == "" || tr.Last.Effort != "medium" || !strings.HasSuffix(tr.Last.Messages[0].Text, "Never use search.") {
		t.Errorf("narrated %q for %+v", d.Text, tr.Last.Messages[0])
	}
	tr.Next() // the fake insists on getting its thinking back
}

func TestEachRequestReadsTheOneBeforeFromTheCache(t *testing.T) {
	batch := af.Do(slices.Repeat([]af.Action{af.Key("Tab")}, 15)...) // longer than the cache looks back
	for _, cache := range []bool{true, false} {
		s := setup{Model: "opus-5-5"}
		s.Cache = &cache
		tr := begin(t, s, batch)
		var before int64
		for i := range 5 {
			tr.Next()
			u := tr.Account.Calls()[i].Usage
			if u.CacheReadTokens != before || (u.InputTokens == 0) != cache {
				t.Errorf("cache %t, call %d: %+v after %d tokens were stored", cache, i, u, before)
			}
			before = u.CacheReadTokens + u.CacheCreationTokens
		}
	}
}

func TestOldImagesGoInOneBatch(t *testing.T) {
	for _, id := range []string{"haiku-4-5", "fable-5-2"} {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			limit := map[string]int{"haiku-4-5": 100, "fable-5-2": 600}[id]
			shots := limit * 2 / 5
			s := setup{Model: id, Brief: agent.Brief{Viewport: page.Viewport{Width: 28, Height: 28}}}
			tr := begin(t, s, af.Do(slices.Repeat([]af.Action{af.Screenshot()}, shots)...))
			tr.Next()
			var counts []int
			for range 4 {
				tr.Next(slices.Repeat([]page.Outcome{{Image: tr.Page.Screenshot}}, shots)...)
				counts = append(counts, strings.Count(lastBody(tr).Raw, `"media_type"`))
			}
			if want := []int{1 + shots, 1 + 2*shots, 3, 3 + shots}; !slices.Equal(counts, want) || !strings.Contains(tr.Last.Prompt(), "Buy socks") {
				t.Errorf("the requests held %v images, want %v", counts, want)
			}
		})
	}
}

func TestACapIsUsedWellAndNeverPassed(t *testing.T) {
	for _, c := range []struct {
		model string
		cap   float64
		steps int
	}{{"opus-4-8", 0.75, 20}, {"sonnet-5-5", 0.05, 3}} {
		tr := begin(t, setup{Model: c.model, Cap: money.FromDollars(c.cap)}, af.Reply{Text: "I will click the next link.", Actions: []af.Action{af.Click(1, 1)}})
		steps := 0
		_, err := tr.Try()
		for ; err == nil; _, err = tr.Try() {
			steps++
		}
		t.Logf("%s under a cap of $%g: %d steps for %v", c.model, c.cap, steps, tr.Server.Bill())
		if !errors.Is(err, meter.ErrCap) || steps < c.steps || tr.Server.Bill() > money.FromDollars(c.cap) {
			t.Errorf("it ended with %v", err)
		}
	}
}
