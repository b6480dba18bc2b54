package openai_test

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/tidwall/gjson"

	"errand/internal/agent"
	"errand/internal/agent/openai"
	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/money"
	"errand/internal/page"
	"errand/internal/task"
	"errand/internal/testkit/agenttest"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/openaifake"
)

type (
	action = openaifake.Action
	reply  = openaifake.Reply
)

func act(actions ...action) reply { return reply{Actions: actions, Reasoning: 40} }

func click() action { return action{"type": "click", "button": "left", "x": 10, "y": 20} }

type setup agenttest.Setup

func (s setup) begin(t *testing.T, replies ...reply) *agenttest.Trial[openaifake.Request] {
	t.Parallel()
	s.Model = cmp.Or(s.Model, "gpt-6-sol")
	return agenttest.NewTrial(t, openai.New, openaifake.Start, agenttest.Setup(s), replies...)
}

func TestEveryAction(t *testing.T) {
	point := func(x, y int) map[string]int { return map[string]int{"x": x, "y": y} }
	cases := []struct {
		wire action
		want page.Action
	}{
		{click(), page.Action{Kind: page.Click, Target: page.At(10, 20)}},
		{action{"type": "click", "button": "right", "x": 0, "y": 0, "keys": nil}, page.Action{Kind: page.Click, Target: page.At(0, 0), Button: "right"}},
		{action{"type": "click", "button": "wheel", "x": 1, "y": 2, "keys": []string{"CTRL", "SHIFT"}}, page.Action{Kind: page.Click, Target: page.At(1, 2), Button: "middle", Modifiers: "CTRL+SHIFT"}},
		{action{"type": "click", "button": "back", "x": 1, "y": 2}, page.Action{Kind: page.Back}},
		{action{"type": "click", "button": "forward", "x": 1, "y": 2}, page.Action{Kind: page.Forward}},
		{action{"type": "double_click", "x": 3, "y": 4}, page.Action{Kind: page.Click, Target: page.At(3, 4), Count: 2}},
		{action{"type": "move", "x": 5, "y": 6}, page.Action{Kind: page.Hover, Target: page.At(5, 6)}},
		{action{"type": "scroll", "x": 7, "y": 8, "scroll_x": -9, "scroll_y": 400}, page.Action{Kind: page.Scroll, Target: page.At(7, 8), DX: -9, DY: 400}},
		{action{"type": "drag", "path": []any{point(1, 1), point(2, 2), point(3, 3)}, "keys": []string{"ALT"}}, page.Action{Kind: page.Drag, Target: page.At(1, 1), Via: []page.Point{{X: 2, Y: 2}}, To: page.At(3, 3), Modifiers: "ALT"}},
		{action{"type": "keypress", "keys": []string{"CTRL", "A"}}, page.Action{Kind: page.Press, Key: "CTRL+A"}},
		{action{"type": "type", "text": "héllo\n"}, page.Action{Kind: page.Type, Text: "héllo\n"}},
		{action{"type": "wait"}, page.Action{Kind: page.Wait, Seconds: 2}},
		{action{"type": "screenshot"}, page.Action{Kind: page.Screenshot}},
		{action{"type": "click", "button": "left", "x": 1}, page.Action{Kind: page.Click, Invalid: "click needs x and y"}},
		{action{"type": "click", "button": "sixth", "x": 1, "y": 1}, page.Action{Kind: page.Click, Invalid: `there is no button "sixth"`}},
		{action{"type": "drag", "path": []any{point(1, 1)}}, page.Action{Kind: page.Drag, Invalid: "a drag needs a path of at least two points"}},
		{action{"type": "teleport"}, page.Action{Kind: "teleport", Invalid: `there is no action "teleport"`}},
	}
	var batch []action
	var want []page.Action
	for _, c := range cases {
		batch, want = append(batch, c.wire), append(want, c.want)
	}
	got := setup{}.begin(t, act(batch...)).Next().Actions
	if diff := gocmp.Diff(want, got, cmpopts.IgnoreFields(page.Action{}, "Raw")); diff != "" {
		t.Fatal(diff)
	}
	if raw := string(got[0].Raw); raw != `{"button":"left","type":"click","x":10,"y":20}` {
		t.Errorf("the record keeps %s", raw)
	}
}

