package gemini_test

import (
	"bytes"
	"cmp"
	"errors"
	"image"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"errand/internal/agent"
	"errand/internal/agent/gemini"
	"errand/internal/artifact"
	"errand/internal/meter"
	"errand/internal/money"
	"errand/internal/page"
	"errand/internal/task"
	"errand/internal/testkit/agenttest"
	"errand/internal/testkit/fake"
	"errand/internal/testkit/fake/geminifake"
)

type (
	args  = geminifake.Args
	call  = geminifake.Call
	reply = geminifake.Reply
)

func act(calls ...call) reply { return reply{Calls: calls, Thinking: 40} }

func click() call { return call{Name: "click", Args: args{"x": 500, "y": 250}} }

func risky() call { return call{Name: "click", Args: args{"x": 1, "y": 1}, Confirm: "This pays."} }

type setup agenttest.Setup

func (s setup) begin(t *testing.T, replies ...reply) *agenttest.Trial[geminifake.Request] {
	t.Parallel()
	s.Model = cmp.Or(s.Model, "gemini-4-neon")
	return agenttest.NewTrial(t, gemini.New, geminifake.Start, agenttest.Setup(s), replies...)
}

func TestEveryFunction(t *testing.T) {
	xy, at := args{"x": 500, "y": 250}, page.At(640, 200)
	one := func(a page.Action) []page.Action { return []page.Action{a} }
	press := func(key string) page.Action { return page.Action{Kind: page.Press, Key: key} }
	clickAt, typed := page.Action{Kind: page.Click, Target: at}, page.Action{Kind: page.Type, Text: "hi"}
	drag := one(page.Action{Kind: page.Drag, Target: page.At(0, 0), To: page.At(1278, 799)})
	const position = "a position needs both coordinates, each from 0 to 999"
	cases := []struct {
		name string
		args args
		want []page.Action
	}{
		{"click", xy, one(clickAt)},
		{"double_click", xy, one(page.Action{Kind: page.Click, Target: at, Count: 2})},
		{"triple_click", xy, one(page.Action{Kind: page.Click, Target: at, Count: 3})},
		{"middle_click", xy, one(page.Action{Kind: page.Click, Target: at, Button: "middle"})},
		{"right_click", xy, one(page.Action{Kind: page.Click, Target: at, Button: "right"})},
		{"mouse_down", xy, one(page.Action{Kind: page.MouseDown, Target: at})},
		{"mouse_up", xy, one(page.Action{Kind: page.MouseUp, Target: at})},
		{"move", xy, one(page.Action{Kind: page.Hover, Target: at})},
		{"type", args{"text": "hi"}, one(typed)},
		{"type", args{"text": "hi", "press_enter": true}, []page.Action{typed, press("Enter")}},
		{"type", args{"text": "hi", "x": 500, "y": 250}, []page.Action{clickAt, typed}},
		{"drag_and_drop", args{"start_x": 0, "start_y": 0, "end_x": 999, "end_y": 1000}, drag},
		{"scroll", args{"x": 500, "y": 250, "direction": "down"}, one(page.Action{Kind: page.Scroll, Target: at, DY: 300})},
		{"scroll", args{"x": 500, "y": 250, "direction": "left", "magnitude_in_pixels": 90}, one(page.Action{Kind: page.Scroll, Target: at, DX: -90})},
		{"scroll", args{"x": 500, "y": 250, "direction": "right", "magnitude": 500}, one(page.Action{Kind: page.Scroll, Target: at, DX: 640})},
		{"wait", nil, one(page.Action{Kind: page.Wait, Seconds: 1})},
		{"wait", args{"seconds": 3}, one(page.Action{Kind: page.Wait, Seconds: 3})},
		{"press_key", args{"key": "Tab"}, one(press("Tab"))},
		{"key_down", args{"key": "Shift"}, one(page.Action{Kind: page.KeyDown, Key: "Shift"})},
		{"key_up", args{"key": "Shift"}, one(page.Action{Kind: page.KeyUp, Key: "Shift"})},
		{"hotkey", args{"keys": []string{"Control", "c"}}, one(press("Control+c"))},
		{"navigate", args{"url": "shop.test/cart"}, one(page.Action{Kind: page.Navigate, URL: "shop.test/cart"})},
		{"go_back", nil, one(page.Action{Kind: page.Back})},
		{"go_forward", nil, one(page.Action{Kind: page.Forward})},
		{"take_screenshot", nil, one(page.Action{Kind: page.Screenshot})},

		{"open_web_browser", nil, one(page.Action{Kind: page.Screenshot})},
		{"click_at", xy, one(clickAt)},
		{"hover_at", xy, one(page.Action{Kind: page.Hover, Target: at})},
		{"type_text_at", args{"text": "hi", "x": 500, "y": 250}, []page.Action{clickAt, press("Control+a"), press("Delete"), typed, press("Enter")}},
		{"type_text_at", args{"text": "hi", "x": 500, "y": 250, "press_enter": false, "clear_before_typing": false}, []page.Action{clickAt, typed}},
		{"key_combination", args{"keys": "Control+C"}, one(press("Control+C"))},
		{"scroll_document", args{"direction": "down"}, one(page.Action{Kind: page.Scroll, Direction: "down"})},
		{"scroll_at", args{"x": 500, "y": 250, "direction": "up"}, one(page.Action{Kind: page.Scroll, Target: at, DY: -640})},
		{"drag_and_drop", args{"x": 0, "y": 0, "destination_x": 999, "destination_y": 999}, drag},
		{"wait_5_seconds", nil, one(page.Action{Kind: page.Wait, Seconds: 5})},

		{"search", nil, one(page.Action{Kind: "search", Invalid: "there is no search engine; stay on this site"})},
		{"click", args{"x": 5}, one(page.Action{Kind: "click", Invalid: position})},
		{"click", args{"x": 5, "y": 1200}, one(page.Action{Kind: "click", Invalid: position})},
		{"scroll", args{"x": 5, "y": 5, "direction": "in"}, one(page.Action{Kind: "scroll", Invalid: `the direction "in" is not up, down, left or right`})},
		{"teleport", nil, one(page.Action{Kind: "teleport", Invalid: `there is no function "teleport"`})},
	}
	var calls []call
	var want []page.Action
	for _, c := range cases {
		calls, want = append(calls, call{Name: c.name, Args: c.args}), append(want, c.want...)
	}
	f := setup{}.begin(t, act(calls...), reply{Text: "Done."})
	got := f.Next().Actions
	if diff := gocmp.Diff(want, got, cmpopts.IgnoreFields(page.Action{}, "Raw")); diff != "" {
		t.Fatal(diff)
	}
	if raw := string(got[0].Raw); raw != `{"args":{"x":500,"y":250},"name":"click"}` {
		t.Errorf("the record keeps %s", raw)
	}
	f.Next() // the fake checks that each call has its response
}