func TestRunToAnAnswer(t *testing.T) {
	first := act(click())
	first.Commentary = "Opening the cart."
	f := setup{Agent: task.Agent{Effort: "low", Prompt: "Be brief."}}.begin(t, first, reply{Commentary: "Checking.", Text: "It costs $7."})
	if d := f.Next(); d.End != nil || d.Text != "Opening the cart." {
		t.Fatalf("first decision: %+v", d)
	}
	if shown := f.Last.Latest(); !f.Last.Computer || len(shown.Images) != 1 || !strings.Contains(shown.Text, "Buy socks") {
		t.Errorf("the first request shows %q and %d pictures", shown.Text, len(shown.Images))
	}
	f.Page.Screenshot = agenttest.Screenshot(1280, 800, 10)
	if end := f.Next().End; *end != (agent.Ending{Status: artifact.Completed, Answer: "It costs $7."}) {
		t.Errorf("ended with %+v", end)
	}
	if shown := f.Last.Latest(); shown.Text != "" || !gocmp.Equal(shown.Images, []page.Image{*f.Page.Screenshot}) {
		t.Errorf("a turn with no news shows %q and %d pictures", shown.Text, len(shown.Images))
	}
	if f.Last.Effort != "low" || !strings.Contains(f.Last.Prompt(), "Be brief.") {
		t.Errorf("the second request has effort %q and the prompt %q", f.Last.Effort, f.Last.Prompt())
	}
	if detail := gjson.GetBytes(f.Server.Requests()[1].Body, "input.0.output.detail").Str; detail != "original" {
		t.Errorf("the screenshot's detail is %q, which lets OpenAI shrink it", detail)
	}
}

func TestFailuresAndNotesReachTheModel(t *testing.T) {
	f := setup{}.begin(t, act(click(), click(), action{"type": "type", "text": "a"}))
	f.Next()
	f.Page.URL, f.Page.Notes = "http://shop.test/cart", []page.Note{{Message: "An alert said: Sold out"}}
	f.Next(page.Outcome{}, page.Outcome{Cause: page.Forbidden, Message: "other.test is not allowed"}, page.Outcome{Cause: page.Skipped})
	for _, want := range []string{"Action 2 of 3 (click) failed: other.test is not allowed", "Action 3 of 3 (type) was skipped", "/cart", "Sold out"} {
		if got := f.Last.Latest().Text; !strings.Contains(got, want) {
			t.Errorf("the report lacks %q:\n%s", want, got)
		}
	}
}

func TestEndings(t *testing.T) {
	for name, c := range map[string]struct {
		reply   reply
		status  artifact.Status
		reason  string
		repairs int
	}{
		"safety check":    {reply{Actions: []action{click()}, SafetyCheck: "This is a bank."}, artifact.NeedsConfirmation, "This is a bank.", 0},
		"refusal":         {reply{Refusal: "I can't help."}, artifact.Refused, "I can't help.", 0},
		"filter":          {reply{Actions: []action{click()}, Filtered: true}, artifact.Refused, "content_filter", 0},
		"empty twice":     {reply{}, artifact.Stuck, "no answer", 1},
		"only commentary": {reply{Commentary: "Let me see."}, artifact.Stuck, "no answer", 1},
		"cut off twice":   {reply{Actions: []action{click()}, Reasoning: 100_000}, artifact.Stuck, "cut off", 1},
	} {
		t.Run(name, func(t *testing.T) {
			d := setup{}.begin(t, c.reply).Next()
			if d.End == nil || d.End.Status != c.status || !strings.Contains(d.End.Reason, c.reason) || d.Repairs != c.repairs || len(d.Actions) > 0 {
				t.Errorf("got %+v, ending %+v", d, d.End)
			}
		})
	}
}

// The fake rejects the second request unless it acknowledges the check.
func TestConfirmedTaskGoesOn(t *testing.T) {
	f := setup{Brief: agent.Brief{Confirmed: true}}.begin(t, reply{Actions: []action{click()}, SafetyCheck: "This is a bank."}, reply{Text: "Paid."})
	if d := f.Next(); d.End != nil || len(d.Actions) != 1 {
		t.Fatalf("got %+v", d)
	}
	if end := f.Next().End; end.Status != artifact.Completed {
		t.Errorf("ended with %+v", end)
	}
}