func TestRunToAnAnswer(t *testing.T) {
	for _, model := range []string{"gemini-3.5-flash", "gemini-4-neon", "gemini-9-xenon"} {
		t.Run(model, func(t *testing.T) {
			first := click()
			first.Args["intent"] = "Open the cart."
			f := setup{Model: model, Agent: task.Agent{Effort: "low", Prompt: "Be brief."}}.begin(t, act(first), reply{Text: "It costs $7.", Thinking: 9})
			if d := f.Next(); d.End != nil || d.Text != "Open the cart." {
				t.Fatalf("first decision: %+v", d)
			}
			if end := f.Next().End; *end != (agent.Ending{Status: artifact.Completed, Answer: "It costs $7."}) {
				t.Errorf("ended with %+v", end)
			}
			if r := f.Last; !r.Computer || r.Effort != "LOW" || !strings.HasSuffix(r.Messages[0].Text, "Be brief.") || !strings.Contains(r.Prompt(), "Buy socks") {
				t.Errorf("the request has the level %q and the prompt %q", r.Effort, r.Prompt())
			}
		})
	}
}

func TestFailuresAndNotesReachTheModel(t *testing.T) {
	typing := call{Name: "type", Args: args{"text": "a", "press_enter": true}}
	f := setup{Model: "gemini-2.5-computer-use-preview-10-2025"}.begin(t, act(typing, typing, click()))
	f.Next()
	f.Page.URL, f.Page.Notes = "http://shop.test/cart", []page.Note{{Message: "A file was saved."}}
	f.Next(page.Outcome{}, page.Outcome{}, page.Outcome{}, page.Outcome{Cause: page.Forbidden, Message: "not allowed"}, page.Outcome{Cause: page.Skipped, Message: "skipped"})
	want := `{"url":"http://shop.test/cart"}
{"error":"not allowed","url":"http://shop.test/cart"}
{"error":"skipped","notes":"Note: A file was saved.","url":"http://shop.test/cart"}`
	if diff := gocmp.Diff(want, f.Last.Latest().Text); diff != "" {
		t.Error(diff)
	}
}