// The cut-off reply's call must stay out of the chain, or the fake misses its output.
func TestCutOffReplyIsAskedAgainWithMoreRoom(t *testing.T) {
	long := reply{Actions: []action{click(), click()}, Reasoning: 9000}
	f := setup{}.begin(t, act(click()), long, long, reply{Text: "Done."})
	f.Next()
	if d := f.Next(); d.Repairs != 1 || len(d.Actions) != 2 {
		t.Fatalf("got %+v", d)
	}
	if end := f.Next().End; end.Status != artifact.Completed || f.Last.Turn() != 2 {
		t.Errorf("ended with %+v after %d replies", end, f.Last.Turn())
	}
}

func TestLongRunStaysCachedAndSmall(t *testing.T) {
	f := setup{Brief: agent.Brief{Viewport: page.Viewport{Width: 320, Height: 200}}}.begin(t, act(click()))
	for step := range 200 {
		f.Page.Screenshot = agenttest.Screenshot(320, 200, uint8(step))
		f.Next()
	}
	used, requests := artifact.Total(f.Account.Calls()), f.Server.Requests()
	if used.CacheReadTokens < 50*(used.InputTokens+used.CacheCreationTokens) || used.CacheCreationTokens == 0 {
		t.Errorf("usage: %+v", used)
	}
	if second, last := len(requests[1].Body), len(requests[199].Body); last > 2*second {
		t.Errorf("requests grew from %d to %d bytes", second, last)
	}
}

func TestCacheOff(t *testing.T) {
	f := setup{Agent: task.Agent{Cache: new(false)}}.begin(t, act(click()))
	f.Next()
	f.Next()
	if used := artifact.Total(f.Account.Calls()); used.CacheReadTokens+used.CacheCreationTokens != 0 {
		t.Errorf("usage: %+v", used)
	}
}

func TestLargeViewportIsScaledBothWays(t *testing.T) {
	f := setup{Model: "gpt-5.4-mini", Brief: agent.Brief{Viewport: page.Viewport{Width: 100, Height: 4096}}}.begin(t, act(click()))
	if got := f.Next().Actions[0].Target; !gocmp.Equal(got, page.At(20, 40)) || f.Last.Latest().Images[0].Height != 2048 {
		t.Errorf("clicked at %+v", got.Point)
	}
}

func TestOtherModels(t *testing.T) {
	for _, model := range []string{"gpt-5.4", "gpt-5.4-mini", "gpt-9-nova"} {
		t.Run(model, func(t *testing.T) {
			f := setup{Model: model}.begin(t, act(click()), reply{Text: "Done."})
			f.Next()
			if end := f.Next().End; end.Status != artifact.Completed {
				t.Errorf("ended with %+v", end)
			}
		})
	}
}

func TestCapHoldsThoughTheHistoryIsOnTheServer(t *testing.T) {
	const limit = money.Dollar / 20
	f := setup{Cap: limit}.begin(t, act(click()))
	var err error
	steps := 0
	for ; err == nil && steps < 200; steps++ {
		_, err = f.Try()
	}
	if !errors.Is(err, meter.ErrCap) || steps < 3 || f.Server.Bill() > limit {
		t.Errorf("after %d steps and %s: %v", steps, f.Server.Bill(), err)
	}
}

func TestProviderFaults(t *testing.T) {
	f := setup{}.begin(t, act(click()))
	f.Server.Fail(fake.RateLimit, fake.ErrorIn200, fake.CutOff, fake.None, fake.Unauthorized)
	if d := f.Next(); len(d.Actions) != 1 || d.Repairs != 0 {
		t.Errorf("after retries: %+v", d)
	}
	_, err := f.Try()
	if e, ok := errors.AsType[*meter.ProviderError](err); !ok || e.Status != 401 {
		t.Errorf("got %v", err)
	}
}

func TestBadSettings(t *testing.T) {
	for want, settings := range map[string]task.Agent{
		`effort "extreme" is not one of`: {Effort: "extreme"},
		"cannot be turned off":           {Cache: new(false)},
	} {
		_, err := openai.New(agent.Config{Model: meter.Model{Provider: meter.OpenAI, ID: "gpt-5.4"}, Agent: settings})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