func TestEndings(t *testing.T) {
	blocked := click()
	blocked.Args["safety_decision"] = args{"decision": "blocked", "explanation": "Not this."}
	for name, c := range map[string]struct {
		reply            reply
		status           artifact.Status
		reason           string
		repairs, actions int
	}{
		"confirmation":    {act(click(), risky(), click()), artifact.NeedsConfirmation, "This pays.", 0, 1},
		"blocked action":  {act(blocked), artifact.Refused, "Not this.", 0, 0},
		"blocked prompt":  {reply{Blocked: "PROHIBITED_CONTENT"}, artifact.Refused, "PROHIBITED_CONTENT", 0, 0},
		"safety":          {reply{Calls: []call{click()}, Finish: "SAFETY"}, artifact.Refused, "SAFETY", 0, 0},
		"empty twice":     {reply{}, artifact.Stuck, "no answer", 1, 0},
		"malformed twice": {reply{Finish: "MALFORMED_FUNCTION_CALL"}, artifact.Stuck, "MALFORMED_FUNCTION_CALL", 1, 0},
		"cut off twice":   {reply{Text: "It", Thinking: 100_000}, artifact.Stuck, "cut off", 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			d := setup{}.begin(t, c.reply).Next()
			if d.End == nil || d.End.Status != c.status || !strings.Contains(d.End.Reason, c.reason) || d.Repairs != c.repairs || len(d.Actions) != c.actions {
				t.Errorf("got %+v, ending %+v", d, d.End)
			}
		})
	}
}

// The fake rejects the second request unless it acknowledges exactly the risky call.
func TestConfirmedTaskGoesOn(t *testing.T) {
	f := setup{Brief: agent.Brief{Confirmed: true}}.begin(t, act(click(), risky()), reply{Text: "Paid."})
	if d := f.Next(); d.End != nil || len(d.Actions) != 2 {
		t.Fatalf("got %+v", d)
	}
	if end := f.Next().End; end.Status != artifact.Completed {
		t.Errorf("ended with %+v", end)
	}
}

func TestMalformedCallIsAskedAgain(t *testing.T) {
	f := setup{}.begin(t, act(click()), reply{Finish: "MALFORMED_FUNCTION_CALL"}, act(click()), reply{Text: "Done."})
	f.Next()
	if d := f.Next(); d.Repairs != 1 || len(d.Actions) != 1 {
		t.Fatalf("got %+v", d)
	}
	if end := f.Next().End; end.Status != artifact.Completed {
		t.Errorf("ended with %+v", end)
	}
}

func TestLongRunStaysCached(t *testing.T) {
	f := setup{}.begin(t, act(click()))
	for step := range 200 {
		f.Page.Screenshot = agenttest.Screenshot(16, 10, uint8(step))
		f.Next()
		if pictures := len(f.Last.Images()); pictures > 25 || pictures < min(step+1, 4) {
			t.Fatalf("step %d shows %d pictures", step, pictures)
		}
	}
	if used := artifact.Total(f.Account.Calls()); used.CacheReadTokens < 10*used.InputTokens {
		t.Errorf("usage: %+v", used)
	}
}

// Noise does not compress: each picture is 3 MB, and the fake refuses 20 MB.
func TestHeavyPicturesStayWithinTheRequestLimit(t *testing.T) {
	f := setup{}.begin(t, act(click(), click(), click(), click(), click(), click()), act(click(), click(), click()))
	noise := image.NewNRGBA(image.Rect(0, 0, 1000, 750))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var data bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&data, noise); err != nil {
		t.Fatal(err)
	}
	f.Next()
	f.Page.Screenshot = &page.Image{Data: data.Bytes(), MediaType: "image/png", Width: 1000, Height: 750}
	for range 2 {
		f.Next()
		if shown := f.Last.Latest().Images; shown[len(shown)-1].Width != 1000 {
			t.Fatal("the newest screenshot was shrunk")
		}
	}
}

func TestMeterErrorsComeThrough(t *testing.T) {
	f := setup{Cap: money.Dollar / 10}.begin(t, act(click()))
	f.Page.Screenshot = agenttest.Screenshot(16, 10, 0)
	f.Server.Fail(fake.RateLimit, fake.ServerError)
	var err error
	steps := 0
	for ; err == nil && steps < 200; steps++ {
		_, err = f.Try()
	}
	if !errors.Is(err, meter.ErrCap) || steps < 3 || f.Account.Calls()[0].Retries != 2 {
		t.Errorf("after %d steps: %v", steps, err)
	}
}
